package source

import (
	"compress/gzip"
	"compress/zlib"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/probrel/probrel/internal/ingest/source/columns"
)

func TestEachFormatReadsPlainOrGzipped(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	for name, c := range map[string]struct {
		text     string
		expected []string
	}{
		"pages":         {"\ufeffURL,Label,Text,Site,id\n007,a,one,x,9\n17,,two,,\n", []string{"page 007 text=one Site=x id_2=9", "page 17 text=two", "label 007 a 1"}},
		"spreadsheet":   {"url;text;n\na;x;4,5\nb;y;1.200\nTotal;;9\n", []string{"page a text=x n=4.5", "page b text=y n=1200", `note f: read 1.200 in the column "n" as the number`, "skip 1 a row of totals"}},
		"UTF-16":        {"\xff\xfet\x00e\x00x\x00t\x00\n\x00\xe9\x00", []string{"page f:1 text=é"}},
		"body":          {"id,body\n1,<p>a</p>\n2,a < b\n", []string{"page 1 html=<p>a</p>", "page 2 text=a < b"}},
		"labels":        {"url;class;prob\na;x;0,5\na;y;25%\nb;;\nc\nd; z \n", []string{"label a x 0.5", "label a y 0.25", "label d z 1", "skip 2 no label"}},
		"links":         {"origin,destination,prob_rel\na,b,0.5\nb,a,\n", []string{"link a b 0.5", "link b a"}},
		"Gephi":         {"Source,Target,Type,Id,Label,Weight\na,b,Undirected,1,,4\nb,c,Directed,2,,1\n", []string{"link a b 1", "link b a 1", "link b c 0.25", `note f: read as links, without "Id", "Label"; to k`}},
		"SNAP":          {"# Undirected graph\n# FromNodeId\tToNodeId\na\tb\n", []string{"link a b", "link b a"}},
		"SNAP with CR":  {"# Directed\r1\t2\r3\t4\r", []string{"link 1 2", "link 3 4"}},
		"SNAP in time":  {"1 2 1217567877\n", []string{"link 1 2", "note f: read as links, without the columns that ha"}},
		"typed edges":   {"Source,Destination,Type\na,b,Mutual\n", []string{"link a b", "link b a"}},
		"unknown text":  {"id,review,label\n1,fine,x\n", []string{"label 1 x 1", `note f: read as labels, without "review"; if that`}},
		"unknown label": {"url,category\na,x\n", []string{"page a category=x", "note f: no column holds the pages' text; give one"}},
		"subjects":      {"subject,body\ns,b\n", []string{"page f:1 title=s text=b"}},
		"no items":      {"[\n]\n", nil},
		"WET":           {formatWARC("conversion", "http://a/", "Content-Type: text/plain\r\n", "words"), []string{"page http://a/ text=words"}},
		"Mailman": {
			"From a at b.org  Mon May  4 10:00:00 2026\nFrom: a\nSubject: s\n\nFrom now on\nNote: x\n\nFrom -81180\nFrom: b\nSubject: t\n\ny",
			[]string{
				"page f:1 title=s text=From: a\nSubject: s\n\nFrom now on\nNote: x\n\n sender=a",
				"page f:2 title=t text=From: b\nSubject: t\n\ny sender=b", "label f:1 f 1", "label f:2 f 1",
			},
		},
		"pairs": {"1,2\r\n3,4\r\n", []string{"link 1 2", "link 3 4"}},
		"Screaming Frog links": {
			"All Inlinks\nType,Source,Destination,Anchor,Target\nAHREF,a,b,Home,_blank\nImage,a,c,,\n",
			[]string{"link a b Home", "skip 1 not a hyperlink (Image)", "note f: took line 2 for the header, and skipped th"},
		},
		"Screaming Frog pages": {
			"Address,Content,Status Code,Title 1,H1-1,Redirect URI\nhttp://a/,text/html,200,T,H,\nhttp://a/i,image/png,200,,,\n" +
				"http://a/r,text/html,301,,,http://a/\nhttp://a/n,,0,,,\n",
			[]string{
				"page http://a/ title=T text=H Content=text/html Status Code=200 H1-1=H",
				"redirect http://a/r http://a/", "skip 1 not HTML (image/png)", "skip 1 HTTP status 0",
			},
		},
		"Scrapy": {
			"url,links,text\nhttp://a/,\"http://a/b?c=1,2,/d\",\nhttp://a/e,12,\n",
			[]string{"page http://a/ links=http://a/b?c=1,2,/d", "page http://a/e links=12", "link http://a/ http://a/b?c=1,2", "link http://a/ http://a/d"},
		},
		"advertools": {
			`{"url":"http://a/x","status":404}` + "\n" + `{"url":"http://a/","body_text":"t","links_url":"/b@@/c","links_text":"B@@C"}`,
			[]string{"page http://a/ text=t links_text=B@@C links_url=/b@@/c", "link http://a/ http://a/b B", "link http://a/ http://a/c C", "skip 1 HTTP status 404"},
		},
		"JSON array": {`[{"id":1,"text":["a","b"],"labels":["x","y"],"m":{"k":null}}]`, []string{"page 1 text=a\nb m={\"k\":null}", "label 1 x 1", "label 1 y 1"}},
		"raw mail in CSV": {
			"url,text\n1,\"Message-ID: <b>\nDate: 4 May 2026 10:00 +0200\nIn-Reply-To: <a>\"\n",
			[]string{"page 1 text=Message-ID: <b>\nDate: 4 May 2026 10:00 +0200\nIn-Reply-To: <a date=2026-05-04T08:00:00Z", "link 1 mid:a", "redirect mid:b 1"},
		},
		"WARC": {
			formatWARC("response", "<http://a/1>", "WARC-Payload-Digest: d\r\n", ok+"Transfer-Encoding: chunked\r\n\r\n2\r\non\r\n1\r\ne\r\n0\r\n\r\n") +
				formatWARC("request", "http://a/1", "", "GET /1") +
				formatWARC("response", "http://a/2", "", ok+"bad line\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\ntwo") +
				formatWARC("response", "http://a/3", "", ok+"Content-Encoding: gzip\r\n\r\n"+compressText(gzip.NewWriter, "three")) +
				formatWARC("response", "http://a/4", "", ok+"Content-Encoding: br\r\n\r\n"+compressText(brotli.NewWriter, "four")) +
				formatWARC("response", "http://a/5", "", ok+"Content-Encoding: deflate\r\n\r\n"+compressText(zlib.NewWriter, "five")) +
				formatWARC("response", "http://a/6", "", "HTTP/2 200\r\ncontent-type: text/html; charset=koi8-r\r\n\r\n\xd3\xd5\xd0") +
				formatWARC("response", "http://a/7", "", "HTTP/1.1 302 Found\r\nLocation: 1\r\n\r\n") +
				formatWARC("response", "http://a/8", "", "HTTP/1.1 200 OK\r\nContent-Type: text/css\r\n\r\np{}") +
				formatWARC("revisit", "http://a/9", "WARC-Payload-Digest: d\r\n", ok+"\r\n"),
			[]string{
				"page http://a/1 html=one", "page http://a/2 html=two", "page http://a/3 html=three", "page http://a/4 html=four",
				"page http://a/5 html=five", "page http://a/6 html=суп", "redirect http://a/7 http://a/1", "redirect http://a/9 http://a/1",
				"skip 1 not HTML (text/css)", "skip 1 a revisit of an earlier capture",
			},
		},
		"mbox": {
			"From a Mon May  4 10:00:00 2026\nFrom: a\nSubject: s\nX-Folder: f\n\n>From x\nFrom here on\n\nFrom - Mon May 04 10:00:00 2026\r\nTo: b\r\nSubject: t\r\n\r\ny",
			[]string{
				"page f:1 title=s text=From: a\nSubject: s\n\nFrom x\nFrom here on\n\n sender=a",
				"page f:2 title=t text=From: \nSubject: t\nTo: b\n\ny recipients=b", "label f:1 f 1", "label f:2 f 1",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, map[string]string{"f": c.text, "f.gz": compressText(gzip.NewWriter, c.text)})
			checkRecords(t, newFiles("f"), c.expected...)
			checkRecords(t, newFiles("f.gz"), c.expected...)
		})
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	compressed := compressText(gzip.NewWriter, "url,text\n"+strings.Repeat("a,b\n", 100_000))
	for text, expected := range map[string]string{
		"":                                          "f: the file is empty",
		"PK\x03\x04":                                "f: the file is truncated",
		"u\x00r\x00l\x00":                           "f: this is not text",
		"a,b\n1,2,3\n":                              "f:2: the header on line 1 has 2 columns, but this row has 3",
		"a,b\n1,2\n":                                "f:1: the header (a, b) has no column for pages",
		"url,text,text\n1,2,3\n":                    `f:1: two columns are named "text"`,
		"url,text\n,a\n":                            "f:2: this page has no url",
		"url,text\n1,caf\xe9\n":                     "f:2: byte 0xE9 is not UTF-8; name the file's encoding, as in --encoding",
		"url,label,prob\na,b,2\n":                   `f:2: prob is "2"`,
		"origin,destination\na,\n":                  "f:2: a link needs",
		"source;target;weight\na;b;1,234\n":         "f:2: 1,234 could be",
		"source;target;weight\na;b;1.200\n":         "f:2: 1.200 could be",
		`{"url":{"0":"a"},"text":{"0":"b"}}`:        "f: the file is one JSON object",
		`{"url":["a","b"],"text":["c","d"]}`:        "f: the file is one JSON object",
		"From: a\rSubject: b\r\rc":                  "f: this is mail whose lines end in CR",
		"[{}]":                                      "f:1: the objects here have no keys",
		"1 2\n3\n":                                  "f:2: this line has 1 fields",
		"{\"url\":1}\n\n{\"url\":\n":                "f:3: what starts here is not a whole JSON object",
		"{\"url\":1}\n{\"url\":\"\xe9\"}":           "f:2: byte 0xE9",
		"[{\"url\":1},\n{\"url\":2}":                "f:2: ",
		compressed[:len(compressed)/2]:              "f: the file is truncated",
		formatWARC("response", "a", "", "abc")[:74]: "f: record 1: the file is truncated",
	} {
		writeFiles(t, map[string]string{"f": text})
		if _, err := readRecords(t, newFiles("f")); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%.40q: actual %v; expected %s", text, err, expected)
		}
	}
}

