package web

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxHeaderBytes limits the fields of a WARC record or of an HTTP response, including the blank line after them.
const MaxHeaderBytes = 1 << 20

var errHeaderTooLarge = fmt.Errorf("a header over the limit of %d MiB", MaxHeaderBytes>>20)

// header is the text of the fields of a WARC record or an HTTP response, one on each line.
type header string

// readHeader reads through the first blank line, and unfolds continuation lines.
// At the end of in it returns the fields so far with io.ErrUnexpectedEOF.
func readHeader(in *bufio.Reader) (header, error) {
	text := make([]byte, 0, 512)
	for byteCount, isLineStart := 0, true; ; {
		line, err := in.ReadSlice('\n')
		byteCount += len(line)
		switch {
		case byteCount > MaxHeaderBytes:
			return "", errHeaderTooLarge
		case errors.Is(err, io.EOF):
			return header(append(text, line...)), io.ErrUnexpectedEOF
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return "", err
		case isLineStart && len(bytes.TrimSpace(line)) == 0:
			return header(text), nil
		case isLineStart && (line[0] == ' ' || line[0] == '\t'):
			text = bytes.TrimRight(text, "\r\n")
		}
		text, isLineStart = append(text, line...), err == nil
	}
}

// getValues returns the value of each field called name. Malformed lines are ignored, as browsers ignore them.
func (h header) getValues(name string) (values []string) {
	for line := range strings.Lines(string(h)) {
		if len(line) > len(name) && strings.EqualFold(line[:len(name)], name) {
			if value, found := strings.CutPrefix(strings.TrimLeft(line[len(name):], " \t"), ":"); found {
				values = append(values, strings.TrimSpace(value))
			}
		}
	}
	return values
}

// getValue returns a copy of the value of the first field called name, or "".
func (h header) getValue(name string) string {
	if values := h.getValues(name); values != nil {
		return strings.Clone(values[0])
	}
	return ""
}

// getList returns the comma-separated elements of all fields called name, in lower case.
func (h header) getList(name string) (elements []string) {
	for _, value := range h.getValues(name) {
		elements = append(elements, splitOutsideQuotes(strings.ToLower(value), ',')...)
	}
	return elements
}

// splitOutsideQuotes returns the trimmed, non-empty elements of text.
func splitOutsideQuotes(text string, separator byte) (elements []string) {
	start, isQuoted := 0, false
	for i := range len(text) + 1 {
		if i == len(text) || text[i] == separator && !isQuoted {
			if element := strings.TrimSpace(text[start:i]); element != "" {
				elements = append(elements, element)
			}
			start = i + 1
		} else if text[i] == '"' && (i == 0 || text[i-1] != '\\') {
			isQuoted = !isQuoted
		}
	}
	return elements
}

// mimeType is the part of a Content-Type that decides how a body is read. Both fields may be empty.
type mimeType struct{ essence, charset string }

// getContentType implements "extract a MIME type" of the Fetch Standard: the last valid type applies,
// and inherits the charset of an earlier one with the same essence.
func (h header) getContentType() (extracted mimeType) {
	for _, element := range h.getList("Content-Type") {
		parsed, isValid := parseMIMEType(element)
		if !isValid {
			continue
		}
		if parsed.charset == "" && parsed.essence == extracted.essence {
			parsed.charset = extracted.charset
		}
		extracted = parsed
	}
	return extracted
}

// parseMIMEType ignores malformed parameters, and takes the first charset. text is in lower case.
func parseMIMEType(text string) (parsed mimeType, isValid bool) {
	essence, parameters, _ := strings.Cut(text, ";")
	parsed.essence = strings.TrimSpace(essence)
	for _, parameter := range splitOutsideQuotes(parameters, ';') {
		if label, found := strings.CutPrefix(parameter, "charset="); found && parsed.charset == "" {
			parsed.charset = strings.Trim(label, `"' `)
		}
	}
	isToken := !strings.ContainsFunc(parsed.essence, func(r rune) bool { return r <= ' ' || r > '~' })
	return parsed, isToken && strings.Count(parsed.essence, "/") == 1 && parsed.essence != "*/*"
}
