package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// forEachSetting runs test on every host and with every setting, in a new database initialized by the SQL in tables.
func forEachSetting(t *testing.T, tables string, test func(t *testing.T, db *sqlx.DB, run func(program string) error)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		for _, setting := range settings {
			t.Run(setting, func(t *testing.T) {
				db := open(t, "")
				db.MustExec("PRAGMA synchronous = OFF;" + tables)
				test(t, db, func(program string) error {
					_, err := db.Exec("SELECT probrel_run('test', ?, ?)", program, setting)
					return err
				})
			})
		}
	})
}

func TestNoProductUnderflows(t *testing.T) {
	const tables = `CREATE TABLE words(term, doc, n); INSERT INTO words VALUES ('a', 1, 10000), ('b', 1, 10001)`
	forEachSetting(t, tables, func(t *testing.T, db *sqlx.DB, run func(string) error) {
		requireNoError(t, run(`use word(term, doc) FROM words COUNT n;
			0.1 p(a, x); 0.2 p(b, x); 0.2 p(a, y); 0.1 p(b, y);
			joint PROD(D, C) :- word(T, D) & p(T, C);
			share(D, C) | (D) :- joint(D, C);
			place(D, C) | RANK(D) :- joint(D, C);
			all SUM :- joint(_, _);
			some :- joint(_, _);
			1e-200 a; 1e-200 b; both :- a & b;
			W::huge PROD :- word(_, _) & W = 2;
			back PROD :- huge & joint(1, x);`))
		// ln(0.1^10000 x 0.2^10001), and y has half of that.
		expectRows(t, db, "SELECT c, prob, log_prob FROM joint ORDER BY c", "x 0 -39121.8395; y 0 -39122.5326")
		expectRows(t, db, "SELECT c, prob FROM share ORDER BY c", "x 0.666666667; y 0.333333333")
		expectRows(t, db, "SELECT c, prob FROM place ORDER BY c", "x 1; y 2")
		expectRows(t, db, `SELECT log_prob FROM "all" UNION ALL SELECT log_prob FROM some`, "-39121.434; -39121.434")
		expectRows(t, db, "SELECT prob, log_prob FROM both", "0 -921.034037")
		expectRows(t, db, "SELECT prob, log_prob FROM back", "0 -25258.2027")
	})
}

func TestSmallProbabilitiesKeepPrecision(t *testing.T) {
	forEachSetting(t, "", func(t *testing.T, db *sqlx.DB, run func(string) error) {
		requireNoError(t, run("1e-18 a(1); 2e-18 a(2); q :- a(_);"))
		expectRows(t, db, "SELECT prob FROM q", "3e-18")
	})
}

func TestNumbersNeverEqualText(t *testing.T) {
	const tables = `CREATE TABLE i(x INTEGER); CREATE TABLE s(x TEXT); CREATE TABLE u(x); CREATE TABLE folded(x TEXT COLLATE NOCASE);
		INSERT INTO i VALUES (1), (2); INSERT INTO s VALUES ('1'), ('2'); INSERT INTO u VALUES (1.0), ('2');
		INSERT INTO folded VALUES ('a'), ('A')`
	forEachSetting(t, tables, func(t *testing.T, db *sqlx.DB, run func(string) error) {
		requireNoError(t, run(`numbers(X) :- i(X) & u(X); texts(X) :- u(X) & s(X); others(X) :- i(X) & !u(X);
			all_of(X) :- s(X); all_of(X) :- u(X); both SUM :- _::all_of(_); cases SUM :- _::folded(_);`))
		expectRows(t, db, "SELECT x FROM numbers UNION ALL SELECT x FROM texts UNION ALL SELECT x FROM others", "1; 2; 2")
		expectRows(t, db, "SELECT prob FROM both UNION ALL SELECT prob FROM cases", "3; 2")
	})
}

func TestErrorsNameTheInvalidRow(t *testing.T) {
	const tables = `CREATE TABLE high(x, prob REAL); CREATE TABLE blank(x, prob); CREATE TABLE word(x, prob TEXT);
		INSERT INTO high VALUES ('k', 1.5); INSERT INTO blank VALUES (7, NULL); INSERT INTO word VALUES (1, '0.5'), (2, 'often')`
	forEachSetting(t, tables, func(t *testing.T, _ *sqlx.DB, run func(string) error) {
		for program, expected := range map[string]string{
			"q(X) :- high(X);":                "prob is 1.5; it must be a probability",
			"q(X) :- blank(X);":               "blank(7): prob is NULL",
			"q(X) :- word(X);":                "word(2): prob is '",
			"n(0); q(Y) :- n(X) & Y = 1 / X;": "NULL or infinite, as after a division by 0, in: q(Y)",
			"n(1); n(2); s SUM(0) :- n(_); t(1); q(1) :- t(X) & !s(0);": "score outside 0..1, which cannot be negated",
			"n(1); n(2); s SUM(X) :- n(X) & n(_); q(1) :- s(_);":        "q would have to merge a score",
			"n(-1, a); W::s(X) :- n(W, X); q(X) | () :- s(X);":          "q has a negative score",
		} {
			if err := run(program + "?- q(A);"); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%s\n  actual %v\nexpected %s", program, err, expected)
			}
		}
	})
}

