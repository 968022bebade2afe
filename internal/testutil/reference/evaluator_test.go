package reference_test

import (
	"math"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/reference"
)

func TestCasesMatchHandCalculation(t *testing.T) {
	for _, c := range reference.LoadCases(t) {
		actual, err := c.Evaluate()
		if diff := reference.Diff(actual, c.Expected); err != nil || diff != "" || len(c.Expected) == 0 {
			t.Errorf("%s: %v\n%s", c.Name, err, diff)
		}
	}
}

func TestGeneratorsAreSeeded(t *testing.T) {
	for _, generate := range []func(int) *reference.Case{reference.GenerateChainProgram, reference.GenerateLogicalProgram, reference.GenerateRecursiveProgram, reference.GenerateMixedProgram} {
		for seed := range 20 {
			if a, b := generate(seed), generate(seed); a.Text != b.Text || a.Tables.SQL() != b.Tables.SQL() {
				t.Errorf("%s changed:\n%s\n%s", a.Name, a.Text, b.Text)
			}
		}
		if generate(1).Text == generate(2).Text {
			t.Error("the seed has no effect")
		}
	}
}

func TestCountColumnMultipliesRows(t *testing.T) {
	c := reference.Case{Tables: reference.Database{{
		Name: "t", Columns: []check.Column{{Name: "x"}, {Name: "p"}, {Name: "n"}},
		Rows: [][]value.Value{
			{value.Int(1), value.Text("0.75"), value.Real(0.5)}, {value.Real(1), value.Real(0.5), value.Int(2)},
			{{}, value.Int(1), value.Int(1)}, {value.Int(2), value.Int(1), value.Int(0)},
		},
	}},
		Text: "use r(x) FROM t PROB p COUNT n; s SUM :- r(_); m PROD :- r(_); ?- r(X); ?- s; ?- m;"}
	actual, err := c.Evaluate()
	if diff := reference.Diff(actual, reference.Answers{"r(1)": 0.875, "s": 1.375, "m": math.Sqrt(0.75) / 4}); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestInvalidProgramsFail(t *testing.T) {
	const score = "n(1); n(2); s SUM :- n(_);"
	for text, expected := range map[string]string{
		score + "p :- s; p :- n(1); ?- p;":                 "merges scores",
		score + "p :- !s; ?- p;":                           "is a score",
		"W::a :- W = -1; p | () :- a; ?- p;":               "negative score",
		"p(X) :- X = 1 / 0; ?- p(X);":                      "NULL or infinite",
		"0.5 a; observe a; observe !a; ?- a;":              "cannot happen",
		"0.5 a; 0.5 b; observe a :- b; ?- a;":              "must be certain",
		strings.Repeat("0.5 a;", 20) + "p :- a & a; ?- p;": "too big",
	} {
		c := reference.Case{Text: text}
		if _, err := c.Evaluate(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %s", text, err, expected)
		}
	}
}
