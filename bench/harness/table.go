package harness

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

// Table collects figures, and prints them as aligned Markdown.
type Table struct{ out *tabwriter.Writer }

// NewTable starts a table.
func NewTable(columns ...string) Table {
	t := Table{tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)}
	t.writeLine(columns)
	t.writeLine(strings.Fields(strings.Repeat("--- ", len(columns))))
	return t
}

// AddRow adds a row. Durations are rounded to three significant digits.
func (t Table) AddRow(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if duration, ok := cell.(time.Duration); ok {
			cell = roundDuration(duration)
		}
		texts[i] = fmt.Sprint(cell)
	}
	t.writeLine(texts)
}

// Print writes the table to stdout. Defer it, so that the rows before a failure are printed.
func (t Table) Print() {
	_ = t.out.Flush()
	fmt.Println()
}

func (t Table) writeLine(cells []string) {
	_, _ = fmt.Fprintf(t.out, "| %s\t|\n", strings.Join(cells, "\t| "))
}

func roundDuration(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

// FormatRatio formats a / b.
func FormatRatio(a, b time.Duration) string { return fmt.Sprintf("%.2fx", float64(a)/float64(b)) }

// FormatPercent formats fraction as a percentage with one decimal.
func FormatPercent(fraction float64) string { return fmt.Sprintf("%.1f", 100*fraction) }
