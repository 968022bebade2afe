package executor_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/driver/modernc"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// withConnection calls test with a connection to an empty database. The test runs inside a SQL function, so it must not call t.Fatal.
func withConnection(t *testing.T, test func(conn host.Conn) error) {
	t.Helper()
	db, err := modernc.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := callback.Run(t.Context(), db, test); err != nil {
		t.Fatal(err)
	}
}

func compileProgram(conn host.Conn, text string) (*catalog.Program, error) {
	source, err := pdl.Parse(&syntax.File{Name: "test.pdl", Text: text})
	if err != nil {
		return nil, err
	}
	return catalog.Location{Conn: conn, Schema: "main", Dialect: dialect.SQLite}.Compile(source)
}

// atoms maps the formatted arguments of each atom to its value.
type atoms map[string]float64

func toAtoms(result executor.Result) atoms {
	values := atoms{}
	for row := range result.Len {
		key := ""
		for column := range result.Axes {
			key += host.FormatLiteral(result.Arg(row, column)) + " "
		}
		values[key] += result.Weights.At(row).Float()
	}
	return values
}

// evaluatePredicate returns the atoms of the predicate name. Without useKernels, SQL computes all of them.
func evaluatePredicate(program *catalog.Program, name string, useKernels bool) (atoms, error) {
	session := program.Session()
	session.DisableRewrite = !useKernels
	result, err := session.EvaluateAll(program.Plan(program.FindPredicate(name)))
	if err != nil {
		return nil, err
	}
	return toAtoms(result), nil
}

func compareAtoms(actual, expected atoms) error {
	for _, keys := range []atoms{actual, expected} {
		for key := range keys {
			if !(math.Abs(actual[key]-expected[key]) <= 1e-9*max(1, math.Abs(expected[key]))) {
				return fmt.Errorf("atom %s= %g, expected %g", key, actual[key], expected[key])
			}
		}
	}
	return nil
}
