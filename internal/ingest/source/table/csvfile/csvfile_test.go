package csvfile_test

import (
	"encoding/csv"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/ingest/source/table/csvfile"
	"github.com/probrel/probrel/internal/spreadsheet"
)

// recorder is a table.Sink that keeps the header and then the rows.
type recorder struct{ rows [][]string }

func (r *recorder) IsKnownColumn(name string) bool { return name == "url" || name == "text" }
func (r *recorder) NestedPaths() []string          { return nil }
func (r *recorder) RequiredCellCount() int         { return len(r.rows[0]) }
func (r *recorder) Warn(string)                    {}
func (r *recorder) SetHeader(header table.Header) error {
	return r.AddRow(table.Row{Cells: header.Names})
}

func (r *recorder) AddRow(row table.Row) error {
	r.rows = append(r.rows, slices.Clone(row.Cells))
	return nil
}

func readRows(in io.Reader) ([][]string, error) {
	var sink recorder
	err := csvfile.Read(in, &sink)
	return sink.rows, err
}

// Each dialect is tested with known and with unknown column names.
func TestDialectsGiveTheSameRows(t *testing.T) {
	for name, text := range map[string]string{
		"plain":               "url,text\n1,\"a, b\"\n2,c\n",
		"no final line break": "url,text\n1,\"a, b\"\n2,\"c\"",
		"CRLF":                "url,text\r\n1,\"a, b\"\r\n2,c\r\n",
		"CR":                  "url,text\r1,\"a, b\"\r2,c\r",
		"CR CR LF":            "url,text\r\r\n1,\"a, b\"\r\r\n2,c\r\r\n",
		"semicolons":          "url;text\n1;a, b\n2;c\n",
		"tabs":                "url\ttext\n1\ta, b\n2\tc\n",
		"bars":                "url|text\n1|a, b\n2|c\n",
		"spaces":              "url , text\n1, \"a, b\" \n 2,c\n",
		"blank rows":          "\n,\nurl,text\n\n1,\"a, b\"\n,\n  \n2,c\n\n",
		"title":               "Internal - All\nurl,text\n1,\"a, b\"\n2,c\n",
		"padded titles":       "Report,\nMarch,\n,\nurl,text\n1,\"a, b\"\n2,c\n",
		"separator hint":      "sep=;\nurl;text\n1;a, b\n2;c\n",
		"comments":            "# made on Monday, 4 May, at noon\nurl,text\n1,\"a, b\"\n2,c\n",
		"margins":             ",url,text,,\n,1,\"a, b\",,\n,2,c,,\n",
		"trailing separators": "url,text\n1,\"a, b\",\n2,c,\n",
	} {
		for _, names := range [][]string{{"url", "text"}, {"x", "y"}} {
			actual, err := readRows(strings.NewReader(strings.NewReplacer("url", names[0], "text", names[1]).Replace(text)))
			if expected := [][]string{names, {"1", "a, b"}, {"2", "c"}}; err != nil || !reflect.DeepEqual(actual, expected) {
				t.Errorf("%s: actual %q, %v; expected %q", name, actual, err, expected)
			}
		}
	}
}

func TestQuotesAndHeaderLikeCellsAreParsed(t *testing.T) {
	for text, expected := range map[string][]string{
		"url,text\n1,a 5\" disk\n":         {"1", `a 5" disk`},
		"url,text\n1,\"a\r\n\"\"b\"\"\"\n": {"1", "a\r\n\"b\""},
		"url\ttext\n1\t\"No,\" she said\n": {"1", `"No," she said`},
		"url,text\n1,a\nurl,text\n":        {"1", "a"},
		",text\n0,a\n":                     {"0", "a"},
		"page,words\n1,text\n":             {"1", "text"},
	} {
		if actual, err := readRows(strings.NewReader(text)); err != nil || !reflect.DeepEqual(actual[1:], [][]string{expected}) {
			t.Errorf("%q: actual %q, %v; expected %q", text, actual, err, expected)
		}
	}
}

