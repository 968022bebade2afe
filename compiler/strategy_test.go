package compiler_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

func TestScriptNamesEachStrategy(t *testing.T) {
	source, err := pdl.Parse(&syntax.File{Text: `0.5 f(1, 2); 0.5 f(2, 3);
		product SUM(A, C) :- f(A, B) & f(B, C) & A != C;
		streamed SUM(A, C) :- product(A, B) & f(B, C) & A + B < C;
		scaled SUM(A, B) :- product(A, B) & f(A, B);
		reach(A, B) :- f(A, B); reach(A, C) :- reach(A, B) & f(B, C);`})
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Compile(source, nil)
	if err != nil {
		t.Fatal(err)
	}
	script, err := program.FormatScript(compiler.Target{Dialect: dialect.SQLite})
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"f: SQL view", "product: sparse matrix product in Go", "streamed: SQL join", "scaled: join kernels in Go", "reach: exact solver"} {
		if !strings.Contains(script, "-- Strategy for "+expected+".\n") {
			t.Errorf("the script does not contain %q", expected)
		}
	}
}
