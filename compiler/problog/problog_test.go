package problog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/problog"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/testutil/reference"
)

// The expected answers are calculated on paper.
var programs = map[string]reference.Answers{
	"\ufeff% note\r\n0.5::a. /* b. */ 1/4::b. .5::c. q:-a,\\+b,not c.query(q).":                                         {"q": 0.1875},
	`a. b. 0.5::q :- a ; b. query(q).`:                                                                                  {"q": 0.5},
	`a. b. 0.5::q :- a. 0.5::q :- b. query(q).`:                                                                         {"q": 0.75},
	`a(1). a(2). b(2). 0.5::q :- a(X) ; b(X). query(q).`:                                                                {"q": 0.75},
	`a(1). a(2). 0.5::q :- a(_). query(q).`:                                                                             {"q": 0.75},
	`0.3::a; 0.5::b. q :- a ; b. r :- a, b. query(q). query(r).`:                                                        {"q": 0.8},
	`0.5::c. 0.2::a; 0.4::b <- c ; c. query(a). query(b).`:                                                              {"a": 0.1, "b": 0.2},
	`w(a, 0.2). P::h(X); 1-P::t(X) :- w(X, P). query(h(_)). query(t(X)).`:                                               {"h(a)": 0.2, "t(a)": 0.8},
	`0.5::a. 0.4::b. q :- \+ (a, b). r :- \+ (a ; b). s :- \+ \+ a. query(q). query(r). query(s).`:                      {"q": 0.8, "r": 0.3, "s": 0.5},
	`0.5::a. 0.4::b. 0.5::q :- \+ (a, b). query(q).`:                                                                    {"q": 0.4},
	`n(1). 0.4::e(1,2). 0.5::e(1,3). s(X) :- n(X), \+ e(X,Y). query(s(X)).`:                                             {"s(1)": 0.3},
	`0.4::e(1,1). 0.5::e(1,3). s :- \+ e(_Y,_Y). t :- \+ \+ e(_,_). query(s). query(t).`:                                {"s": 0.6, "t": 0.7},
	`0.5::n(1). 0.4::n(2). top(X) :- n(X), \+ (n(Y), Y > X). query(top(_)).`:                                            {"top(1)": 0.3, "top(2)": 0.4},
	`n(1). n(2). 0.5::m(1). 0.5::m(2). every :- \+ (n(X), \+ m(X)). query(every).`:                                      {"every": 0.25},
	`n(-7). q(A, B) :- n(X), A is X mod 3, B is -X / 2 + 2 ** 2, (A > 5 ; A =:= 2). query(q(_,_)).`:                     {"q(2, 7.5)": 1},
	`n(-5.5). q(A, B) :- n(X), A is X mod 2, B is 4 mod -1.5. query(q(_,_)).`:                                           {"q(0.5, -0.5)": 1},
	`p(a). p('It''s'). p("text"). q(X) :- p(X), X \= 'a'. query(q(_)).`:                                                 {`q("It's")`: 1, "q(text)": 1},
	`0.5::a. 0.5::b. c :- a ; b. evidence(c). evidence(b, false). query(a).`:                                            {"a": 1},
	`0.5::a(1). 0.5::a(2). s(1). evidence(\+a(X)) :- s(X). query(a(_)).`:                                                {"a(2)": 0.5},
	`0.5::a(1). 0.5::a(2). s(2). query(a(X)) :- s(X).`:                                                                  {"a(2)": 0.5},
	`0.5::p(1, 2). p(X) :- p(X, _). query(p(_)).`:                                                                       {"p(1)": 0.5},
	`e(1, 2). q(U1, U_a) :- e(U1, _), e(_a, U_a). query(q(_, _)).`:                                                      {"q(1, 2)": 1},
	`0.5::a(1). r(1). r(2). p(X) :- \+ a(X), r(X). q :- r(X), X \== 2, p(X). query(q). query(p(2)).`:                    {"q": 0.5, "p(2)": 1},
	`r(1). r(a). q(X) :- r(Y), X = Z, Z = Y, X @> 5. query(q(_)).`:                                                      {"q(a)": 1},
	`q(A, B, C, D) :- A is -2**2, B is 3**35 mod 10, C is 9007199254740993//1, D is -7 // 2. query(q(_,_,_,_)).`:        {"q(-4, 7, 9007199254740993, -4)": 1},
	`n(-7, 2.5). q(A, B, C, D) :- n(X, Y), A is X // 2, B is 1 // 0.1, C is round(Y), D is 2 ** -X. query(q(_,_,_,_)).`: {"q(-4, 9, 2, 128)": 1},
	`a :- fail. b :- true, \+ a. member(1, 2). c :- member(1, _). query(b). query(c).`:                                  {"b": 1, "c": 1},
}

