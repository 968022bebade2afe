package compiler_test

import (
	"math"
	"testing"

	"github.com/probrel/probrel/internal/testutil/reference"
)

const ageTables = `CREATE TABLE age(name TEXT, years INTEGER); INSERT INTO age VALUES ('ann', 70), ('bob', 'n/a'), ('cy', 30);
	CREATE TABLE member(name TEXT); INSERT INTO member VALUES ('ann'), ('cy'), ('dee'), ('eve');
	CREATE TABLE width(name TEXT, size TEXT); INSERT INTO width VALUES ('ann', '12px'), ('cy', '0')`

func TestTextWhereANumberIsExpectedIsAnError(t *testing.T) {
	forEachEngine(t, ageTables, func(e engine) {
		for _, test := range []string{"A >= 65", "A < 65", "65 > A", "A < 5 & A < 90", "A <= years & A > 1", "max(A, 1) > 1", "iif(A > 1, 1, 0) = 0"} {
			e.expectError("q(P) :- age(P, A) & "+test+"; ?- q(P);", "cannot compare ")
		}
		for _, test := range []string{
			"B = A + 1", "B = -A & B > 0", "A * 2 = 60", "B = 1 / A", "A % 2 = 1", "abs(A) > 1", "B = sqrt(A)", "round(A) > 1",
			"B = iif(A, 1, 2)", "substr(P, A) = P", "CAST(A AS NUMERIC) < 18", "B = CAST(A AS INTEGER)", "B = coalesce(ln(A), 0)",
		} {
			e.expectError("q(P) :- age(P, A) & "+test+"; ?- q(P);", "cannot compute with n/a: found text where a number is expected, in: q(P)")
		}
		e.expectError(`a(bob, "n/a"); senior(P) :- a(P, A) & A >= 65; ?- senior(P);`, "cannot compare n/a with 65")
		e.expectError("q(P, Q) :- age(P, A) & age(Q, B) & A < B; ?- q(P, Q);", "n/a")
		e.expectError("W::q SUM :- age(_, A) & W = A / 2; ?- q;", "cannot compute with n/a")
		e.expectError("W::q SUM :- width(_, S) & W = S + 1; ?- q;", "cannot compute with 12px")
	})
}

func TestTextThatARuleExcludesIsNoError(t *testing.T) {
	forEachEngine(t, ageTables+"; ANALYZE", func(e engine) {
		for _, body := range []string{
			`age(P, A) & A != "n/a"`, `age(P, A) & typeof(A) = "integer"`, "age(P, A) & member(P)", "member(P) & age(P, A)",
			"age(P, A) & !unknown(P)", "valid(P, A)", "joined(P, A)", `age(P, A) & A GLOB "[0-9]*"`,
		} {
			e.expectAnswers(`unknown(bob); valid(P, A) :- age(P, A) & P != bob; joined SUM(P, A) :- age(P, A) & member(P);
				q(P) :- A >= 65 & 140 / A = 2 & `+body+"; ?- q(P);", reference.Answers{"q(ann)": 1})
		}
		e.expectAnswers(`W::q SUM :- age(_, A) & W = iif(typeof(A) = "text", 0, A + 1); ?- q;`, reference.Answers{"q": 102})
		e.expectAnswers(`W::q SUM :- width(_, S) & W = CAST(S AS INTEGER) + "1.5"; ?- q;`, reference.Answers{"q": 15})
		e.expectAnswers("q(P, C) :- age(P, A) & C = compare(A, 70); ?- q(P, C);", reference.Answers{"q(ann, 0)": 1, "q(bob, 1)": 1, "q(cy, -1)": 1})
	})
}

func TestNegationKeepsASmallComplement(t *testing.T) {
	forEachEngine(t, "", func(e engine) {
		answers, err := e.queryAnswers(`0.9999999999 a; 0.99999 b(1); 0.99999 b(2); p :- !a; q :- !b(_);
			n(1); n(2); n(3); n(4); n(5); n(6); n(7); die(X) :- n(X) | (); none :- !die(_); ?- p; ?- q; ?- none;`)
		if err != nil || math.Abs(answers["p"]/1e-10-1) > 1e-5 || math.Abs(answers["q"]/1e-10-1) > 1e-5 || answers["none"] != 0 {
			e.t.Errorf("actual %v, %v; expected p = q = 1e-10, none = 0", answers, err)
		}
	})
}
