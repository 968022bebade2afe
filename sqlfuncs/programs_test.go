package sqlfuncs_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

const (
	roadTable = `CREATE TABLE road(src TEXT, dst TEXT, prob REAL); INSERT INTO road VALUES ('a', 'b', 0.5), ('b', 'c', 0.5)`
	// One predicate of each kind: a plain view, a matrix product, and one for the solver.
	roadRules = `
		leaves(X) :- road(X, _);
		hops SUM(X, Z) :- road(X, Y) & road(Y, Z);
		reach(X, Y) :- road(X, Y);
		reach(X, Z) :- reach(X, Y) & road(Y, Z);`
	roadValues = `SELECT printf('%.4f %.4f %.4f', (SELECT prob FROM leaves WHERE x = 'a'),
		(SELECT prob FROM hops WHERE x = 'a' AND z = 'c'), (SELECT prob FROM reach WHERE x = 'a' AND y = 'c'))`
	initialRoadValues = "0.5000 0.2500 0.2500"
	schemaText        = "SELECT coalesce(group_concat(sql), '') FROM (SELECT sql FROM sqlite_master ORDER BY name)"
)

func withRoads(t *testing.T, test func(t *testing.T, db *sqlx.DB, reopen func(parameters string) *sqlx.DB)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		path := filepath.Join(t.TempDir(), "roads.db")
		db := open(t, path)
		db.MustExec(roadTable)
		db.MustExec("SELECT probrel_run('roads', ?)", roadRules)
		test(t, db, func(parameters string) *sqlx.DB { return open(t, "file:"+filepath.ToSlash(path)+"?"+parameters) })
	})
}

func queryCell(db sqlx.Queryer, sql string, args ...any) string {
	var text string
	if err := sqlx.Get(db, &text, sql, args...); err != nil {
		return "error: " + err.Error()
	}
	return text
}

func expectCellContains(t *testing.T, db sqlx.Queryer, expected, sql string, args ...any) {
	t.Helper()
	if actual := queryCell(db, sql, args...); !strings.Contains(actual, expected) {
		t.Errorf("%s %.500v\n  actual %s\nexpected %s", sql, args, actual, expected)
	}
}

func TestViewsReflectWritesOfOtherConnections(t *testing.T) {
	withRoads(t, func(t *testing.T, db *sqlx.DB, reopen func(string) *sqlx.DB) {
		reader := reopen("mode=ro")
		expectCellContains(t, reader, initialRoadValues, roadValues)
		db.MustExec("INSERT INTO road VALUES ('a', 'c', 0.2)")
		var pool sync.WaitGroup
		for range 4 {
			tx := reader.MustBegin() // Each transaction uses a separate connection.
			pool.Go(func() {
				expectCellContains(t, tx, "0.6000 0.2500 0.4000", roadValues)
				if err := tx.Rollback(); err != nil {
					t.Error(err)
				}
			})
		}
		pool.Wait()
		db.MustExec("SELECT probrel_run('roads', ?)", strings.Replace(roadRules, "hops SUM", "0.5 hops SUM", 1))
		expectCellContains(t, reader, "0.6000 0.1250 0.4000", roadValues)
		expectCellContains(t, reader, `"prob":0.4`, "SELECT probrel_query('?- reach(a, c);')")
		expectCellContains(t, reader, "readonly", "SELECT probrel_run('other', 'p;')")
	})
}

func TestViewsFollowTheCallersTransaction(t *testing.T) {
	withRoads(t, func(t *testing.T, db *sqlx.DB, _ func(string) *sqlx.DB) {
		db.SetMaxOpenConns(1)
		tx := db.MustBegin()
		tx.MustExec("UPDATE road SET prob = 1")
		expectCellContains(t, tx, "1.0000 1.0000 1.0000", roadValues)
		tx.MustExec("SELECT probrel_drop('roads')")
		if err := tx.Rollback(); err != nil {
			t.Fatal(err)
		}
		expectCellContains(t, db, initialRoadValues, roadValues)
	})
}