func TestArithmeticFailsOnlyOnRowsThatMatch(t *testing.T) {
	const facts = "n(0); n(4); m(4); m(5); m(6); m(7); zero(0); ok(X) :- n(X) & m(X); count SUM(X) :- ok(X) & m(_);"
	forEachSetting(t, "", func(t *testing.T, db *sqlx.DB, run func(string) error) {
		for _, body := range []string{"n(X) & X != 0", "n(X) & m(X)", "m(X) & n(X)", "n(X) & !zero(X)", "ok(X)", "_::count(X)"} {
			requireNoError(t, run(facts+"q(X) :- 1 / X < 1 & "+body+"; W::w(X) :- W = 1 / X & "+body+";"))
			expectRows(t, db, "SELECT x FROM q UNION ALL SELECT prob FROM w", "4; 0.25")
		}
	})
}

func TestRankIgnoresRoundingError(t *testing.T) {
	forEachSetting(t, "", func(t *testing.T, db *sqlx.DB, run func(string) error) {
		requireNoError(t, run(`0.1 u(b); 0.2 u(b); 0.3 u(a); 0 u(c); place(X) | RANK() :- u(X);
			n(-2); n(-1); n(0); n(3); X::score SUM(X) :- n(X); signed(X) | RANK() :- score(X);`))
		expectRows(t, db, "SELECT x FROM place ORDER BY prob", "a; b; c")
		expectRows(t, db, "SELECT x FROM signed ORDER BY prob", "3; 0; -1; -2")
	})
}

func TestRowIsOneEventAcrossUseStatements(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`CREATE TABLE road(a, b, toll, p); INSERT INTO road VALUES ('x', 'y', NULL, 0.5), ('y', 'z', 3, 0.2)`)
		db.MustExec(`SELECT probrel_run('test', 'use way(a, b) FROM road PROB p; use way(b, a) FROM road PROB p;
			use tolled(a, toll) FROM road PROB p; round_trip(X, Y) :- way(X, Y) & way(Y, X);')`)
		expectRows(t, db, "SELECT x, y, prob FROM round_trip WHERE x < y ORDER BY x", "x y 0.5; y z 0.2")
		expectRows(t, db, "SELECT a, toll, prob FROM tolled", "y 3 0.2")
	})
}

func TestSafeRulesNeedNoSolver(t *testing.T) {
	// The expected values are computed on paper. The portable dialect rejects any rule that needs the solver.
	const facts = `0.5 r(1); 0.4 r(2); 0.5 s(1, a); 0.5 s(1, b); 0.5 s(2, a); 0.2 t(a); 0.1 t(b);
		day(rain); day(rain); day(rain); day(sun); sky SUM(S) :- day(S) | (); 0.8 wet(rain); 0.4 wet(sun);`
	forEachSetting(t, "", func(t *testing.T, db *sqlx.DB, run func(string) error) {
		for rules, expected := range map[string]string{
			"q :- r(X) & s(X, _);":                               "0.5",
			"q :- r(X) & !s(X, _);":                              "0.3",
			"q :- r(1) & t(Y); q :- r(2);":                       "0.484",
			"q :- sky(S) & wet(S);":                              "0.7",
			"q :- sky(S) & wet(S) & r(_);":                       "0.49",
			"shown(S) :- sky(S) & wet(S); q :- shown(_);":        "0.7",
			"0.5 p(X) :- r(X) & t(_); q :- p(1);":                "0.0725",
			"p(X) :- r(X) & t(Y) & !s(X, Y); q :- p(2);":         "0.076",
			"p(X, Y) :- r(X) & s(X, Y); q :- p(X, a) & s(X, b);": "0.125",
			"p(Z) :- r(X) & Z = X % 1; q :- p(0);":               "0.7",
		} {
			requireNoError(t, run(facts+rules))
			if actual := formatRows(t, db, "SELECT prob FROM q"); actual != expected {
				t.Errorf("%s gives %s, expected %s", rules, actual, expected)
			}
		}
	})
}

func TestLongProgramsStayWithinSQLiteLimits(t *testing.T) {
	forEachSetting(t, "CREATE TABLE p0(x, prob); INSERT INTO p0 VALUES (1, 0.5), (2, 0.25)", func(t *testing.T, db *sqlx.DB, run func(string) error) {
		var chain, manyRules strings.Builder
		for i := range 70 {
			fmt.Fprintf(&chain, "0.5 p%d(X) :- p%d(X) & n(X);\n", i+1, i)
		}
		requireNoError(t, run("n(1); n(2);"+chain.String()))
		expectRows(t, db, "SELECT prob FROM p70 WHERE x = 1", "4.23516474e-22") // 2^-71
		for i := range 600 {
			fmt.Fprintf(&manyRules, "sum SUM(X) :- p0(X) & X < %d;\n", i)
		}
		if err := run(manyRules.String()); strings.HasSuffix(t.Name(), "portable") && strings.Contains(err.Error(), "expands to over") {
			return
		}
		expectRows(t, db, "SELECT prob FROM sum ORDER BY x", "299; 149.25")
	})
}

func TestSharedRulesDoNotExpandExponentially(t *testing.T) {
	program := "0.5 p0(1);"
	for i := range 40 {
		program += fmt.Sprintf("p%d SUM(X) :- p%d(X); p%[1]d SUM(X) :- p%[2]d(X);", i+1, i)
	}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("SELECT probrel_run('test', ?)", program)
		expectRows(t, db, "SELECT prob FROM p40 WHERE x = 1", "5.49755814e+11") // 2^39
		if _, err := db.Exec("SELECT probrel_run('test', ?, 'dialect=portable')", program); err == nil || !strings.Contains(err.Error(), "expands to over") {
			t.Errorf("portable: %v", err)
		}
	})
}
