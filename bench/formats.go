package main

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/probrel/probrel/bench/harness"
)

// formatPage is one synthetic page of benchmarkFormats.
type formatPage struct {
	URL   string `parquet:"url"`
	Label string `parquet:"label"`
	Text  string `parquet:"text"`
}

type formatWriter func(out io.Writer, pages []formatPage) error

// newTemplateWriter writes each page by template, whose arguments are the URL, the label, the text and the text's length.
func newTemplateWriter(prefix, template, separator, suffix string) formatWriter {
	return func(out io.Writer, pages []formatPage) error {
		records := make([]string, len(pages))
		for i, page := range pages {
			records[i] = fmt.Sprintf(template, page.URL, page.Label, page.Text, len(page.Text))
		}
		_, err := io.WriteString(out, prefix+strings.Join(records, separator)+suffix)
		return err
	}
}

// newZipWriter writes each run of pagesPerMember pages as a member, whose name has its number as the argument.
func newZipWriter(nameTemplate string, pagesPerMember int, write formatWriter) formatWriter {
	return func(out io.Writer, pages []formatPage) error {
		archive := zip.NewWriter(out)
		for start := 0; start < len(pages); start += pagesPerMember {
			member, err := archive.Create(fmt.Sprintf(nameTemplate, start))
			if err == nil {
				err = write(member, pages[start:min(start+pagesPerMember, len(pages))])
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	}
}

func writeWorkbook(out io.Writer, pages []formatPage) error {
	file := excelize.NewFile()
	for i, page := range append([]formatPage{{"url", "label", "text"}}, pages...) {
		if err := file.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &[]string{page.URL, page.Label, page.Text}); err != nil {
			return err
		}
	}
	return file.Write(out)
}

func formatWARCTemplate(recordType, contentType string) string {
	return "WARC/1.1\r\nWARC-Type: " + recordType + "\r\nWARC-Target-URI: %[1]s\r\nContent-Type: " + contentType +
		"\r\nContent-Length: %[4]d\r\n\r\n%[3]s\r\n\r\n"
}

var benchmarkedFormats = []struct {
	name  string
	write formatWriter
}{
	{"CSV", newTemplateWriter("url,label,text\n", "%[1]s,%[2]s,%[3]s\n", "", "")},
	{"JSON Lines", newTemplateWriter("", `{"url":%[1]q,"label":%[2]q,"text":%[3]q}`, "\n", "")},
	{"wrapped JSON with Markdown", newTemplateWriter(`{"success":true,"data":[`, `{"markdown":"# %[2]s\n\n%[3]s [up](/0)","metadata":{"sourceURL":%[1]q}}`, ",", "]}")},
	{"Label Studio JSON", newTemplateWriter("[", `{"data":{"url":%[1]q,"text":%[3]q},"annotations":[{"result":[{"value":{"choices":[%[2]q]}}]}]}`, ",", "]")},
	{"fastText", newTemplateWriter("", "__label__%[2]s %[3]s\n", "", "")},
	{"xlsx", writeWorkbook},
	{"Parquet", func(out io.Writer, pages []formatPage) error {
		return parquet.Write(out, pages, parquet.Compression(&parquet.Snappy))
	}},
	{"WET", newTemplateWriter("", formatWARCTemplate("conversion", "text/plain"), "", "")},
	{"WACZ", newZipWriter("archive/%d.warc", 1000, newTemplateWriter("", formatWARCTemplate("resource", "text/html"), "", ""))},
	{"zip of HTML", newZipWriter("site/%d.html", 1, newTemplateWriter("", "<p>%[3]s", "", ""))},
	{"zip of .emlx", newZipWriter("Work.mbox/Messages/%d.emlx", 1, newTemplateWriter("", "99999\nFrom: a\nSubject: %[2]s\n\n%[3]s\n<?xml?>", "", ""))},
	{"Takeout mbox", newTemplateWriter("", "From a@b\nFrom: a\nX-Gmail-Labels: Inbox,%[2]s\nSubject: %[1]s\n\n%[3]s\n", "", "")},
}

func generateFormatPages(count int) []formatPage {
	const wordCount, vocabularySize = 150, 20_011
	pages := make([]formatPage, count)
	for i := range pages {
		words := make([]string, wordCount)
		for j := range words {
			words[j] = fmt.Sprint("w", (i+1)*(j*j+7)%vocabularySize)
		}
		pages[i] = formatPage{fmt.Sprint("https://example.org/", i), fmt.Sprint("class", i%5), fmt.Sprint(strings.Join(words, " "), " p", i)}
	}
	return pages
}

// benchmarkFormats imports and indexes the same pages from each format, at one size and at ten times that size.
func benchmarkFormats(b *harness.Bench, _ []string) error {
	const smallCount = 3_000
	table := harness.NewTable("format", "CPU, 3,000 pages", "CPU, 30,000 pages", "ratio", "memory, 3,000 pages", "memory, 30,000 pages")
	defer table.Print()
	for _, format := range benchmarkedFormats {
		var results []harness.Result
		for _, count := range []int{smallCount, 10 * smallCount} {
			result, err := measureImport(b, format.write, count)
			if err != nil {
				return fmt.Errorf("%s: %w", format.name, err)
			}
			results = append(results, result)
		}
		table.AddRow(format.name, results[0].CPU, results[1].CPU, harness.FormatRatio(results[1].CPU, results[0].CPU), results[0].PeakMemory, results[1].PeakMemory)
	}
	return nil
}

func measureImport(b *harness.Bench, write formatWriter, pageCount int) (harness.Result, error) {
	var content strings.Builder
	if err := write(&content, generateFormatPages(pageCount)); err != nil {
		return harness.Result{}, err
	}
	path := b.NewTempPath("pages")
	if err := os.WriteFile(path, []byte(content.String()), 0o600); err != nil {
		return harness.Result{}, err
	}
	content.Reset()
	return b.MeasureMedian(func() (harness.Result, error) {
		db := b.NewTempPath("formats.db")
		defer func() { _ = os.Remove(db) }()
		result, err := b.RunCLI("import", db, path)
		if expected := fmt.Sprintf("imported %d pages", pageCount); err == nil && !strings.HasPrefix(strings.ReplaceAll(string(result.Stdout), ",", ""), expected) {
			err = fmt.Errorf("expected %q, but the output is %q", expected, result.Stdout)
		}
		return result, err
	})
}
