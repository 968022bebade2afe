package weburl

import (
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/probrel/probrel/internal/index/terms"
)

// ExtractFeatures returns the words and the structural features of the web URL raw. Structural features contain a colon, which
// no term does. File URLs and other keys have no features, because a row number or a mail folder could leak the label.
func ExtractFeatures(raw string) []string {
	key, ok := parseKey(raw)
	scheme, rest, _ := strings.Cut(trimIndexFile(key), "://")
	if !ok || scheme != "http" && scheme != "https" && scheme != "ftp" {
		return nil
	}
	host, rest, _ := strings.Cut(rest, "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	rest, query, hasQuery := strings.Cut(rest, "?")
	segments := strings.Split(strings.TrimSuffix(unescapeText(rest), "/"), "/")
	if rest == "" {
		segments = nil
	}

	features := append(splitWords(host+" "+unescapeText(rest)+" "+unescapeText(query)), describePath(segments)...)
	if rest == "" || strings.HasSuffix(rest, "/") {
		features = append(features, "is:directory")
	}
	if hasQuery {
		features = append(features, "has:query")
	}
	return features
}

// ExtractHost returns the host and port of the URL raw, or "" if it has none.
func ExtractHost(raw string) string {
	key, _ := parseKey(raw)
	_, rest, _ := strings.Cut(key, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return authority[strings.LastIndexByte(authority, '@')+1:]
}

// describePath returns features for the depth of a path and the patterns of its last two segments.
func describePath(segments []string) []string {
	const maxDepth = 8
	features := []string{"depth:" + strconv.Itoa(min(len(segments), maxDepth))}
	if len(segments) == 0 {
		return features
	}
	last := segments[len(segments)-1]
	extension := path.Ext(last)
	name := strings.TrimSuffix(last, extension)
	features = append(features, "name:"+abstractSegment(name))
	if len(extension) <= len(".xhtml") {
		features = append(features, "extension:"+strings.ToLower(strings.TrimPrefix(extension, ".")))
	}
	for _, word := range splitWords(name) {
		features = append(features, "last:"+word)
	}
	if len(segments) > 1 {
		parent := segments[len(segments)-2]
		features = append(features, "parent:"+abstractSegment(parent))
		if strings.EqualFold(strings.TrimPrefix(parent, "~"), name) {
			features = append(features, "name:as-parent")
		}
	}
	return features
}

// splitWords returns the terms of text, and also splits a term such as cs101 into cs and 101.
func splitWords(text string) []string {
	found := terms.Split(text)
	for _, term := range found {
		letters := strings.FieldsFunc(term, unicode.IsDigit)
		if len(letters) > 0 && letters[0] != term {
			found = append(found, letters...)
			found = append(found, strings.FieldsFunc(term, func(r rune) bool { return !unicode.IsDigit(r) })...)
		}
	}
	return found
}

// abstractSegment replaces each run of letters with a and each run of digits with 0, so that ~ann and ~bob are equal.
func abstractSegment(segment string) string {
	const maxLength = 6
	var pattern []rune
	for _, r := range segment {
		if unicode.IsLetter(r) {
			r = 'a'
		} else if unicode.IsDigit(r) {
			r = '0'
		}
		if len(pattern) == 0 || pattern[len(pattern)-1] != r && len(pattern) < maxLength {
			pattern = append(pattern, r)
		}
	}
	return string(pattern)
}

func unescapeText(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}
