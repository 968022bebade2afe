package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// The rows of key 2 have an invalid probability, so a query that computes them fails.
const tablesWithInvalidKey = `CREATE TABLE r(x INTEGER, prob REAL); CREATE TABLE s(x INTEGER, y INTEGER, prob REAL);
	CREATE TABLE t(x INTEGER, y INTEGER, z INTEGER, prob REAL); CREATE TABLE loose(x, y, prob);
	CREATE TABLE w(y INTEGER, c TEXT, prob REAL);
	INSERT INTO r VALUES (1, 0.5), (2, 7); INSERT INTO s VALUES (1, 1, 0.5), (1, 2, 0.5), (2, 1, 7);
	INSERT INTO t VALUES (1, 1, 1, 0.5), (1, 1, 2, 0.5), (2, 1, 1, 7); INSERT INTO loose SELECT * FROM s;
	INSERT INTO w VALUES (1, 'a', 0.2), (2, 'a', 0.4)`

func TestKeyLookupComputesOnlyThatKey(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(tablesWithInvalidKey)
		for rule, expected := range map[string]string{
			"q(X) :- r(X) & s(X, _);":                                      "0.375",
			"q(X) :- r(X) & loose(X, _);":                                  "0.375",
			"q(X) :- r(X) & !s(X, _);":                                     "0.125",
			"q(X) :- r(X) & s(X, Y) & t(X, Y, _);":                         "0.1875",
			"q SUM(X) :- s(X, Y) & r(X);":                                  "0.5",
			"q SUM(X, Y) :- s(X, Y) | (X);":                                "0.5; 0.5",
			"q(X, Y) | RANK(X) :- s(X, Y);":                                "1; 2",
			"q(X, Y) | DF(X) :- t(X, Y, _);":                               "1",
			"q SUM(X, C) :- s(X, Y) & w(Y, C);":                            "0.3",
			"p PROD(X, C) :- s(X, Y) & w(Y, C); q(X, C) | (X) :- p(X, C);": "1",
		} {
			db.MustExec("SELECT probrel_run('test', ?)", rule)
			var probs []float64
			if err := db.Select(&probs, "SELECT prob FROM q"); err == nil || !strings.Contains(err.Error(), "must be a probability") {
				t.Errorf("%s: all keys give %v", rule, err)
			}
			if err := db.Select(&probs, "SELECT prob FROM q WHERE x = ?", 1); err != nil {
				t.Errorf("%s: %v", rule, err)
				continue
			}
			expectRows(t, db, "SELECT prob FROM q WHERE x = 1 ORDER BY prob", expected)
		}
	})
}

func TestJoiningTwoPredicatesIsNotQuadratic(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		// Without an index, a lookup for each key would read 900 million rows.
		db.MustExec(`CREATE TABLE s(x, y); CREATE TABLE w(y, c); INSERT INTO w VALUES (0, 'even'), (1, 'odd');
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000) INSERT INTO s SELECT i, i % 2 FROM n;
			SELECT probrel_run('test', 'q SUM(X, C) :- s(X, Y) & w(Y, C);')`)
		expectRows(t, db, "SELECT count(*), sum(a.prob * b.prob) FROM q AS a JOIN q AS b USING (x) WHERE a.c = 'odd'", "15000 15000")
	})
}

// These subgoals would not terminate in the join order that SQLite chooses.
func TestALongChainOfRulesIsNotExponential(t *testing.T) {
	program := "p0(X) :- s(X, 0);"
	for i := range 60 {
		program += fmt.Sprintf("0.5 p%d SUM(X) :- p%d(X) & _::s(X, %d);", i+1, i, (i+1)%4)
	}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`CREATE TABLE s(x INTEGER, y INTEGER, prob REAL, PRIMARY KEY (x, y)) WITHOUT ROWID;
			WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 2000) INSERT INTO s SELECT i / 4, i % 4, 0.25 FROM n`)
		db.MustExec("SELECT probrel_run('test', ?)", program)
		expectRows(t, db, "SELECT count(*), round(avg(log_prob) / ln(0.5), 6) FROM p60", "500 62")
		db.MustExec("SELECT probrel_run('test', ?)", "one SUM(X) :- s(X, 0); star SUM(X) :- one(X)"+strings.Repeat(" & _::s(X, 1) & _::s(X, 2)", 6)+";")
		expectRows(t, db, "SELECT sum(prob) FROM star", "125")
	})
}

