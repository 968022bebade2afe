package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
)

// readAndValidate reads content as the file called name, and fails the test on a record that the database cannot store.
func readAndValidate(t *testing.T, name, content string) {
	t.Helper()
	checkText := func(texts ...string) {
		for _, text := range texts {
			if text == "" || !utf8.ValidString(text) {
				t.Errorf("empty or invalid text %q", text)
			}
		}
	}
	out := record.NewStream(func(batch record.Batch) error {
		for _, page := range batch.Pages {
			checkText(page.URL)
			for i := range page.Columns {
				checkText(page.Columns[i], "="+page.Values[i].String())
			}
		}
		for _, link := range batch.Links {
			checkText(link.Origin, link.Destination)
			if strength := link.Strength.Real(); !(strength >= 0 && strength <= 1) {
				t.Errorf("strength %v", strength)
			}
		}
		for _, label := range batch.Labels {
			checkText(label.URL, label.Class)
		}
		for _, redirect := range batch.Redirects {
			checkText(redirect.URL, redirect.Target)
		}
		checkText(batch.Warnings...)
		return nil
	})
	if err := (Files{}).ReadStream(t.Context(), name, strings.NewReader(content), out); err != nil && !strings.HasPrefix(err.Error(), name+":") {
		t.Errorf("the error does not name the file: %v", err)
	}
}

func addSeedFiles(f *testing.F, patterns ...string) {
	f.Helper()
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("testdata/" + pattern)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(string(content))
		}
	}
}

// FuzzDocuments covers WARC, HTTP responses, HTML charsets, Markdown, mbox and .emlx files.
func FuzzDocuments(f *testing.F) {
	addSeedFiles(f, "*.wet", "takeout.mbox", "thunderbird/*")
	f.Add("HTTP/1.1 100\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n3\r\n<p>\r\n0\r\n\r\n")
	f.Add("HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=\"sjis\", text/html\r\nContent-Encoding: deflate\r\n\r\n\x01\x02")
	f.Add("HTTP/1.1 301\r\nLocation: /\x80?\xf5\r\n\r\n")
	f.Add("<?xml encoding='koi8-r'?><meta http-equiv=content-type content='charset=latin1'><a href='?\xe9'>")
	f.Add("---\ntitle: a\n---\n> - [b *c*](d) ![e][f]\n\n[f]: g")
	f.Add(formatWARC("revisit", "<http://a/b>", "WARC-Segment-Number: 1\r\n", "HTTP/1.1 301\r\nLocation: /c?d\r\n\r\n"))
	f.Add("25\n" + message + "<?xml?><key>flags</key><integer>1")
	f.Fuzz(func(t *testing.T, text string) {
		readAndValidate(t, "f", text)
		readAndValidate(t, "f.html", text)
		readAndValidate(t, "f.md", text)
		// Inside a generated record, a response can change without a matching change of its length.
		readAndValidate(t, "f", formatWARC("response", "http://a/", "", text))
		readAndValidate(t, "f", envelope+"To: a\nFrom: b\n"+text)
	})
}

// FuzzTextTables covers CSV, JSON, edge lists and fastText, and the interpretation of columns, labels and numbers.
func FuzzTextTables(f *testing.F) {
	addSeedFiles(f, "*.csv", "*.json*", "*.jl", "*.txt")
	f.Add(`{"success":true,"data":[{"id":1,"data":{"text":"From: a\nMessage-ID: <b>\n\nd"},"annotations":[{"result":[{"value":{"taxonomy":[["a"]]}}]}]}]}`)
	f.Add("# Undirected\n1 2\n3\t4\n")
	f.Add("Source;Target;Type;Weight\na;b;Undirected;2,5\n")
	f.Add("Address,Content,Status Code,Title 1,H1-1,Redirect URL,class,prob\nhttp://a/,text/html,301,t,h,/b,['c'],5%\n")
	f.Fuzz(func(t *testing.T, text string) {
		readAndValidate(t, "f.csv", text)
		_ = tableReader{}.readText(strings.NewReader(text), columns.NewTable(func(columns.TableBatch) error { return nil }))
	})
}

// FuzzBinaryTables covers zip files, workbooks and Parquet.
func FuzzBinaryTables(f *testing.F) {
	addSeedFiles(f, "*.wacz")
	f.Add(formatParquet(parquetPages...))
	f.Add(formatZip("a.csv", "url,text\na,b", "b.md", "c"))
	f.Add(formatSheetRow("url", "text") + `<row r="3"><c r="A3" t="b"><v>1</v></c><c s="1" t="d"><f>1</f><v>2024-01-01</v></c></row>`)
	f.Fuzz(func(t *testing.T, content string) {
		if detectFormat("", []byte(content[:min(len(content), input.HeadBytes)])) == textTableFormat {
			content = formatWorkbook(content) // A mutation of the compressed form would only fail its checksum.
		}
		readAndValidate(t, "f", content)
	})
}
