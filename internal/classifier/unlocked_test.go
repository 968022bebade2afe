package classifier_test

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const (
	selectBeliefs      = "SELECT url, quote(prob) FROM posterior ORDER BY url, class"
	selectResultStatus = "SELECT value FROM probrel_status WHERE item = 'results'"
	insertPendingPage  = "INSERT INTO document (url, text) VALUES ('pending', 'dog fetches')"
)

// withTwoConnections runs test with two connections to an indexed database, in both journal modes. It omits the
// extension, whose progress reports stay in another process.
func withTwoConnections(t *testing.T, test func(db, other sqltest.DB)) {
	for _, host := range hosttest.ListHosts() {
		for _, journalMode := range []string{"wal", "delete"} {
			if host.Name == "extension" {
				continue
			}
			t.Run(host.Name+"/"+journalMode, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "pets.db")
				db, other := sqltest.UseOneConnection(t, host.Open(t, path)), sqltest.UseOneConnection(t, host.Open(t, path))
				db.MustExec("PRAGMA journal_mode = " + journalMode)
				db.MustExec(sqltest.Pets...)
				db.MustExec("ALTER TABLE document ADD COLUMN size", "UPDATE document SET size = id % 2", "SELECT probrel_index()")
				other.MustExec("PRAGMA busy_timeout = 0")
				test(db, other)
			})
		}
	}
}

// classifyDuringWrites classifies on db, and runs statements on other in the middle of the fit.
func classifyDuringWrites(db, other sqltest.DB, statements ...string) (string, error) {
	var once sync.Once
	progress.Watch(func(stage string, _, total int64) {
		if stage != "learning" || total == 0 {
			return
		}
		once.Do(func() {
			for _, sql := range statements {
				if _, err := other.TryQuery(sql); err != nil {
					db.T.Errorf("%s: %v", sql, err)
				}
			}
		})
	})
	defer progress.Watch(func(string, int64, int64) {})
	report, err := db.TryQuery("SELECT probrel_classify()")
	once.Do(func() { db.T.Error("the fit reported no progress, so nothing was written during it") })
	return report, err
}

// computeLockedBeliefs returns the results of a classify that holds the write lock throughout, and rolls it back.
func computeLockedBeliefs(db sqltest.DB) string {
	db.MustExec("BEGIN", "SELECT probrel_classify()")
	defer db.MustExec("ROLLBACK")
	return db.MustQuery(selectBeliefs)
}

func TestUnrelatedWriteDuringFitLeavesResultsUpToDate(t *testing.T) {
	withTwoConnections(t, func(db, other sqltest.DB) {
		for _, change := range []string{"CREATE TABLE note (text)", insertPendingPage, "DELETE FROM document WHERE url = 'd3'"} {
			db.MustExec(change)
			expected := computeLockedBeliefs(db)
			if _, err := classifyDuringWrites(db, other, "INSERT INTO note VALUES ('written')"); err != nil {
				db.T.Fatal(err)
			}
			db.ExpectRows(selectBeliefs, expected)
			db.ExpectRows(selectResultStatus, "up to date")
			db.ExpectRows("SELECT count(*) FROM probrel_changed_page", "0")
		}
		db.ExpectRows("SELECT count(*) FROM note", "3")
	})
}

func TestChangedInputsDuringFitMakeResultsOutOfDate(t *testing.T) {
	withTwoConnections(t, func(db, other sqltest.DB) {
		for _, change := range []string{
			"INSERT INTO label (url, class) VALUES ('d3', 'dog')", "UPDATE document SET size = 7 WHERE url = 'c3'",
			"INSERT INTO link (origin, destination, prob_rel) VALUES (1, 2, 0.5)", "DELETE FROM document WHERE url = 'c1'",
		} {
			expected := computeLockedBeliefs(db)
			if _, err := classifyDuringWrites(db, other, change); err != nil {
				db.T.Fatal(err)
			}
			db.ExpectRows(selectBeliefs, expected)
			db.ExpectRows(selectResultStatus, "out of date: run classify")
		}
	})
}

