package executor_test

import (
	"testing"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
)

const productFacts = `
0.5 f(1, x); 0.25 f(2, x); 0.5 f(2, y); f(0, unmatched);
0.5 g(x, 1); g(x, 2); 0.5 g(y, 3);
same(1, 1); same(2, 3);
price(t1, 2.0); price(t2, 2.5); tag(t1, c); tag(t2, c); amount(t1, 2); amount(t2, 2.0);
`

func TestProductsWithExpressionsUseKernelsAndMatchHandCalculation(t *testing.T) {
	for rules, expected := range map[string]atoms{
		"h SUM(A, C) :- f(A, B) & g(B, C) & A != C;":                        {"1 2 ": 0.5, "2 1 ": 0.125, "2 3 ": 0.25},
		"h SUM(A, C) :- f(A, B) & g(B, C) & A + 1 <= C & B != \"y\";":       {"1 2 ": 0.5},
		"h SUM(A, C) :- f(A, B) & g(B, C) & !same(A, C) & C < 3;":           {"1 2 ": 0.5, "2 1 ": 0.125, "2 2 ": 0.25},
		"W::h SUM(A, C) :- P::f(A, B) & g(B, C) & C = 3 & W = P * P;":       {"2 3 ": 0.125},
		"h SUM(Odd, C) :- f(A, B) & g(B, C) & C > 1 & Odd = A % 2;":         {"1 2 ": 0.5, "0 2 ": 0.25, "0 3 ": 0.25},
		"W::h SUM(A, C) :- f(A, B) & g(B, C) & B != \"x\" & W = 1 / A;":     {"2 3 ": 0.125}, // f(0, unmatched) must not fail
		"h SUM(D, C) :- price(T, D) & tag(T, C);":                           {"2.0 'c' ": 1, "2.5 'c' ": 1},
		"h SUM(C) :- price(T, D) & tag(T, C) & typeof(D) = \"real\";":       {"'c' ": 2},
		"h SUM(C) :- amount(T, D) & tag(T, C) & typeof(D) = \"integer\";":   {"'c' ": 1},
		"h SUM(T, U) :- price(T, D) & amount(U, D) & typeof(D) = \"real\";": {"'t1' 't1' ": 1, "'t1' 't2' ": 1},
	} {
		withConnection(t, func(conn host.Conn) error {
			program, err := compileProgram(conn, productFacts+rules)
			if err != nil {
				return err
			}
			if !plan.HasProduct(program.Plan(program.FindPredicate("h"))) {
				t.Errorf("%s is not planned as a product", rules)
			}
			for _, useKernels := range []bool{true, false} {
				actual, err := evaluatePredicate(program, "h", useKernels)
				if err == nil {
					err = compareAtoms(actual, expected)
				}
				if err != nil {
					t.Errorf("%s with useKernels = %t: %v", rules, useKernels, err)
				}
			}
			return nil
		})
	}
}

func TestTopKSeesOnlyGroupsThatPassTheFilter(t *testing.T) {
	withConnection(t, func(conn host.Conn) error {
		program, err := compileProgram(conn, `f(1, x); 0.5 f(2, x); 0.25 f(3, x);
			ranked(A, C) | RANK(A) :- f(A, B) & f(C, B) & A != C;
			nearest SUM(A, C) :- Rank::ranked(A, C) & Rank <= 1;`)
		if err != nil {
			return err
		}
		actual, err := evaluatePredicate(program, "nearest", true)
		if err != nil {
			return err
		}
		return compareAtoms(actual, atoms{"1 2 ": 1, "2 1 ": 1, "3 1 ": 1})
	})
}
