package vector_test

import (
	"math"
	"testing"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/driver/modernc"
	"github.com/probrel/probrel/internal/executor/vector"
	"github.com/probrel/probrel/internal/testutil/reference"
)

// compileWeight compiles the weight W = expression over the inputs X and Y.
func compileWeight(t *testing.T, expression string) *vector.Formula {
	t.Helper()
	program, err := (&reference.Case{Text: "q(1, 2); W::p SUM :- q(X, Y) & W = " + expression + ";"}).Check()
	if err != nil {
		t.Fatal(err)
	}
	rule := program.Predicates[len(program.Predicates)-1].Rules[0]
	return vector.Compile(plan.Join{Bindings: rule.Bindings, Tests: rule.Tests, Weight: rule.Weight}, []vector.Input{{Name: "X"}, {Name: "Y"}})
}

func applyFormula(formula *vector.Formula, x, y float64) (float64, bool) {
	var batch vector.Batch
	batch.Reset(1)
	batch.Variables = [][]float64{{x}, {y}}
	weights := []float64{1}
	ok := formula.Apply(&batch, weights)
	return weights[0], ok
}

func TestFormulasMatchSQLite(t *testing.T) {
	db, err := modernc.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	operands := []float64{-2.5, -1, 0, 0.49999999999999994, 1, 2.5, 800}
	for _, expression := range []string{
		"X / Y", "X * Y - X", "round(X) + sign(Y)", "max(ln(X), Y)", "min(X, Y, 1)", "pow(X, Y)", "pow(sqrt(X), 0)", "exp(X) * Y",
		"iif(X > Y, floor(X), ceil(Y))", "iif(Y != 0, X / Y, trunc(X))", "abs(-X) + tanh(Y)", "log2(X)", "min(X / Y, 1)",
	} {
		formula := compileWeight(t, expression)
		for _, x := range operands {
			for _, y := range operands {
				var expected *float64
				if err := db.Get(&expected, "SELECT "+expression+" FROM (SELECT ? AS X, ? AS Y)", x, y); err != nil {
					t.Fatal(err)
				}
				actual, ok := applyFormula(formula, x, y)
				switch isFinite := expected != nil && !math.IsInf(*expected, 0); {
				case ok && !isFinite:
					t.Errorf("%s for X = %g, Y = %g is %g, expected a fallback to SQL", expression, x, y, actual)
				case isFinite && math.Abs(*expected) < 1e290 && (!ok || math.Abs(actual-*expected) > 1e-12*math.Abs(*expected)):
					t.Errorf("%s for X = %g, Y = %g is %g (ok = %t), expected %g", expression, x, y, actual, ok, *expected)
				}
			}
		}
	}
}

func TestInexactIntegersAndOtherFunctionsAreLeftToSQL(t *testing.T) {
	if actual, ok := applyFormula(compileWeight(t, "X * X - Y * Y"), 1<<30+1, 1<<30); ok {
		t.Errorf("the difference of two squares above 2^53 is %g, expected a fallback to SQL", actual)
	}
	for _, expression := range []string{"X % Y", "round(X, 2)", "length(X)", "log10(X)"} {
		if compileWeight(t, expression) != nil {
			t.Errorf("%s compiles, expected nil", expression)
		}
	}
}
