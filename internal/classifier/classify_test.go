package classifier_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
	"github.com/probrel/probrel/schema"
	"github.com/probrel/probrel/sqlfuncs"
)

const (
	constantModel   = "testdata/constant.pdl"
	classifySQL     = "SELECT probrel_classify('model=" + constantModel + "')"
	selectDecisions = "SELECT url, class, round(prob, 9), labelled FROM classification ORDER BY 1, 2"
)

// createLabelledDB returns a database with the pages a, b and c, and the SQL tuples labels in the table label.
func createLabelledDB(t *testing.T, labels string) sqltest.DB {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()", "INSERT INTO document (url) VALUES ('a'), ('b'), ('c')")
	if labels != "" {
		db.MustExec("INSERT INTO label (url, class, prob) VALUES " + labels)
	}
	return db
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSoftLabelsAreNormalised(t *testing.T) {
	db := createLabelledDB(t, "('a', 'x', 0.2), ('b', 'y', 0.9), ('b', 'z', 0.6), ('c', 'x', 0)")
	db.MustExec(classifySQL)
	db.ExpectRows(selectDecisions, "a x 0.2 1; b y 0.6 1; c x 0.5 0")
	db.ExpectRows("SELECT prob FROM posterior WHERE url != 'c' ORDER BY url, class", "0.2; 0.4; 0.4; 0; 0.6; 0.4")
	db.ExpectRows("SELECT doc, class, prob FROM probrel_training", "1 x 0.2; 2 y 0.6; 2 z 0.4")
}

func TestNewestLabelReplacesOlderUnlessMultilabel(t *testing.T) {
	db := createLabelledDB(t, "('a', 'z', 1), ('b', 'y', 1), ('a', 'x', 1), ('nowhere', 'w', 1)")
	db.ExpectContains(classifySQL, "left out 1 label with no page yet, such as nowhere\ntook only the newest label of 1 page")
	db.ExpectRows(selectDecisions, "a x 1 1; b y 1 1; c x 0.5 0")

	db.MustExec("SELECT probrel_classify('multilabel=true', 'first=0.75')")
	db.ExpectRows(selectDecisions, "a x 1 1; a z 1 1; b y 1 1; c x 0.75 0; c y 0.75 0; c z 0.75 0")
	db.MustExec("SELECT probrel_classify('first=0.4')")
	db.ExpectRows("SELECT class FROM classification WHERE url = 'c'", "x")
}

func TestOwnLabelReplacesRedirectedLabel(t *testing.T) {
	for _, multilabel := range []string{"multilabel=false", "multilabel=true"} {
		db := createLabelledDB(t, "('a', 'category', 1), ('old1', 'product', 1), ('old2', 'product', 1)")
		db.MustExec("INSERT INTO probrel_redirect VALUES ('old1', 'a'), ('old2', 'b')")
		db.MustQuery("SELECT probrel_classify(?, ?)", "model="+constantModel, multilabel)
		db.ExpectRows("SELECT url, class FROM classification WHERE labelled ORDER BY 1", "a category; b product")
	}
}

func TestPosteriorAddsOnlySharedParents(t *testing.T) {
	db := createLabelledDB(t, "('a', 'art/music', 0.5), ('a', 'art/film/noir', 0.5), ('b', 'http://x', 0.4), ('b', 'TCP/IP', 0.3), ('b', 'N/A', 0.3)")
	db.MustExec(classifySQL)
	const expected = "N/A 0.5; TCP/IP 0.125; art 0.25; art/film/noir 0.125; art/music 0.125; http://x 0.125"
	db.ExpectRows("SELECT class, round(prob, 9) FROM posterior WHERE url = 'c' ORDER BY 1", expected)
	db.ExpectRows("SELECT class, round(prob, 9) FROM probrel_predict('anything') ORDER BY 1", expected)
}

func TestTooFewClassesKeepsPreviousResults(t *testing.T) {
	db := createLabelledDB(t, "")
	db.ExpectContains(classifySQL, "nothing is classified yet: no page has a label")
	db.ExpectError("SELECT * FROM probrel_predict('x')", "nothing is classified yet")
	db.MustExec("INSERT INTO label (url, class) VALUES ('a', 'x'), ('b', 'y')", classifySQL, "DELETE FROM label WHERE url = 'b'")
	db.ExpectContains(classifySQL, `kept the previous results, which --reset deletes; cannot classify again: every label is "x"`)
	db.ExpectRows(selectDecisions, "a x 1 1; b y 1 1; c x 0.5 0")
	db.ExpectContains("SELECT probrel_classify('reset=true')", "nothing is classified yet")
	db.ExpectRows(selectDecisions, "")
	db.ExpectContains("SELECT probrel_classify('task=topic')", "--task default")
}

func TestClassifyWithoutPagesLeavesDatabaseUnchanged(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("CREATE TABLE mine (x)")
		for _, sql := range []string{"SELECT probrel_classify()", "SELECT probrel_classify('reset=true')"} {
			db.ExpectContains(sql, "there are no pages")
			db.ExpectRows("SELECT name FROM sqlite_master", "mine")
		}
	})
}

func TestFailedRunKeepsPreviousResults(t *testing.T) {
	db := createLabelledDB(t, "('a', 'x', 1), ('b', 'y', 1)")
	db.MustExec(classifySQL)
	db.ExpectError("SELECT probrel_classify('first=2')", "negative score")
	db.ExpectError("SELECT probrel_classify('frist=2')", `no option "frist"`)
	db.ExpectError("SELECT probrel_classify('model=nope')", `no model "nope"`)
	db.ExpectRows(selectDecisions, "a x 1 1; b y 1 1; c x 0.5 0")
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows(selectDecisions, "a x 1 1; b y 1 1; c x 0.5 0")
}

