package weburl

import (
	"cmp"
	"strings"
)

// Most URLs are already in canonical form. This file is a fast path for those. All other URLs go to the WHATWG parser,
// which is about fifty times slower.

var defaultPorts = map[string]string{"http": ":80", "https": ":443", "ftp": ":21"}

// parseSimpleKey returns the key of a web URL that requires at most lowercasing its host and removing its fragment and
// default port.
func parseSimpleKey(raw string) (key string, ok bool) {
	key = cutBefore(raw, '#')
	scheme, rest, _ := strings.Cut(key, "://")
	authority := cutBefore(rest, '/')
	host := cutBefore(authority, ':')
	port, path := authority[len(host):], rest[len(authority):]
	defaultPort, isWebScheme := defaultPorts[scheme]
	if !isWebScheme || len(raw) > maxBytes || !isSimpleHost(host) || !isSimplePort(port) || !isSimplePath(path) || findRoute(raw[len(key):]) != "" {
		return "", false
	}
	lower := strings.ToLower(host)
	if port == defaultPort {
		port = ""
	} else if lower == host && path != "" {
		return key, true
	}
	return scheme + "://" + lower + port + cmp.Or(path, "/"), true
}

// isSimplePort reports whether port is empty, or a colon and at most four digits with no leading zero.
func isSimplePort(port string) bool {
	return port == "" || len(port) > 1 && len(port) <= len(":9999") && port[1] != '0' && strings.Trim(port[1:], "0123456789") == ""
}

// isSimpleHost reports whether host is an ASCII name that is neither an IP address nor Punycode.
func isSimpleHost(host string) bool {
	for i := range len(host) {
		if b := host[i]; !isLetter(b) && !isDigit(b) && b != '.' && b != '-' {
			return false
		}
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	return last != "" && isLetter(last[0]) && !strings.Contains(host, "--")
}

// isSimplePath reports whether path, including its query, has no dot segment and nothing to escape or unescape.
func isSimplePath(path string) bool {
	for i := range len(path) {
		if !isSimpleByte[path[i]] {
			return false
		}
	}
	return !strings.Contains(path, "/.")
}

var isSimpleByte = func() (table [256]bool) {
	for b := range table {
		table[b] = isUnreserved(byte(b)) || strings.ContainsRune("/?=&+,;:@!$()*", rune(b))
	}
	return table
}()

// joinSimple resolves reference against the simple key base. The caller must validate the result with parseSimpleKey.
func joinSimple(base, reference string) string {
	scheme := cutBefore(base, '/')
	root := len(scheme) + len("//") + len(cutBefore(base[len(scheme)+len("//"):], '/'))
	path := cutBefore(base, '?')
	switch {
	case reference == "" || reference[0] == '#':
		return cutBefore(base, '#') + reference
	case trimScheme(reference) != "":
		return reference
	case strings.HasPrefix(reference, "//"):
		return scheme + reference
	case reference[0] == '/':
		return base[:root] + reference
	case reference[0] == '?':
		return path + reference
	}
	end := strings.LastIndexByte(path, '/')
	reference = strings.TrimPrefix(reference, "./")
	for ; strings.HasPrefix(reference, "../"); reference = reference[len("../"):] {
		end = max(root, strings.LastIndexByte(path[:end], '/'))
	}
	return path[:end+1] + reference
}

// cutBefore returns the part of s before the first b, or s if it contains no b.
func cutBefore(s string, b byte) string {
	if before, _, ok := strings.Cut(s, string(b)); ok {
		return before
	}
	return s
}
