package source

import (
	"compress/gzip"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/ingest/source/table/linefile"
	"github.com/probrel/probrel/internal/ingest/source/table/parquetfile"
	"github.com/probrel/probrel/internal/ingest/source/table/xlsxfile"
	"github.com/probrel/probrel/internal/ingest/source/web"
)

// limitCase describes a file as a function of the quantity that limit bounds.
type limitCase struct {
	name   string
	limit  int
	format func(quantity int) string
	// message is part of the error, or of the reason for skipping, beyond the limit.
	message string
}

func checkLimitEdges(t *testing.T, cases []limitCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			batch, err := readBatch(t, writeFile(t, c.format(c.limit)))
			if err != nil || len(batch.Pages)+len(batch.Links)+len(batch.Labels) == 0 || len(batch.Skipped) > 0 {
				t.Errorf("at the limit: %v, %v", err, batch.Skipped)
			}
			batch, err = readBatch(t, writeFile(t, c.format(c.limit+1)))
			if actual := fmt.Sprint(err, batch.Skipped); !strings.Contains(actual, c.message) {
				t.Errorf("beyond the limit: actual %.300s; expected %s", actual, c.message)
			}
		})
	}
}

// listColumnNames returns text, and then distinct other names.
func listColumnNames(count int) []string {
	names := []string{"text"}
	for i := 1; i < count; i++ {
		names = append(names, fmt.Sprint("c", i))
	}
	return names
}

// formatParquetOfFields returns a file of one row, with the zero value in each of fields.
func formatParquetOfFields(fields []reflect.StructField) string {
	var file strings.Builder
	row := reflect.New(reflect.StructOf(fields)).Interface()
	writer := parquet.NewWriter(&file, parquet.SchemaOf(row), parquet.PageBufferSize(64))
	_ = writer.Write(row) // A failure leaves an invalid file, which fails the test.
	_ = writer.Close()
	return file.String()
}

// padHeader returns header fields of size bytes, including the blank line after them.
func padHeader(fields string, size int) string {
	return fields + "X: " + strings.Repeat("x", size-len(fields)-len("X: \r\n\r\n")) + "\r\n\r\n"
}

