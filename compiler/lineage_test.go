package compiler_test

import (
	"flag"
	"math"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/reference"
)

var splitSeeds = flag.Int("split-seeds", 40, "random programs to split in two")

func forEachHost(t *testing.T, setup string, test func(e engine)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("PRAGMA synchronous = OFF;" + setup)
		test(engine{t, db, "rewrite=true"})
	})
}

func (e engine) install(name, program string, options ...any) {
	e.t.Helper()
	e.db.MustExec("SELECT probrel_run(?, ?"+strings.Repeat(", ?", len(options))+")", append([]any{name, program}, options...)...)
}

func (e engine) expectNumber(sql string, expected float64) {
	e.t.Helper()
	var actual float64
	if err := e.db.Get(&actual, sql); err != nil || math.Abs(actual-expected) > 1e-9 {
		e.t.Errorf("%s: actual %v, %v; expected %v", sql, actual, err, expected)
	}
}

func TestSplitProgramsMatchEnumeration(t *testing.T) {
	forEachHost(t, "", func(e engine) {
		for seed := range *splitSeeds {
			c := reference.GenerateSplitProgram(seed)
			checkParts(e.t, e.db, c, c.Text)
			checkParts(e.t, e.db, c, c.Text[:c.SplitOffset], c.Text[c.SplitOffset:])
		}
	})
}

// checkParts installs each of parts as a program, and compares the answers of the last with those of c.
func checkParts(t *testing.T, db *sqlx.DB, c *reference.Case, parts ...string) {
	t.Helper()
	tx := db.MustBegin()
	defer func() { _ = tx.Rollback() }()
	tx.MustExec(c.Tables.SQL())
	description := c.Name + "\n" + c.Tables.SQL() + strings.Join(parts, "# the second program\n")
	var array string
	for i, part := range parts {
		if err := tx.Get(&array, "SELECT probrel_run('part' || ?, ?)", i, part); err != nil {
			t.Fatalf("%v\n%s", err, description)
		}
	}
	if diff := reference.Diff(reference.DecodeAnswers(t, array), c.Expected); diff != "" {
		t.Fatalf("%s\n%s", diff, description)
	}
}

const illness = "0.1 lung(yes) OR 0.9 lung(no); 0.2 tub; either(yes) :- lung(yes); either(yes) :- tub;"

func TestViewsKeepTheirLineage(t *testing.T) {
	forEachHost(t, "", func(e engine) {
		e.install("asia", illness, "prefix=my_")
		e.install("reader", "both :- my_lung(yes) & my_either(yes); W::twice SUM :- my_either(_) & W = 2;")
		e.expectAnswers("never :- my_lung(yes) & my_lung(no); again :- both & my_lung(yes); ?- never; ?- again; ?- twice;",
			reference.Answers{"again": 0.1, "twice": 0.56})
		e.expectAnswers("observe my_either(yes); ?- my_lung(yes);", reference.Answers{"my_lung(yes)": 0.1 / 0.28})

		e.install("asia", illness+"observe !tub;", "prefix=my_")
		e.expectNumber("SELECT prob FROM twice", 0.2)
		e.install("asia", "0.5 lung(yes); 0.5 either(yes);", "prefix=my_")
		e.expectNumber("SELECT prob FROM both", 0.25)

		e.db.MustExec("SELECT probrel_drop('asia')")
		e.expectError("?- both;", "my_lung has no fact, rule or table")
	})
}

func TestPortableViewsReadTheViewsOfOtherPrograms(t *testing.T) {
	forEachHost(t, "", func(e engine) {
		e.install("first", "0.5 a; 0.5 b; c :- a & b;", "dialect=portable")
		e.install("second", "d :- a & b;", "dialect=portable")
		e.install("first", "0.5 a; 0.25 b; c :- a & b;", "dialect=portable")
		e.expectNumber("SELECT prob FROM d", 0.125)
		if _, err := e.db.Exec("SELECT probrel_run('third', 'e :- a & c;', 'dialect=portable')"); err == nil || !strings.Contains(err.Error(), "needs the exact solver") {
			e.t.Errorf("dependent views in the portable dialect: %v", err)
		}
	})
}

