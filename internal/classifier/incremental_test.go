package classifier_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const skipTrainingSQL = "SELECT probrel_classify('skip_training=true')"

// crawlShape describes a random crawl with three classes, of which a quarter of the first 200 pages are labelled.
type crawlShape struct {
	name    string
	isHTML  bool
	options []any
}

var crawlShapes = []crawlShape{
	{"links", true, []any{"model=auto", "stem=false"}},
	{"stems", true, []any{"model=auto", "stem=true"}},
	{"multilabel", true, []any{"model=auto", "multilabel=true"}},
	{"without links", true, []any{"model=auto", "without=links"}},
	{"short texts", false, []any{"model=auto", "stem=false"}},
	{"svm", true, []any{"model=svm", "stem=false"}},
}

// insertPages inserts the pages from first to before end. Their links are to pages below end, and have anchor text if hasAnchors is set.
func (shape crawlShape) insertPages(db sqltest.DB, first, end int, hasAnchors bool) {
	random := rand.New(rand.NewPCG(uint64(first), 1))
	db.MustExec("SELECT probrel_index()", "BEGIN")
	for page := first; page < end; page++ {
		var content strings.Builder
		for range page % 12 {
			fmt.Fprintf(&content, "words%d topic%d ", random.IntN(1500), 4*(page%3)+random.IntN(9))
		}
		column := "text"
		for i := 0; i < page%5 && shape.isHTML; i++ {
			anchor := ""
			if hasAnchors {
				anchor = fmt.Sprint("anchor", random.IntN(20))
			}
			fmt.Fprintf(&content, "<p><a href=%d>%s</a>", 3*random.IntN(end/3)+(page+i/3)%3, anchor)
		}
		if shape.isHTML {
			column = "html"
		}
		db.MustQuery("INSERT INTO document (url, "+column+") VALUES ('http://site/' || ?, ?)", page, content.String())
	}
	db.MustExec("INSERT INTO label (url, class) SELECT url, (id - 1) % 3 FROM document WHERE id % 4 = 0 AND id <= 200", "COMMIT")
}

func (shape crawlShape) classify(t *testing.T) sqltest.DB {
	db := sqltest.New(t)
	shape.insertPages(db, 0, 200, true)
	db.MustQuery("SELECT probrel_classify(?, ?)", shape.options...)
	return db
}

// expectSameWithoutStatistics checks that query, which returns a key and a number, has the same result after statements
// whether or not the task has statistics, up to tolerance. Without them, the model is applied to the whole crawl.
func expectSameWithoutStatistics(db sqltest.DB, tolerance float64, query string, statements ...string) {
	db.T.Helper()
	aggregateSQL := "WITH result(key, number) AS (" + query + ") SELECT json_group_object(key, number) FROM result"
	db.MustExec("BEGIN", "DELETE FROM probrel_statistic")
	db.MustExec(statements...)
	expected := db.MustQuery(aggregateSQL)
	db.MustExec("ROLLBACK")
	db.MustExec(statements...)
	const differenceSQL = `SELECT key, total(number) FROM (SELECT key, value AS number FROM json_each(?) UNION ALL SELECT key, -value FROM json_each(?))
		GROUP BY key HAVING abs(total(number)) > ? LIMIT 5`
	if differences := db.MustQuery(differenceSQL, db.MustQuery(aggregateSQL), expected, tolerance); differences != "" || len(expected) < 100 {
		db.T.Errorf("the results differ from those of the whole crawl, %.100s, by: %s", expected, differences)
	}
}

func formatExplainSQL(condition string) string {
	return `SELECT concat_ws(' ', url, class, rival, kind, item, detail), coalesce(amount, prob_rel, 1)
		FROM document, probrel_explain(url) WHERE ` + condition + " AND coalesce(abs(amount), 1) > 1e-9"
}

func TestExplainFromStatisticsEqualsWholeCrawl(t *testing.T) {
	for _, shape := range crawlShapes {
		t.Run(shape.name, func(t *testing.T) {
			db := shape.classify(t)
			query := formatExplainSQL("id IN (1, 8, 35, 119)")
			expectSameWithoutStatistics(db, 1e-4, query)

			// Only the page's own text is read.
			expected := db.MustQuery(formatExplainSQL("id = 35"))
			db.MustExec("UPDATE probrel_vector SET body = x'00' WHERE doc != 35", "UPDATE probrel_format SET stamp = 1")
			db.ExpectRows(formatExplainSQL("id = 35"), expected)
		})
	}
}