func TestLimitsApplyExactlyAtTheirEdges(t *testing.T) {
	const tooManyColumns = "limit of 1000 columns"
	textField := reflect.StructField{Name: "Text", Type: reflect.TypeFor[string]()}
	checkLimitEdges(t, []limitCase{
		{"CSV columns", table.MaxColumns, func(count int) string {
			return strings.Join(listColumnNames(count), ",") + ",\n" + strings.Repeat("x,", count)
		}, tooManyColumns},
		{"JSON keys", table.MaxColumns, func(count int) string {
			return `{"` + strings.Join(listColumnNames(count), `":1,"`) + `":1}`
		}, tooManyColumns},
		{"workbook columns", table.MaxColumns, func(count int) string {
			return formatWorkbook(formatSheetRow(listColumnNames(count)...) + formatSheetRow("x"))
		}, tooManyColumns},
		{"Parquet columns", table.MaxColumns, func(count int) string {
			var fields []reflect.StructField
			for _, name := range listColumnNames(count) {
				fields = append(fields, reflect.StructField{Name: strings.ToUpper(name), Type: textField.Type})
			}
			return formatParquetOfFields(fields)
		}, tooManyColumns},
		{"edge list fields", table.MaxColumns, func(count int) string { return strings.Repeat("1 ", count) }, tooManyColumns},
		{"edge list line", linefile.MaxEdgeLineBytes, func(size int) string { return "1 2\n3" + strings.Repeat(" ", size-2) + "4\r\n" }, "f:2: this line is over"},
		{"title rows", table.MaxTitleRows, func(count int) string { return strings.Repeat("Report,\n", count) + "url,text\na,b\n" }, "has no column for pages"},
		{"JSON depth", 10_000, func(depth int) string {
			return `{"text":"x","a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
		}, "exceeded max depth"},
		{"JSON wrapper depth", 3, func(depth int) string {
			return strings.Repeat(`{"data":`, depth) + `[{"text":"x"}]` + strings.Repeat("}", depth)
		}, "one JSON object that contains all the rows"},
		{"JSON wrapper offset", 1 << 20, func(offset int) string {
			const prefix, suffix = `{"id":"`, `","data":[{`
			return prefix + strings.Repeat("x", offset-len(prefix)-len(suffix)) + suffix + `"text":"x"}]}`
		}, "one JSON object that contains all the rows"},
		{"workbook depth", xlsxfile.MaxDepth, func(depth int) string {
			return formatWorkbook(formatSheetRow("text") + formatSheetRow("x") + strings.Repeat("<a>", depth-2) + strings.Repeat("</a>", depth-2))
		}, "nested deeper than the limit"},
		{"Parquet depth", parquetfile.MaxDepth, func(depth int) string {
			nested := reflect.StructField{Name: "A", Type: textField.Type}
			for range depth - 1 {
				nested.Type = reflect.StructOf([]reflect.StructField{nested})
			}
			return formatParquetOfFields([]reflect.StructField{textField, nested})
		}, "nested deeper than the limit"},
		{"WARC header", web.MaxHeaderBytes, func(size int) string {
			return "WARC/1.1\r\n" + padHeader("WARC-Type: conversion\r\nWARC-Target-URI: a\r\nContent-Type: text/plain\r\nContent-Length: 1\r\n", size) + "x"
		}, "f: record 1: the file is truncated or corrupt (a header over the limit"},
		{"response header", web.MaxHeaderBytes, func(size int) string {
			return formatWARC("response", "http://a/", "", "HTTP/1.1 200 OK\r\n"+padHeader("", size)+"<p>a")
		}, "a corrupt HTTP response (a header over the limit"},
		{"codings", web.MaxCodings, func(count int) string {
			body := "<p>a"
			for range count {
				body = compressText(gzip.NewWriter, body)
			}
			return formatWARC("response", "http://a/", "", "HTTP/1.1 200 OK\r\n"+strings.Repeat("Content-Encoding: gzip\r\n", count)+"\r\n"+body)
		}, "over the limit of 4 codings"},
		{"page in a table", record.MaxPageBytes, func(size int) string { return "url,text\na," + strings.Repeat("x", size) }, "over the page limit of 32 MiB: a"},
		{"HTML file", record.MaxPageBytes, func(size int) string { return "<html>" + strings.Repeat("x", size-len("<html>")) }, "over the page limit of 32 MiB: f"},
	})
}

func TestNestedCompressionSharesOneExpansionLimit(t *testing.T) {
	const chunkBytes = 4 << 20
	// Each member is within the base allowance by itself.
	chunkCount := input.BaseExpansionBytes / chunkBytes * 3 / 4
	member := compressText(gzip.NewWriter, fmt.Sprintf("WARC/1.0\r\nContent-Length: %d\r\n\r\n", chunkCount*chunkBytes)) +
		strings.Repeat(compressText(gzip.NewWriter, strings.Repeat("\x00", chunkBytes)), chunkCount)
	checkError(t, writeFile(t, formatZip("1.warc.gz", member, "2.warc.gz", member)), "f: 2.warc.gz: record 1: "+input.ErrExpansion.Error())
}

func TestExpansionLimitAppliesExactlyAtItsEdge(t *testing.T) {
	const content = "url,text\n"
	in, err := input.New(strings.NewReader(content), newBuffer(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := in.AddExpansion(int64(input.BaseExpansionBytes + input.MaxExpansionRatio*len(content))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := in.AddExpansion(1); !errors.Is(err, input.ErrExpansion) {
		t.Errorf("beyond the limit: actual %v; expected %v", err, input.ErrExpansion)
	}
}

func TestMarkdownLimitsApplyExactlyAtTheirEdges(t *testing.T) {
	for excess := range 2 {
		block := "a\n" + strings.Repeat("b", web.MaxMarkdownBlockBytes-len("a\n")+excess)
		if actual := strings.Count(web.RenderMarkdown(block), "<p>"); actual != 1+excess {
			t.Errorf("%d bytes: actual %d paragraphs; expected %d", len(block), actual, 1+excess)
		}
		rendered := web.RenderMarkdown(strings.Repeat(">", web.MaxMarkdownPrefixBytes+excess) + "word")
		if isQuote := strings.Contains(rendered, "<blockquote>"); isQuote != (excess == 0) || !strings.Contains(rendered, "word") {
			t.Errorf("%d markers: actual %.80q", web.MaxMarkdownPrefixBytes+excess, rendered)
		}
	}
}

func TestSegmentedRecordLimitAppliesExactlyAtItsEdge(t *testing.T) {
	for excess := range 2 {
		var firstSegments, continuations string
		for i := range web.MaxSegmentedRecords + excess {
			url := fmt.Sprint("http://a/", i)
			firstSegments += formatWARC("response", url, "WARC-Segment-Number: 1\r\n", "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>start")
			continuations += formatWARC("continuation", url, "WARC-Segment-Number: 2\r\nWARC-Segment-Total-Length: 56\r\n", " end")
		}
		records, err := readRecords(t, writeFile(t, firstSegments+continuations), "html")
		actual := strings.Join(records, "\n")
		if err != nil || strings.Count(actual, "start end") != web.MaxSegmentedRecords || strings.Count(actual, "skip 1 a continuation") != excess {
			t.Errorf("%d records: actual %s, %v", web.MaxSegmentedRecords+excess, actual, err)
		}
	}
}
