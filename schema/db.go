// Package schema defines probrel's tables, and opens, creates and migrates them in an application's database.
package schema

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Version is the format that this build writes. It also reads every earlier format.
const Version = 2

// DefaultTask is the task of a label or a classification that specifies no task.
const DefaultTask = "default"

// DB is probrel's tables in one attached database of a connection.
// Its methods accept SQL with each table name in braces, as in {document}.
type DB struct {
	Conn   host.Conn
	Schema string
	Prefix string

	version int // the stored format, which is below Version until the first write
}

// HasTable reports whether the database's format includes a table or view that is defined under sql/.
// It is always true after Ensure.
func (db *DB) HasTable(name string) bool {
	return slices.ContainsFunc(listObjects(), func(o object) bool { return o.name == name && o.version <= db.version })
}

// Name returns a table's name in this database. Names that begin with probrel_ are not prefixed.
func (db *DB) Name(table string) string {
	if isPrivate(table) {
		return table
	}
	return db.Prefix + table
}

// Table returns a table's name, quoted and qualified by its database.
func (db *DB) Table(table string) string { return host.QuoteIdentifier(db.Schema, db.Name(table)) }

// ExpandSQL replaces each name in braces by its Table. User-supplied text must be bound or appended afterwards.
func (db *DB) ExpandSQL(sql string) string { return expandNames(sql, db.Table) }

// Exec runs one statement.
func (db *DB) Exec(sql string, args ...value.Value) error {
	return host.Exec(db.Conn, db.ExpandSQL(sql), args...)
}

// Query calls visit for every row of one statement. The row's slice is reused.
func (db *DB) Query(sql string, args []value.Value, visit func(row []value.Value) error) error {
	return host.Query(db.Conn, db.ExpandSQL(sql), args, visit)
}

// QueryRow returns the first row of a statement, or nil if it has none.
func (db *DB) QueryRow(sql string, args ...value.Value) ([]value.Value, error) {
	return host.QueryRow(db.Conn, db.ExpandSQL(sql), args...)
}

// QueryValue returns the first value of a statement's first row, or NULL if it has none.
func (db *DB) QueryValue(sql string, args ...value.Value) (value.Value, error) {
	return host.QueryValue(db.Conn, db.ExpandSQL(sql), args...)
}

// QueryInts returns the first column of a statement.
func (db *DB) QueryInts(sql string, args ...value.Value) ([]int64, error) {
	var column []int64
	err := db.Query(sql, args, func(row []value.Value) error {
		column = append(column, row[0].Int())
		return nil
	})
	return column, err
}

// NewInserter returns a batch inserter for a statement head such as `INSERT INTO {link}`.
func (db *DB) NewInserter(head string, columnCount int) *host.Inserter {
	return host.NewInserter(db.Conn, db.ExpandSQL(head), columnCount, "")
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "probrel_") }

func expandNames(sql string, formatName func(string) string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(sql, "{")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		table, after, _ := strings.Cut(rest, "}")
		out.WriteString(formatName(table))
		sql = after
	}
}
