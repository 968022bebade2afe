package mail

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/charset"
)

// MaxDepth limits the nesting of MIME parts.
const MaxDepth = 20

var tooDeepProblem = fmt.Sprintf("MIME parts nested deeper than the limit of %d were left out", MaxDepth)

// textPart is a decoded part that a mail program would display.
type textPart struct {
	text   string
	isHTML bool
}

// bodyDecoder extracts the displayed text of a message, as RFC 2046 defines it.
type bodyDecoder struct {
	charsets *charset.Decoder
	// isTranscoded is true for a message from a table, whose 8-bit parts are UTF-8 regardless of their declared charset.
	isTranscoded bool
}

// decodeBody returns the text of all inline parts. If any of them is HTML, the others are escaped and the result is HTML.
func (d bodyDecoder) decodeBody(fields header, body string) (text string, isHTML bool) {
	parts := d.collectParts(fields, body, "text/plain", 0)
	isHTML = slices.ContainsFunc(parts, func(part textPart) bool { return part.isHTML })
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.text
		if isHTML && !part.isHTML {
			texts[i] = "<pre>" + html.EscapeString(part.text) + "</pre>"
		}
	}
	return strings.Join(texts, "\n"), isHTML
}

func (d bodyDecoder) collectParts(fields header, body, defaultType string, depth int) []textPart {
	if depth > MaxDepth {
		d.charsets.Report(tooDeepProblem)
		return nil
	}
	if depth > 0 && parseStructured(fields.getValue("content-disposition")).token == "attachment" {
		return nil
	}
	contentType := parseStructured(fields.getValue("content-type"))
	switch mediaType := cmp.Or(contentType.token, defaultType); {
	case strings.HasPrefix(mediaType, "multipart/"):
		if children := splitMultipart(body, contentType.parameters["boundary"]); children != nil {
			return d.collectChildren(mediaType, children, depth+1)
		}
	case mediaType == "message/rfc822" || mediaType == "message/global":
		return d.collectForwarded(fields, body, depth+1)
	// RFC 2045 makes a malformed type text/plain.
	case strings.Contains(mediaType, "/") && !slices.Contains([]string{"text/plain", "text/html", "text/enriched", "text/markdown"}, mediaType):
		return nil
	}
	return []textPart{{d.decodeText(fields, contentType, body), contentType.token == "text/html"}}
}

// collectChildren concatenates the parts of a multipart body. Of alternatives it selects the first that has text, which
// has the simplest format.
func (d bodyDecoder) collectChildren(mediaType string, children []string, depth int) (parts []textPart) {
	defaultType := "text/plain"
	if mediaType == "multipart/digest" {
		defaultType = "message/rfc822"
	}
	for _, child := range children {
		fields, body := splitPart(child)
		childParts := slices.DeleteFunc(d.collectParts(fields, body, defaultType, depth), func(part textPart) bool {
			return strings.TrimSpace(part.text) == ""
		})
		parts = append(parts, childParts...)
		if mediaType == "multipart/alternative" && len(parts) > 0 {
			break
		}
	}
	return parts
}

// collectForwarded returns the subject and the body of an embedded message, and none of its other fields.
func (d bodyDecoder) collectForwarded(outerFields header, raw string, depth int) []textPart {
	if decoded, isEncoded := decodeTransferEncoding(outerFields, raw); isEncoded {
		raw, d.isTranscoded = string(decoded), false
	}
	fields, body, isMail := splitMessage(raw)
	if !isMail {
		fields, body = splitPart(raw)
	}
	return append([]textPart{{text: fields.decodeFields(d.charsets, "subject")}}, d.collectParts(fields, body, "text/plain", depth)...)
}

func (d bodyDecoder) decodeText(fields header, contentType structuredValue, body string) string {
	label, text := contentType.getCharset(), body
	// ISO 2022 and UTF-7 are written in ASCII, so they pass through a table undecoded.
	isSevenBit := strings.HasPrefix(label, "iso-2022") || label == "utf-7"
	if decoded, isEncoded := decodeTransferEncoding(fields, body); isEncoded {
		text = d.charsets.Decode(decoded, label)
	} else if !d.isTranscoded || isSevenBit || !utf8.ValidString(body) {
		text = d.charsets.Decode([]byte(body), label)
	}
	if strings.EqualFold(contentType.parameters["format"], "flowed") && strings.EqualFold(contentType.parameters["delsp"], "yes") {
		return joinFlowedLines(text)
	}
	return text
}

func decodeTransferEncoding(fields header, body string) (decoded []byte, isEncoded bool) {
	switch parseStructured(fields.getValue("content-transfer-encoding")).token {
	case "base64":
		return decodeBase64(body), true
	case "quoted-printable":
		return decodeQuotedPrintable(body), true
	default:
		return nil, false
	}
}

// splitMultipart returns the parts between the delimiter lines of body, or nil if no part starts in it.
// The last part may be unterminated.
func splitMultipart(body, boundary string) (parts []string) {
	delimiter, partStart, offset := "--"+boundary, -1, 0
	for line := range strings.Lines(body) {
		lineStart := offset
		offset += len(line)
		suffix, hasDelimiter := strings.CutPrefix(line, delimiter)
		if !hasDelimiter || boundary == "" {
			continue
		}
		suffix = strings.TrimSpace(suffix)
		if suffix != "" && suffix != "--" {
			continue
		}
		if partStart >= 0 {
			parts = append(parts, strings.TrimSuffix(strings.TrimSuffix(body[partStart:lineStart], "\n"), "\r"))
		}
		if suffix == "--" {
			return parts
		}
		partStart = offset
	}
	if partStart >= 0 {
		parts = append(parts, body[partStart:])
	}
	return parts
}
