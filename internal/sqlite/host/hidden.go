package host

import "github.com/probrel/probrel/internal/sqlite/value"

// HiddenValuer is Rows that gives values to the hidden columns for which the query passes no argument.
type HiddenValuer interface {
	// HiddenValue returns the value of column for all rows of the scan. On a Rescanner it may be called after the last row.
	HiddenValue(column int) value.Value
}
