package source

import (
	"compress/gzip"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/ingest/source/record"

	"github.com/probrel/probrel/internal/ingest/source/web"
)

func TestDirectoryOfHTMLGivesPathsOrURLs(t *testing.T) {
	writeFiles(t, map[string]string{
		"site/index.html": "<meta charset=koi8-r>\xd3", "site/a/b": "<!DOCTYPE html>b", "site/a/c.htm.gz": compressText(gzip.NewWriter, "c"),
		"site/s.css": "p{}", "site/README.md": "r", "site/.git/d.html": "d", "other/index.html": "o",
		"wget/example.org/a b.html": "w",
	})
	checkRecords(t, newFiles("site/"), "page index.html html=<meta charset=koi8-r>с", "page a/b html=<!DOCTYPE html>b", "page a/c.htm html=c",
		"skip 1 not HTML or mail (.css)", "skip 1 not HTML or mail (.md)")
	checkRecords(t, newFiles("other", "wget"), "page other/index.html html=o",
		"page https://example.org/a%20b.html html=w", "redirect https://example.org/a%20b https://example.org/a%20b.html",
		"redirect http://example.org/a%20b.html https://example.org/a%20b.html")
	batch, _ := readBatch(t, newFiles("other", "wget"))
	if page := batch.Pages[0]; page.KeyKind != record.PathKey || page.KeyRoot != "other/" || batch.Pages[1].KeyKind != record.AddressKey {
		t.Errorf("actual %+v", batch.Pages)
	}
}

func TestDirectoryOfMarkdownGivesHTML(t *testing.T) {
	writeFiles(t, map[string]string{"docs/a.md": "---\ntitle: \"A & B\"\ntags: x\n---\n[b](b.md)\n", "docs/i.png": "\x89PNG"})
	checkRecords(t, newFiles("docs"), "page a.md html=<title>A &amp; B</title>\n<p><a href=\"b.md\">b</a></p>", "skip 1 not HTML or mail (.png)")
	writeFiles(t, map[string]string{"data/README.md": "r", "data/pages.csv": "text\na\n"})
	checkError(t, newFiles("data"), "name any CSV or JSON files in it one by one")
}

func TestHTMLIsDecodedInItsDeclaredCharset(t *testing.T) {
	padding := strings.Repeat(" ", 2000)
	for content, expected := range map[string]string{
		padding + "café":                         "café",
		padding + "<meta charset=latin1>caf\xe9": "café",
		"<!-- <meta charset=koi8-r> --><script>'<meta charset=koi8-r>'</script>café": "café",
		"<meta content='text/html; charset=koi8-r'>café":                             "café",
		"<META CONTENT='text/html; Charset=KOI8-R' HTTP-EQUIV=Content-Type>\xd3":     "с",
		"<meta charset=bogus><meta charset=utf-16>café":                              "café",
		"<?xml version='1.0' encoding='koi8-r'?><html>\xd3":                          "с",
		"\xef\xbb\xbf<meta charset=koi8-r>café":                                      "café",
		"\xff\xfec\x00\xe9\x00":                                                      "cé",
		"<meta charset=iso-2022-jp>\x1b$BF|K\\\x1b(B":                                "日本",
		"<meta charset=latin1><a href='/\xe9?q=\xe9#\xe9'>":                          "<a href='/é?q=%E9#é'>",
	} {
		writeFiles(t, map[string]string{"a.html": content})
		batch, err := readBatch(t, newFiles("a.html"))
		if err != nil || batch.Warnings != nil || !strings.HasSuffix(batch.Pages[0].Value("html").String(), expected) {
			t.Errorf("%q: actual %v, %v; expected the suffix %q", strings.TrimSpace(content), batch, err, expected)
		}
	}
}

