package mail

import (
	"net/url"
	"strings"
)

// structuredValue is the value of a field such as Content-Type. Its token and parameter names are in lower case.
type structuredValue struct {
	token      string
	parameters map[string]string
}

// parseStructured parses a value of RFC 2045. Unlike mime.ParseMediaType it accepts comments, unquoted special
// characters and repeated parameters, because a single malformed parameter must not discard the boundary or the charset.
func parseStructured(text string) (parsed structuredValue) {
	for i, segment := range splitSegments(text) {
		name, value, hasValue := strings.Cut(segment, "=")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		if i == 0 {
			parsed.token, _, _ = strings.Cut(strings.Trim(name, `"`), " ")
		} else if hasValue {
			parsed.addParameter(name, value)
		}
	}
	return parsed
}

// maxSegments bounds the parameters of one field.
const maxSegments = 100

// splitSegments splits text at semicolons outside quotes, and removes comments and quoting.
func splitSegments(text string) (segments []string) {
	var segment []byte
	isQuoted, commentDepth := false, 0
	for i := 0; i < len(text) && len(segments) < maxSegments; i++ {
		switch c := text[i]; {
		case c == '\\' && isQuoted && i+1 < len(text):
			i++
			segment = append(segment, text[i])
		case c == '"' && commentDepth == 0:
			isQuoted = !isQuoted
		case isQuoted:
			segment = append(segment, c)
		case c == '(':
			commentDepth++
		case commentDepth > 0:
			if c == ')' {
				commentDepth--
			}
		case c == ';':
			segments, segment = append(segments, string(segment)), segment[:0]
		default:
			segment = append(segment, c)
		}
	}
	return append(segments, string(segment))
}

// addParameter also handles RFC 2231, where name*1 continues a value and name* has a percent-encoded one.
func (s *structuredValue) addParameter(name, value string) {
	if strings.HasSuffix(name, "*") {
		value = value[strings.LastIndexByte(value, '\'')+1:]
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
	}
	if s.parameters == nil {
		s.parameters = map[string]string{}
	}
	name, section, _ := strings.Cut(name, "*")
	if s.parameters[name] == "" || strings.Trim(section, "0*") != "" {
		s.parameters[name] += value
	}
}

// getCharset returns "" for the labels that mail programs write for an unknown charset.
func (s structuredValue) getCharset() string {
	switch label := strings.ToLower(s.parameters["charset"]); label {
	case "us-ascii", "ascii", "unknown-8bit", "x-unknown":
		return ""
	default:
		return label
	}
}
