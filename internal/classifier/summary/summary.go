// Package summary extracts a page's title and a short excerpt, for display.
package summary

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Lengths in characters.
const (
	maxLength = 200
	// A block of HTML that is shorter than minParagraphLength, or that consists mostly of links, is probably navigation.
	minParagraphLength = 80
)

// Summary has one line of plain text in each field, or "".
type Summary struct{ Title, Excerpt string }

// Read returns the Summary of the page whose url is exactly url. It is empty if there is no such page.
func Read(db *schema.DB, url string) (Summary, error) {
	row, err := db.QueryRow("SELECT title, html, text FROM {document} WHERE url = ?", value.Text(url))
	if err != nil || row == nil {
		return Summary{}, err
	}
	return ExtractContent(row[0].String(), row[1].String(), row[2].String()).Summarise(), nil
}

// Content is the readable part of a page.
type Content struct {
	Title string
	// Blocks is the main text.
	Blocks []string
	// excerptBlocks is Blocks from its first paragraph, or else the page's description and Blocks.
	excerptBlocks []string
}

// Summarise returns the title and the excerpt of c.
func (c Content) Summarise() Summary {
	return Summary{truncateLine(c.Title), truncateLine(strings.Join(c.excerptBlocks, " "))}
}

// ExtractContent returns the Content of a page with these columns of document.
func ExtractContent(title, html, text string) Content {
	if message, isMail := mail.Parse(text); isMail && html == "" {
		subject, _, _ := strings.Cut(message.Subject, "\n")
		title, text = cmp.Or(title, subject), message.Body
		if message.HTML {
			html, text = text, ""
		}
	}
	if html != "" {
		parsed := page.Parse(html)
		firstHeading, _, _ := strings.Cut(parsed.Headings, "\n")
		title = cmp.Or(title, parsed.Title, firstHeading)
		if text == "" {
			return extractMainBlocks(title, parsed)
		}
	}
	return Content{title, []string{text}, []string{text}}
}

// extractMainBlocks returns the main content of parsed without a repeated title, or all blocks if nothing else remains.
func extractMainBlocks(title string, parsed page.Page) Content {
	content, unlinkedLengths, firstParagraph := Content{Title: title}, parsed.MeasureUnlinkedText(), -1
	for i, isMain := range parsed.FindMainContent() {
		block := strings.TrimPrefix(parsed.Blocks[i], title+"\n")
		if !isMain || block == "" || block == title {
			continue
		}
		if length := utf8.RuneCountInString(block); firstParagraph < 0 && length >= minParagraphLength && 2*unlinkedLengths[i] > length {
			firstParagraph = len(content.Blocks)
		}
		content.Blocks = append(content.Blocks, block)
	}
	if content.Blocks == nil {
		content.Blocks = parsed.Blocks
	}
	if firstParagraph >= 0 {
		content.excerptBlocks = content.Blocks[firstParagraph:]
	} else {
		content.excerptBlocks = append([]string{parsed.Description}, content.Blocks...)
	}
	return content
}

// truncateLine collapses the white space in text, and truncates it to maxLength characters, including an ellipsis.
func truncateLine(text string) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		line = append(line, []rune(word)...)
		if len(line) > maxLength {
			return string(line[:maxLength-1]) + "…"
		}
	}
	return string(line)
}