func TestExplainEqualsPosteriorAfterLinksAreDeleted(t *testing.T) {
	db := sqltest.New(t)
	crawlShapes[0].insertPages(db, 0, 90, true)
	db.MustExec("SELECT probrel_index()", "DELETE FROM link WHERE origin % 2 = 0", "SELECT probrel_classify()")
	db.ExpectRows(`SELECT count(*), max(abs(c.prob - (SELECT e.prob FROM probrel_explain(url) AS e))) < 1e-6
		FROM document JOIN classification AS c USING (url) WHERE id % 8 = 1`, "12 1")
}

func TestExplainOfColumnsEqualsWholeCrawl(t *testing.T) {
	db := sqltest.New(t)
	crawlShapes[0].insertPages(db, 0, 200, true)
	db.MustExec("ALTER TABLE document ADD COLUMN size", "UPDATE document SET size = id % 2 * 10 + id % 7",
		"INSERT INTO label (url, class, task) SELECT url, id % 2, 'size' FROM document WHERE id % 5 < 3", "SELECT probrel_classify('task=size')")
	db.ExpectRows("SELECT count(*) > 0 FROM cpd_feature WHERE feature LIKE '%link%link%link%'", "1")
	expectSameWithoutStatistics(db, 1e-4, strings.Replace(formatExplainSQL("id IN (4, 33, 119)"), "(url)", "(url, 'task=size')", 1))
}

func TestStatisticsAreIgnoredForEditedPageAndAfterRebuild(t *testing.T) {
	query := formatExplainSQL("id = 35")
	db := crawlShapes[0].classify(t)
	expectSameWithoutStatistics(db, 1e-9, query, "UPDATE document SET html = html || ' topic1 topic2' WHERE id = 35")
	expectSameWithoutStatistics(db, 1e-9, query, "SELECT probrel_index()")
	db.MustExec("SELECT probrel_classify()", "DELETE FROM document WHERE id < 9")
	expectSameWithoutStatistics(db, 1e-9, query, "SELECT probrel_index('rebuild=true')")
}

// The crawl is unchanged, so its stored statistics are those that all pages give.
func TestIncrementalApplicationEqualsWholeCrawl(t *testing.T) {
	for _, shape := range crawlShapes {
		t.Run(shape.name, func(t *testing.T) {
			db := sqltest.New(t)
			shape.insertPages(db, 0, 2400, true) // No page is then a large part of a centroid.
			db.MustQuery("SELECT probrel_classify(?, ?)", shape.options...)
			db.MustExec("INSERT INTO probrel_outdated_result SELECT 'default', id FROM document WHERE id % 13 = 1 AND id < 200",
				"INSERT INTO probrel_page_statistic VALUES ('default', -1, x'00')")
			expectSameWithoutStatistics(db, 1e-5, "SELECT url || ' ' || class, prob FROM posterior", skipTrainingSQL)
			// A run on the whole crawl would have deleted this row.
			db.ExpectRows("SELECT count(*) FROM probrel_page_statistic WHERE doc = -1", "1")
		})
	}
}

func TestEditedPageOfSmallClassIsClassifiedAsWithWholeCrawl(t *testing.T) {
	db := crawlShapes[0].classify(t)
	db.MustExec("UPDATE document SET html = 'topic1 topic5 topic6' WHERE id = 34", "SELECT probrel_index()")
	expectSameWithoutStatistics(db, 1e-9, "SELECT url || ' ' || class, prob FROM posterior", skipTrainingSQL)
}

func TestNewPagesAreClassifiedAlmostAsWithWholeCrawl(t *testing.T) {
	const selectPosterior = "SELECT url || ' ' || class, prob FROM posterior"
	for _, shape := range crawlShapes {
		t.Run(shape.name, func(t *testing.T) {
			db := shape.classify(t)
			shape.insertPages(db, 200, 204, false)
			db.MustExec("SELECT probrel_index()")
			// The centroids of the whole crawl include the new pages themselves, which matters in so small a crawl.
			expectSameWithoutStatistics(db, 0.1, selectPosterior, skipTrainingSQL)
			db.ExpectRows(`SELECT count(*), max(abs(p.prob - (SELECT e.prob FROM probrel_explain(url, 'class=' || p.class) AS e))) < 1e-6
				FROM document JOIN posterior AS p USING (url) WHERE id > 200`, "12 1")

			// So many new pages make the run compute the statistics again.
			shape.insertPages(db, 204, 240, true)
			expectSameWithoutStatistics(db, 1e-9, selectPosterior, skipTrainingSQL)
			expectSameWithoutStatistics(db, 1e-4, formatExplainSQL("id IN (8, 239)"))
		})
	}
}

