package classifier_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// createNoisyTopics returns 150 pages in three classes with overlapping vocabularies. The first 30 are labelled.
func createNoisyTopics(t *testing.T) sqltest.DB {
	db, random := sqltest.New(t), rand.New(rand.NewPCG(1, 2))
	db.MustExec("SELECT probrel_index()")
	for page := range 150 {
		var text strings.Builder
		for range 8 {
			fmt.Fprintf(&text, "w%d w%d w%d rare%d ", page%3*20+random.IntN(60), random.IntN(100), random.IntN(100), random.IntN(1000))
		}
		db.MustQuery("INSERT INTO document (url, text) VALUES (?, ?)", fmt.Sprint("p", page), text.String())
		if page < 30 {
			db.MustQuery("INSERT INTO label (url, class) VALUES (?, ?)", fmt.Sprint("p", page), fmt.Sprint("c", page%3))
		}
	}
	return db
}

// addLabelledCopies inserts two labelled copies of each labelled page. suffixSQL is appended to their text.
func addLabelledCopies(db sqltest.DB, suffixSQL string) {
	db.MustExec("CREATE TEMP TABLE copy AS SELECT 'copy' || value || url AS url, text, class FROM document JOIN label USING (url), json_each('[1, 2]')",
		"INSERT INTO document (url, text) SELECT url, text || "+suffixSQL+" FROM copy", "INSERT INTO label (url, class) SELECT url, class FROM copy")
}

const (
	saveBaselineSQL   = "CREATE TEMP TABLE baseline AS SELECT * FROM posterior WHERE url GLOB 'p*'"
	maxDifferenceSQL  = "SELECT count(*), max(abs(posterior.prob - baseline.prob)) < ? FROM baseline JOIN posterior USING (url, class)"
	selectAccuracySQL = "SELECT round(accuracy, 6) FROM probrel_evaluation"
)

func TestExactCopiesOfLabelledPagesChangeNothing(t *testing.T) {
	for _, model := range []string{"model=auto", "model=svm"} {
		db := createNoisyTopics(t)
		db.MustQuery("SELECT probrel_classify(?)", model)
		db.MustExec(saveBaselineSQL, "SELECT probrel_evaluate()")
		expectedAccuracy := db.MustQuery(selectAccuracySQL)
		addLabelledCopies(db, "''")
		db.MustExec("SELECT probrel_classify()", "SELECT probrel_evaluate()")
		db.ExpectRows(maxDifferenceSQL, "450 1", 0.01)
		db.ExpectRows(selectAccuracySQL, expectedAccuracy)
	}
}

func TestNearDuplicatesAreNeverSplitBetweenTrainingAndTest(t *testing.T) {
	db := createNoisyTopics(t)
	addLabelledCopies(db, "' posted by ' || url")
	db.MustExec("UPDATE document SET date = date('2024-01-01', id || ' days')", `SELECT probrel_evaluate('model=knn',
		'split=k-fold', 'split=global-random', 'split=class-random', 'split=global-chronological', 'split=class-chronological')`)
	db.ExpectRows(`SELECT DISTINCT count(*) FROM probrel_evaluation_page WHERE is_label
		GROUP BY split, run, fold, replace(replace(url, 'copy1', ''), 'copy2', '')`, "3")
	db.MustExec("ALTER TABLE document ADD COLUMN site AS (substr(url, 1, 1))")
	db.ExpectError("SELECT probrel_evaluate('leave-out=site')", "leaves 0 labelled pages to learn from")
}

func TestIdenticalUnlabelledPagesCountOnce(t *testing.T) {
	const insertNotices = `WITH RECURSIVE n(i) AS (SELECT ? UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO document (url, text) SELECT 'notice' || i, 'Please enable JavaScript w1 w2 w3' FROM n`
	db := createNoisyTopics(t)
	db.MustQuery(insertNotices, 1, 1)
	db.MustExec("SELECT probrel_classify()", saveBaselineSQL)
	db.MustQuery(insertNotices, 2, 250)
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows(maxDifferenceSQL, "450 1", 0.01)
}

func TestSuggestListsOnePageOfEachUnlabelledGroup(t *testing.T) {
	db := createNoisyTopics(t)
	db.MustExec("INSERT INTO document (url, text) SELECT 'copy' || url, text FROM document")
	db.ExpectRows("SELECT count(*), count(DISTINCT text) FROM probrel_suggest('count=300') JOIN document USING (url)", "120 120")
}

func TestPagesWithEqualTextAreClassifiedByLinks(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 80) INSERT INTO document (id, url, text) SELECT i, i, 'node' FROM n",
		"INSERT INTO link (origin, destination, prob_rel) SELECT a.id, b.id, 1 FROM document a JOIN document b ON (b.id - a.id + 80) % 80 IN (2, 6, 74, 78)",
		"INSERT INTO label (url, class) SELECT url, id % 2 FROM document WHERE id % 8 < 4", "SELECT probrel_classify()", "SELECT probrel_evaluate()")
	db.ExpectRows("SELECT count(*) FROM classification WHERE NOT labelled AND class = url % 2", "40")
	db.ExpectRows("SELECT pages, accuracy > 0.9 FROM probrel_evaluation", "40 1")
}
