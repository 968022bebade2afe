package executor_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/tensor"
)

func TestPreparedMatchesScopeForChangingValues(t *testing.T) {
	programs := map[string]string{
		"elementwise":       squaresTimesY,
		"copy":              "output SUM(R) :- x(R);",
		"union":             "output SUM(R) :- x(R); output SUM(R) :- y(R);",
		"constant":          "output SUM(R) :- y(R);",
		"softmax":           "output(R) | SOFTMAX() :- x(R);",
		"scalar subgoal":    "large SUBSUMED :- X::x(_) & X > 2; output SUM(R) :- large & y(R);",
		"constant argument": "output SUM(R) :- x(10) & y(R);",
		"SQL expression":    "W::output SUM(R) :- X::x(R) & W = length(CAST(X AS TEXT));",
		"underflow":         "cube SUM(R) :- x(R) & x(R) & x(R); output SUM(R) | () :- cube(R);",
		"recursion":         "output(R) :- _::x(R); output(R) :- output(S) & next(S, R); next(10, 20);",
	}
	samples, domains := []float64{0, 0.5, 1, 3, 1000, 1e-150}, []*executor.Domain{rowDomain}
	for name, rules := range programs {
		withScope(t, rules, func(root *executor.Scope) {
			scope, random := root.Bind(bindVector("y", 2, 5)), rand.New(rand.NewPCG(1, 2))
			prepared := scope.Prepare("output", domains, "x", domains)
			for range 60 {
				values := []float64{samples[random.IntN(len(samples))], samples[random.IntN(len(samples))]}
				var blocks []executor.Block
				if random.IntN(8) > 0 {
					blocks = []executor.Block{{Matrix: tensor.FromVector(values...)}}
				}
				expected, expectedErr := scope.Bind(executor.Binding{Name: "x", Relation: executor.NewRelation(domains, blocks...)}).Evaluate("output", rowDomain)
				actual, err := prepared.Evaluate(blocks)
				if err != nil || expectedErr != nil {
					t.Fatalf("%s, x = %v: error %v, and %v without Prepare", name, values, err, expectedErr)
				}
				if !slices.EqualFunc(toCells(actual), toCells(expected), func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }) {
					t.Fatalf("%s, x = %v: output = %v, expected %v", name, values, toCells(actual), toCells(expected))
				}
			}
		})
	}
}

func toCells(blocks []executor.Block) []float64 {
	if len(blocks) == 0 {
		return make([]float64, rowDomain.Size)
	}
	return blocks[0].Matrix.Dense().Cells
}