func TestTranslationMatchesHandCalculation(t *testing.T) {
	for text, expected := range programs {
		program, err := problog.Parse(&syntax.File{Name: "test.pl", Text: text})
		if err != nil {
			t.Error(err)
			continue
		}
		reference.CheckRoundTrip(t, program)
		checked, err := check.Check(program, nil)
		if err != nil {
			t.Error(err)
			continue
		}
		actual, err := reference.Evaluate(checked, nil)
		if diff := reference.Diff(actual, expected); err != nil || diff != "" {
			t.Errorf("%s\n%v\n%s", text, err, diff)
		}
	}
}

var syntaxErrors = []string{
	`«directives»:- use_module(library(lists)).`,
	`p(«lists»[1, 2]).`,
	`p(«compound terms, such as f/1»f(x)).`,
	`p(X) :- q(Y), X = Y «compound terms»+ 1.`,
	`p :- q, «cut»!.`,
	`p :- (q «operator ->»-> r ; s).`,
	`«parameter learning»t(_)::p.`,
	`«decisions»?::p.`,
	`p «operator ~»~ normal(0, 1).`,
	`s «operator -->»--> a.`,
	`a«operator ,», b.`,
	`0.5::\+«only negated heads»p :- q.`,
	`p(X) :- «built-in findall/3»findall(a, b, X).`,
	`0.1::a. f(X) :- X == x. f(x) :- a. q :- f(«argument 1 of f/1 must be bound»_).`,
	`a(1). r(1). q :- \+ a(«unbound when ProbLog reaches»X), r(X).`,
	`r(1). q :- «unbound when ProbLog reaches»X \= 2, r(X).`,
	`r(1). q :- r(Y), «unbound when ProbLog reaches»X @< Y, r(X).`,
	`r(1). q :- X = Y, «unbound when ProbLog reaches»X \== 2, r(Y).`,
	`a(1). r(1). p(X) :- \+ a(X), r(X). s(Y) :- p(Y). query(s(«argument 1 of s/1 must be bound»_)).`,
	`r(1). q :- number(«argument 1 of number/1 must be bound»X), r(X).`,
	`0.5::heads(C). query(heads(«argument 1 of heads/1 must be bound»C)).`,
	`0.5::heads(C). coin(1). q :- heads(«must be bound»C), coin(C).`,
	`0.5::a; «needs a probability»b.`,
	`p(X) :- q(X), «variables as goals»X.`,
	`p(X) :- X is «function random/1»random(3).`,
	`p(X) :- X «operator =..»=.. Y.`,
	`0.5::«uncertain query/1»query(a).`,
	`evidence(a, «true and false»none).`,
	`0.5::p :- a(«only some alternatives»X) ; b.`,
	`p("a"). q(«the string "a"»a).`,
	`1«not a finite number»/0::p.`,
	`p(a)«expected "."» q(b).`,
	`p(«does not close»'a).`,
	`p. «does not close»/* q.`,
	`«expected a predicate»3.`,
	"p :- " + strings.Repeat("(", 99) + "«100 levels»" + strings.Repeat("(", 1e5),
}

func TestUnsupportedConstructsAreNamed(t *testing.T) {
	for _, marked := range syntaxErrors {
		reference.CheckError(t, marked, func(file *syntax.File) error {
			_, err := problog.Parse(file)
			return err
		})
	}
}

func TestExpansionIsBounded(t *testing.T) {
	for _, text := range []string{
		"p :- a" + strings.Repeat(", (a ; b)", 60) + ".",
		"p :- 1 is " + strings.Repeat("1 mod (", 30) + "2" + strings.Repeat(")", 30) + ".",
	} {
		if _, err := problog.Parse(&syntax.File{Text: text}); err == nil || !strings.Contains(err.Error(), "expands past the limit") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range programs {
		f.Add(text)
	}
	for _, text := range syntaxErrors[:len(syntaxErrors)-1] {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, err := problog.Parse(&syntax.File{Name: "fuzz.pl", Text: text})
		if err == nil {
			reference.CheckRoundTrip(t, program)
			_, err = check.Check(program, nil)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "fuzz.pl:") {
			t.Errorf("an error with no position: %v", err)
		}
	})
}

func BenchmarkMillionFacts(b *testing.B) {
	var text strings.Builder
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "0.%d::s(%d,%d).\n", 1000+i%4000, i/4, i%4)
	}
	for b.Loop() {
		if _, err := problog.Parse(&syntax.File{Text: text.String()}); err != nil {
			b.Fatal(err)
		}
	}
}
