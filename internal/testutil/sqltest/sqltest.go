// Package sqltest provides concise assertions on the results of SQL statements.
package sqltest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"
)

// DB is a database or a transaction, bound to one test.
type DB struct {
	T testing.TB
	sqlx.Queryer
}

// TryQuery runs one statement, and formats its result: rows are separated by "; ", cells by a space, and reals have
// nine digits.
func (db DB) TryQuery(sql string, args ...any) (string, error) {
	rows, err := db.Queryx(sql, args...)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	var lines []string
	for rows.Next() {
		row, err := rows.SliceScan()
		if err != nil {
			return "", err
		}
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = formatCell(cell)
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "; "), rows.Err()
}

func formatCell(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return "NULL"
	case float64:
		return strconv.FormatFloat(cell, 'g', 9, 64)
	}
	return fmt.Sprint(cell)
}

// MustQuery is TryQuery, but fails the test on an error.
func (db DB) MustQuery(sql string, args ...any) string {
	db.T.Helper()
	actual, err := db.TryQuery(sql, args...)
	if err != nil {
		db.T.Fatalf("%s: %v", sql, err)
	}
	return actual
}

// MustExec runs statements, and fails the test on an error.
func (db DB) MustExec(statements ...string) {
	db.T.Helper()
	for _, sql := range statements {
		db.MustQuery(sql)
	}
}

// ExpectRows checks that the result of sql, as formatted by TryQuery, equals expected.
func (db DB) ExpectRows(sql, expected string, args ...any) {
	db.T.Helper()
	if actual := db.MustQuery(sql, args...); actual != expected {
		db.T.Errorf("%s\n  actual: %s\nexpected: %s", sql, actual, expected)
	}
}

// ExpectContains checks that the formatted result of sql contains expected.
func (db DB) ExpectContains(sql, expected string, args ...any) {
	db.T.Helper()
	if actual := db.MustQuery(sql, args...); !strings.Contains(actual, expected) {
		db.T.Errorf("%s\n  actual: %s\nexpected to contain: %s", sql, actual, expected)
	}
}

// ExpectError checks that sql fails with a message that contains expected.
func (db DB) ExpectError(sql, expected string, args ...any) {
	db.T.Helper()
	if _, err := db.TryQuery(sql, args...); err == nil || !strings.Contains(err.Error(), expected) {
		db.T.Errorf("%s\n  actual: %v\nexpected an error that contains: %s", sql, err, expected)
	}
}
