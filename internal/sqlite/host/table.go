package host

import "github.com/probrel/probrel/internal/sqlite/value"

// Module implements read-only virtual tables. None accesses a file, so all are innocuous.
type Module struct {
	Name string
	// Function makes the module a table-valued function, which CREATE VIRTUAL TABLE cannot name.
	Function bool
	// Connect opens one table. It must not run SQL: the schema may be partly loaded.
	Connect func(conn Conn, table TableName, args []string) (Table, error)
}

// TableName identifies a virtual table and its attached database.
type TableName struct{ Schema, Name string }

// Table is one virtual table on one connection.
type Table interface {
	Columns() []Column
	// Plan chooses how to scan, given the columns that the query could bind by equality.
	// It returns false if those columns are not sufficient for a scan.
	Plan(bindable []int) (Plan, bool)
	// Scan starts reading. keys[i] is the value of column bound[i]. A scan may run read-only SQL.
	Scan(bound []int, keys []value.Value) (Rows, error)
}

// Sorter is a Table that implements ORDER BY column DESC, so that a query with a LIMIT computes few rows.
type Sorter interface {
	CanDescend(column int) bool
	// ScanDescending is Scan, with the largest values of the column first and NULL last.
	ScanDescending(column int, bound []int, keys []value.Value) (Rows, error)
}

// Column is a column of a virtual table. The hidden ones are a function's arguments, in order,
// and come last. Scan's keys are converted by the affinity of Type; with an empty Type they are unchanged.
type Column struct {
	Name   string
	Type   string
	Hidden bool
}

// Plan is a way to scan a table.
type Plan struct {
	// Bound lists the columns whose values Scan receives. SQLite still checks the
	// visible ones, so a scan may return too many rows, but never too few.
	Bound    []int
	Cost     float64
	RowCount int64
}

// Rows is a scan in progress.
type Rows interface {
	// Next fills the visible columns of the next row, and returns false after the last.
	Next(row []value.Value) (bool, error)
	Close()
}

// InexactRows is Rows whose trailing columns may differ between two scans that return the same row, as by rounding.
type InexactRows interface {
	// RowKey returns the number of leading columns that are exact, and whether their values identify a row.
	RowKey() (columnCount int, isUnique bool)
}

// Rescanner is Rows that retain their state between the scans of one cursor, as on the inner side of a join.
// Rescan then replaces Close and Table.Scan, and Close follows only the last scan, or a failure.
type Rescanner interface {
	Rescan(bound []int, keys []value.Value) (Rows, error)
}