func TestColumnOverridesAssignRoles(t *testing.T) {
	writeFiles(t, map[string]string{"f": "Export\nseite,art,a,b,status\nhttp://a/,x,caf\xe9,two,404\n"})
	choices, err := columns.ParseOverrides("", []string{"url=Seite", "label=art", "text=a", "text=b", "status="})
	if err != nil {
		t.Fatal(err)
	}
	checkRecords(t, Files{Paths: []string{"f"}, Encoding: "latin-1", Choices: choices}, "page http://a/ text=café\ntwo a=café b=two status=404", "label http://a/ x 1",
		"note f: took line 2 for the header, and skipped th")
}

func TestBOMOverridesTheEncoding(t *testing.T) {
	writeFiles(t, map[string]string{"old": "url,text\na,caf\xe9", "new": "\ufeffurl,text\nb,café"})
	checkRecords(t, Files{Paths: []string{"old", "new"}, Encoding: "windows-1252"}, "page a text=café", "page b text=café")
	writeFiles(t, map[string]string{"f": "t\x00e\x00x\x00t\x00\n\x00a\x00"})
	checkRecords(t, Files{Paths: []string{"f"}, Encoding: "utf-16le"}, "page f:1 text=a")
}

func TestMissingHeaderIsReported(t *testing.T) {
	writeFiles(t, map[string]string{"numbers": "17,1\n18,0\n", "urls": "http://a/,x\n"})
	for _, path := range []string{"numbers", "urls"} {
		_, err := readRecords(t, Files{Paths: []string{path}, Choices: columns.Overrides{As: columns.Labels}})
		if err == nil || !strings.Contains(err.Error(), "put a header such as url,label") {
			t.Errorf("%s: actual %v", path, err)
		}
	}
}

func TestGeneratedKeysAreUniqueWithinAnImport(t *testing.T) {
	writeFiles(t, map[string]string{"a/f.csv": "text\none\n", "b/f.csv": "text\ntwo\n", "b/g.csv": "text\nthree\n"})
	checkRecords(t, newFiles("a/f.csv", "b/f.csv", "b/g.csv"), "page a/f.csv:1 text=one", "page b/f.csv:1 text=two", "page g.csv:1 text=three")
}
