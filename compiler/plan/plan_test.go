package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/reference"
)

var tables = reference.Database{
	{Name: "f", Columns: []check.Column{{Name: "a"}, {Name: "b"}, {Name: "prob"}}},
	{Name: "g", Columns: []check.Column{{Name: "a"}, {Name: "b"}, {Name: "prob"}}},
	{Name: "certain", Columns: []check.Column{{Name: "a"}, {Name: "b"}}},
}

// planRules returns the plan of the predicate p, without the filter that drops zeros.
func planRules(t *testing.T, rules string) *plan.Node {
	t.Helper()
	source, err := pdl.Parse(&syntax.File{Text: rules})
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Compile(source, tables)
	if err != nil {
		t.Fatal(err)
	}
	return program.Relations[program.FindPredicate("p")].Exact()
}

// formatPlan prints node as nested operators. A table is its name, and a filter is its keys by column.
func formatPlan(node *plan.Node) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", node.Op), "plan.")
	switch op := node.Op.(type) {
	case plan.Scan:
		return op.Table.Name
	case plan.Filter:
		name = fmt.Sprint(op.Keys)
	}
	inputs := make([]string, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = formatPlan(input)
	}
	return name + "(" + strings.Join(inputs, ", ") + ")"
}

func TestAggregatesMoveBelowJoinsOnlyIfTheyDistribute(t *testing.T) {
	const twoHops = "q(A, C) :- f(A, B) & f(B, C);"
	for rules, expected := range map[string]string{
		twoHops + "p SUM(A) :- q(A, C) & g(C, _);":                       "Aggregate(Join(Aggregate(Join(f, f)), g))",
		twoHops + "p PROD(A) :- q(A, C) & g(C, _);":                      "Aggregate(Join(Join(f, f), g))",
		"p SUM(A) :- f(A, B) & g(B, _); p SUM(A) :- g(A, B) & f(B, _);":  "Aggregate(Union(Aggregate(Join(f, g)), Aggregate(Join(g, f))))",
		"q SUM(A, B) :- f(A, B); p SUM(A, B) :- q(A, B);":                "Aggregate(f)",
		"q SUM(A) :- f(A, _); p SUM(x, A) :- q(A); p SUM(y, A) :- q(A);": "Union(Join(Aggregate(f)), Join(Aggregate(f)))",
	} {
		if actual := formatPlan(planRules(t, rules)); actual != expected {
			t.Errorf("%s\nplan = %s, expected %s", rules, actual, expected)
		}
	}
}

func TestTraitsBoundTheWeights(t *testing.T) {
	for rules, expected := range map[string]plan.Traits{
		"p SUBSUMED(A) :- certain(A, _);":           {Certain: true, Unique: true},
		"p SUM(A) :- certain(A, _);":                {Unique: true, Score: true},
		"p PROD(A) :- f(A, _);":                     {Unique: true, LogSpace: true, Zero: true},
		"W::p SUM(A) :- certain(A, B) & W = B - 1;": {Unique: true, Score: true, Signed: true, Zero: true},
	} {
		if actual := planRules(t, rules).Traits; actual != expected {
			t.Errorf("%s\ntraits = %+v, expected %+v", rules, actual, expected)
		}
	}
}

func TestProductRecognition(t *testing.T) {
	for body, expected := range map[string]bool{
		"f(A, B) & g(B, C)":                  true,
		"f(A, B) & g(B, C) & A != C":         true,
		"f(A, B) & g(B, C) & A < B & C > 0":  true,
		"f(A, B) & g(B, C) & !certain(A, C)": true,
		"f(A, B) & g(B, C) & A = C":          false, // SQL avoids most of the product.
		"f(A, B) & g(B, C) & A + B < C":      false, // The test needs every match.
		"f(A, B) & g(B, C) & !f(A, C)":       false,
		"f(A, C) & g(A, C)":                  false,
	} {
		if actual := plan.IsProduct(planRules(t, "p SUM(A, C) :- "+body+";")); actual != expected {
			t.Errorf("IsProduct(%s) = %t, expected %t", body, actual, expected)
		}
	}
}

func TestRestrictPushesKeysAsFarAsTheyDetermineRows(t *testing.T) {
	for rules, expected := range map[string]string{
		"p SUM(A, C) :- f(A, B) & g(B, C);":         "Aggregate(Join([{0 [7]}](f), g))",
		"p SUM(A, C) :- f(C, A) & g(A, 5);":         "Aggregate(Join([{1 [7]}](f), [{0 [7]} {1 [5]}](g)))",
		"p SUM(A, B) | (A) :- f(A, B);":             "Normalise(Aggregate([{0 [7]}](f)))",
		"p SUM(A, B) | (B) :- f(A, B);":             "[{0 [7]}](Normalise(Aggregate(f)))",
		"p(A, B) | SOFTMAX(A) :- f(A, B);":          "Normalise(Exp(Aggregate([{0 [7]}](f))))",
		"p SUM(Next, B) :- f(A, B) & Next = A + 1;": "Aggregate([{0 [7]}](Join(f)))",
	} {
		restricted := new(plan.Restrictor).Restrict(planRules(t, rules), []plan.Keys{{Column: 0, Values: []value.Value{value.Int(7)}}})
		if actual := formatPlan(restricted); actual != expected {
			t.Errorf("%s\nplan = %s, expected %s", rules, actual, expected)
		}
	}
}

func TestRestrictPassesSmallDomainsSideways(t *testing.T) {
	restrictor := plan.Restrictor{SmallDomain: func(leaf *plan.Node, _ int) ([]value.Value, bool) {
		return []value.Value{value.Int(3)}, formatPlan(leaf) != "g"
	}}
	actual := formatPlan(restrictor.Restrict(planRules(t, "p SUM(A, C) :- f(A, B) & g(B, C);"), nil))
	if !strings.Contains(actual, "[{0 [3]}](g)") {
		t.Errorf("plan = %s, expected a filter on g", actual)
	}
}

func TestRankBoundBecomesTopK(t *testing.T) {
	root := new(plan.Restrictor).Restrict(planRules(t, "r(A, C) | RANK(A) :- f(A, B) & g(B, C); p SUM(A, C) :- Rank::r(A, C) & Rank <= 3;"), nil)
	if !plan.ContainsNode(root, func(node *plan.Node) bool {
		aggregate, _ := node.Op.(plan.Aggregate)
		return aggregate.TopK != nil && aggregate.TopK.Limit == 3 && slices.Equal(aggregate.TopK.Key, []int{0})
	}) {
		t.Errorf("%s has no TopK of 3 by column 0", formatPlan(root))
	}
}
