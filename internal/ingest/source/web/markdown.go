package web

import (
	"html"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The parser recurses on nested blocks, and its worst-case time is quadratic in the length of a block.
const (
	// MaxMarkdownBlockBytes is the length at which a run of lines without a blank line is divided.
	MaxMarkdownBlockBytes = 16 << 10
	// MaxMarkdownPrefixBytes limits the indentation, quote markers and list markers at the start of a line.
	MaxMarkdownPrefixBytes = 200
)

var (
	getMarkdownParser = sync.OnceValue(func() parser.Parser { return parser.New() })
	// Raw HTML is kept because it has text and links. The result is indexed, like any crawled HTML, and never displayed.
	getMarkdownRenderer = sync.OnceValue(func() renderer.Renderer { return renderer.New(renderer.WithUnsafe()) })

	// lineEndings converts the line endings of CommonMark to the one that the parser and the limits recognize.
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	frontMatter      = regexp.MustCompile(`\A(?:---|\+\+\+)[ \t]*\n((?:\s*\n|#.*\n)*\w[\w-]* *[:=].*\n(?:.*\n)*?)(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)
	frontMatterTitle = regexp.MustCompile(`(?m)^title *[:=][ \t]*["']?(.*?)["']?\s*$`)
)

// ReadMarkdownFile adds the Markdown file in as the page at location.
func (r *Reader) ReadMarkdownFile(location Location, in io.Reader) error {
	return r.readFile(location, in, func(content []byte) record.Page {
		rendered := RenderMarkdown(r.decodeText(location.Key, content, ""))
		return record.Page{URL: location.Key, Columns: htmlColumns, Values: []value.Value{value.Text(rendered)}}
	})
}

// RenderMarkdown converts CommonMark to HTML, so that its link targets become links instead of terms.
// Of YAML or TOML front matter, only the title is kept.
func RenderMarkdown(markdown string) string {
	var rendered strings.Builder
	markdown = lineEndings.Replace(markdown)
	if match := frontMatter.FindStringSubmatch(markdown[:min(len(markdown), MaxMarkdownBlockBytes)]); match != nil {
		markdown = markdown[len(match[0]):]
		if title := frontMatterTitle.FindStringSubmatch(match[1]); title != nil {
			rendered.WriteString("<title>" + html.EscapeString(title[1]) + "</title>\n")
		}
	}
	source := boundMarkdown(markdown)
	_ = getMarkdownRenderer().Render(&rendered, source, getMarkdownParser().Parse(source)) // A strings.Builder cannot fail.
	return rendered.String()
}

// boundMarkdown returns markdown within the limits above, with all of its words.
func boundMarkdown(markdown string) []byte {
	bounded, blockBytes := make([]byte, 0, len(markdown)), 0
	for line := range strings.Lines(markdown) {
		if strings.TrimSpace(line) == "" {
			blockBytes = 0
		} else if blockBytes+len(line) > MaxMarkdownBlockBytes {
			bounded, blockBytes = append(bounded, '\n'), 0
		}
		for line != "" {
			if content := strings.TrimLeft(line, " \t>-+*.)0123456789"); len(line)-len(content) > MaxMarkdownPrefixBytes {
				bounded = append(bounded, "&#32;"...) // An entity starts a paragraph, in which the markers are text.
			}
			length := findSplitOffset(line)
			bounded, blockBytes, line = append(bounded, line[:length]...), blockBytes+length, line[length:]
			if line != "" {
				bounded, blockBytes = append(bounded, "\n\n"...), 0
			}
		}
	}
	return bounded
}

// findSplitOffset returns the length of the first piece of line. It prefers to split after a link, and else before
// a space or a delimiter, so that a word or a data URL stays whole.
func findSplitOffset(line string) int {
	const delimiters, half, maxOpenDelimiters = " \t[]<*_`&\\(", MaxMarkdownBlockBytes / 2, 100
	if len(line) <= MaxMarkdownBlockBytes {
		return len(line)
	}
	start := line[:MaxMarkdownBlockBytes]
	if offset := strings.LastIndex(start[half:], ") "); offset >= 0 {
		return half + offset + len(") ")
	}
	// The parser may scan to the end of the piece from each bracket.
	if strings.Count(start, "[")+strings.Count(start, "<")+strings.Count(start, "`") > maxOpenDelimiters {
		return strings.LastIndexAny(start, delimiters)
	}
	if offset := strings.IndexAny(line[len(start):], delimiters); offset >= 0 {
		return len(start) + offset
	}
	return len(line)
}
