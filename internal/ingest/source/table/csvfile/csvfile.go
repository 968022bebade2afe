// Package csvfile reads delimited text in the dialects of spreadsheets and crawlers, and detects its separator.
package csvfile

import (
	"io"
	"slices"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

const (
	separators  = ",\t;|"
	sampleBytes = 64 << 10
)

// Read passes the header and the rows of the UTF-8 text in to sink.
func Read(in io.Reader, sink table.Sink) error {
	p := &parser{in: in, line: 1}
	if err := p.readMore(sampleBytes); err != nil {
		return err
	}
	grid := detectSeparator(*p, sink)
	p.separator, grid.ReadRow = grid.Separator, p.readRow
	return grid.Read(sink)
}

// detectSeparator tries each separator on the text that p has buffered.
func detectSeparator(p parser, sink table.Sink) (best table.Grid) {
	for i := range len(separators) {
		p.separator = separators[i]
		sample := table.FindHeader(parseSample(p), sink)
		if i == 0 || slices.Compare(scoreSample(sample), scoreSample(best.Sample)) > 0 {
			best = table.Grid{Sample: sample, Separator: p.separator}
		}
	}
	return best
}

// scoreSample returns, in order of priority, the number of known column names, the number of rows
// that are as wide as the header, and that width.
func scoreSample(sample table.Sample) []int {
	if len(sample.Rows) == 0 || len(sample.Rows[0].Cells) == 1 {
		return []int{sample.KnownCount}
	}
	width, matchingCount := len(sample.Rows[0].Cells), 0
	for _, row := range sample.Rows {
		if len(row.Cells) == width {
			matchingCount++
		}
	}
	return []int{sample.KnownCount, matchingCount, width}
}

// parseSample stops at a malformed row, which the main pass reports.
func parseSample(p parser) (rows []table.Row) {
	for len(rows) < table.SampleRowCount {
		row, err := p.parseRow()
		if err != nil {
			break
		}
		if table.CountNonEmpty(row.Cells) > 0 {
			rows = append(rows, table.Row{Line: row.Line, Cells: slices.Clone(row.Cells)})
		}
	}
	return rows
}
