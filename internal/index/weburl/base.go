package weburl

import (
	"path"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// Base resolves the links of one page. It is not safe for concurrent use.
type Base struct {
	key      string
	isURL    bool
	isSimple bool
	parsed   *whatwg.Url
}

// NewBase returns the Base of the page with the URL or other key page. baseHref is the href of its base element, or
// empty.
func NewBase(page, baseHref string) *Base {
	base := &Base{key: page}
	if key, ok := parseKey(page); ok {
		base.key, base.isURL = key, true
		_, base.isSimple = parseSimpleKey(key)
	}
	if key, ok := base.Resolve(baseHref); ok && baseHref != "" {
		return NewBase(key, "")
	}
	return base
}

// Resolve returns the key of the page that href points to. It returns false if href is not a page, such as a mailto,
// javascript or malformed URL. If the base is not a URL, a relative href is resolved as a file path.
func (b *Base) Resolve(href string) (key string, ok bool) {
	href = trimControlAndSpace(href)
	if b.isSimple {
		if key, ok := parseSimpleKey(joinSimple(b.key, href)); ok {
			return key, true
		}
	}
	rest := trimScheme(href)
	scheme := strings.ToLower(href[:len(href)-len(rest)])
	switch {
	case len(href) > maxBytes || rest != "" && scheme == "javascript":
		return "", false
	case strings.HasPrefix(rest, "://"):
		return parseKey(href)
	case rest != "" && scheme != "http" && scheme != "https" && scheme != "ftp" && scheme != "file":
		return "", false
	case b.isURL:
		return b.resolveURL(href)
	case rest != "" || strings.HasPrefix(href, "//"):
		return "", false
	}
	return resolvePath(b.key, href), true
}

func (b *Base) resolveURL(href string) (key string, ok bool) {
	if b.parsed == nil {
		parsed, err := whatwg.Parse(b.key)
		if err != nil {
			return "", false
		}
		b.parsed = parsed
	}
	return formatKey(b.parsed.Parse(href))
}

func resolvePath(base, href string) string {
	file := cutBefore(cutBefore(href, '#'), '?')
	if file == "" {
		return base
	}
	file = unescapeText(file)
	_, name := path.Split(file)
	switch {
	case file[0] != '/':
		file = path.Dir(base) + "/" + file
	case !path.IsAbs(base):
		file = "." + file // The imported directory is the root of the site.
	}
	file = path.Clean(file)
	switch {
	case file == ".":
		return ""
	case file != "/" && (name == "" || name == "." || name == ".."):
		return file + "/"
	}
	return file
}
