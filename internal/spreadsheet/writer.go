// Package spreadsheet writes CSV that a spreadsheet opens without evaluating a formula,
// and that imports back unchanged.
package spreadsheet

import (
	"bufio"
	"io"
	"strconv"
	"strings"
)

// Writer writes rows of cells. Flush reports any error.
type Writer struct{ out *bufio.Writer }

// NewWriter returns a Writer on out.
func NewWriter(out io.Writer) *Writer { return &Writer{bufio.NewWriter(out)} }

// Write buffers one row.
func (w *Writer) Write(row []string) error {
	cells := make([]string, len(row))
	for i, cell := range row {
		if isFormula(cell) {
			cell = "'" + cell
		}
		// Import trims unquoted cells, and may detect any of these characters as the separator.
		if strings.ContainsAny(cell, "\",;|\t\r\n") || strings.TrimSpace(cell) != cell {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		cells[i] = cell
	}
	_, err := w.out.WriteString(strings.Join(cells, ",") + "\n")
	return err
}

// Flush writes the buffered rows.
func (w *Writer) Flush() error { return w.out.Flush() }

// UnescapeFormula removes the apostrophe that Write puts before a formula.
func UnescapeFormula(cell string) string {
	if rest, isEscaped := strings.CutPrefix(cell, "'"); isEscaped && isFormula(rest) {
		return rest
	}
	return cell
}

// isFormula ignores leading apostrophes, so that a cell that already looks escaped is escaped again.
func isFormula(cell string) bool {
	start := strings.TrimLeft(cell, "' \t\r\n")
	if start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil || strings.Trim(cell, "+-.eE0123456789") != ""
}
