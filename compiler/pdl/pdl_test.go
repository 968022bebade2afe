package pdl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/testutil/reference"
)

// canonicalForms maps source text to the output of Print.
var canonicalForms = map[string]string{
	"\ufeff# note\r\n0.5 p(Mike, 'a b', \"abc\", -1, 2.0, 1e-5).\r\n": `0.5 p("Mike", "a b", abc, -1, 2.0, 1e-05);`,
	`.5::p(); 1/4 q.1 r.`:                                                              "0.5 p;\n0.25 q;\nr;",
	`0.1 p(0.30000000000000004, -9223372036854775808);`:                                `0.1 p(0.30000000000000004, -9223372036854775808);`,
	`p("it's \"x\"\\\n", 'é\'', 東京, Éa);`:                                              `p("it's \"x\"\\\n", "é'", 東京, "Éa");`,
	"`My \\`table`(X) :- Road(X), `a-b`;":                                              "`My \\`table`(X) :- `Road`(X) & `a-b`;",
	`use(a); include :- observe; observe SUM(X) :- use(X); observe observe;`:           "use(a);\ninclude :- observe;\nobserve SUM(X) :- use(X);\nobserve observe;",
	`use e(src, "To Place") from Road count n prob p; use t(a);`:                       "use e(src, \"To Place\") FROM \"Road\" PROB p COUNT n;\nuse t(a) FROM t;",
	`option a in (1, "B") >= 0 < 2 default 1; option(a, 1); iterate p 3 times from q;`: "option a IN (1, \"B\") >= 0 < 2 DEFAULT 1;\niterate p 3 TIMES FROM q;\noption(a, 1);",
	`demand p(X, _); demand sum(X) :- q(X); iterate; option :- demand;`:                "demand p(Input1, _);\niterate;\ndemand SUM(X) :- q(X);\noption :- demand;",
	`use p(a) key (a, b) prob w; n expected :- P::q default -1; ?- p(X) :- n & X > 1;`: "use p(a) FROM p PROB w KEY (a, b);\nn EXPECTED() :- P::q DEFAULT -1;\n?- p(X) :- n & X > 1;",
	`include multinomial;`:                                                             `include "multinomial";`,
	`p sum(T) | max_idf() :- q SUM(T, _) | DISJOINT(T);`:                               `p SUM(T) | MAX_IDF() :- q SUM(T, _) | (T);`,
	`W::p :- W = P / (1 - P), P::q(a), _::r, !s();`:                                    `W::p :- P::q(a) & _::r & !s & W = P / (1 - P);`,
	`0.3::a(A) or 0.5 b. P::a(X) OR 0.1 b :- c(X, P);`:                                 "0.3 a(\"A\") OR 0.5 b;\nP::a(X) OR 0.1 b :- c(X, P);",
	`observe !s(V) :- f(V); ?- a, X <> 1, X == 2;`:                                     "observe !s(V) :- f(V);\n?- a & X != 1 & X = 2;",
	`?- (1+2)*3-(4-5)-6 = - -X || -(1) - -1;`:                                          `?- (1 + 2) * 3 - (4 - 5) - 6 = --X || -(1) - -1;`,
	`?- LOWER(U) not like "%a" & a glob b & (1 < 2) = (3 < 4);`:                        `?- lower(U) NOT LIKE "%a" & "a" GLOB "b" & (1 < 2) = (3 < 4);`,
	`?- cast(X as real) > iif(X > 1, pi(), 2);`:                                        `?- CAST(X AS REAL) > iif(X > 1, pi(), 2);`,
}

func TestPrintUsesCanonicalForm(t *testing.T) {
	for text, expected := range canonicalForms {
		program, err := pdl.Parse(&syntax.File{Name: "test", Text: text})
		if err != nil {
			t.Error(err)
			continue
		}
		if actual := pdl.Print(program); actual != expected+"\n" {
			t.Errorf("actual\n%sexpected\n%s", actual, expected)
		}
		reference.CheckRoundTrip(t, program)
	}
}