func TestUnknownDependenceIsAnError(t *testing.T) {
	const patients = `CREATE TABLE patient(id INTEGER PRIMARY KEY, sick TEXT, fever TEXT);
		INSERT INTO patient(sick, fever) VALUES ('y', 'y'), ('y', 'y'), ('n', 'n'), ('n', 'y'), ('n', 'n'), (NULL, NULL), (NULL, NULL)`
	forEachHost(t, patients, func(e engine) {
		e.install("clinic.prm", "patient.sick; patient.fever <- sick;")
		const cells = "use sick(id, value) FROM patient_sick PROB prob; use fever(id, value) FROM patient_fever PROB prob;"
		e.expectAnswers(cells+`never(P) :- sick(P, y) & sick(P, n); always :- sick(6, _); 0.5 half :- sick(1, y);
			rows EXPECTED :- sick(_, _); pairs SUM :- sick(6, _) & fever(6, _); ?- never(P); ?- always; ?- half; ?- rows; ?- pairs;`,
			reference.Answers{"always": 1, "half": 0.5, "rows": 7, "pairs": 1})
		for _, rule := range []string{"q :- sick(6, y) & fever(6, y);", "q :- sick(6, y) & !sick(7, y);", "q :- sick(_, y);", "q EXPECTED :- sick(P, y) & fever(P, y);"} {
			e.expectError(cells+rule+"?- q;", "the cells of the relational model clinic.prm depend on each other")
		}
		e.expectError(cells+"observe sick(6, y); ?- fever(6, V);", "cannot observe sick")
		if _, err := e.db.Exec("SELECT probrel_run('reader', ?)", cells+"q :- sick(_, y);"); err == nil || !strings.Contains(err.Error(), "q has no exact probability") {
			e.t.Errorf("installing a view that cannot be read: %v", err)
		}

		e.install("asia", illness)
		e.db.MustExec(`CREATE VIEW renamed AS SELECT l.arg1 AS state, prob FROM patient p, "Lung" AS l WHERE p.id = 1; CREATE VIEW nested AS SELECT * FROM renamed`)
		e.expectAnswers("q(S) :- nested(S); ?- q(yes);", reference.Answers{"q(yes)": 0.1})
		e.expectError("q :- nested(yes) & nested(no); ?- q;", "it is an SQL view over the results of asia")
		e.expectError("q :- nested(yes) & either(yes); ?- q;", "it is an SQL view over the results of asia")
		e.expectAnswers("use v(state) FROM nested PROB prob KEY (); q :- v(_); ?- q;", reference.Answers{"q": 1})
	})
}

func TestClassesOfAPageExcludeEachOther(t *testing.T) {
	const pages = `SELECT probrel_index();
		INSERT INTO document(url, text) VALUES ('1', 'atom quark'), ('2', 'cell gene'), ('3', 'goal ball'), ('4', 'method'), ('x', 'atom gene ball'), ('y', 'quark');
		INSERT INTO label(url, class) VALUES ('1', 'science/physics'), ('2', 'science/biology'), ('3', 'sport'), ('4', 'science');
		SELECT probrel_classify('model=multinomial')`
	forEachHost(t, pages, func(e engine) {
		read := func(url, class string) (probability float64) {
			if err := e.db.Get(&probability, "SELECT prob FROM posterior WHERE url = ? AND class = ?", url, class); err != nil {
				e.t.Fatal(err)
			}
			return probability
		}
		e.install("reader", `both :- posterior(x, sport, T) & posterior(x, science, T);
			nested :- posterior(x, "science/physics", T) & posterior(x, science, T);
			two_pages :- posterior(x, sport, T) & posterior(y, sport, T); sport_pages EXPECTED :- posterior(_, sport, _);`)
		e.expectNumber("SELECT count(*) FROM both", 0)
		e.expectNumber("SELECT prob FROM nested", read("x", "science/physics"))
		e.expectNumber("SELECT prob FROM two_pages", read("x", "sport")*read("y", "sport"))
		e.expectNumber("SELECT prob FROM sport_pages", 1+read("x", "sport")+read("y", "sport"))
		e.expectAnswers("any :- posterior(x, _, _); prior :- cpd_multinomial_prior(_); ?- any; ?- prior;", reference.Answers{"any": 1, "prior": 1})

		e.db.MustExec("SELECT probrel_classify('model=multinomial', 'multilabel=true')")
		e.expectNumber("SELECT prob FROM both", read("x", "sport")*read("x", "science"))
		e.expectNumber("SELECT prob FROM nested", read("x", "science/physics"))
	})
}

func TestKeyAndExpected(t *testing.T) {
	const guesses = `CREATE TABLE guess(id, colour, price, w);
		INSERT INTO guess VALUES (1, 'red', 10, 0.5), (1, 'blue', 20, 0.25), (2, 'red', 40, 0.5), (NULL, 'red', 1, 1)`
	forEachEngine(t, guesses, func(e engine) {
		e.expectAnswers(`use item(id, colour, price) FROM guess PROB w KEY (id); known(I) :- item(I, _, _);
			items EXPECTED(C) :- item(_, C, _); P::cost EXPECTED :- item(_, _, P); ?- known(I); ?- items(C); ?- cost;`,
			reference.Answers{"known(1)": 0.75, "known(2)": 0.5, "items(red)": 1, "items(blue)": 0.25, "cost": 30})
		e.expectError("use item(id) FROM guess PROB w KEY (); ?- item(I);", "total more than 1, in: the rows of guess with one KEY ()")
		e.expectError("use a(id) FROM guess PROB w KEY (id); use b(id) FROM guess PROB w KEY ();", "have another KEY")
	})
}

func TestASampledViewHasAnErrorBound(t *testing.T) {
	const grid = `CREATE TABLE edge(a, b, prob); WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < 59)
		INSERT INTO edge SELECT a.i, b.i, 0.03 FROM n AS a, n AS b WHERE a.i <> b.i`
	forEachHost(t, grid, func(e engine) {
		e.install("paths", "reach(B) :- edge(0, B); reach(C) :- reach(B) & edge(B, C); 0.5 a OR 0.5 b;", "approximate=0.1")
		e.expectNumber("SELECT error_bound FROM a", 0)
		e.expectNumber("SELECT error_bound > 0 AND error_bound <= 0.1 FROM reach WHERE b = 7", 1)
		e.install("reader", "arrives :- reach(7);")
		e.expectNumber("SELECT error_bound > 0 FROM arrives", 1)
		e.expectNumber("SELECT count(*) FROM pragma_table_info('reach')", 3)
	})
}
