package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/testutil/reference"
)

var tables = reference.Database{
	{Name: "Road", Columns: []check.Column{
		{Name: "src", Affinity: check.TextAffinity}, {Name: "Prob"}, {Name: "dst", Affinity: check.TextAffinity}, {Name: "log_prob"},
	}},
	{Name: "town", Columns: []check.Column{{Name: "id", Affinity: check.NumberAffinity}, {Name: "note"}}},
}

func checkFile(file *syntax.File) (*check.Program, error) {
	return (&reference.Case{File: *file, Tables: tables}).Check()
}

func mustCheck(t *testing.T, text string) *check.Program {
	t.Helper()
	program, err := checkFile(&syntax.File{Name: "test", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestCheckErrorsHavePositionAndHint(t *testing.T) {
	for _, marked := range []string{
		`w(a); s(a, b); p(«Doc is in the head, but no positive subgoal»Doc) :- w(T) & !s(T, Doc);`,
		`q(a); p :- q(X) & !q(«Y is in a negated subgoal»Y);`,
		`q(1); p(X) :- X = «Y is in a test»Y + 1;`,
		`q(1); p :- q(X) & X < «_ has no value»_;`,
		`q(1); p(«_ has no value in the head»_) :- q(_);`,
		`q(1); «W is in the weight»W::p :- q(_);`,
		`q(a); observe q(«write "Mike"»Mike);`,
		`q(a); observe «plain atom»q SUM(a);`,
		`q(a); «q has 2 arguments here, but 1»q(a, b);`,
		`q(a); ?- «q has 0 arguments here»q;`,
		`?- «the table has 2 (src, dst)»road(X);`,
		`parent(a); ?- «did you mean parent?»praent(X);`,
		`?- «did you mean Road?»roads(X, Y);`,
		`path(a); ?- «did you mean path?»Path(X);`,
		`?- «define it»nothing;`,
		`use «did you mean town?»t(id) FROM towns;`,
		`use «Road has no column source»r(source) FROM road;`,
		`use «did you mean Prob?»r(src) FROM road PROB prop;`,
		`termDoc(a); «SQL ignores case»termdoc(a);`,
		`p(a); «the probability of p(b) is 1.5»1.5 p(b);`,
		`q; «from 0 to 1»-0.1 p :- q;`,
		`«total 1.1»0.6 a OR 0.5 b;`,
		`0.5 «take no assumption»a SUM() OR 0.5 b;`,
		`q(a); p SUM(X) :- q(X); «assumptions differ»p(X) :- q(X);`,
		`q(a); p(X) | (X) :- q(X); «assumptions differ»p(X) | () :- q(X);`,
		`q(a); p(X) | () :- q(X); «is estimated»p(b);`,
		`q(a, b); p(X) | («not a named argument of p»Y) :- q(X, Y);`,
		`q(a); p(X) :- q(X) | (X, «twice»X);`,
		`q; p :- !«no value to read»P::q;`,
		`p(X) :- X = «load_extension is not a function»load_extension("x");`,
		`p(X) :- X = abs(«probrel_run is not a function»probrel_run("a", "b"));`,
		`p(X) :- X = «did you mean length?»lengtx("x");`,
		`p(X) :- X = «max needs at least 2»max(1);`,
		`p(X) :- X = «abs takes at most 1»abs(1, 2);`,
		"a :- !«negation; move that to a predicate outside this cycle, or bound the cycle with iterate:\n  test:1: a :- !b;\n  test:1: b :- a;»b; b :- a;",
		`a SUM :- «through SUM»a;`,
		`a(X) :- «through an estimate»a(X) | ();`,
		`a :- P::«through ::»a;`,
		`p :- road(X, _) & town(«X = CAST(T AS NUMERIC)»X, _);`,
		`p :- town(X, _) & !road(«joins the text of Road.src»X, _);`,
		`p :- road(X, _) & X «write CAST(X AS NUMERIC)»< 3;`,
		`r(X, Y) :- road(X, Y); r(X, Z) :- r(X, Y) & r(Y, Z); ?- r(«write "1"»1, Y);`,
		`option n >= 1 DEFAULT 3; «must be 1 or more, not 0»option(n, 0);`,
		`option n > 0 < 1 DEFAULT 0.5; «must be above 0 and below 1, not 1»option(n, 1);`,
		`option n DEFAULT 3; «must be a number, not "x"»option(n, x);`,
		`option «must be a, b or c, not "d"»n IN (a, b, c) DEFAULT d;`,
		`option n DEFAULT 3; option(n, 1); «already set to 1»option(n, 2);`,
		`option n DEFAULT 3; option «already declared»n DEFAULT 2;`,
		`option size DEFAULT 3; «did you mean size?»option(sise, 2);`,
		`option n DEFAULT 3; q(1); «only facts may define option»option(n, X) :- q(X);`,
		`q(1); p(X) :- P::q(«bind it by a positive subgoal»X) DEFAULT 0;`,
		`q(1); p(1); p(X) :- p(X) & P::q(«is not recursive»X) DEFAULT 0;`,
		`q(1); iterate «no rule to iterate»q 2 TIMES FROM q;`,
		`q(1); p(X) :- q(X); iterate «does not depend on itself»p 2 TIMES FROM q;`,
		`q(1); p(2); p(X) :- p(X); iterate «has facts or a table»p 2 TIMES FROM q;`,
		`q(X) :- p(X); p(X) :- p(X); iterate «r has 1 argument here»p 2 TIMES FROM r; r(1, 2);`,
		`q(1); a(X) :- b(X); b(X) :- a(X); iterate a 2 TIMES FROM q; iterate «use one count»b 3 TIMES FROM q;`,
		`q(X) :- p(X); p(X) :- p(X); iterate «the initial predicate q depends on p»p 2 TIMES FROM q;`,
		`demand p(X); p(X) :- X > 0; ?- p(«argument 1 of p is an input»X);`,
		`demand «p has no rule with 2 arguments»p(X, _); p(X) :- X > 0;`,
		`q(1); p :- «write it on the head»q EXPECTED(X);`,
		`use «town has no column code»t(id) FROM town KEY (code);`,
		`include «include is not available»"x";`,
	} {
		reference.CheckError(t, marked, func(file *syntax.File) error {
			_, err := checkFile(file)
			return err
		})
	}
}

func TestMixingTextAndNumbersIsOtherwiseAllowed(t *testing.T) {
	mustCheck(t, `
		a :- road(T, _) & town(X, _) & X = CAST(T AS INTEGER);
		b :- road(T, _) & town(_, T) & T LIKE 1;
		mixed(1); mixed(a); c :- road(T, _) & mixed(T);
		words(a); d :- words(X) & town(X, _);`)
}

func TestViewColumnNames(t *testing.T) {
	for head, expected := range map[string]string{
		"p(Class, DocID, URLPath, X1Y)": "class doc_id url_path x1_y",
		"p(a, X, X, Prob, LogProb)":     "arg1 x arg3 arg4 arg5",
		"p(Arg2, a, AB, Ab)":            "arg1 arg2 ab arg4",
	} {
		body := strings.NewReplacer("p(", "", ")", " = 1", ",", " = 1,").Replace(head)
		if actual := strings.Join(mustCheck(t, head+" :- "+body+";").Predicates[0].Columns, " "); actual != expected {
			t.Errorf("%s has the columns %s, expected %s", head, actual, expected)
		}
	}
}

func TestTableNamesAreCaseInsensitive(t *testing.T) {
	goals := mustCheck(t, "p :- road(X, Y) & ROAD(Y, X);").Predicates[1].Rules[0].Positive
	if road := goals[0].Target; road != goals[1].Target || !road.Hidden || road.Sources[0].Prob != "Prob" {
		t.Errorf("actual %+v and %+v", road, goals[1].Target)
	}
}

func TestLongChainIsTopologicallySorted(t *testing.T) {
	const n = 20_000
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "p%d :- p%d;", i, i+1)
	}
	fmt.Fprintf(&text, "p%d :- p%d;", n, n-1)
	predicates := mustCheck(t, text.String()).Predicates
	if len(predicates[0].Cycle) != 2 || predicates[2].Cycle != nil || predicates[n].Name != "p0" {
		t.Errorf("first %+v, last %+v", predicates[0], predicates[n])
	}
}