func TestFailedRunPreservesOldProgram(t *testing.T) {
	withRoads(t, func(t *testing.T, db *sqlx.DB, _ func(string) *sqlx.DB) {
		before := queryCell(db, schemaText)
		for program, expected := range map[string]string{
			"leaves(X) :- road(X;":                             "roads:1:20",
			"fresh(X) :- reach(X, _);":                         "reach has no fact, rule or table",
			"fresh; `ROAD`(a);":                                "--prefix",
			"n(0); bad(Y) :- n(X) & Y = 1 / X; ?- bad(Y);":     "NULL or infinite",
			"0.5 a; observe a; observe !a; ?- a;":              "evidence",
			"a :- !b; b :- a;":                                 "b :- a;",
			"n(1); n(2); s SUM :- n(X); no :- !s; ?- no;":      "score",
			`p(X) :- X = probrel_drop("roads");`:               "not a function that rules may call",
			`include "no such file"; leaves(X) :- road(X, _);`: "cannot include",
		} {
			expectCellContains(t, db, expected, "SELECT probrel_run('roads', ?)", program)
			expectCellContains(t, db, initialRoadValues, roadValues)
			if queryCell(db, schemaText) != before {
				t.Errorf("%s changed the schema", program)
			}
		}
		expectCellContains(t, db, "--prefix", "SELECT probrel_run('other', 'reach(a);')")
		db.MustExec("SELECT probrel_drop('roads')")
		expectCellContains(t, db, "[road]", "SELECT '[' || group_concat(name) || ']' FROM sqlite_master WHERE tbl_name NOT LIKE 'probrel%'")
	})
}

func TestSpecialCharactersInNamesAndConstants(t *testing.T) {
	const constant = "it's \"x\"; -- */ 東京\n"
	program := fmt.Sprintf("use order(\"a\\\"b\", select) FROM \"my 'table'\" PROB group;\n"+
		"`é \"x\"`(Where, Ab, AB) :- order(Where, Ab) & order(Ab, AB) & Where = %q;\n"+
		"from(From, To) :- order(From, To); from(X, Z) :- from(X, Y) & order(Y, Z);", constant)
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`CREATE TABLE "my 'table'"("a""b", "select", "group")`)
		db.MustExec(`INSERT INTO "my 'table'" VALUES (?, 'b', 0.5), ('b', 'c', 0.5)`, constant)
		db.MustExec(`SELECT probrel_run('a ''name''', ?)`, program)
		expectCellContains(t, db, constant+"bc0.25", `SELECT "where" || ab || arg3 || round(prob, 9) FROM "é ""x"""`)
		expectCellContains(t, db, constant+"0.25", `SELECT "from" || round(prob, 9) FROM "from" WHERE "to" = 'c' AND "from" = ?`, constant)
		expectCellContains(t, db, "dropped", `SELECT probrel_drop('a ''name''')`)
	})
}

func TestStoredProgramReadsNoFileAndCallsNothing(t *testing.T) {
	withRoads(t, func(t *testing.T, db *sqlx.DB, reopen func(string) *sqlx.DB) {
		for source, expected := range map[string]string{
			`include "programs.go";`:                          "include is not available here",
			`reach(X, X) :- X = probrel_import("pages.csv");`: "not a function that rules may call",
			`reach(X, Y) :- hops(X, Y); hops(a);`:             "error: ",
		} {
			db.MustExec("UPDATE probrel_program SET source = ?", source)
			expectCellContains(t, reopen("mode=ro"), expected, "SELECT count(*) FROM reach")
		}
	})
}

func TestCompiledScriptInstallsTheProgram(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(roadTable)
		db.MustExec(queryCell(db, "SELECT probrel_compile('roads', ?)", roadRules))
		expectCellContains(t, db, initialRoadValues, roadValues)
	})
}

func generateChainProgram(rule string, length int) string {
	var program strings.Builder
	for i := range length {
		fmt.Fprintf(&program, rule, i+1, i)
	}
	return fmt.Sprintf("0.5 p0; %s ?- p%d;", &program, length)
}

func TestLongChainsOfPredicates(t *testing.T) {
	db := hosttest.ListHosts()[0].Open(t, ":memory:")
	// Given p0, the last predicate's probability is the fixed point of p = 1 - (1 - p/2) / 2, which is 2/3.
	expectCellContains(t, db, "0.333333333", "SELECT probrel_query(?)", generateChainProgram("0.5 p%d :- p%d; 0.5 p%[1]d :- p0;", 700))
	expectCellContains(t, db, "over the limit of 100000 subgoals", "SELECT probrel_query(?)", generateChainProgram("p%d :- p%d"+strings.Repeat(" & p0", 999)+";", 101))
}
