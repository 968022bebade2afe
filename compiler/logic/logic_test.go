package logic_test

import (
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

const facts = `0.5 r(1); 0.5 r(2); 0.5 s(1, a); 0.5 s(2, b); 0.5 t(a); 0.5 t(b); c(1, a); c(2, a);
	die SUM(X, Y) :- c(X, Y) | (X);`

func planQuery(t *testing.T, rules string) *plan.Node {
	t.Helper()
	source, err := pdl.Parse(&syntax.File{Text: facts + rules})
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Compile(source, nil)
	if err != nil {
		t.Fatal(err)
	}
	return program.Plan(program.FindPredicate("q"))
}

// The expected values follow the dichotomy of Dalvi and Suciu: a query without self-joins is safe if it is hierarchical.
func TestSafePlansAreFoundForSafeQueriesOnly(t *testing.T) {
	for rules, isSafe := range map[string]bool{
		"q :- r(X) & s(X, Y);":                        true,
		"q :- r(X) & s(X, Y) & t(Y);":                 false,
		"q(X) :- r(X) & s(X, Y) & t(Y);":              true,
		"q :- r(X) & !s(X, _);":                       true,
		"q :- r(X) & r(X);":                           true,
		"q :- r(1) & r(2);":                           true,
		"q :- r(X) & r(Y) & X < Y;":                   false,
		"q :- r(_); q :- t(_);":                       true,
		"q :- r(X) & t(a); q :- r(X) & t(b);":         false,
		"p(X, Y) :- r(X) & s(X, Y); q :- p(X, Y);":    true,
		"q :- die(1, Y) & t(Y);":                      true,
		"q :- die(X, Y) & t(Y);":                      false,
		"q(X) :- r(X); q(Y) :- q(X) & s(X, Y);":       false,
		"0.5 q OR 0.5 p;":                             false,
		"q :- r(1); observe t(a);":                    true,
		"q :- r(1); p :- r(_); observe p;":            false,
		"q SUM :- r(X) & s(X, Y) & t(Y);":             true,
		"q SUM :- t(Y); observe r(1);":                true,
		"q SUM :- r(X); observe r(1);":                false,
		"q :- c(X, Y) & c(Z, Y) & X != Z & !c(Z, b);": true,
	} {
		if actual := !plan.ContainsNode(planQuery(t, rules), compiler.NeedsSolver); actual != isSafe {
			t.Errorf("%s: has a safe plan = %v, expected %v", rules, actual, isSafe)
		}
	}
}

func TestPlansOverCertainRowsHaveNoWeights(t *testing.T) {
	for rules, isCertain := range map[string]bool{
		"q(X) :- c(X, _) & !c(X, b);":              true,
		"q(X) :- c(X, _); q(Y) :- q(X) & c(X, Y);": true,
		"q(X) :- _::r(X);":                         true,
		"q(X) :- c(X, _) & !r(X);":                 false,
		"0.5 q(X) :- c(X, _);":                     false,
	} {
		if root := planQuery(t, rules); root.Certain != isCertain || !root.Unique {
			t.Errorf("%s: traits %+v, expected Unique and Certain = %v", rules, root.Traits, isCertain)
		}
	}
}
