// Package dates parses dates as spreadsheets, databases and mail programs write them.
// A date without a time zone is in UTC, whatever the local zone is.
package dates

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The causes of a CellError.
var (
	ErrInvalid   = errors.New("is not a date")
	ErrAmbiguous = errors.New("can be day/month or month/day, and no other value of the column determines the order")
	ErrConflict  = errors.New("has the day and month in a different order than earlier values of the column")
)

// CellError identifies the cell of a column that could not be parsed.
type CellError struct {
	Index int
	Text  string
	Err   error
}

func (e *CellError) Error() string {
	return fmt.Sprintf("%.60q %v; write dates with the year first, as in 2024-12-31 or 2024-12-31T23:59:00Z", e.Text, e.Err)
}

func (e *CellError) Unwrap() error { return e.Err }

// Parse parses a single date that is not a bare number. It reports false if text is invalid or ambiguous.
func Parse(text string) (time.Time, bool) {
	parsed, ok := DetectColumn([]string{text})
	if !ok {
		return time.Time{}, false
	}
	return parsed[0], true
}

// DetectColumn is ParseColumn for a column of unknown type. It reports false if any cell fails to parse,
// or if all cells are empty or bare numbers, which could as well be quantities.
func DetectColumn(cells []string) ([]time.Time, bool) {
	if !slices.ContainsFunc(cells, isFormatted) {
		return nil, false
	}
	parsed, err := ParseColumn(cells)
	return parsed, err == nil
}

// ParseColumn returns the time of each cell, and the zero time for an empty cell. Its error is a *CellError.
// The cells may have different formats, but share one order of day and month, which is inferred from all of them.
func ParseColumn(cells []string) ([]time.Time, error) {
	if !slices.ContainsFunc(cells, isFormatted) {
		return parseNumberColumn(cells), nil
	}
	parsed := make([]time.Time, len(cells))
	var unordered []unorderedCell
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		isValid := true
		if numberPattern.MatchString(cell) {
			parsed[i], isValid = parseNumber(cell)
		} else if cell != "" {
			var fields dateFields
			fields, isValid = scanFields(cell)
			if isValid && fields.needsOrder() {
				unordered = append(unordered, unorderedCell{i, fields})
			} else if isValid {
				parsed[i], isValid = fields.toTime(yearFirst)
			}
		}
		if !isValid {
			return nil, &CellError{i, cell, ErrInvalid}
		}
	}
	order, err := inferOrder(cells, unordered)
	if err != nil {
		return nil, err
	}
	for _, cell := range unordered {
		parsed[cell.index], _ = cell.fields.toTime(order)
	}
	return parsed, nil
}

func isFormatted(cell string) bool {
	cell = strings.TrimSpace(cell)
	return cell != "" && !numberPattern.MatchString(cell)
}

// unorderedCell is a date such as 01/02/2024, whose value depends on the field order.
type unorderedCell struct {
	index  int
	fields dateFields
}

// inferOrder returns the field order that is valid for every cell of unordered.
// A leading two-digit year is the last resort, since nearly every dd/mm/yy date is also a valid yy/mm/dd.
func inferOrder(cells []string, unordered []unorderedCell) (fieldOrder, error) {
	orders := []fieldOrder{dayFirst, monthFirst, yearFirst}
	var firstAmbiguous *CellError
	for _, cell := range unordered {
		var times [3]time.Time
		var isValid [3]bool
		for order := range times {
			times[order], isValid[order] = cell.fields.toTime(fieldOrder(order))
		}
		orders = slices.DeleteFunc(orders, func(order fieldOrder) bool { return !isValid[order] })
		switch {
		case isValid == [3]bool{}:
			return 0, &CellError{cell.index, cells[cell.index], ErrInvalid}
		case len(orders) == 0:
			return 0, &CellError{cell.index, cells[cell.index], ErrConflict}
		// No locale writes month.day.year with points.
		case firstAmbiguous == nil && !cell.fields.isDotted && !times[dayFirst].Equal(times[monthFirst]):
			firstAmbiguous = &CellError{cell.index, cells[cell.index], ErrAmbiguous}
		}
	}
	if firstAmbiguous != nil && slices.Contains(orders, dayFirst) && slices.Contains(orders, monthFirst) {
		return 0, firstAmbiguous
	}
	return orders[0], nil
}
