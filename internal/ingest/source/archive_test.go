package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestTarFileIsReadLikeADirectory(t *testing.T) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	writeFiles(t, map[string]string{"site/a.html": "a"})
	if err := errors.Join(writer.AddFS(os.DirFS(".")), writer.Close()); err != nil {
		t.Fatal(err)
	}
	checkRecords(t, writeFile(t, compressText(gzip.NewWriter, archive.String())), "page site/a.html html=a")
}

func TestWACZGivesThePagesOfItsWARCFiles(t *testing.T) {
	if batch, err := readBatch(t, newFiles("testdata/crawl.wacz")); err != nil || len(batch.Pages) == 0 || len(batch.Skipped) > 0 {
		t.Errorf("actual %v, %v", batch, err)
	}
	wacz := formatZip("pages/pages.jsonl", `{"url":"http://a/","text":"x"}`, "datapackage.json", "{}",
		"archive/1.warc.gz", compressText(gzip.NewWriter, formatWARC("response", "http://a/", "", "HTTP/1.1 200 OK\r\n\r\n<p>a")))
	bundle := formatZip("datapackage.json", "{}", "1.wacz", wacz)
	for _, content := range []string{wacz, compressText(gzip.NewWriter, wacz), bundle} {
		checkRecords(t, writeFile(t, content), "page http://a/ html=<p>a")
	}
	checkError(t, writeFile(t, formatZip("2.wacz", bundle)), "f: 2.wacz: 1.wacz: zip files are nested deeper than the limit of 2")
}

func TestZipFileGivesItsDocumentsOrElseItsTables(t *testing.T) {
	checkRecords(t, writeFile(t, formatZip(`site\a.html`, "a", "data.csv", "url,text\nb,x", "__MACOSX/b.html", "b", "../c.html", "c")),
		"page site/a.html html=a", "page c.html html=c", "skip 1 not HTML or mail (.csv)")
	checkRecords(t, writeFile(t, formatZip("all.jsonl", `{"id":1,"text":"x","label":["a"]}`, "README.md", "r")),
		"page 1 text=x", "label 1 a 1", "skip 1 not HTML or mail (.md)")
	checkError(t, writeFile(t, formatZip("a.csv", "url,text\n1,x,y")), "f: a.csv:2: the header on line 1 has 2 columns")
	checkError(t, writeFile(t, formatZip("train.csv", "id,text\n1,x", "test.csv", "id,text\n1,y")), "its ids may collide with those of train.csv")
	checkError(t, writeFile(t, formatZip("mimetype", "application/vnd.oasis.opendocument.spreadsheet", "content.xml", "")), "save a spreadsheet as .xlsx")
}

func TestCorruptZipMemberIsAnError(t *testing.T) {
	archive := []byte(formatZip("a.html", strings.Repeat("<p>a", 100)))
	const checksumOffset = 16
	archive[bytes.Index(archive, []byte("PK\x07\x08"))+4] ^= 1
	archive[bytes.Index(archive, []byte("PK\x01\x02"))+checksumOffset] ^= 1
	checkError(t, writeFile(t, string(archive)), "f: a.html: the file is truncated or corrupt")
}
