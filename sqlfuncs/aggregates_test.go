package sqlfuncs_test

import (
	"database/sql"
	"math"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestAggregatesMatchClosedForms(t *testing.T) {
	const lastOfWindow = " OVER (ORDER BY key ROWS 1 PRECEDING) FROM json_each(?) ORDER BY key DESC LIMIT 1"
	null := math.NaN()
	cases := []struct {
		call, rows string
		expected   float64
	}{
		{"probrel_or(value)", "[0.5, null, 0.2]", 0.6},
		{"probrel_or(value)", "[]", 0},
		{"sum(p) FROM (SELECT probrel_or(value) AS p FROM json_each(?) GROUP BY key / 2)", "[1, 0.5, 0.5, 0.5, 0.1]", 1.85},
		{"probrel_or(value)", `["0.5", 1.0000000001]`, 1},
		{"probrel_or(value)", "[" + strings.Repeat("1e-30, ", 199) + "1e-30]", 2e-28},
		{"probrel_or(value, 0.5)", "[0.75]", 0.5},
		{"probrel_or(value, key)", "[1, 0.5, 0.5]", 0.875},
		{"probrel_or(value)" + lastOfWindow, "[1, 0.9, 0.3, 1e-200, 1e-200]", 2e-200},
		{"probrel_product(value)", "[2, -3, null, 7]", -42},
		{"probrel_product(value)", "[]", 1},
		{"probrel_product(value)", "[1e-300, 1e-300, 1e300, 1e300]", 1},
		{"probrel_product(value, 5000)", "[0.5, 2]", 1},
		{"probrel_product(value, 1.5)", "[4]", 8},
		{"probrel_product(value)", "[0, 9e999]", null},
		{"probrel_product(value)" + lastOfWindow, "[0, 9e999, 3, 5]", 15},
		{"probrel_log_sum(value)", "[-5000, -5000]", -5000 + math.Ln2},
		{"probrel_log_sum(value)", "[null]", null},
		{"probrel_log_sum(value)", "[-9e999]", math.Inf(-1)},
		{"probrel_log_sum(value, 2.5)", "[0, 0]", math.Log(5)},
		{"probrel_log_sum(value)" + lastOfWindow, "[9e999, 900, -900, -900]", -900 + math.Ln2},
	}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, ":memory:")
		for _, c := range cases {
			query := "SELECT " + c.call
			if !strings.Contains(query, "FROM") {
				query += " FROM json_each(?)"
			}
			var actual sql.NullFloat64
			err := db.Get(&actual, query, c.rows)
			isClose := actual.Float64 == c.expected || math.Abs(actual.Float64/c.expected-1) < 1e-14
			if err != nil || actual.Valid == math.IsNaN(c.expected) || actual.Valid && !isClose {
				t.Errorf("%s on %.50s = %v, %v; expected %v", c.call, c.rows, actual, err, c.expected)
			}
		}
	})
}

func TestAggregatesRejectInvalidArguments(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, ":memory:")
		for call, expected := range map[string]string{
			"probrel_or(1.1)":          "probrel_or: 1.1 is not a probability",
			"probrel_or(-0.1) OVER ()": "not a probability",
			"probrel_or(0.5, -1)":      "invalid multiplicity -1",
			"probrel_product(-2, 0.5)": "integer multiplicity",
			"probrel_log_sum('n/a')":   `"n/a" is not a number`,
		} {
			if _, err := db.Exec("SELECT " + call); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%s: the error is %v, expected %q", call, err, expected)
			}
		}
	})
}
