// Package examples_test runs each program here, on the tables of the .sql file of its name, and checks its #= lines.
package examples_test

import (
	"os"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/reference"
)

func TestExamplesGiveTheirExpectedAnswers(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		for _, example := range reference.ReadCases(t, ".") {
			db := open(t, "")
			if tables, err := os.ReadFile(strings.TrimSuffix(example.Name, ".pdl") + ".sql"); err == nil {
				db.MustExec(string(tables))
			}
			var array string
			if err := db.Get(&array, "SELECT probrel_run('example', 'file=' || ?)", example.Name); err != nil {
				t.Errorf("%s: %v", example.Name, err)
			} else if diff := reference.Diff(reference.DecodeAnswers(t, array), example.Expected); diff != "" {
				t.Errorf("%s:\n%s", example.Name, diff)
			}
		}
	})
}
