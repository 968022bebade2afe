package ground_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

const paths = "path(X, Y) :- edge(X, Y); path(X, Z) :- path(X, Y) & edge(Y, Z);"

func TestBoundQueryGroundsOnlyReachableRules(t *testing.T) {
	// Any use of the edge from 8 divides by zero.
	assertProbabilities(t, queryAnswers(t, openDatabase(t), `0.5 edge(1, 2); 0.5 edge(2, 1); 0.5 edge(2, 3); edge(8, 9); edge(9, 0);
		path(X, Y) :- edge(X, Y); path(X, Z) :- path(X, Y) & edge(Y, Z) & W = 1 / Z & W > 0; ?- path(1, Y);`),
		map[string]float64{"path(1,1)": 0.25, "path(1,2)": 0.5, "path(1,3)": 0.25}, 1e-12)
}

func TestLinearizedClosureMatchesOriginalRules(t *testing.T) {
	const (
		edges       = "0.5 e(k, 1, 2); 0.6 e(k, 2, 3); 0.7 e(k, 3, 1); 0.8 e(k, 4, 3); 0.3 e(k, 2, 4); 0.4 e(m, 3, 5);"
		weighted    = "0.9 p(K, X, Y) :- e(K, X, Y);"
		unweighted  = "p(K, X, Y) :- e(K, X, Y);"
		extraColumn = "0.5 f(k, 1, 2, 2); 0.5 f(k, 1, 2, 3); 0.6 f(k, 2, 3, 1); 0.7 f(k, 3, 1, 1); 0.8 f(k, 2, 4, 4);"
	)
	db := openDatabase(t)
	for _, rules := range []string{
		weighted + "p(K, X, Z) :- p(K, X, Y) & p(K, Y, Z)",
		weighted + "0.2 p(k, 5, 1); p(K, X, Y) :- p(K, Y, X); p(K, X, Z) :- p(K, Y, Z) & p(K, X, Y)",
		weighted + "p(K, X, Y) :- p(X, K, Y); p(K, X, Z) :- p(K, X, Y) & p(K, Y, Z)",
		weighted + "p(K, X, Z) :- p(K, X, Y) & p(K, Z, Y)",
		weighted + "p(K, X, Z) :- p(K, X, Y) & p(_, Y, Z)",
		weighted + "p(K, X, Z) :- e(K, X, Y) & p(K, Y, Z)",
		unweighted + "p(K, X, Z) :- e(K, X, Y) & p(K, Y, Z)",
		unweighted + "p(K, X, Z) :- e(K, Y, Z) & p(K, X, Y)",
		unweighted + "p(K, X, Z) :- e(K, Y, X) & p(K, Y, Z)",
		unweighted + "0.5 p(K, X, Z) :- e(K, X, Y) & p(K, Y, Z)",
		"p(K, X, Y) :- e(K, Y, X); p(K, X, Z) :- e(K, Y, X) & p(K, Y, Z)",
		extraColumn + "p(K, X, Y) :- f(K, X, Y, _); p(K, X, Z) :- f(K, X, Y, _) & p(K, Y, Z)",
		extraColumn + "p(K, X, Y) :- f(K, X, Y, _); p(K, X, Z) :- f(K, X, Y, Z) & p(K, Y, Z)",
		extraColumn + "p(K, X, Y) :- f(K, X, Y, _); p(K, X, Z) :- f(K, X, Y, Y) & p(K, Y, Z)",
		extraColumn + "p(K, X, Y) :- f(K, X, Y, 1); p(K, X, Z) :- p(K, X, Y) & f(K, Y, Z, 1)",
		extraColumn + "p(K, X, Y) :- f(K, X, Y, 1); p(K, X, Z) :- p(K, X, Y) & f(K, Y, Z, 2)",
	} {
		for _, query := range []string{"?- p(K, X, Y);", "?- p(k, X, 1);", "q(Y) :- p(k, 2, Y); ?- q(Y);", "observe !p(k, 4, 2); ?- p(k, X, 1); ?- p(k, 1, Y);"} {
			// A tautological comparison disables the rewrite.
			expected := map[string]float64{}
			for atom, a := range queryAnswers(t, db, edges+rules+" & X = X;"+query) {
				expected[atom] = a.Prob
			}
			actual := queryAnswers(t, db, edges+rules+";"+query)
			assertProbabilities(t, actual, expected, 1e-12)
			if len(actual) != len(expected) || len(expected) == 0 {
				t.Errorf("%s; %s has %d answers, expected %d", rules, query, len(actual), len(expected))
			}
		}
	}
}