func TestCorruptStatisticsAreReported(t *testing.T) {
	for _, corruption := range []string{
		"UPDATE probrel_statistic SET data = x'00'", "UPDATE probrel_statistic SET data = x'00' WHERE chunk >= 0", "UPDATE probrel_page_statistic SET data = x'00'",
	} {
		db := sqltest.New(t)
		db.MustExec(sqltest.Pets...)
		db.MustExec("SELECT probrel_classify()", corruption)
		db.ExpectError("SELECT * FROM probrel_explain('c3')", "statistics are corrupt")
		db.MustExec("SELECT probrel_classify()", "SELECT * FROM probrel_explain('c3')")
	}
}

// expectSuggestionsOfRefit checks that the stored ranking does not change the suggestions.
func expectSuggestionsOfRefit(db sqltest.DB) {
	db.T.Helper()
	const selectSuggestions = "SELECT url FROM probrel_suggest('count=40')"
	db.MustExec("BEGIN", "DELETE FROM probrel_ranking")
	expected := db.MustQuery(selectSuggestions)
	db.MustExec("ROLLBACK", "PRAGMA query_only = 1")
	db.ExpectRows(selectSuggestions, expected)
	db.MustExec("PRAGMA query_only = 0")
}

func TestSuggestFromStoredRankingEqualsRefit(t *testing.T) {
	for _, shape := range crawlShapes {
		t.Run(shape.name, func(t *testing.T) { expectSuggestionsOfRefit(shape.classify(t)) })
	}
}

func TestSuggestIgnoresRankingOfOtherInputs(t *testing.T) {
	db := sqltest.New(t)
	crawlShapes[0].insertPages(db, 0, 120, true)
	db.MustExec("CREATE TABLE subset AS SELECT url FROM document WHERE id > 9", "ALTER TABLE document ADD COLUMN size",
		"INSERT INTO label (url, class) SELECT url, 0 FROM document WHERE id % 8 = 0")
	for _, changes := range [][]string{
		{"DELETE FROM subset WHERE rowid % 7 = 0"},
		{"INSERT INTO label (url, class) SELECT url, (id - 1) % 3 FROM document WHERE id % 8 = 0"}, // This only reorders the labels.
		{"DELETE FROM link WHERE origin % 3 = 0"},
		{"UPDATE document SET size = id % 3"},
		{"UPDATE document SET html = 'topic1 topic9' WHERE id % 30 = 1", skipTrainingSQL},
		{"DELETE FROM document WHERE id = 50"},
		{"SELECT probrel_index('rebuild=true')"},
	} {
		db.MustExec("SELECT probrel_classify('among=subset')")
		db.MustExec(changes...)
		// Reading the ranking would now be an error.
		db.MustExec("UPDATE probrel_ranking SET data = x'ff' WHERE chunk = 0")
		db.ExpectRows("SELECT count(*) FROM probrel_suggest('count=5')", "5")
	}
	db.MustExec("SELECT probrel_classify()")
	expectSuggestionsOfRefit(db)
	db.MustExec("UPDATE probrel_ranking SET data = x'ff' WHERE chunk = 0")
	db.ExpectRows("SELECT count(*) FROM probrel_suggest('count=5', 'stem=true')", "5")
	db.ExpectError("SELECT * FROM probrel_suggest()", "ranking of the pages is corrupt")
}

func TestSkipTrainingLeavesResultsOutOfDateIfOnlyLinksChanged(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec("SELECT probrel_classify()", insertPendingPage, skipTrainingSQL, skipTrainingSQL)
	db.ExpectRows(selectResultStatus, "up to date")
	db.MustExec("INSERT INTO link (origin, destination) SELECT id, 1 FROM document WHERE url = 'pending'", skipTrainingSQL)
	db.ExpectRows(selectResultStatus, "out of date: run classify")
	db.MustExec("SELECT probrel_classify()", "DELETE FROM document WHERE url = 'pending'", skipTrainingSQL)
	db.ExpectRows(selectResultStatus, "up to date")
}
