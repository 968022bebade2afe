// Package weburl normalizes URLs, resolves links, and extracts features from a URL.
package weburl

import (
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// maxBytes is the maximum length of a string that is parsed as a URL.
const maxBytes = 16 << 10

// ComputeKey returns the canonical form of raw, which is equal for URLs that a browser treats as the same page. It ignores the
// case of the host, a default port, dot segments, unnecessary percent escapes, and a fragment that is not a client-side
// route. A key that is not a URL, such as 007 or mail/inbox/1, is returned unchanged.
func ComputeKey(raw string) string {
	if key, ok := parseKey(raw); ok {
		return key
	}
	return raw
}

// ComputeDirectory returns the same value for a/, a/index.html and a, which servers redirect to a/. A link that matches no
// page by Key resolves to the page with the same ComputeDirectory.
func ComputeDirectory(key string) string {
	if strings.Contains(key, "?") {
		return key
	}
	return strings.TrimSuffix(trimIndexFile(key), "/")
}

func trimIndexFile(key string) string {
	name := key[strings.LastIndexByte(key, '/')+1:]
	if name != "index.html" && name != "index.htm" || strings.Contains(key, "?") || strings.HasSuffix(key, "//"+name) {
		return key
	}
	return key[:len(key)-len(name)]
}

// parseKey returns the key of raw if it is an absolute URL with an authority.
func parseKey(raw string) (key string, ok bool) {
	if key, ok := parseSimpleKey(raw); ok {
		return key, true
	}
	if len(raw) > maxBytes || !strings.HasPrefix(trimScheme(trimControlAndSpace(raw)), "://") {
		return "", false
	}
	return formatKey(whatwg.Parse(raw))
}

func formatKey(parsed *whatwg.Url, err error) (key string, ok bool) {
	if err != nil {
		return "", false
	}
	if route := findRoute(parsed.Hash()); route != "" {
		return normaliseEscapes(parsed.Href(true) + route), true
	}
	return normaliseEscapes(parsed.Href(true)), true
}

// trimScheme returns the part of s from the colon after its scheme, or "" if s has no scheme.
func trimScheme(s string) string {
	for i := range len(s) {
		switch b := s[i]; {
		case b == ':' && i > 0:
			return s[i:]
		case !isLetter(b) && (i == 0 || !isDigit(b) && b != '+' && b != '-' && b != '.'):
			return ""
		}
	}
	return ""
}

// trimControlAndSpace removes the spaces and control characters that a browser ignores around a URL.
func trimControlAndSpace(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}

// normaliseEscapes decodes the escapes of unreserved characters, and converts the other escapes to upper case.
func normaliseEscapes(url string) string {
	parts := strings.Split(url, "%")
	for i, part := range parts[1:] {
		b, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8)
		switch {
		case err != nil || len(part) < 2:
			parts[i+1] = "%25" + part
		case isUnreserved(byte(b)):
			parts[i+1] = string(rune(b)) + part[2:]
		default:
			parts[i+1] = "%" + strings.ToUpper(part[:2]) + part[2:]
		}
	}
	return strings.Join(parts, "")
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isUnreserved(b byte) bool {
	return isLetter(b) || isDigit(b) || b == '-' || b == '.' || b == '_' || b == '~'
}

// findRoute returns fragment if it is a client-side route such as #/pricing or #!about, which selects a page
// of a single-page application. It returns "" for any other fragment, and for the root routes #/ and #!/.
func findRoute(fragment string) string {
	isRoute := strings.HasPrefix(fragment, "#/") || strings.HasPrefix(fragment, "#!")
	if !isRoute || strings.Trim(fragment[1:], "!/") == "" {
		return ""
	}
	return fragment
}