func TestUndecodableHTMLIsReportedByName(t *testing.T) {
	for _, c := range []struct{ path, encoding, text, warning string }{
		{"late-charset", "", "ржаной хлеб", ""},
		{"late-charset", "windows-1252", "ржаной хлеб", ""},
		{"no-charset", "", "Cr\ufffdme", "a.html: the text is not UTF-8 and declares no charset, so some characters were lost; name its encoding, as in --encoding"},
		{"no-charset", "windows-1252", "Crème brûlée", ""},
	} {
		batch, err := readBatch(t, Files{Paths: []string{"testdata/" + c.path}, Encoding: c.encoding})
		warnings := strings.Join(batch.Warnings, "\n")
		if err != nil || !strings.Contains(strings.ToLower(batch.Pages[0].Value("html").String()), strings.ToLower(c.text)) ||
			!strings.HasPrefix(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%+v: actual %v, %v", c, batch, err)
		}
	}
	writeFiles(t, map[string]string{"a.html": "<meta charset=utf-8>\xe9", "b.html": "é"})
	checkColumns(t, Files{Paths: []string{"a.html", "b.html"}, Encoding: "latin1"}, []string{}, "page a.html", "page b.html",
		"note a.html: some bytes are invalid in the declare", "note b.html: the text is valid UTF-8, but declares")
}

func TestArchivedResponsesFollowHTTP(t *testing.T) {
	batch, err := readBatch(t, newFiles("testdata/http.warc"))
	if err != nil {
		t.Fatal(err)
	}
	htmlByPath := map[string]string{}
	for _, page := range batch.Pages {
		htmlByPath[strings.TrimPrefix(page.URL, "http://e.org/")] = page.Value("html").String()
	}
	for expected, paths := range map[string]string{
		"hello café world of long words here</body></html>": "continue hints103 te-gzip chunk-lf chunk-lf2 chunk-ok chunk-1 gzip-noct gzip-twice " +
			"deflate http2 utf16 segment",
		"привет мир":  "two-ct ct-dupparam ct-trailing ct-junk ct-comma ct-doublesemi ct-fold xmldecl late-meta",
		"/s?q=caf%E9": "query",
	} {
		for path := range strings.FieldsSeq(paths) {
			if !strings.Contains(htmlByPath[path], expected) {
				t.Errorf("%s: actual %.200q; expected %q", path, htmlByPath[path], expected)
			}
		}
	}
	var redirects []string
	for _, redirect := range batch.Redirects {
		redirects = append(redirects, strings.ReplaceAll(redirect.URL+">"+redirect.Target, "http://e.org/", ""))
	}
	if expected := []string{"redir-pct>100%25-sale", "redir-bs>deflate", "redir-sp>a%20b", "rev>orig"}; !slices.Equal(redirects, expected) {
		t.Errorf("actual redirects %q; expected %q", redirects, expected)
	}
	if len(batch.Warnings) != 1 || !strings.HasPrefix(batch.Warnings[0], "http://e.org/undeclared: the text is not UTF-8") {
		t.Errorf("actual warnings %q", batch.Warnings)
	}
}

func TestWARCRecordContinuesInTheNextFile(t *testing.T) {
	writeFiles(t, map[string]string{
		"1.warc": formatWARC("response", "http://a/", "WARC-Record-ID: <r>\r\nWARC-Segment-Number: 1\r\n", "HTTP/1.1 200 OK\r\n\r\n<p>one"),
		"2.warc": formatWARC("continuation", "http://a/", "WARC-Segment-Origin-ID: <r>\r\nWARC-Segment-Number: 2\r\nWARC-Segment-Total-Length: 29\r\n", " two"),
	})
	checkRecords(t, newFiles("1.warc", "2.warc"), "page http://a/ html=<p>one two")
	checkRecords(t, newFiles("1.warc"), "page http://a/ html=<p>one", "note http://a/: the archived body is truncated or")
	checkRecords(t, newFiles("2.warc"), "skip 1 a continuation record without its previous segment")
}

func TestFrontMatterGivesOnlyItsTitle(t *testing.T) {
	const expected = "<title>Soup</title>\n<p>leek</p>\n"
	for _, markdown := range []string{
		"---\r\ntitle: Soup\r\nclass: recipe\r\n---\r\nleek",
		"---\rtitle: Soup\rclass: recipe\r---\rleek",
		"---  \ntitle: Soup  \nclass: recipe  \n---  \nleek",
		"---\n\n# comment\ntitle: 'Soup'\n...\nleek",
		"+++\ntitle = \"Soup\"\nclass = \"recipe\"\n+++\nleek",
	} {
		if actual := web.RenderMarkdown(markdown); actual != expected {
			t.Errorf("%q: actual %q; expected %q", markdown, actual, expected)
		}
	}
}
