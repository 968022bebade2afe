package rules_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func queryFloatsByKey(t *testing.T, db *sqlx.DB, sql string, args ...any) map[string]float64 {
	t.Helper()
	rows, err := db.Query(sql, args...)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	values := map[string]float64{}
	for rows.Next() {
		var key string
		var x float64
		if err := rows.Scan(&key, &x); err != nil {
			t.Fatal(err)
		}
		values[key] = x
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return values
}

func expectClose(t *testing.T, description string, actual, expected float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= 1e-9*max(1, math.Abs(expected))) {
		t.Errorf("%s = %.12g, expected %.12g", description, actual, expected)
	}
}

const insertPagesSQL = `SELECT probrel_index();
	INSERT INTO document(url, text) VALUES ('d1', 'ball ball goal'), ('d2', 'ball team'), ('d3', 'bank bank goal'),
		('q1', 'ball goal'), ('q2', 'zebra'), ('q3', ''), ('q4', 'balls');
	INSERT INTO label(url, class) VALUES ('d1', 'sport'), ('d2', 'sport'), ('d3', 'finance');`

func computeFraction(a, b float64) float64 { return a / (a + b) }

func classifySport(t *testing.T, db *sqlx.DB, options ...any) map[string]float64 {
	t.Helper()
	db.MustExec("SELECT probrel_classify(?"+strings.Repeat(", ?", len(options)-1)+")", options...)
	return queryFloatsByKey(t, db, "SELECT url, prob FROM posterior WHERE class = 'sport' AND url LIKE 'q%'")
}

func TestClassifiersMatchClosedForms(t *testing.T) {
	// Sport has ball 3, goal 1, team 1 in two documents, and finance has bank 2, goal 1 in one.
	noTerm := computeFraction(2./3*(1./4)*(2./4)*(2./4)*(3./4), 1./3*(2./3)*(1./3)*(2./3)*(1./3))
	cases := []struct {
		options  []any
		expected map[string]float64
	}{
		{[]any{"model=multinomial"}, map[string]float64{"q1": computeFraction(2./3*4/9*2/9, 1./3*1/7*2/7), "q2": 2. / 3, "q3": 2. / 3, "q4": 2. / 3}},
		{[]any{"model=multinomial", "uniform_prior=true"}, map[string]float64{"q1": computeFraction(4./9*2/9, 1./7*2/7), "q3": 0.5}},
		{[]any{"model=multinomial", "smoothing=0"}, map[string]float64{"q1": 1, "q2": 2. / 3}},
		{[]any{"model=multinomial", "stop=true"}, map[string]float64{"q1": computeFraction(2./3*4/7, 1./3*1/5)}},
		{[]any{"model=multinomial", "stem=true"}, map[string]float64{"q4": computeFraction(2./3*4/9, 1./3*1/7)}},
		{[]any{"model=multinomial", "multilabel=true"}, map[string]float64{"q1": computeFraction(2./3*4/9*2/9, 1./3*1/7*2/7), "q2": 2. / 3}},
		{[]any{"model=bernoulli"}, map[string]float64{"q1": computeFraction(2./3*3/4*2/4*2/4*3/4, 1./3*1/3*2/3*2/3*1/3), "q2": noTerm, "q3": noTerm}},
		{[]any{"model=bernoulli", "smoothing=0"}, map[string]float64{"q1": 1}},
		{[]any{"model=turtle-croft"}, map[string]float64{"q1": computeFraction(0.4, 1./6), "q2": 2. / 3}},
	}
	texts := map[string]string{"q1": "ball goal", "q2": "zebra", "q3": "", "q4": "balls"}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(insertPagesSQL)
		for _, c := range cases {
			actual := classifySport(t, db, c.options...)
			for url, expected := range c.expected {
				expectClose(t, url+" by "+c.options[len(c.options)-1].(string), actual[url], expected)
				expectClose(t, "predicted "+url, queryFloatsByKey(t, db, "SELECT class, prob FROM probrel_predict(?)", texts[url])["sport"], expected)
			}
		}
	})
}

func TestCPDViewsReflectLastClassify(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(insertPagesSQL)
		classifySport(t, db, "model=multinomial")
		db.MustExec("DELETE FROM label WHERE url = 'd2'")
		expectClose(t, "P(ball | sport)", queryFloatsByKey(t, db, "SELECT class, prob FROM cpd_multinomial_likelihood WHERE term = 'ball'")["sport"], 4./9)
		expectClose(t, "P(sport)", queryFloatsByKey(t, db, "SELECT class, prob FROM cpd_multinomial_prior")["sport"], 2./3)
		classifySport(t, db, "model=bernoulli")
		if remaining := queryFloatsByKey(t, db, "SELECT name, 1 FROM sqlite_master WHERE name LIKE 'cpd_multinomial%'"); len(remaining) > 0 {
			t.Errorf("the last model's views remain: %v", remaining)
		}
	})
}

func TestPriorsCountDocumentsAndLongPagesStayFinite(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("SELECT probrel_index(); INSERT INTO label(url, class) VALUES ('a', 'sport'), ('b', 'finance')")
		db.MustExec("INSERT INTO document(url, text) VALUES ('a', ?), ('b', ?), ('q1', 'zebra'), ('q2', ?)",
			strings.Repeat("ball ", 90), strings.Repeat("bank ", 10), strings.Repeat("ball bank ", 10000))
		expectClose(t, "prior", classifySport(t, db, "model=multinomial")["q1"], 0.5)
		expectClose(t, "total", queryFloatsByKey(t, db, "SELECT url, sum(prob) FROM posterior GROUP BY url")["q2"], 1)
	})
}

func TestUserProgramAcceptsOptionsAndPredicts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.pdl")
	const program = `option(boost, 1);
		seen SUM(T, C) :- termDoc_sample(T, D) & part_of(D, C);
		votes SUM(D, C) :- termDoc_classify(T, D) & seen(T, C);
		W::votes SUM(D, sport) :- _::termDoc_classify(goal, D) & option(boost, W);`
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		if err := os.WriteFile(path, []byte(program), 0o600); err != nil {
			t.Fatal(err)
		}
		db := open(t, "")
		db.MustExec(insertPagesSQL)
		expectClose(t, "q1", classifySport(t, db, "model="+path, "boost=5")["q1"], computeFraction(3+1+5, 1))
		if _, err := db.Exec("SELECT probrel_classify(?, 'bost=5')", "model="+path); err == nil || !strings.Contains(err.Error(), "its options are: boost") {
			t.Errorf("a misspelt option gives %v", err)
		}
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
		expectClose(t, "predicted without the file", queryFloatsByKey(t, db, "SELECT class, prob FROM probrel_predict('goal')")["sport"], computeFraction(1+5, 1))
	})
}
