package lower_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/lower"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/testutil/reference"
)

var tables = reference.Database{{Name: "edge", Columns: []check.Column{{Name: "a"}, {Name: "b"}, {Name: "prob"}}}}

// lowerRules returns the relation of the predicate p.
func lowerRules(t *testing.T, rules string) *logic.Relation {
	t.Helper()
	program, err := (&reference.Case{Text: rules, Tables: tables}).Check()
	if err != nil {
		t.Fatal(err)
	}
	index := slices.IndexFunc(program.Predicates, func(predicate *check.Predicate) bool { return predicate.Name == "p" })
	return lower.Lower(program, lower.Parameters{}).Relations[program.Predicates[index]]
}

func listOperators(root *plan.Node) string {
	var names []string
	plan.Walk(root, func(n *plan.Node) { names = append(names, strings.TrimPrefix(fmt.Sprintf("%T", n.Op), "plan.")) })
	return strings.Join(names, " ")
}

func TestAssumptionsBecomePlanOperators(t *testing.T) {
	for rules, expected := range map[string]string{
		"p SUM(X) :- edge(X, _);":             "Scan Aggregate",
		"p(X, Y) | (X) :- edge(X, Y);":        "Scan Normalise",
		"p SUM(X, Y) :- edge(X, Y) | (X);":    "Scan Aggregate Normalise",
		"p(X, Y) | RANK(X) :- edge(X, Y);":    "Scan Aggregate Rank",
		"p(X, Y) | SOFTMAX(X) :- edge(X, Y);": "Scan Aggregate Exp Normalise",

		"iterate p 2 TIMES FROM edge; p SUM(X, Z) :- p(X, Y) & edge(Y, Z);": "Scan Join Aggregate Join Aggregate",
	} {
		relation := lowerRules(t, rules)
		if actual := listOperators(relation.Events); actual != expected || relation.Clauses != nil {
			t.Errorf("%s: actual %s, expected %s", rules, actual, expected)
		}
	}
}

func TestOnlyDistributionsAreDisjoint(t *testing.T) {
	for rules, expectedBlock := range map[string][]int{
		"p(X, Y) | (Y) :- edge(X, Y);":             {1},
		"p(X, Y) | TF(X) :- edge(X, Y);":           {0},
		"p(X, Y) | SOFTMAX(X) :- edge(X, Y);":      {0},
		"p SUM(Y, X) :- edge(X, Y) | (X);":         {1},
		"p(X, Y) | SUBSUMED(X) :- edge(X, Y);":     nil,
		"p INDEPENDENT(X, Y) | (X) :- edge(X, Y);": nil,
		"p SUM(Y) :- edge(X, Y) | (X);":            nil,
		"0.5 p SUM(X, Y) :- edge(X, Y) | (X);":     nil,
	} {
		if relation := lowerRules(t, rules); relation.Disjoint != (expectedBlock != nil) || !slices.Equal(relation.Block, expectedBlock) {
			t.Errorf("%s: Disjoint = %v with the block %v, expected %v", rules, relation.Disjoint, relation.Block, expectedBlock)
		}
	}
}

func TestReadersOfATableShareItsEvents(t *testing.T) {
	visited := map[*logic.Relation]bool{}
	logic.WalkRelations(lowerRules(t, "use source(a) FROM edge PROB prob; p(X) :- source(X) & edge(X, _);"), visited)
	sourceCount := 0
	for relation := range visited {
		if relation.Events != nil {
			sourceCount++
		}
	}
	if sourceCount != 1 {
		t.Errorf("%d relations have events, expected 1", sourceCount)
	}
}
