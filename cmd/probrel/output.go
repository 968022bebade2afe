package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// rowFormat is the value of --format.
type rowFormat string

const (
	tableFormat rowFormat = "table"
	csvFormat   rowFormat = "csv"
	jsonFormat  rowFormat = "json"
)

var outputFormat = tableFormat

var rowWriters = map[rowFormat]func(out io.Writer, columns []string) rowWriter{
	tableFormat: newTableWriter,
	csvFormat:   newCSVWriter,
	jsonFormat:  newJSONWriter,
}

func (f *rowFormat) String() string { return string(*f) }

func (*rowFormat) Type() string { return "FORMAT" }

func (f *rowFormat) Set(name string) error {
	if rowWriters[rowFormat(name)] == nil {
		return errors.New("choose table, csv or json")
	}
	*f = rowFormat(name)
	return nil
}

// rowWriter prints rows. A cell is nil, a number, a string, a blob's bytes, or a
// json.RawMessage, which JSON output includes verbatim.
type rowWriter interface {
	Write(row []any) error
	Close() error
}

// newRowWriter returns a writer for outputFormat.
func newRowWriter(out io.Writer, columns []string) rowWriter {
	clearProgress()
	return rowWriters[outputFormat](out, columns)
}

func printLine(out io.Writer, text string) error {
	clearProgress()
	_, err := fmt.Fprintln(out, text)
	return err
}

// printItems prints the row that formatRow returns for each of items.
func printItems[T any](out io.Writer, columns []string, items []T, formatRow func(T) []any) error {
	writer := newRowWriter(out, columns)
	for _, item := range items {
		if err := writer.Write(formatRow(item)); err != nil {
			return err
		}
	}
	return writer.Close()
}

// unwrapNullable returns the cell for a number that may be nil.
func unwrapNullable(number *float64) any {
	if number == nil {
		return nil
	}
	return *number
}

// roundNullable is unwrapNullable, rounded to the given number of decimals.
func roundNullable(number *float64, decimals int) any {
	if number == nil {
		return nil
	}
	return math.Round(*number*math.Pow10(decimals))/math.Pow10(decimals) + 0 // The sum converts -0 to 0.
}

// printQuery runs one statement, and prints its rows if it has columns.
func printQuery(ctx context.Context, out io.Writer, db sqlx.QueryerContext, sql string, args ...any) error {
	rows, err := db.QueryxContext(ctx, sql, args...)
	if err != nil {
		return err
	}
	if untypedSQL, isNeeded := stripDeclaredTypes(sql, rows); isNeeded {
		if err := rows.Close(); err != nil {
			return err
		}
		return printQuery(ctx, out, db, untypedSQL, args...)
	}
	return errors.Join(printRows(out, rows), rows.Close())
}

var (
	convertedTypePattern = lazyregexp.New(`(?i)^(date|datetime|timestamp|boolean)$`)
	queryPattern         = lazyregexp.New(`(?i)^\s*(select|with)\b`)
	returningPattern     = lazyregexp.New(`(?i)\breturning\b`)
)

// stripDeclaredTypes wraps a query that has a date or boolean column. The drivers would
// convert its values, and one of them returns an unparsable date as the year 1.
func stripDeclaredTypes(sql string, rows *sqlx.Rows) (untypedSQL string, isNeeded bool) {
	columns, _ := rows.ColumnTypes() // Reading the rows reports the same error.
	var names, results []string
	for i, column := range columns {
		isNeeded = isNeeded || convertedTypePattern.MatchString(column.DatabaseTypeName())
		names = append(names, "c"+strconv.Itoa(i))
		results = append(results, "+"+names[i]+" AS "+host.QuoteIdentifier(column.Name()))
	}
	untypedSQL = fmt.Sprintf("WITH probrel_rows(%s) AS (%s\n) SELECT %s FROM probrel_rows",
		strings.Join(names, ", "), strings.TrimSuffix(sql, ";"), strings.Join(results, ", "))
	return untypedSQL, isNeeded && queryPattern.MatchString(sql) && !returningPattern.MatchString(sql)
}

func printRows(out io.Writer, rows *sqlx.Rows) error {
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	// Most statements fail at the first step, if at all. No header is printed then.
	hasRow := rows.Next()
	if err := rows.Err(); err != nil || len(columns) == 0 {
		return err
	}
	writer := newRowWriter(out, columns)
	for ; hasRow; hasRow = rows.Next() {
		row, err := rows.SliceScan()
		if err != nil {
			return err
		}
		if err := writer.Write(row); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return writer.Close()
}
