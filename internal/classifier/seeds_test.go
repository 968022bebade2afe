package classifier_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const countCorrectPages = "SELECT count(*), sum(substr(url, 1, 3) = class), sum(labelled) FROM classification"

func newSeededDatabase(t *testing.T, keywordRows string) sqltest.DB {
	db := sqltest.New(t)
	for _, topic := range []string{"cat", "dog", "owl"} {
		db.InsertTopic(topic, 40)
	}
	db.MustExec("INSERT INTO probrel_keyword (class, keyword) VALUES " + keywordRows)
	return db
}

func TestKeywordsAloneClassifyWithoutBecomingLabels(t *testing.T) {
	for _, option := range []string{"model=auto", "model=multinomial", "stem=true", "multilabel=true"} {
		db := newSeededDatabase(t, "('cat', 'catb'), ('dog', 'dogb'), ('owl', 'OWLB'), ('yak', 'absent')")
		db.ExpectContains("SELECT probrel_classify(?)", "classified 120 pages into 3 classes", option)
		db.ExpectRows(countCorrectPages, "120 120 0")
		db.ExpectRows("SELECT count(*) FROM label", "0")
		db.ExpectRows("SELECT probrel_predict_class('dogc dogd doge')", "dog")
		db.ExpectRows("SELECT count(*) FROM probrel_suggest('count=500')", "120")
		db.ExpectContains("SELECT probrel_classify()", `no page contains the keyword "absent" of the class "yak"`)
		db.ExpectError("SELECT probrel_evaluate()", "has 0 labelled pages")
	}
}

func TestLabelsOutweighWrongKeywords(t *testing.T) {
	db := newSeededDatabase(t, "('cat', 'dogb'), ('dog', 'owlb'), ('owl', 'catb')")
	for _, topic := range []string{"cat", "dog", "owl"} {
		db.LabelTopic(topic, 3)
	}
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows(countCorrectPages, "120 120 9")
}

func TestKeywordsAddAClassThatEvaluateDoesNotTest(t *testing.T) {
	db := newSeededDatabase(t, "('owl', 'owlb')")
	db.LabelTopic("cat", 5)
	db.LabelTopic("dog", 5)
	db.MustExec("SELECT probrel_classify()", "SELECT probrel_evaluate()")
	db.ExpectRows(countCorrectPages, "120 120 10")
	db.ExpectRows("SELECT pages, accuracy FROM probrel_evaluation", "10 1")
	db.ExpectRows("SELECT count(*) FROM probrel_evaluation_page WHERE url NOT IN (SELECT url FROM label)", "0")
}

// A held-out page whose label contradicts its text is predicted correctly only if that label reaches the seeds.
func TestHeldOutLabelsDoNotReachSeeds(t *testing.T) {
	db := newSeededDatabase(t, "('cat', 'catb'), ('dog', 'dogb')")
	db.LabelTopic("cat", 5)
	db.LabelTopic("dog", 5)
	db.MustExec("INSERT INTO label (url, class) VALUES ('cat-20', 'dog')", "SELECT probrel_evaluate()")
	db.ExpectRows("SELECT class FROM probrel_evaluation_page WHERE url = 'cat-20' AND chosen", "cat")
}

func TestChangedKeywordsOutdateResults(t *testing.T) {
	const selectIsOutdated = "SELECT count(*) FROM probrel_status() WHERE value LIKE '%out of date%'"
	db := newSeededDatabase(t, "('cat', 'catb'), ('dog', 'dogb')")
	db.MustExec("SELECT probrel_classify()", "INSERT INTO document (url, text) VALUES ('cat-new', 'catc catd')", "SELECT probrel_classify('skip_training=true')")
	db.ExpectRows("SELECT class FROM classification WHERE url = 'cat-new'", "cat")
	db.ExpectRows(selectIsOutdated, "0")
	db.MustExec("INSERT INTO probrel_keyword (class, keyword) VALUES ('owl', 'owlb')", "SELECT probrel_classify('skip_training=true')")
	db.ExpectRows(selectIsOutdated, "1")
}

func TestImportReplacesKeywordsOfListedClasses(t *testing.T) {
	const selectKeywords = "SELECT task, class, keyword FROM probrel_keyword ORDER BY 1, 2, 3"
	db := sqltest.New(t)
	importFile := func(name, content, option string) {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		db.ExpectContains("SELECT probrel_import(?, ?)", "keyword", path, option)
	}
	importFile("a.csv", "Class,Keywords\r\nfood,\" hot dog,oven,, oven\"\r\npet,cat\r\npet,dog\r\nempty,\r\n", "replace=false")
	db.ExpectRows(selectKeywords, "default food hot dog; default food oven; default pet cat; default pet dog")
	importFile("b.jsonl", `{"class": "pet", "keywords": ["fish", "bird"]}`, "replace=false")
	importFile("c.csv", "class,keywords\npet,ant\n", "task=other")
	db.ExpectRows(selectKeywords, "default food hot dog; default food oven; default pet bird; default pet fish; other pet ant")
	importFile("d.csv", "class,keywords\npet,bee\n", "replace=true")
	db.ExpectRows(selectKeywords, "default pet bee; other pet ant")
}

func TestSeedsGiveLessConfidenceThanLabels(t *testing.T) {
	const selectLogOdds = "SELECT ln(prob / (1 - prob)) FROM probrel_predict('dogc dogd doge') LIMIT 1"
	db := newSeededDatabase(t, "('cat', 'catb'), ('dog', 'dogb'), ('owl', 'owlb')")
	db.MustExec("SELECT probrel_classify()", "CREATE TABLE seeded AS "+selectLogOdds, "DELETE FROM probrel_keyword",
		"INSERT INTO label (url, class, prob) SELECT url, class, prob FROM probrel_training JOIN document ON id = doc", "SELECT probrel_classify()")
	db.ExpectRows("SELECT (SELECT * FROM seeded) / ("+selectLogOdds+") BETWEEN 0.3 AND 0.8", "1")
}
