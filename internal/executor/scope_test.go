package executor_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

var rowDomain = executor.NewDomain(0, []value.Value{value.Int(10), value.Int(20)})

// withScope calls test with the outermost scope of rules, whose inputs are x(Row) and y(Row), and whose predicate middle is overridable.
func withScope(t *testing.T, rules string, test func(scope *executor.Scope)) {
	t.Helper()
	withConnection(t, func(conn host.Conn) error {
		program, err := compileProgram(conn, "x(0); y(0);"+rules)
		if err == nil {
			test(program.Session().NewScope(program.WithParameters(compiler.Parameters{Inputs: []string{"x", "y"}, Overridable: []string{"middle"}})))
		}
		return err
	})
}

func bindVector(name string, values ...float64) executor.Binding {
	return executor.Binding{Name: name, Relation: executor.NewRelation([]*executor.Domain{rowDomain}, executor.Block{Matrix: tensor.FromVector(values...)})}
}

func expectVector(t *testing.T, scope *executor.Scope, name string, expected ...float64) {
	t.Helper()
	blocks, err := scope.Evaluate(name, rowDomain)
	if err != nil || len(blocks) != 1 {
		t.Errorf("%s has %d blocks, error %v", name, len(blocks), err)
	} else if actual := blocks[0].Matrix.Dense().Cells; !slices.Equal(actual, expected) {
		t.Errorf("%s = %v, expected %v", name, actual, expected)
	}
}

const squaresTimesY = "W::middle SUM(R) :- X::x(R) & W = X * X; output SUM(R) :- middle(R) & y(R);"

func TestSiblingScopesShareResultsOfTheOuterScope(t *testing.T) {
	withScope(t, squaresTimesY, func(root *executor.Scope) {
		loadCount := 0
		outer := root.Bind(countLoads(&loadCount, "x", 2, 3))
		expectVector(t, outer.Bind(bindVector("y", 1, 2)), "output", 4, 18)
		expectVector(t, outer.Bind(bindVector("y", 0, -1)), "output", 0, -9)
		if loadCount != 1 {
			t.Errorf("x was loaded %d times, expected once", loadCount)
		}
		expectVector(t, outer.Bind(bindVector("x", 1, 5), bindVector("y", 1, 2)), "output", 1, 50)
		expectVector(t, outer.Bind(bindVector("y", 1, 1)), "output", 4, 9)
	})
}

func TestEvaluatedPredicateIsCachedForTheRulesThatReadIt(t *testing.T) {
	for _, name := range []string{"middle", "square"} {
		withScope(t, "W::"+name+" SUM(R) :- X::x(R) & W = X * X; output SUM(R) :- "+name+"(R) & y(R);", func(root *executor.Scope) {
			loadCount := 0
			scope := root.Bind(bindVector("y", 1, 2), countLoads(&loadCount, "x", 2, 3))
			expectVector(t, scope, name, 4, 9)
			expectVector(t, scope, "output", 4, 18)
			if loadCount != 1 {
				t.Errorf("%s: x was loaded %d times, expected once", name, loadCount)
			}
		})
	}
}

// countLoads returns a binding of name that increments loadCount whenever an evaluation reads it.
func countLoads(loadCount *int, name string, values ...float64) executor.Binding {
	return executor.Binding{Name: name, Load: func() (*executor.Relation, error) {
		*loadCount++
		return bindVector(name, values...).Relation, nil
	}}
}

func TestRetainedPredicateIsCachedWhenAnotherReadsIt(t *testing.T) {
	withScope(t, "W::square SUM(R) :- X::x(R) & W = X * X; output SUM(R) :- square(R); output SUM(R) :- y(R);", func(root *executor.Scope) {
		loadCount := 0
		scope := root.Bind(bindVector("y", 1, 2), countLoads(&loadCount, "x", 2, 3))
		scope.RetainPredicates("square")
		expectVector(t, scope, "output", 5, 11)
		expectVector(t, scope, "square", 4, 9)
		if loadCount != 1 {
			t.Errorf("x was loaded %d times, expected once", loadCount)
		}
	})
}

func TestCacheIgnoresInputsOfOverriddenPredicate(t *testing.T) {
	withScope(t, "middle SUM(R) :- y(R); W::square SUM(R) :- X::middle(R) & W = X * X; output SUM(R) :- square(R) & y(R);", func(root *executor.Scope) {
		loadCount := 0
		outer := root.Bind(countLoads(&loadCount, "middle", 2, 3))
		expectVector(t, outer.Bind(bindVector("y", 1, 2)), "output", 4, 18)
		expectVector(t, outer.Bind(bindVector("y", 2, 1)), "output", 8, 9)
		if loadCount != 1 {
			t.Errorf("middle was loaded %d times, expected once", loadCount)
		}
		expectVector(t, root.Bind(bindVector("y", 2, 1)), "output", 8, 1)
	})
}

func TestOverriddenPredicateIgnoresItsRules(t *testing.T) {
	withScope(t, squaresTimesY, func(root *executor.Scope) {
		expectVector(t, root.Bind(bindVector("middle", 7, 8), bindVector("y", 1, 2)), "output", 7, 16)
		_, err := root.Bind(bindVector("y", 1, 2)).Evaluate("output", rowDomain)
		if unbound, ok := errors.AsType[executor.UnboundParameterError](err); !ok || unbound.Name != "x" {
			t.Errorf("error = %v, expected that x is unbound", err)
		}
	})
}

func TestSoftmaxOfDistantScoresDoesNotUnderflow(t *testing.T) {
	const rules = "p(R) | SOFTMAX() :- x(R); W::big SUM :- W = exp(500); W::output SUM(R) :- p(R) & y(R) & big & big & W = 1;"
	withScope(t, rules, func(root *executor.Scope) {
		blocks, err := root.Bind(bindVector("x", 1, 1001), bindVector("y", 1, 0)).Evaluate("output", rowDomain)
		if err != nil || len(blocks) != 1 {
			t.Errorf("output has %d blocks, error %v", len(blocks), err)
		} else if err := compareAtoms(atoms{"10": blocks[0].Matrix.Dense().Cells[0]}, atoms{"10": 1}); err != nil {
			t.Error(err)
		}
	})
}

func TestDependencyAnalysis(t *testing.T) {
	const rules = `
		linear SUM(R) :- x(R) & y(R);
		squared SUM(R) :- x(R) & x(R);
		shifted SUM(R) :- x(R); shifted SUM(R) :- y(R);
		scaled SUM(R) | () :- x(R);
		unrelated SUM(R) :- y(R);
		reached(R) :- _::x(R); reached(R) :- reached(S) & next(S, R); next(10, 20);`
	withScope(t, rules, func(scope *executor.Scope) {
		for name, expected := range map[string][3]bool{
			"linear": {true, true, true}, "squared": {true, false, true}, "shifted": {true, false, true},
			"scaled": {true, false, false}, "unrelated": {}, "reached": {true, false, false},
		} {
			if actual := [3]bool{scope.Reads(name, "x"), scope.IsLinear(name, "x"), scope.IsPartitioned(name, 0, "x", 0)}; actual != expected {
				t.Errorf("%s: Reads, IsLinear, IsPartitioned = %v, expected %v", name, actual, expected)
			}
		}
		expectVector(t, scope.Bind(bindVector("x", 3, 0)), "reached", 1, 1)
		expectVector(t, scope.Bind(bindVector("x", 0, 3)), "reached", 0, 1)
	})
}
