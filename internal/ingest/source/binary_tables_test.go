package source

import (
	"bytes"
	"compress/gzip"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// formatWorkbook returns a workbook whose first sheet has sheetData as its XML.
func formatWorkbook(sheetData string) string {
	const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	formatRelationship := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" Type="` +
			relationships + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	return formatZip("_rels/.rels", formatRelationship("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels", formatRelationship("worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml", `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="`+relationships+
			`"><sheets><sheet name="S" sheetId="1" r:id="r"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml", "<worksheet><sheetData>"+sheetData+"</sheetData></worksheet>")
}

func formatSheetRow(cells ...string) string {
	const start, end = `<c t="inlineStr"><is><t>`, "</t></is></c>"
	return "<row>" + start + strings.Join(cells, end+start) + end + "</row>"
}

func formatParquet[Row any](rows ...Row) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		panic(err)
	}
	return file.String()
}

func TestWorkbookGivesUnformattedValuesOfItsFirstSheet(t *testing.T) {
	file := excelize.NewFile()
	date := time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC)
	_, sheetErr := file.NewSheet("Notes")
	errs := []error{
		sheetErr, file.SetCellValue("Sheet1", "B1", "Export"),
		file.SetSheetRow("Sheet1", "B3", &[]any{"url", "text", "label", "date", "words", "ratio", "zip", "seen"}),
		file.SetSheetRow("Sheet1", "B4", &[]any{123456789012, " soup ", "recipe", date, 1250, 0.125, 501, date.Add(13 * time.Hour)}),
		file.SetSheetRow("Sheet1", "B6", &[]any{"b", "pan"}),
	}
	for cell, code := range map[string]string{"E4": "d/m/yy", "F4": `#,##0 "days"`, "G4": "0%", "H4": "00000", "I4": "[$-409]m/d/yy h:mm AM/PM"} {
		style, err := file.NewStyle(&excelize.Style{CustomNumFmt: &code})
		errs = append(errs, err, file.SetCellStyle("Sheet1", cell, cell, style))
	}
	content, err := file.WriteToBuffer()
	if err := errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	checkRecords(t, writeFile(t, content.String()), "label 123456789012 recipe 1", "page b text=pan",
		"page 123456789012 text=soup date=2024-03-04 words=1250 ratio=0.125 zip=00501 seen=2024-03-04 13:00:00",
		`note f: read only the sheet "Sheet1"; to import an`, "note f: took line 3 for the header, and skipped th")
}

func TestWorkbookErrorsNameTheirPosition(t *testing.T) {
	file := excelize.NewFile()
	_, sheetErr := file.NewSheet("Data")
	content, err := file.WriteToBuffer()
	if err := errors.Join(sheetErr, err); err != nil {
		t.Fatal(err)
	}
	checkError(t, writeFile(t, content.String()), `(read only the sheet "Sheet1"; to import another, such as "Data"`)
	header := formatSheetRow("url", "text")
	checkError(t, writeFile(t, formatWorkbook(header+formatSheetRow("a", "x")+formatSheetRow("", "y"))), "f:3: this page has no url")
	checkError(t, writeFile(t, formatWorkbook(header+formatSheetRow("a", "\x0b")+formatSheetRow("b", "y"))), "xl/worksheets/sheet1.xml: XML syntax error")
	checkError(t, writeFile(t, formatWorkbook("")), "the file is empty")
	checkError(t, writeFile(t, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "this is an .xls file")
	checkRecords(t, writeFile(t, formatWorkbook(header+"<row><c><v>1</v></c><c><f>A2</f><v/></c></row>")),
		"page 1", "note f: the workbook has 1 formula without a store")
}

type parquetMetadata struct {
	SourceURL  string `parquet:"sourceURL"`
	StatusCode int32  `parquet:"statusCode"`
}

type parquetPage struct {
	Metadata parquetMetadata `parquet:"metadata"`
	Text     *string         `parquet:"text"`
	Labels   []string        `parquet:"labels,list"`
	Date     int32           `parquet:"date,date"`
	Seen     time.Time       `parquet:"seen,timestamp(millisecond)"`
	Price    int64           `parquet:"price,decimal(2:10)"`
	Score    float64         `parquet:"score"`
}

var parquetPages = []parquetPage{
	{parquetMetadata{"http://a/", 200}, new("soup"), []string{"a, b", "c"}, 19786, time.Unix(1709546400, 5e8), -1250, 0.5},
	{parquetMetadata{"http://a/2", 200}, nil, nil, 0, time.Unix(0, 0), 0, math.NaN()},
	{Metadata: parquetMetadata{"http://a/3", 404}, Seen: time.Unix(0, 0)},
}

func TestParquetHasTheSameRolesAsCSV(t *testing.T) {
	content := formatParquet(parquetPages...)
	for _, variant := range []string{content, compressText(gzip.NewWriter, content)} {
		checkRecords(t, writeFile(t, variant), "label http://a/ a, b 1", "label http://a/ c 1", "skip 1 HTTP status 404",
			"page http://a/ text=soup date=2024-03-04 metadata.statusCode=200 seen=2024-03-04T10:00:00.5Z price=-12.5 score=0.5",
			"page http://a/2 date=1970-01-01 metadata.statusCode=200 seen=1970-01-01T00:00:00Z price=0")
	}
	type page struct{ URL, Text string }
	checkError(t, writeFile(t, formatParquet(page{"a", "x"}, page{"", "y"})), "f: row 2: this page has no url")
	checkError(t, writeFile(t, formatParquet(page{"a", "\xe9"})), `f: row 1: the column "Text" has bytes that are not UTF-8`)
	checkError(t, writeFile(t, content[:len(content)-20]), "f: the file is truncated or corrupt")
}

func TestPlainTableIsTheSameInEachFormat(t *testing.T) {
	type road struct {
		Code string `parquet:"code"`
		Km   int32  `parquet:"km"`
	}
	const csv = "code,km\n007,17\n"
	for _, content := range []string{
		csv, formatZip("a.csv", csv), `{"rows":[{"code":"007","km":17}]}`, formatParquet(road{"007", 17}),
		formatWorkbook(formatSheetRow("code", "km") + formatSheetRow("007", "17")),
	} {
		var actual columns.TableBatch
		sink := columns.NewTable(func(batch columns.TableBatch) error { actual = batch; return nil })
		err := errors.Join(writeFile(t, content).ReadTable(t.Context(), "f", sink), sink.Finish())
		if err != nil || !slices.Equal(actual.Columns, []string{"code", "km"}) || !slices.Equal(actual.Values, []value.Value{value.Text("007"), value.Int(17)}) {
			t.Errorf("%.10q: actual %v, %v", content, actual, err)
		}
	}
}