var syntaxErrors = []string{
	"p(a)«add \";\"»\nq(b);",
	"p«add \";\"»\nq;",
	`p(a«the program ends»`,
	`p(a «"," or ")"»b);`,
	`p(«does not close»"a);`,
	`p("C:«write a backslash as»\dir");`,
	`p("«not an escape»\x00");`,
	"p(«save the program as UTF-8»\xe9);",
	`p(«straight quotes»“a”);`,
	`«a comment starts with #»% note`,
	`p :- «negate with !»\+ q;`,
	`p :- q «join subgoals with &»AND r;`,
	`p(X) :- q(Y) & X «V = expr»is Y;`,
	`p(f«one variable or constant»(x));`,
	`p(X «V = expr»+ 1) :- q(X);`,
	`p(«needs quotes»3d);`,
	`p(«cannot hold _»_);`,
	`p :- q(«starts with a capital»_x);`,
	`p(«64 bits»99999999999999999999);`,
	`p(«too large»1e999);`,
	`1/«divide by»0 p;`,
	`p «not an aggregation assumption»TF(X) :- q(X);`,
	`p(X) | «not an estimation assumption»PROD() :- q(X);`,
	`p(X) :- q(X) | «key in brackets»;`,
	`p(X) :- q(X) | («a variable»a);`,
	`0.5 a OR «needs a probability»b;`,
	`p :- q & «a subgoal or a test»;`,
	`p :- X + 1«a comparison»;`,
	`p :- 1 < X «do not chain»< 3;`,
	`p :- CAST(X AS «AS TEXT»DATE) = 1;`,
	`iterate p «from 1 to 1000»0 TIMES FROM q;`,
	`iterate p 3 TIMES«initial predicate»;`,
	`option n «DEFAULT and a value»= 3;`,
	`demand «has no input»p(_);`,
	`p :- q «needs a value variable»DEFAULT 0;`,
	`use p(«a column's name»1) FROM t;`,
}

func parseFile(file *syntax.File) error {
	_, err := pdl.Parse(file)
	return err
}

func TestSyntaxErrorsHavePositionAndHint(t *testing.T) {
	for _, marked := range syntaxErrors {
		reference.CheckError(t, marked, parseFile)
	}
}

func TestOversizedInputIsRejected(t *testing.T) {
	const repeatCount = 100_000
	for _, text := range []string{
		"p :- 1 = " + strings.Repeat("(", repeatCount), "p :- 1 = " + strings.Repeat("-", repeatCount), "p :- 1 = " + strings.Repeat("abs(", repeatCount),
		"p :- 1 = " + strings.Repeat("1 + ", repeatCount), "p :- " + strings.Repeat("q & ", repeatCount), "p(" + strings.Repeat("a, ", repeatCount),
	} {
		if err := parseFile(&syntax.File{Text: text}); err == nil || !strings.Contains(err.Error(), "over the limit") || len(err.Error()) > 500 {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}

func TestNotIsAPredicateName(t *testing.T) {
	if err := parseFile(&syntax.File{Text: "0.3 not OR 0.7 sure; not SUM :- sure;"}); err != nil {
		t.Error(err)
	}
	if err := parseFile(&syntax.File{Text: "p(X) :- q(X), not r(X);"}); err == nil || !strings.Contains(err.Error(), "negate with !") {
		t.Errorf("actual error %v", err)
	}
}

func TestCarriageReturnLineEndingsAreRejected(t *testing.T) {
	if err := parseFile(&syntax.File{Text: "# note\rp;\r"}); err == nil || !strings.Contains(err.Error(), "CR alone") {
		t.Errorf("actual error %v", err)
	}
}

func TestErrorShowsLineAndCaret(t *testing.T) {
	err := parseFile(&syntax.File{Name: "a.pdl", Text: "p;\r\n\té(a b);\r\n"})
	if expected := "a.pdl:2:6: expected \",\" or \")\", not \"b\"\n     é(a b);\n         ^"; err.Error() != expected {
		t.Errorf("actual\n%v\nexpected\n%s", err, expected)
	}
}

func FuzzParse(f *testing.F) {
	for text := range canonicalForms {
		f.Add(text)
	}
	for _, c := range reference.LoadCases(f) {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, err := pdl.Parse(&syntax.File{Name: "fuzz.pdl", Text: text})
		if err == nil {
			reference.CheckRoundTrip(t, program)
			_, err = check.Check(program, nil)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "fuzz.pdl:") {
			t.Errorf("an error with no position: %v", err)
		}
	})
}

func BenchmarkMillionFacts(b *testing.B) {
	var text strings.Builder
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "0.%d s(%d, %d);\n", 1000+i%4000, i/4, i%4)
	}
	for b.Loop() {
		if err := parseFile(&syntax.File{Text: text.String()}); err != nil {
			b.Fatal(err)
		}
	}
}
