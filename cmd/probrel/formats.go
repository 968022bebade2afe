package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/probrel/probrel/internal/spreadsheet"
)

// The significant digits of a real number in table output, and in the machine-readable formats.
const (
	tableDigits = 6
	allDigits   = -1
)

func formatCell(cell any, digits int) string {
	switch cell := cell.(type) {
	case nil:
		return ""
	case string:
		return cell
	case json.RawMessage:
		return string(cell)
	case []byte:
		return "x'" + hex.EncodeToString(cell) + "'"
	case time.Time: // The drivers parse a column that is declared as a date.
		return cell.Format(time.RFC3339Nano)
	case float64:
		if math.Abs(cell) >= 1e5 && math.Abs(cell) < 1e15 {
			return strconv.FormatFloat(cell, 'f', -1, 64)
		}
		return strconv.FormatFloat(cell, 'g', digits, 64)
	default:
		return fmt.Sprint(cell)
	}
}

// tableBatchSize is the number of rows that are aligned together, so that a long result streams.
const tableBatchSize = 10000

type tableWriter struct {
	out     io.Writer
	columns []string
	rows    []table.Row
}

func newTableWriter(out io.Writer, columns []string) rowWriter {
	return &tableWriter{out: out, columns: columns}
}

func (w *tableWriter) Write(row []any) error {
	if len(w.rows) == tableBatchSize {
		if err := w.Close(); err != nil {
			return err
		}
	}
	cells := make(table.Row, len(row))
	for i, cell := range row {
		cells[i] = replaceControlCharacters(formatCell(cell, tableDigits))
	}
	w.rows = append(w.rows, cells)
	return nil
}

func (w *tableWriter) Close() error {
	header := make(table.Row, len(w.columns))
	for i, column := range w.columns {
		header[i] = replaceControlCharacters(column)
	}
	style := table.StyleDefault
	style.Box.PaddingLeft, style.Box.PaddingRight, style.Box.MiddleVertical, style.Box.MiddleSeparator = "", "", "  ", "  "
	style.Options.DrawBorder = false
	style.Format.Header = text.FormatDefault
	writer := table.NewWriter()
	writer.SetStyle(style)
	writer.SuppressTrailingSpaces()
	writer.AppendHeader(header)
	writer.AppendRows(w.rows)
	w.rows = nil
	_, err := fmt.Fprintln(w.out, writer.Render())
	return err
}

// replaceControlCharacters prevents a crawled page from sending escape sequences to the terminal.
func replaceControlCharacters(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, cell)
}

type csvWriter struct {
	out *spreadsheet.Writer
	err error
}

func newCSVWriter(out io.Writer, columns []string) rowWriter {
	writer := spreadsheet.NewWriter(out)
	return &csvWriter{out: writer, err: writer.Write(columns)}
}

func (w *csvWriter) Write(row []any) error {
	if w.err != nil {
		return w.err
	}
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = formatCell(cell, allDigits)
	}
	return w.out.Write(cells)
}

func (w *csvWriter) Close() error { return w.out.Flush() }

// jsonWriter prints an array of objects, one per line, with the keys in column order.
type jsonWriter struct {
	out     *bufio.Writer
	columns []string
	hasRows bool
}

func newJSONWriter(out io.Writer, columns []string) rowWriter {
	return &jsonWriter{out: bufio.NewWriter(out), columns: columns}
}

func (w *jsonWriter) Write(row []any) error {
	members := make([]string, len(row))
	for i, cell := range row {
		members[i] = encodeJSON(w.columns[i]) + ":" + encodeJSON(cell)
	}
	opening := "["
	if w.hasRows {
		opening = ",\n "
	}
	w.hasRows = true
	_, err := w.out.WriteString(opening + "{" + strings.Join(members, ",") + "}")
	return err
}

func (w *jsonWriter) Close() error {
	closing := "[]\n"
	if w.hasRows {
		closing = "]\n"
	}
	if _, err := w.out.WriteString(closing); err != nil {
		return err
	}
	return w.out.Flush()
}

// encodeJSON encodes a blob or an infinity, which JSON cannot represent, as the string that CSV output has.
func encodeJSON(cell any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if _, isBlob := cell.([]byte); isBlob || encoder.Encode(cell) != nil {
		return encodeJSON(formatCell(cell, allDigits))
	}
	return strings.TrimSuffix(encoded.String(), "\n")
}
