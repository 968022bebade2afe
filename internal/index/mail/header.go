package mail

import (
	"slices"
	"strings"
)

// header lists the fields of a message or part as substrings of its text. Library parsers copy every field
// and stop at the first malformed line, which would expose the remaining fields to models as body text.
type header []field

type field struct{ name, value string }

// commonFieldNames identify a text as a message if it has at least two of them.
var commonFieldNames = []string{
	"from", "to", "subject", "date", "message-id", "received", "return-path", "delivered-to",
	"mime-version", "newsgroups", "organization", "lines", "x-folder",
}

// splitMessage splits raw at its first blank line. It reports false if raw is not a message.
func splitMessage(raw string) (fields header, body string, isMail bool) {
	body = strings.TrimPrefix(raw, "\ufeff")
	if strings.HasPrefix(body, "From ") {
		_, body, _ = strings.Cut(body, "\n")
	}
	if _, isField := parseFieldName(body); !isField {
		return nil, "", false
	}
	fields, malformedCount := make(header, 0, 16), 0
	for body != "" && body[0] != '\n' && !strings.HasPrefix(body, "\r\n") {
		end := findFieldEnd(body)
		if name, isField := parseFieldName(body); isField {
			fields = append(fields, field{name, body[len(name)+1 : end]})
		} else {
			malformedCount++
		}
		body = body[end:]
	}
	if !fields.hasCommonFields() {
		return nil, "", false
	}
	// Prose that starts with two such fields and has no blank line would otherwise lose its words.
	return fields, trimLineBreak(body), malformedCount == 0 || body != "" && malformedCount < len(fields)
}

// splitPart splits a MIME part at its first line that is not a field, since some senders omit the blank line.
func splitPart(raw string) (fields header, body string) {
	for {
		name, isField := parseFieldName(raw)
		if !isField {
			return fields, trimLineBreak(raw)
		}
		end := findFieldEnd(raw)
		fields, raw = append(fields, field{name, raw[len(name)+1 : end]}), raw[end:]
	}
}

func trimLineBreak(text string) string {
	return strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
}

// parseFieldName returns the name of the field that text starts with.
func parseFieldName(text string) (string, bool) {
	for i := range min(len(text), 80) {
		if c := text[i]; c == ':' {
			return text[:i], i > 0
		} else if c <= ' ' || c > '~' {
			break
		}
	}
	return "", false
}

// findFieldEnd returns the length of the first line of text, including its continuation lines.
func findFieldEnd(text string) int {
	for end := 0; ; {
		length := strings.IndexByte(text[end:], '\n')
		if length < 0 {
			return len(text)
		}
		end += length + 1
		if end == len(text) || text[end] != ' ' && text[end] != '\t' {
			return end
		}
	}
}

func (h header) hasCommonFields() bool {
	foundCount := 0
	for _, name := range commonFieldNames {
		if slices.ContainsFunc(h, func(f field) bool { return f.hasName(name) }) {
			foundCount++
		}
		if foundCount == 2 {
			return true
		}
	}
	return false
}

func (f field) hasName(name string) bool {
	return len(f.name) == len(name) && strings.EqualFold(f.name, name)
}

var lineBreakRemover = strings.NewReplacer("\r", "", "\n", "")

// getValue returns the unfolded value of the first field called name.
func (h header) getValue(name string) string {
	for _, f := range h {
		if f.hasName(name) {
			return lineBreakRemover.Replace(strings.TrimSpace(f.value))
		}
	}
	return ""
}