// Each bag has 2^40 rows.
func TestIntermediateBagsAreAggregated(t *testing.T) {
	doubling, path := "0.5 p0(1);", "path SUBSUMED(X0) :- e(X0, X1)"
	for i := range 40 {
		doubling += strings.Repeat(fmt.Sprintf("0.5 p%d(X) :- p%d(X);", i+1, i), 2)
		path += fmt.Sprintf(" & e(X%d, X%d)", i+1, i+2)
	}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		for program, log2 := range map[string]string{
			doubling + "s SUM(X) :- p40(X); ?- s(1);":                                      "-1",
			doubling + "s SUBSUMED(X) :- p40(X); ?- s(1);":                                 "-41",
			"0.5 e(1, 1); 0.5 e(1, 2); 0.5 e(2, 1); 0.5 e(2, 2);" + path + "; ?- path(1);": "-41",
		} {
			expectRows(t, db, "SELECT round(probrel_query('"+program+"') ->> '$[0].log_prob' / ln(2), 6)", log2)
		}
	})
}

func TestRecursionPreservesAffinity(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`CREATE TABLE n(x INTEGER, y INTEGER); CREATE TABLE s(x TEXT, y TEXT); INSERT INTO n VALUES (1, 2), (2, 3); INSERT INTO s SELECT * FROM n;
			SELECT probrel_run('test', 'p(X, Y) :- n(X, Y); p(X, Z) :- p(X, Y) & n(Y, Z); q(X, Y) :- s(X, Y); q(X, Z) :- s(X, Y) & q(Y, Z);')`)
		for _, rows := range []string{"p WHERE x = '1'", "q WHERE x = 1", "s CROSS JOIN p ON p.x = s.x AND s.y = 2", "n CROSS JOIN q ON q.x = n.x AND n.y = 2"} {
			expectRows(t, db, "SELECT count(*) FROM "+rows, "2")
		}
	})
}

func TestKeysCompareAsOnAView(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`CREATE TABLE typed(x TEXT, y); CREATE TABLE bare(x, y); CREATE TABLE w(y, c); CREATE TABLE mine(id INTEGER);
			INSERT INTO typed VALUES ('17', 1); INSERT INTO bare VALUES ('17', 1); INSERT INTO w VALUES (1, 'a'); INSERT INTO mine VALUES (17);
			SELECT probrel_run('test', 'p SUM(X, C) :- typed(X, Y) & w(Y, C); q SUM(X, C) :- bare(X, Y) & w(Y, C);')`)
		for predicate, table := range map[string]string{"p": "typed", "q": "bare"} {
			for _, sql := range []string{"% WHERE x = 17", "% WHERE x = '17'", "mine CROSS JOIN % ON x = id", "% CROSS JOIN mine ON x = id"} {
				sql = "SELECT count(*) FROM " + sql
				expectRows(t, db, strings.Replace(sql, "%", predicate, 1), formatRows(t, db, strings.Replace(sql, "%", table, 1)))
			}
		}
	})
}

func TestDescendingScanMatchesSQLiteSort(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`CREATE TABLE s(x, y, n); CREATE TABLE w(y, c); CREATE TABLE mine(x); INSERT INTO mine VALUES (2), (1), (2);
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) INSERT INTO s SELECT i % 4, i % 31, i % 7 - 2 FROM n;
			INSERT INTO w SELECT y, (y * n + x) % 23 FROM s;
			SELECT probrel_run('test', 'N::v SUM(X, Y) :- s(X, Y, N); q SUM(X, C) :- v(X, Y) & w(Y, C);
				place(X, C) | RANK(X) :- q(X, C); P::top(X, C) :- P::place(X, C) & P <= 3;')`)
		for _, clause := range []string{
			"", "WHERE x = 1", "WHERE x IN (1, 3)", "WHERE x = 1 OR c = 2", "JOIN mine USING (x)", "RIGHT JOIN mine USING (x)",
		} {
			expectRows(t, db, "SELECT prob FROM q "+clause+" ORDER BY prob DESC", formatRows(t, db, "SELECT prob FROM q "+clause+" ORDER BY +prob DESC"))
		}
		expectRows(t, db, "SELECT x, c, prob FROM top ORDER BY 1, 2", formatRows(t, db, "SELECT x, c, prob FROM place WHERE prob <= 3 ORDER BY 1, 2"))
	})
}
