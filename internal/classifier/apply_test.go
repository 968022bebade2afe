package classifier_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestSkipTrainingClassifiesOnlyNewAndChangedPages(t *testing.T) {
	const (
		skipSQL       = "SELECT probrel_classify('skip_training=true')"
		selectModel   = "SELECT class, prob FROM probrel_predict('cat barks purrs')"
		selectResult  = "SELECT class, prob FROM posterior WHERE url = 'c3'"
		selectClasses = "SELECT url, class, labelled FROM classification ORDER BY 1"
		selectStatus  = "SELECT value FROM probrel_status WHERE item = 'results'"
	)
	for _, model := range []string{"auto", "svm", "multinomial"} {
		db := sqltest.New(t)
		db.MustExec(sqltest.Pets...)
		db.ExpectError(skipSQL, "nothing is classified yet")
		db.MustQuery("SELECT probrel_classify(?)", "model="+model)
		expectedModel, expectedResult := db.MustQuery(selectModel), db.MustQuery(selectResult)
		db.MustExec("INSERT INTO document (url, text) VALUES ('new', 'dog barks')", "UPDATE document SET text = 'cat meows' WHERE url = 'd3'", "SELECT probrel_index()")
		db.ExpectContains(skipSQL, "classified 2 new or changed pages with the stored model "+model)
		db.ExpectRows(selectClasses, "c1 cat 1; c2 cat 1; c3 cat 0; d1 dog 1; d2 dog 1; d3 cat 0; new dog 0")
		db.ExpectRows(selectStatus, "up to date")

		db.MustExec("DELETE FROM document WHERE url = 'd3'", "DELETE FROM label WHERE url = 'd1'", "INSERT INTO label (url, class) VALUES ('new', 'cat')", skipSQL)
		db.ExpectRows(selectClasses, "c1 cat 1; c2 cat 1; c3 cat 0; d1 dog 0; d2 dog 1; new cat 1")
		db.ExpectRows(selectStatus, "out of date: run classify")
		db.ExpectRows(selectModel, expectedModel)
		db.ExpectRows(selectResult, expectedResult)

		db.ExpectError("SELECT probrel_classify('skip_training=true', 'stem=true')", "stored options")
		db.MustExec("INSERT INTO label (url, class) VALUES ('c3', 'bird')")
		db.ExpectError(skipSQL, `"bird", which is not a class of the stored model`)
	}
}

func TestAmongRestrictsTaskToListedPages(t *testing.T) {
	for _, model := range []string{"model=auto", "model=multinomial"} {
		db := sqltest.New(t)
		db.MustExec(sqltest.Pets...)
		db.MustExec("INSERT INTO document (url, text) VALUES ('b1', 'bird sings')", "INSERT INTO label (url, class) VALUES ('b1', 'bird')",
			"CREATE VIEW subset AS SELECT url FROM document WHERE url NOT IN ('b1', 'c3')")
		db.MustQuery("SELECT probrel_classify(?, 'among=subset', 'exclude=document.date')", model)
		db.ExpectContains("SELECT probrel_classify()", "classified 1 page into 2 classes")
		db.ExpectContains("SELECT options FROM probrel_task", `"among=subset","exclude=document.date"`)
		db.ExpectRows("SELECT url, class FROM classification WHERE NOT labelled", "d3 dog")
		db.ExpectRows("SELECT url FROM probrel_suggest()", "d3")
		db.ExpectError("SELECT * FROM probrel_explain('c3')", "from the table subset")
		db.MustExec("SELECT probrel_evaluate('folds=2')")
		db.ExpectRows("SELECT pages FROM probrel_evaluation", "4")
		db.ExpectContains("SELECT probrel_classify('among=')", "classified 2 pages into 3 classes")
	}
}
