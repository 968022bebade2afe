package columns_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// newCrawl returns 400 pages with uninformative text. A page is long if it has over 500 words or is at depth 0, but not
// both. Three pages in four are labelled, and only those have an annotator, who gives their class away.
func newCrawl(t *testing.T) sqltest.DB {
	db := sqltest.New(t)
	db.MustExec(
		"SELECT probrel_index()",
		"ALTER TABLE document ADD words", "ALTER TABLE document ADD depth", "ALTER TABLE document ADD annotator", "ALTER TABLE document ADD folder",
		`INSERT INTO document (url, text, words, depth)
			WITH RECURSIVE draw(n, x) AS (SELECT 1, 48271 UNION ALL SELECT n + 1, x * 48271 % 2147483647 FROM draw WHERE n < 400)
			SELECT 'page' || n, printf('a%d b%d c%d', x % 97, x % 89, x % 83), x % 1000, x / 1000 % 2 FROM draw`,
		"CREATE VIEW truth AS SELECT id, url, iif((words > 500) != (depth = 0), 'long', 'short') AS expected FROM document",
		"INSERT INTO label (url, class) SELECT url, expected FROM truth WHERE id % 4 > 0",
		"UPDATE document SET annotator = (SELECT class FROM label WHERE label.url = document.url), folder = (SELECT expected FROM truth WHERE truth.id = document.id)",
	)
	return db
}

const selectAccuracy = "SELECT avg(class = expected) FROM classification JOIN truth USING (url) WHERE NOT labelled"

func TestOtherColumnsAreEvidenceUnlessTheyLeak(t *testing.T) {
	db := newCrawl(t)
	report := db.MustQuery("SELECT probrel_classify()")
	for _, expected := range []string{"left out document.annotator: it is filled in the labelled rows", "left out document.folder: it says where"} {
		if !strings.Contains(report, expected) {
			t.Errorf("the report lacks %q:\n%s", expected, report)
		}
	}
	db.ExpectRows("SELECT ("+selectAccuracy+") > 0.93", "1")
	db.ExpectRows("SELECT task, feature FROM cpd_feature ORDER BY feature", "default depth; default words")
	db.ExpectRows(`SELECT abs(sum(amount) - ln(e.prob / p.prob)) < 1e-4, sum(item = 'words') FROM probrel_explain('page4') AS e
		JOIN posterior AS p ON p.class = e.rival AND p.url = 'page4'`, "1 1")
	db.MustQuery("SELECT probrel_classify('model=multinomial')")
	db.ExpectRows("SELECT count(*) FROM cpd_tree", "0")
}

func TestEvaluationDoesNotLearnFromAnAnnotatorColumn(t *testing.T) {
	db := newCrawl(t)
	db.MustExec("ALTER TABLE document DROP folder", "UPDATE document SET words = 0, depth = 0")
	db.MustQuery("SELECT probrel_evaluate()")
	db.ExpectRows("SELECT accuracy < 0.65 FROM probrel_evaluation", "1")
}

func TestChangedColumnsOutdateTheResults(t *testing.T) {
	const selectStatus = "SELECT value FROM probrel_status() WHERE item = 'results'"
	db := newCrawl(t)
	db.MustQuery("SELECT probrel_classify('exclude=document.annotator')")
	db.MustExec("UPDATE document SET annotator = 'other', folder = 'other'")
	db.ExpectRows(selectStatus, "up to date")
	db.MustExec("INSERT INTO document (url, text, words, depth) VALUES ('new', 'a1 b2', 900, 1)")
	db.ExpectContains("SELECT probrel_classify('skip_training=true')", "classified 1 new or changed page")
	db.MustExec("UPDATE document SET depth = 1 - depth WHERE id % 4 = 0")
	db.ExpectContains(selectStatus, "out of date")
	db.MustQuery("SELECT probrel_classify('skip_training=true')")
	db.ExpectRows("SELECT ("+selectAccuracy+") > 0.93", "1")
	db.ExpectRows(selectStatus, "up to date")
	db.MustExec("ALTER TABLE document ADD embedding")
	db.ExpectContains(selectStatus, "out of date")
}

func TestTaskAndTargetOfOneNameKeepSeparateModels(t *testing.T) {
	db := newCrawl(t)
	db.MustExec("UPDATE label SET task = 'item.kind'", "CREATE TABLE item AS SELECT id, words AS size, iif(id % 4, words > 300, NULL) AS kind FROM document")
	db.MustQuery("SELECT probrel_classify('target=item.kind')")
	db.MustQuery("SELECT probrel_classify('task=item.kind')")
	db.ExpectRows("SELECT task, feature FROM cpd_feature ORDER BY feature", "item.kind depth; item.kind size; item.kind words")
	db.ExpectRows("SELECT item FROM probrel_explain(4, 'target=item.kind') WHERE kind = 'feature'", "size")
	db.MustQuery("SELECT probrel_drop('item.kind')")
	db.ExpectRows("SELECT count(*) FROM probrel_explain('page4', 'task=item.kind') WHERE item = 'words'", "1")
}

func TestOtherColumnsAreEvidenceForSeveralLabels(t *testing.T) {
	db := newCrawl(t)
	db.MustExec("INSERT INTO label (url, class) SELECT url, 'deep' FROM document WHERE id % 4 > 0 AND depth = 1")
	db.MustQuery("SELECT probrel_classify('multilabel=true')")
	db.ExpectRows(`SELECT class, avg((prob > 0.5) = iif(class = 'deep', depth = 1, class = expected)) > 0.93
		FROM posterior JOIN truth USING (url) JOIN document USING (url) WHERE truth.id % 4 = 0 GROUP BY class`, "deep 1; long 1; short 1")
	db.ExpectRows("SELECT abs(sum(amount) - ln(prob / (1 - prob))) < 1e-3, sum(item = 'depth') FROM probrel_explain('page4', 'class=deep')", "1 1")
}

func TestExclusionWithoutEffectIsRejected(t *testing.T) {
	db := newCrawl(t)
	db.ExpectError("SELECT probrel_classify('exclude=document.text')", "the text model reads this column")
	db.ExpectError("SELECT probrel_classify('exclude=link')", "use --without links")
}