func TestTaskRemembersModelAndOptions(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	for _, step := range []struct{ args, expected string }{
		{"'model=multinomial', 'smoothing=2', 'stem=true'", `multinomial ["multilabel=false","stem=true","smoothing=2"]`},
		{"", `multinomial ["multilabel=false","stem=true","smoothing=2"]`},
		{"'stop=true', 'multilabel=true'", `multinomial ["multilabel=true","stem=true","smoothing=2","stop=true"]`},
		{"'smoothing=3', 'stem=false'", `multinomial ["multilabel=true","stem=false","stop=true","smoothing=3"]`},
		{"'model=bernoulli'", `bernoulli ["multilabel=true","stem=false"]`},
		{"'reset=true'", `auto ["multilabel=false","stem=false"]`},
	} {
		db.MustExec("SELECT probrel_classify(" + step.args + ")")
		db.ExpectRows("SELECT model, options FROM probrel_task", step.expected)
	}
}

func TestTaskRemembersOptionsFromBeforeItsFirstLabel(t *testing.T) {
	db := createLabelledDB(t, "")
	db.MustExec("SELECT probrel_classify('multilabel=true', 'model=multinomial')",
		"INSERT INTO label (url, class) VALUES ('a', 'x'), ('a', 'y'), ('b', 'y')")
	db.ExpectContains("SELECT probrel_classify()", "with multinomial")
	db.ExpectRows("SELECT class FROM classification WHERE url = 'a' ORDER BY 1", "x; y")
}

func TestStoredModelNameIsNeverOpenedAsFile(t *testing.T) {
	program, err := os.ReadFile(constantModel)
	if err != nil {
		t.Fatal(err)
	}
	path := writeFile(t, "mine.pdl", string(program))
	db := createLabelledDB(t, "('a', 'x', 1), ('b', 'y', 1)")
	db.MustQuery("SELECT probrel_classify(?, 'first=0.75')", "model="+path)
	if err := os.WriteFile(path, []byte("not a program"), 0o600); err != nil {
		t.Fatal(err)
	}
	db.MustExec("INSERT INTO document (url) VALUES ('d')", "SELECT probrel_classify()")
	db.ExpectRows("SELECT round(prob, 9) FROM classification WHERE url = 'd'", "0.75")
	db.MustExec("DELETE FROM probrel_task_setting") // as after a migration from format 1
	db.ExpectError("SELECT probrel_classify()", "pass it again with --model")
}

func TestPredictUsesLastCommittedRun(t *testing.T) {
	const predictSQL = "SELECT round(max(prob), 9) FROM probrel_predict('x')"
	db := createLabelledDB(t, "('a', 'x', 1), ('b', 'y', 1)")
	db.MustExec(classifySQL)
	db.ExpectRows(predictSQL, "0.5")
	db.MustExec("BEGIN", "SELECT probrel_classify('first=0.75')")
	db.ExpectRows(predictSQL, "0.75")
	db.MustExec("ROLLBACK")
	db.ExpectRows(predictSQL, "0.5")
	db.ExpectRows("SELECT * FROM probrel_predict(NULL)", "")
	db.ExpectError("SELECT * FROM probrel_predict('x', 'task=topic')", "'task=default'")
}

func TestStatusDetectsEveryKindOfChange(t *testing.T) {
	const selectStatus = "SELECT value FROM probrel_status WHERE item = 'results'"
	db := createLabelledDB(t, "('a', 'x', 1), ('b', 'y', 1)")
	db.ExpectRows(selectStatus, "none: run classify")
	for _, change := range []string{
		"UPDATE document SET text = 'new' WHERE url = 'a'",
		"INSERT OR REPLACE INTO document (url) VALUES ('c')",
		"UPDATE label SET prob = 0.5",
		"INSERT INTO link (origin, destination, prob_rel) VALUES (1, 2, 0.5)",
		"UPDATE link SET origin = 2, destination = 1",
		"DELETE FROM document WHERE url = 'c'",
	} {
		db.MustExec(classifySQL, "UPDATE document SET date = 'today', text = text", "SELECT probrel_index()")
		db.ExpectRows(selectStatus, "up to date")
		db.MustExec(change)
		db.ExpectRows(selectStatus, "out of date: run classify")
	}
}

func TestDryRunStoresNothing(t *testing.T) {
	conn := conntest.New(t, sqlfuncs.Library())
	requireNoError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	requireNoError(conn.ExecScript("SELECT probrel_index(); INSERT INTO document (url) VALUES ('a'), ('b'), ('c');"))
	db, err := schema.Open(conn, schema.Location{})
	requireNoError(err)
	crawl, err := classifier.OpenCrawl(db, "")
	requireNoError(err)
	labels := []model.Label{{Page: 0, Class: 0, Prob: 1}, {Page: 1, Class: 2, Prob: 1}}
	request := classifier.Request{Model: rules.Model{Name: constantModel, Options: []string{"first=0.75"}}}
	beliefs, err := crawl.DryRun(request, []string{"x", "y", "z"}, labels)
	requireNoError(err)
	rowCount, err := db.QueryValue("SELECT (SELECT count(*) FROM {probrel_training}) + (SELECT count(*) FROM {classification})")
	requireNoError(err)
	isClose := func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
	if !slices.EqualFunc(beliefs[6:], []float64{0.75, 0, 0.25}, isClose) || rowCount.Int() != 0 {
		t.Errorf("beliefs = %v with %d rows stored, expected 0.75, 0, 0.25 for the last page and no rows", beliefs, rowCount.Int())
	}
}