func TestLinearizedClosureSolvesLargeRing(t *testing.T) {
	const ringSize = 300
	actual := queryAnswers(t, openDatabase(t), fmt.Sprintf(`n(0); n(Y) :- n(X) & Y = X + 1 & Y < %d; 0.99 same(X, Y) :- n(X) & Y = X + 1; 0.99 same(%[1]d, 0);
		same(X, Y) :- same(Y, X); same(X, Z) :- same(X, Y) & same(Y, Z); ?- same(0, 100);`, ringSize))
	assertProbabilities(t, actual, map[string]float64{"same(0,100)": 1 - (1-math.Pow(0.99, 100))*(1-math.Pow(0.99, ringSize+1-100))}, 1e-12)
}

// Grounding all 200 million paths of this chain would exceed the budget.
func TestClosureWithBoundEndGroundsInLinearSize(t *testing.T) {
	db := openDatabase(t)
	db.SetMaxOpenConns(1)
	db.MustExec(`CREATE TABLE edge(a INTEGER PRIMARY KEY, b INTEGER); CREATE TABLE start(node INTEGER); INSERT INTO start VALUES (19990), (19995);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 20000) INSERT INTO edge SELECT i, i + 1 FROM n`)
	for _, body := range []string{"path(X, Y) & edge(Y, Z)", "edge(X, Y) & path(Y, Z)", "path(X, Y) & path(Y, Z)"} {
		db.MustExec("SELECT probrel_run('paths', ?)", "path(X, Y) :- edge(X, Y); path(X, Z) :- "+body+"; behind(X) :- path(X, 20000);")
		for from, expected := range map[string]int{"path WHERE x = 0": 20000, "behind": 20000, "start JOIN path ON x = node": 15} {
			var actual int
			if err := db.Get(&actual, "SELECT count(*) FROM "+from); err != nil || actual != expected {
				t.Errorf("with %s, %s has %d rows, %v; expected %d", body, from, actual, err, expected)
			}
		}
	}
}

func TestIndexedTableIsFetchedByKey(t *testing.T) {
	for _, table := range []string{
		"(a INTEGER PRIMARY KEY, b INTEGER, prob)",
		"(a INTEGER, b INTEGER, prob, PRIMARY KEY (a, b)) WITHOUT ROWID",
		"(a INTEGER, b INTEGER, prob); CREATE INDEX by_source ON edge(a)",
	} {
		db := openDatabase(t)
		// Reading the last row is an error.
		db.MustExec("CREATE TABLE edge" + table + `;
			WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO edge SELECT i, i + 1, 0.5 FROM n WHERE i <> 10;
			INSERT INTO edge VALUES (30000, 0, 7)`)
		assertProbabilities(t, queryAnswers(t, db, paths+"?- path(0, Y);"), map[string]float64{"path(0,10)": 1.0 / 1024}, 1e-12)
	}
}

func TestLongChainPreservesLogProbability(t *testing.T) {
	const length = 5000
	for _, index := range []string{"", "CREATE INDEX by_source ON edge(a)"} {
		db := openDatabase(t)
		db.MustExec(`CREATE TABLE edge(a INTEGER, b INTEGER, prob REAL);
			WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO edge SELECT i, i + 1, 0.5 FROM n;` + index)
		actual := queryAnswers(t, db, paths+fmt.Sprintf("?- path(0, %d);", length))[fmt.Sprintf("path(0,%d)", length)]
		if expected := length * math.Log(0.5); math.Abs(actual.LogProb-expected) > 1e-7 {
			t.Errorf("with %q: actual %+v, expected the logarithm %v", index, actual, expected)
		}
	}
}

func TestThousandsOfObservationsDoNotUnderflow(t *testing.T) {
	db := openDatabase(t)
	db.MustExec(`CREATE TABLE heads(toss INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) INSERT INTO heads SELECT i FROM n`)
	actual := queryAnswers(t, db, `0.5 fair; 0.5 up(T) :- fair & heads(T); 0.75 up(T) :- !fair & heads(T); observe up(T) :- heads(T); ?- fair;`)
	if expected := 3000 * math.Log(0.5/0.75); math.Abs(actual["fair"].LogProb-expected) > 1e-7 {
		t.Errorf("actual %+v, expected the logarithm %v", actual, expected)
	}
}