func TestClassifyDuringFitKeepsItsSettings(t *testing.T) {
	withTwoConnections(t, func(db, other sqltest.DB) {
		if _, err := classifyDuringWrites(db, other, "SELECT probrel_classify('model=multinomial')"); err != nil {
			db.T.Fatal(err)
		}
		db.ExpectRows("SELECT model FROM probrel_task UNION ALL SELECT model FROM probrel_task_setting", "multinomial; multinomial")
		db.ExpectRows(selectBeliefs, computeLockedBeliefs(db))
	})
}

func TestPageEditedDuringFitIsClassifiedByNextSkipTraining(t *testing.T) {
	for _, firstChange := range []string{"SELECT 1", insertPendingPage} {
		for _, indexSQL := range []string{"SELECT 1", "SELECT probrel_index()", "SELECT probrel_index('rebuild=true')"} {
			withTwoConnections(t, func(db, other sqltest.DB) {
				const selectClass = "SELECT class FROM classification WHERE url = 'd3'"
				db.MustExec(firstChange)
				if _, err := classifyDuringWrites(db, other, "UPDATE document SET text = 'cat meows' WHERE url = 'd3'", indexSQL); err != nil {
					db.T.Fatal(err)
				}
				db.ExpectRows(selectClass, "dog")
				db.MustExec("SELECT probrel_classify('skip_training=true')")
				db.ExpectRows(selectClass, "cat")
			})
		}
	}
}

func TestFailureToStoreLeavesIndexAndResultsUnchanged(t *testing.T) {
	withTwoConnections(t, func(db, other sqltest.DB) {
		db.MustExec("SELECT probrel_classify()", insertPendingPage)
		expected := db.MustQuery(selectBeliefs)
		if _, err := classifyDuringWrites(db, other, "ALTER TABLE probrel_class ADD COLUMN altered"); err == nil {
			db.T.Error("classify wrote to an altered table")
		}
		db.ExpectRows(selectBeliefs, expected)
		db.ExpectRows("SELECT (SELECT count(*) FROM probrel_changed_page), (SELECT count(*) FROM probrel_page)", "1 6")
	})
}

func TestPageEditedDuringFitDoesNotShiftTermsOfPendingPage(t *testing.T) {
	const numbersSQL = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600) "
	withTwoConnections(t, func(db, other sqltest.DB) {
		db.MustExec(numbersSQL+"INSERT INTO document (url, text) SELECT 'filler' || i, 'filler' || i FROM n WHERE i <= 60", "SELECT probrel_index()",
			"INSERT INTO document (url, text) VALUES ('pending', 'kennel'), ('labelled', 'kennel kennel collar')",
			"INSERT INTO label (url, class) VALUES ('labelled', 'dog')")
		// The index numbers the new terms of the edited page before those of the pending pages.
		editSQL := numbersSQL + "UPDATE document SET text = (SELECT group_concat('term' || i, ' ') FROM n) WHERE url = 'filler1'"
		if _, err := classifyDuringWrites(db, other, editSQL); err != nil {
			db.T.Fatal(err)
		}
		db.MustExec(skipTrainingSQL)
		db.ExpectRows("SELECT class, amount > 0 FROM probrel_explain('pending') WHERE item = 'kennel' AND detail = 'body'", "dog 1")
	})
}

func TestReinsertedConflictingLabelMakesResultsOutOfDate(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec("INSERT INTO label (url, class) VALUES ('c3', 'cat'), ('c3', 'dog')", "SELECT probrel_classify()")
	db.ExpectRows(selectResultStatus, "up to date")
	db.MustExec("INSERT INTO label (url, class) VALUES ('c3', 'cat')")
	db.ExpectRows(selectResultStatus, "out of date: run classify")
}
