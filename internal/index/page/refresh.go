package page

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxRefreshOffset is the size of the prefix of a document that is searched for a meta refresh.
const maxRefreshOffset = 64 << 10

// immediateRefresh matches a content attribute with a delay of 0 seconds, and captures the text after "url=".
// It follows the declarative refresh steps of the HTML standard, which ignore a fractional delay.
var immediateRefresh = regexp.MustCompile(`(?is)^\s*(?:0+(?:\.[\d.]*)?|\.[\d.]*)(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)`)

// FindRefresh returns the unresolved URL of an immediate meta refresh in source, or "" if there is none,
// and the href of a preceding base element. A refresh in noscript or template is ignored.
func FindRefresh(source string) (href, baseHref string) {
	source = source[:min(len(source), maxRefreshOffset)]
	if !containsRefreshPragma(source, "fresh") && !containsRefreshPragma(source, "FRESH") {
		return "", ""
	}
	tokens, templateDepth := newTokenizer(source), 0
	for token := tokens.next(); token != html.ErrorToken; token = tokens.next() {
		if token != html.StartTagToken && token != html.SelfClosingTagToken && token != html.EndTagToken {
			continue
		}
		switch name := tokens.readTagName(); {
		case name == atom.Template && token == html.EndTagToken:
			templateDepth = max(0, templateDepth-1)
		case name == atom.Template:
			templateDepth++
		case templateDepth > 0:
		case name == atom.Base:
			baseHref = cmp.Or(baseHref, readAttributes(tokens)["href"])
		case name == atom.Meta:
			if meta := readAttributes(tokens); strings.EqualFold(meta["http-equiv"], "refresh") {
				return parseRefresh(meta["content"]), baseHref
			}
		}
	}
	return "", ""
}

// containsRefreshPragma reports whether source may have http-equiv=refresh, where the value ends with suffix. Scripts mention a
// refresh far more often, and tokenizing their pages would slow every import.
func containsRefreshPragma(source, suffix string) bool {
	for {
		before, after, found := strings.Cut(source, suffix)
		if !found {
			return false
		}
		name := strings.TrimRight(before, "reRE=\"' \t\r\n\f")
		if strings.HasSuffix(name, "v") || strings.HasSuffix(name, "V") {
			return true
		}
		source = after
	}
}

func readAttributes(tokens tokenizer) map[string]string {
	values := map[string]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		values[string(key)] = string(value)
	}
	return values
}

// parseRefresh returns the URL in content, or "" if the refresh is delayed or has no URL.
func parseRefresh(content string) string {
	match := immediateRefresh.FindStringSubmatch(content)
	if match == nil {
		return ""
	}
	href := match[1]
	if strings.HasPrefix(href, `'`) || strings.HasPrefix(href, `"`) {
		href, _, _ = strings.Cut(href[1:], href[:1])
	}
	return strings.TrimSpace(href)
}
