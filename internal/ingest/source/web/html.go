// Package web reads the pages of a crawl from HTML files, Markdown, and the HTTP responses in WARC files.
package web

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"github.com/probrel/probrel/internal/charset"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
)

var (
	htmlColumns = []string{"html"}
	textColumns = []string{"text"}
)

// Reader reads the web pages of one import. It keeps the state that spans files.
type Reader struct {
	// Out receives the records of the current file.
	Out      *record.Stream
	Charsets *charset.Decoder

	// urlByCapture maps the payload digest and the record ID of each archived page to its URL, for revisit records.
	urlByCapture map[string]string
	// segmented lists the WARC records whose last segment has not been read.
	segmented []*segmentedRecord
}

// ReadHTMLFile adds the HTML file in as the page at location.
func (r *Reader) ReadHTMLFile(location Location, in io.Reader) error {
	return r.readFile(location, in, func(content []byte) record.Page {
		return r.newHTMLPage(location.Key, content, mimeType{})
	})
}

func (r *Reader) readFile(location Location, in io.Reader, newPage func(content []byte) record.Page) error {
	content, isWithinLimit, err := input.ReadPage(in)
	switch {
	case err != nil:
		return err
	case !isWithinLimit:
		r.Out.SkipOversizedPage(location.Key)
		return nil
	}
	page := newPage(content)
	page.KeyKind = location.kind
	if location.kind == record.PathKey {
		page.KeyRoot = location.KeyRoot
	}
	r.Out.AddPage(page)
	for _, alias := range location.aliases {
		r.Out.AddAlias(alias, location.Key)
	}
	return nil
}

// newHTMLPage decodes content by the HTML Standard's order of precedence: the BOM, the charset of contentType, a meta element.
func (r *Reader) newHTMLPage(key string, content []byte, contentType mimeType) record.Page {
	label := findBOMCharset(content)
	if label == "" && contentType.charset != "" && charset.Lookup(contentType.charset) != nil {
		label = contentType.charset
	}
	if label == "" && (!isASCII(content) || r.Charsets.Default() != nil) {
		label = findDeclaredCharset(content, contentType.essence == "application/xhtml+xml")
	}
	text := strings.TrimPrefix(r.Charsets.Decode(content, label), "\ufeff")
	r.Charsets.EndDocument(key)
	if text != string(content) && !strings.HasPrefix(strings.ToLower(label), "utf") {
		text = encodeQueries(text, charset.Lookup(label), r.Charsets.Default())
	}
	return record.Page{URL: key, Columns: htmlColumns, Values: []value.Value{value.Text(text)}}
}

// decodeText decodes a document that cannot declare a charset in its content. label may be empty.
func (r *Reader) decodeText(key string, content []byte, label string) string {
	if bomCharset := findBOMCharset(content); bomCharset != "" {
		label = bomCharset
	}
	defer r.Charsets.EndDocument(key)
	return strings.TrimPrefix(r.Charsets.Decode(content, label), "\ufeff")
}

func findBOMCharset(content []byte) string {
	switch {
	case bytes.HasPrefix(content, []byte("\xef\xbb\xbf")):
		return "utf-8"
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return "utf-16le"
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return "utf-16be"
	default:
		return ""
	}
}

// isASCII is false for the escape character too, which switches ISO-2022-JP to other character sets.
func isASCII(content []byte) bool {
	return bytes.IndexByte(content, 0x1b) < 0 && utf8.RuneCount(content) == len(content) && utf8.Valid(content)
}

var (
	xmlDeclaration   = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"'>]+)`)
	charsetParameter = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^\s"';]+)`)
)

// findDeclaredCharset returns the charset that content declares in its markup, or "".
func findDeclaredCharset(content []byte, isXML bool) (label string) {
	match := xmlDeclaration.FindSubmatch(content[:min(len(content), 1024)])
	if match == nil || !isXML {
		label = findMetaCharset(content)
	}
	if label == "" && match != nil {
		label = string(match[1])
	}
	// A declaration that was readable as ASCII is not in UTF-16.
	switch label := strings.ToLower(strings.TrimSpace(label)); {
	case strings.HasPrefix(label, "utf-16") || label == "unicode":
		return "utf-8"
	case label == "x-user-defined":
		return "windows-1252"
	default:
		return label
	}
}

// findMetaCharset returns the first known charset that a meta element declares. Browsers honour one at any offset.
func findMetaCharset(content []byte) string {
	// html.Tokenizer's cost for each tag grows with the most attributes that any earlier tag had.
	const maxTagBytes = 4 << 10
	tokens := html.NewTokenizer(bytes.NewReader(content))
	for tokenType := tokens.Next(); tokenType != html.ErrorToken; tokenType = tokens.Next() {
		tokenLength := len(tokens.Raw())
		content = content[tokenLength:]
		if tokenType != html.StartTagToken && tokenType != html.SelfClosingTagToken {
			continue
		}
		if name, _ := tokens.TagName(); string(name) == "meta" {
			if label := readMetaCharset(tokens); label != "" && charset.Lookup(label) != nil {
				return label
			}
		}
		if tokenLength > maxTagBytes {
			tokens = html.NewTokenizer(bytes.NewReader(content))
		}
	}
	return ""
}

func readMetaCharset(tokens *html.Tokenizer) (label string) {
	isPragma := false
	for hasMore := true; hasMore; {
		var name, text []byte
		name, text, hasMore = tokens.TagAttr()
		switch string(name) {
		case "charset":
			return string(text)
		case "http-equiv":
			isPragma = bytes.EqualFold(text, []byte("content-type"))
		case "content":
			if match := charsetParameter.FindSubmatch(text); match != nil {
				label = string(match[1])
			}
		}
	}
	if !isPragma {
		return ""
	}
	return label
}

var hrefWithQuery = regexp.MustCompile(`(?:href|HREF)=(?:"[^"?#<>]*\?[^"#<>]*|'[^'?#<>]*\?[^'#<>]*)`)

// encodeQueries percent-encodes the query of each link in the page's original encoding, as browsers do when they
// follow it. That encoding is no longer known once the page is stored as UTF-8.
func encodeQueries(text string, declared, defaultEncoding encoding.Encoding) string {
	if declared == nil {
		declared = defaultEncoding
	}
	if declared == nil {
		return text
	}
	encoder := declared.NewEncoder()
	return hrefWithQuery.ReplaceAllStringFunc(text, func(attribute string) string {
		prefix, query, _ := strings.Cut(attribute, "?")
		escaped := []byte(prefix + "?")
		for _, character := range query {
			if character < utf8.RuneSelf {
				escaped = append(escaped, byte(character))
				continue
			}
			encoded, err := encoder.String(string(character))
			if err != nil {
				return attribute
			}
			for _, octet := range []byte(encoded) {
				escaped = fmt.Appendf(escaped, "%%%02X", octet)
			}
		}
		return string(escaped)
	})
}
