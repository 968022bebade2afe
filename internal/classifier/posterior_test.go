package classifier_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func expectIndexedLeftJoin(db sqltest.DB, view, table string) {
	db.T.Helper()
	plan := db.MustQuery("EXPLAIN QUERY PLAN SELECT v.* FROM document LEFT JOIN " + view + " AS v USING (url) WHERE id < 3")
	if !strings.Contains(plan, table+" USING PRIMARY KEY (url=?)") || strings.Contains(plan, "SCAN") {
		db.T.Errorf("the plan for %s is %s, expected a search of %s", view, plan, table)
	}
}

func TestLeftJoinOfResultsUsesIndex(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(sqltest.Pets...)
		db.MustExec("SELECT probrel_classify()", "INSERT INTO document (url) VALUES ('new')")
		expectIndexedLeftJoin(db, "posterior", "probrel_belief_row")
		expectIndexedLeftJoin(db, "classification", "probrel_decision")
		db.ExpectRows("SELECT url, class, prob, task FROM document LEFT JOIN posterior USING (url) WHERE url IN ('c1', 'new') ORDER BY 1, 2",
			"c1 cat 1 default; c1 dog 0 default; new NULL NULL NULL")
	})
}

func TestPosteriorHasTasksOfBothLayouts(t *testing.T) {
	const selectTotals = "SELECT task, count(*), round(sum(prob), 6) FROM posterior GROUP BY task"
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("SELECT probrel_index()",
			"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40) INSERT INTO document (url, text) SELECT i, 'word' || i FROM n",
			"INSERT INTO label (url, class, task) SELECT url, 'c' || id, 'many' FROM document WHERE id <= 33",
			"INSERT INTO label (url, class, task) SELECT url, 'c' || id, column1 FROM document, (VALUES ('few'), ('other')) WHERE id <= 2",
			"SELECT probrel_classify('task=many', 'model=multinomial')")
		db.ExpectRows(selectTotals, "many 1320 40")
		db.MustExec("SELECT probrel_classify('task=few')", "SELECT probrel_classify('task=other')", "SELECT probrel_classify('task=few')")
		db.ExpectRows(selectTotals, "few 80 40; many 1320 40; other 80 40")

		db.MustExec("DELETE FROM document WHERE id = 40", "SELECT probrel_classify('task=few')", "UPDATE document SET text = 'word1' WHERE id = 39",
			"SELECT probrel_classify('task=many', 'skip_training=true')", "SELECT probrel_classify('task=other', 'skip_training=true')")
		db.ExpectRows(selectTotals, "few 78 39; many 1287 39; other 78 39")

		db.MustExec("DELETE FROM label WHERE task = 'many' AND class = 'c33'", "SELECT probrel_classify('task=many')")
		db.ExpectRows(selectTotals, "few 78 39; many 1248 39; other 78 39")
		expectIndexedLeftJoin(db, "posterior", "probrel_belief_row")
	})
}

func TestArrayLayoutKeepsSevenDigitsOfSmallProbabilities(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()", "INSERT INTO document (url) VALUES ('a')", `WITH RECURSIVE n(i, p) AS (SELECT 1, 1 / 3.0 UNION ALL
		SELECT i + 1, p / 3 FROM n WHERE i < 660) INSERT INTO label (url, class, prob) SELECT 'a', 'c' || i, p FROM n`,
		"SELECT probrel_classify('model=svm', 'multilabel=true')")
	db.ExpectRows(`SELECT count(*), max(abs(p.prob / l.prob - 1)) < 5e-7, max(abs(p.prob - l.prob)) < 1e-9
		FROM posterior AS p JOIN label AS l USING (class)`, "660 1 1")
}

func TestApplicationsOwnPosteriorViewIsKept(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec("DROP VIEW posterior", "CREATE VIEW posterior AS SELECT 'mine'", "SELECT probrel_classify()")
	db.ExpectRows("SELECT * FROM posterior", "mine")
	db.MustExec("DROP VIEW posterior", "SELECT probrel_index()")
	db.ExpectRows("SELECT count(*) FROM posterior", "12")
}

func TestTriggersOnPosteriorSurviveChangeOfLayout(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("SELECT probrel_index()", "CREATE TABLE log (event)",
			"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40) INSERT INTO document (url, text) SELECT i, 'word' || i FROM n",
			"INSERT INTO label (url, class) SELECT url, 'c' || id FROM document WHERE id <= 33",
			"create trigger if not exists main.stored instead of insert on POSTERIOR begin insert into log values ('stored'); end",
			"CREATE TEMP TRIGGER temporary_log INSTEAD OF INSERT ON posterior BEGIN INSERT INTO log VALUES ('temporary'); END",
			"SELECT probrel_classify('model=multinomial')", "INSERT INTO posterior (url) VALUES ('a')",
			"DELETE FROM label WHERE class > 'c2'", "SELECT probrel_classify()", "INSERT INTO posterior (url) VALUES ('b')")
		db.ExpectRows("SELECT event, count(*) FROM log GROUP BY event", "stored 2; temporary 2")
		db.ExpectRows("SELECT name FROM sqlite_temp_master WHERE type = 'trigger'", "temporary_log")
	})
}
