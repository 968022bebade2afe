package catalog_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/sqlite/value"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type answer struct {
	Predicate string
	Args      []any
	Prob      float64
	LogProb   *float64 `json:"log_prob"`
}

func parseAnswers(t testing.TB, text string) (answers []answer) {
	t.Helper()
	requireNoError(t, json.Unmarshal([]byte(text), &answers))
	return answers
}

func convertToValue(cell any) value.Value {
	switch v := cell.(type) {
	case int64:
		return value.Int(v)
	case float64:
		return value.Real(v)
	case string:
		return value.Text(v)
	case []byte:
		return value.Blob(string(v))
	}
	return value.Value{}
}

func queryRows(t testing.TB, db sqlx.Queryer, sql string, args ...any) [][]value.Value {
	t.Helper()
	rows, err := db.Queryx(sql, args...)
	requireNoError(t, err)
	defer func() { requireNoError(t, rows.Close()) }()
	var table [][]value.Value
	for rows.Next() {
		cells, err := rows.SliceScan()
		requireNoError(t, err)
		row := make([]value.Value, len(cells))
		for i, cell := range cells {
			row[i] = convertToValue(cell)
		}
		table = append(table, row)
	}
	requireNoError(t, rows.Err())
	return table
}

// formatRows returns a query's rows as "a 0.5; b 0.25", with numbers to nine digits.
func formatRows(t testing.TB, db sqlx.Queryer, sql string, args ...any) string {
	t.Helper()
	var lines []string
	for _, row := range queryRows(t, db, sql, args...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.String()
			if cell.IsNumber() {
				cells[i] = fmt.Sprintf("%.9g", cell.Real())
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "; ")
}

func expectRows(t testing.TB, db sqlx.Queryer, sql, expected string, args ...any) {
	t.Helper()
	if actual := formatRows(t, db, sql, args...); actual != expected {
		t.Errorf("%s\n  actual %s\nexpected %s", sql, actual, expected)
	}
}