func TestSamplingWithEvidenceIsWithinErrorBound(t *testing.T) {
	// With 60 nodes on each side, every exact method exceeds the budget. The expected value is a sum over the node
	// counts.
	const side, edge, node = 60, 0.002, 0.5
	var program strings.Builder
	for i := range side {
		fmt.Fprintf(&program, "%v r(%d); %[1]v t(%[2]d);", node, i)
	}
	fmt.Fprintf(&program, "%v q :- r(X) & t(Y); 0.5 sign :- q; 0.1 sign :- !q; observe sign; ?- q;", edge)
	binomial := []float64{math.Pow(node, side)}
	for k := range side {
		binomial = append(binomial, binomial[k]*float64(side-k)/float64(k+1))
	}
	q := 1.0
	for a, pa := range binomial {
		for b, pb := range binomial {
			q -= pa * pb * math.Pow(1-edge, float64(a*b))
		}
	}
	actual := queryAnswers(t, openDatabase(t), program.String(), "approximate=0.02")
	assertProbabilities(t, actual, map[string]float64{"q": 0.5 * q / (0.5*q + 0.1*(1-q))}, 0.02)
	if actual["q"].ErrorBound != 0.02 {
		t.Errorf("the bound is %v", actual["q"].ErrorBound)
	}
}

func TestInvalidProgramsReportTheCause(t *testing.T) {
	db := openDatabase(t)
	for program, message := range map[string]string{
		"0.5 a; b :- a; observe b; observe !a; ?- a;":                 "evidence is impossible",
		"a(1); observe a(2);":                                         "evidence is impossible",
		"0.5 a(1); 0.5 b(1); observe a(X) :- b(X); ?- a(X);":          "evidence is uncertain",
		"w(0.7); P::a OR P::b :- w(P); c :- a & b; ?- c;":             "total more than 1",
		"e(1, 2); e(1, 2); edge SUM(X, Y) :- e(X, Y); ?- path(X, Y);": "edge holds a score",
	} {
		if strings.Contains(program, "path") {
			program += paths
		}
		if err := callJSONFunction(db, new(any), "probrel_query", program); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s gave %v, expected %q", program, err, message)
		}
	}
}

func TestExplainListsProofsAndSensitivities(t *testing.T) {
	var reasons []struct {
		Kind, Text string
		Prob       float64
		IfTrue     float64 `json:"if_true"`
		IfFalse    float64 `json:"if_false"`
	}
	requireNoError(t, callJSONFunction(openDatabase(t), &reasons, "probrel_explain_atom",
		"0.5 edge(a, b); edge(b, c); 0.4 edge(b, a); 0.2 edge(a, c); 0.1 late; 0.8 ok :- path(a, c) & !late;"+paths, "ok", "top=3"))
	var actual []string
	for _, r := range reasons {
		actual = append(actual, fmt.Sprintf("%s %s %.4g %.4g %.4g", r.Kind, r.Text, r.Prob, r.IfTrue, r.IfFalse))
	}
	const expected = `atom ok 0.432 0 0
proof !late & edge(a, b) & edge(b, c) & (ok :- path(a, c) & !late) 0.36 0 0
proof !late & edge(a, c) & (ok :- path(a, c) & !late) 0.144 0 0
fact edge(a, b) 0.5 0.72 0.144
fact (ok :- path(a, c) & !late) 0.8 0.54 0
fact late 0.1 0 0.48`
	if text := strings.Join(actual, "\n"); text != expected {
		t.Errorf("actual\n%s\nexpected\n%s", text, expected)
	}
}

func TestRecursionPreservesStorageClasses(t *testing.T) {
	db := openDatabase(t)
	db.MustExec(`CREATE TABLE edge(a, b, prob); INSERT INTO edge VALUES (1, 2.0, 0.5), (2, 3, 0.5), (3, 4.0, 0.5)`)
	db.MustExec("SELECT probrel_run('paths', ?)", paths+`kind(X, T) :- path(X, Y) & T = typeof(Y) || Y; kind(X, T) :- kind(Y, T) & edge(X, Y);`)
	for query, expected := range map[string]string{
		"SELECT group_concat(quote(y), ' ' ORDER BY y) FROM path WHERE x = 1":  "2.0 3 4.0",
		"SELECT quote(x) || ' ' || quote(y) FROM path WHERE x = 1.0 AND y = 4": "1 4.0",
		"SELECT group_concat(t, ' ' ORDER BY t) FROM kind WHERE x = 1":         "integer3 real2.0 real4.0",
	} {
		var actual string
		if err := db.Get(&actual, query); err != nil || actual != expected {
			t.Errorf("%s = %q, %v; expected %q", query, actual, err, expected)
		}
	}
}
