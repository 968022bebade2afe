package mail

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/charset"
)

// encodedWord captures the charset, encoding and text of RFC 2047, without the language suffix of RFC 2231.
var encodedWord = regexp.MustCompile(`=\?([^?*\s]+)(?:\*[^?\s]*)?\?([bBqQ])\?([^?]*)\?=`)

// decodeFields returns the decoded values of the fields called names, one on each line.
func (h header) decodeFields(decoder *charset.Decoder, names ...string) string {
	var lines []string
	for _, name := range names {
		line := h.getValue(name)
		// RFC 6532 makes a header UTF-8. Older mail has raw bytes in the charset of the body.
		if !utf8.ValidString(line) {
			line = decoder.Decode([]byte(line), parseStructured(h.getValue("content-type")).getCharset())
		}
		line = strings.TrimSpace(decodeWords(line, decoder))
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// decodeWords decodes the encoded words of line. Adjacent words in one charset are decoded together,
// because senders split characters across them.
func decodeWords(line string, decoder *charset.Decoder) string {
	if !strings.Contains(line, "=?") {
		return line
	}
	var text strings.Builder
	var pending []byte
	pendingCharset, end := "", 0
	flushPending := func() {
		text.WriteString(decoder.Decode(pending, pendingCharset))
		pending = pending[:0]
	}
	for _, match := range encodedWord.FindAllStringSubmatchIndex(line, -1) {
		gap, label, payload := line[end:match[0]], strings.ToLower(line[match[2]:match[3]]), line[match[6]:match[7]]
		isAdjacent := end > 0 && strings.TrimSpace(gap) == ""
		if !isAdjacent || label != pendingCharset {
			flushPending()
		}
		if !isAdjacent {
			text.WriteString(gap)
		}
		if line[match[4]]|0x20 == 'b' {
			pending = append(pending, decodeBase64(payload)...)
		} else {
			pending = append(pending, decodeQuotedPrintable(strings.ReplaceAll(payload, "_", "=20"))...)
		}
		pendingCharset, end = label, match[1]
	}
	flushPending()
	return lineBreakRemover.Replace(text.String()) + line[end:]
}