func TestErrorsNameTheirLine(t *testing.T) {
	for text, expected := range map[string]string{
		"a,b\n1,2,3\n":                      "line 2: the header on line 1 has 2 columns, but this row has 3",
		"a,b\nx,y,z\nu,v,w\n":               "line 2: the header on line 1 has 2 columns",
		"a,b\n1,2\n3,4,\n":                  "line 3: the header on line 1 has 2 columns",
		"url,text\n1,\"a\nb\"\n2\n":         "line 4: the header on line 1 has 2 columns, but this row has 1",
		"url,text\n1,a\n2,\"b\n3,c\n4,d\n":  "line 3: a quote opens here and never closes",
		"url,text\n1,\"a\n2,b\n3,\"c\"\n":   "line 2: a quote opens here, and the next one (line 4)",
		"url,text\n1,\"a\ncaf\xe9\"\n2,b\n": "line 3: byte 0xE9 is not UTF-8",
		strings.Repeat("a,", 2000):          "line 1: this row is over the limit of 1000 columns",
	} {
		if _, err := readRows(strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%.40q: actual %v; expected %s", text, err, expected)
		}
	}
}

// The end of the first read falls on each byte of the row in turn.
func TestRowsSpanReads(t *testing.T) {
	const row = "2, \"a\"\"é\" \r\n"
	for shift := range len(row) + 4 {
		filler := strings.Repeat("x", 64<<10-len("url,text\r\n1,")-shift)
		_, err := readRows(strings.NewReader("url,text\r\n1," + filler + "\r\n" + row + "3\r\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 4: the header") {
			t.Errorf("shift %d: actual %v; expected an error for line 4", shift, err)
		}
	}
}

// FuzzRead checks that any text gives complete rows or an error, that encoding/csv agrees on standard CSV,
// and that the text survives a round trip as a cell.
func FuzzRead(f *testing.F) {
	f.Add("1,\"a\"\"b\"\n2,c\n")
	f.Add("Title\n\n;x;y\r\n;1;\"2\n\"\r")
	for _, cell := range []string{"=1+1", "'=1", "''@x", " -x", "-1", "a\r\nb", `"`, " a ", "a;b", "\t=1", "'"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkRoundTrip(t, text)
		rows, _ := readRows(strings.NewReader(text))
		for _, row := range rows {
			if len(row) != len(rows[0]) || !utf8.ValidString(strings.Join(row, ",")) {
				t.Fatalf("row %q under %q", row, rows[0])
			}
		}
		text = "url,text\n" + text
		expected, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || !utf8.ValidString(text) || slices.ContainsFunc(expected[1:], differsFromStandard) || strings.Contains(text, "\r") {
			return
		}
		if actual, err := readRows(strings.NewReader(text)); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Fatalf("actual %q, %v; expected %q", actual, err, expected)
		}
	})
}

// differsFromStandard reports whether row is blank, padded, escaped or a repeated header.
func differsFromStandard(row []string) bool {
	return row[0]+row[1] == "" || row[1] == "text" || slices.ContainsFunc(row, func(cell string) bool {
		return strings.TrimSpace(cell) != cell || spreadsheet.UnescapeFormula(cell) != cell
	})
}

func checkRoundTrip(t *testing.T, cell string) {
	t.Helper()
	if !utf8.ValidString(cell) {
		return
	}
	expected := [][]string{{"url", "text"}, {cell, "x"}, {"x", cell + "x"}}
	var text strings.Builder
	writer := spreadsheet.NewWriter(&text)
	if err := errors.Join(writer.Write(expected[0]), writer.Write(expected[1]), writer.Write(expected[2]), writer.Flush()); err != nil {
		t.Fatal(err)
	}
	if actual, err := readRows(strings.NewReader(text.String())); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Fatalf("%q gave %q, %v", text.String(), actual, err)
	}
}
