package weburl

import (
	"slices"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

func TestKey(t *testing.T) {
	for expected, variants := range map[string][]string{
		"http://example.com/": {"http://example.com", "HTTP://Example.COM:80/", " http://example.com/#top\n", "http://example.com/a/.."},
		"https://example.com/~ann/a%20b": {
			"https://example.com:443/%7eann/./a b", "https://example.com/x/../%7Eann/%61%20b", `https://example.com\~ann\a b`,
		},
		"http://xn--bcher-kva.example/%C3%A9": {"http://Bücher.example/é", "http://xn--bcher-kva.example/%c3%a9"},
		"http://example.com/a%2Fb?q=100%25":   {"http://example.com/a%2fb?q=100%"},
		"http://example.com/#/pricing":        {"http://EXAMPLE.com#/pricing"},
		"http://example.com/app":              {"http://example.com/app#/", "http://example.com/app#!/"},
		"http://example.com/#!about":          {"http://example.com:80/#!about"},
		"http://example.com:8080/A":           {"http://EXAMPLE.com:8080/A"},
	} {
		for _, raw := range append(variants, expected) {
			if actual := ComputeKey(raw); actual != expected {
				t.Errorf("Key(%q) = %q, expected %q", raw, actual, expected)
			}
		}
	}
}

func TestNonURLKeysAreUnchanged(t *testing.T) {
	for _, key := range []string{"", "007", " 17 ", "Inbox/../1#2", `C:\Mail\1`, "DOI:10.1/A%7e", "Example.com/A", "http://", "http://a b/"} {
		if actual := ComputeKey(key); actual != key {
			t.Errorf("Key(%q) = %q", key, actual)
		}
	}
}

func TestDirectory(t *testing.T) {
	for key, expected := range map[string]string{
		"http://a.org/b/index.html": "http://a.org/b", "docs/index.htm": "docs", "docs/": "docs", "index.html": "",
		"http://a.org/reindex.html": "http://a.org/reindex.html", "http://a.org/?p=/index.html": "http://a.org/?p=/index.html",
	} {
		if actual := ComputeDirectory(key); actual != expected {
			t.Errorf("Directory(%q) = %q, expected %q", key, actual, expected)
		}
	}
}

const rfcBase = "http://a/b/c/d;p?q"

// The cases on rfcBase up to "g?y/../x" are from RFC 3986, section 5.4, without their fragments.
var resolutions = []struct{ page, base, href, expected string }{
	{rfcBase, "", "g", "http://a/b/c/g"},
	{rfcBase, "", "./g", "http://a/b/c/g"},
	{rfcBase, "", "/g", "http://a/g"},
	{rfcBase, "", "//g", "http://g/"},
	{rfcBase, "", "?y", "http://a/b/c/d;p?y"},
	{rfcBase, "", "#s", rfcBase},
	{rfcBase, "", "", rfcBase},
	{"http://a/#/b", "", "#/c", "http://a/#/c"},
	{"http://a/", "", "#/c", "http://a/#/c"},
	{rfcBase, "", "..", "http://a/b/"},
	{rfcBase, "", "../../../g", "http://a/g"},
	{rfcBase, "", "g;x=1/../y", "http://a/b/c/y"},
	{rfcBase, "", "g?y/../x", "http://a/b/c/g?y/../x"},
	{rfcBase, "", "FTP://G:21", "ftp://g/"},
	{rfcBase, "", "https://G:80", "https://g:80/"},
	{rfcBase, "", "http://G:80/H", "http://g/H"},
	{rfcBase, "", "http:g", "http://a/b/c/g"},
	{rfcBase, "", "mailto:ann@a", ""},
	{rfcBase, "", " JavaScript://x", ""},
	{rfcBase, "", "http://[", ""},
	{"http://a/b/c", "/other/", "g", "http://a/other/g"},
	{"http://a/b/c", "https://CDN.a/x/y", "g", "https://cdn.a/x/g"},
	{"http://a/b/c", "javascript:0", "g", "http://a/b/g"},
	{"17", "http://a/b/", "g", "http://a/b/g"},
	{"17", "", "HTTP://A/b", "http://a/b"},
	{"17", "", "007", "007"},
	{"library/os.html", "", "../my%20guide/?x#y", "my guide/"},
	{"library/os.html", "", "sys.html", "library/sys.html"},
	{"library/os.html", "", "#top", "library/os.html"},
	{"library/os.html", "", "/about.html", "about.html"},
	{"/library/os.html", "", "/about.html", "/about.html"},
}

func TestResolve(t *testing.T) {
	for _, c := range resolutions {
		if actual, ok := NewBase(c.page, c.base).Resolve(c.href); actual != c.expected || ok != (c.expected != "") {
			t.Errorf("%q on %q with base %q = %q, %v; expected %q", c.href, c.page, c.base, actual, ok, c.expected)
		}
	}
}

// FuzzFastPath compares the fast path with the WHATWG parser.
func FuzzFastPath(f *testing.F) {
	for _, c := range resolutions {
		f.Add(c.page, c.href)
	}
	f.Fuzz(func(t *testing.T, page, href string) {
		if actual, ok := parseSimpleKey(page); ok {
			if expected, _ := formatKey(whatwg.Parse(page)); actual != expected {
				t.Fatalf("the key of %q is %q, expected %q", page, actual, expected)
			}
		}
		base := NewBase(page, "")
		actual, _ := base.Resolve(href)
		base.isSimple = false
		if expected, _ := base.Resolve(href); actual != expected {
			t.Fatalf("%q on %q is %q, expected %q", href, page, actual, expected)
		}
		ExtractFeatures(page)
	})
}

func TestFeatures(t *testing.T) {
	actual := ExtractFeatures("http://www.uni.edu/~Ann/CS101.html?week=2")
	expected := strings.Fields("www uni edu ann cs101 html week 2 cs 101 depth:2 name:a0 extension:html " +
		"last:cs101 last:cs last:101 parent:~a has:query")
	if !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	if a, b := ExtractFeatures("http://a.org/b/"), ExtractFeatures("HTTP://a.org/b/index.html"); !slices.Equal(a, b) {
		t.Errorf("%q differs from %q", a, b)
	}
	for _, key := range []string{"17", "inbox/spam/1", "file:///mail/spam/1", "imap://host/spam/1"} {
		if actual := ExtractFeatures(key); actual != nil {
			t.Errorf("%q leaks its label as %q", key, actual)
		}
	}
}
