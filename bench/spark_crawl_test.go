//go:build ci

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"
)

const edgeCasePageCount = 48

var edgeCaseTopics = [][]string{
	{"science/physics", "quarks", "quark", "orbit", "größe"}, {"science/life", "cells", "genes", "orbit"}, {"it's ${x};\\", "goals", "goal", "team", "cells"},
}

func formatEdgeCaseURL(page int) string {
	return fmt.Sprintf("http://a.example/%d/%s", page, []string{"", "index.html", "p.html"}[page/3%3])
}

// generateEdgeCaseHTML returns a page that links to others by each URL variant that can resolve to a page.
func generateEdgeCaseHTML(page int, random *rand.Rand) string {
	generateWords := func(n int) (text string) {
		for range n {
			topic := edgeCaseTopics[(page+random.IntN(5)%3*random.IntN(2))%3][1:]
			text += topic[random.IntN(len(topic))] + " "
		}
		return text
	}
	html := "<title>" + generateWords(2) + "only-in-title</title><h1>" + generateWords(1) + "</h1>\r\n<p>\t" + generateWords(8)
	for range 4 {
		destination := random.IntN(edgeCasePageCount)
		href := []string{formatEdgeCaseURL(destination), formatEdgeCaseURL(destination) + "#top", fmt.Sprint("/", destination), fmt.Sprint("../", destination, "/"), "/old", "/older", "/loop", "/nowhere", "/index.html", "/"}[random.IntN(10)]
		html += fmt.Sprintf("<div>%s<a href='%s'>%s</a></div><hr>", generateWords(random.IntN(14)), href, generateWords(2))
	}
	return html
}

// writeEdgeCaseCrawl writes a small crawl in several formats, with every case that the cluster handles by a join.
func writeEdgeCaseCrawl(t *testing.T) sparkJob {
	type parquetRow struct {
		URL  string `parquet:"url"`
		HTML []byte `parquet:"html"`
	}
	var rows []parquetRow
	random, directory := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	exported := "\ufeffAddress;Status Code;Redirect URL;html\r\nhttp://a.example/older;301;/old;\r\nhttp://a.example/old;301;/6/p.html;\r\n" +
		"http://a.example/loop;302;/loop2;\r\nhttp://a.example/gone;404;;\r\nhttp://a.example/empty;200;;\r\n" + formatEdgeCaseURL(40) + ";200;;a first copy\r\n"
	exported += "http://a.example;200;;the goal of a team\r\nhttp://a.example/;200;;a twin to a browser\r\n"
	plainCSV, labels := "url,html\n", "url\tlabel\tprob\n"
	for page := range edgeCasePageCount {
		if html := generateEdgeCaseHTML(page, random); page < edgeCasePageCount/2 {
			exported += fmt.Sprintf("%s;200;;\"%s\"\r\n", formatEdgeCaseURL(page), html)
		} else {
			rows, plainCSV = append(rows, parquetRow{formatEdgeCaseURL(page), []byte(html)}), plainCSV+fmt.Sprintf("%s,\"%s\"\n", formatEdgeCaseURL(page), html)
		}
		if page%2 == 0 {
			labels += fmt.Sprintf("%s\t%s\t%s\n", strings.ToUpper(formatEdgeCaseURL(page)[:12])+formatEdgeCaseURL(page)[12:], edgeCaseTopics[page%3][0], []string{"", "0.7"}[page%10/8])
		}
	}
	labels += "http://a.example/absent\tscience/life\t\n" + formatEdgeCaseURL(4) + "\tscience/physics\t"
	utf16Labels, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(labels)
	var zipped, columns bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, zipErr := zipper.Write([]byte(exported)); err != nil || zipErr != nil || zipper.Close() != nil || parquet.Write(&columns, rows) != nil {
		t.Fatal("cannot encode the crawl")
	}
	writeFile := func(name, content string) string {
		path := filepath.Join(directory, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	links := strings.ReplaceAll("origin,destination,anchor,prob_rel\n@1/,@2/,,\n@1/,@0/,quarks,\n@1/,@0/,orbit team,\n@2/,@old,,0.25\n@2,@6/p.html,,0.5\n@0/,@0/,,\n@0/,@nowhere,,",
		"@", "http://a.example/")
	first := writeFile("an export.csv.gz", zipped.String())
	rest := []string{writeFile("links.csv", links), writeFile("labels.txt", utf16Labels), writeFile("newer.csv", "url,label\n"+formatEdgeCaseURL(2)+",science/life")}
	return sparkJob{
		files:       append([]string{first, writeFile("pages", columns.String())}, rest...),
		sqliteFiles: append([]string{first, writeFile("pages.csv", plainCSV)}, rest...),
		flags:       []string{"--label-separator", "none"}, // One class name contains a separator.
	}
}
