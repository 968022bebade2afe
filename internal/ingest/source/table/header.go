package table

import (
	"slices"
	"strings"
)

const (
	// SampleRowCount is the number of non-blank rows from which a header is detected.
	SampleRowCount = 100
	// MaxTitleRows limits the non-blank rows above the header.
	MaxTitleRows = 20
)

// Sample is the start of a grid, from its header on.
type Sample struct {
	// Rows has the header and then some data. None is blank.
	Rows []Row
	// KnownCount is the number of header cells for which Sink.IsKnownColumn is true.
	KnownCount int
}

// FindHeader drops the title rows from the start of rows, of which none is blank. A title row has fewer
// non-empty cells than the header, and either looks like a title or has fewer known column names.
func FindHeader(rows []Row, sink Sink) Sample {
	headerIndex, headerKnownCount, maxWidth, hasOnlyTitles := 0, 0, 0, true
	for i, row := range rows[:min(len(rows), MaxTitleRows+1)] {
		knownCount := 0
		for _, name := range row.Cells {
			if sink.IsKnownColumn(name) {
				knownCount++
			}
		}
		followsTitles := hasOnlyTitles && knownCount >= headerKnownCount && mayBeHeader(rows[i:])
		if i == 0 || CountNonEmpty(row.Cells) > maxWidth && (knownCount > headerKnownCount || followsTitles) {
			headerIndex, headerKnownCount = i, knownCount
		}
		hasOnlyTitles = hasOnlyTitles && isTitle(rows[i:])
		if !isComment(row) {
			maxWidth = max(maxWidth, CountNonEmpty(row.Cells))
		}
	}
	return Sample{rows[headerIndex:], headerKnownCount}
}

// isTitle reports whether rows[0] is a comment, has only a first cell, or is followed by a blank line.
func isTitle(rows []Row) bool {
	row := rows[0]
	isMultiline := slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.Contains(cell, "\n") })
	return isComment(row) || CountNonEmpty(row.Cells[1:]) == 0 || len(rows) > 1 && rows[1].Line > row.Line+1 && !isMultiline
}

// mayBeHeader distinguishes a header in rows[0] from a data row with too many cells:
// a header has no numbers, and the next row is as wide.
func mayBeHeader(rows []Row) bool {
	isNumber := func(cell string) bool { return cell != "" && strings.Trim(cell, "+-.0123456789") == "" }
	return !slices.ContainsFunc(rows[0].Cells, isNumber) && len(rows) > 1 && len(rows[1].Cells) >= CountNonEmpty(rows[0].Cells)
}

// isComment is false for a column that is named "#".
func isComment(row Row) bool { return strings.HasPrefix(row.Cells[0], "# ") }

// CountNonEmpty returns the number of cells that are not "".
func CountNonEmpty(cells []string) (count int) {
	for _, cell := range cells {
		if cell != "" {
			count++
		}
	}
	return count
}
