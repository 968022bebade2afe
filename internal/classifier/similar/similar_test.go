package similar_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestSimilarRanksPagesOfOneLabelledClassFirst(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		for _, topic := range []string{"cat", "dog", "owl"} {
			db.InsertTopic(topic, 30)
		}
		db.LabelTopic("dog", 6)
		db.MustExec("CREATE VIEW owls AS SELECT url FROM document WHERE url GLOB 'owl*'", "PRAGMA query_only = 1")
		db.ExpectRows("SELECT count(*), sum(url GLOB 'dog*') FROM probrel_similar('dog', 'count=24')", "24 24")
		db.ExpectRows("SELECT count(*), sum(url IN (SELECT url FROM label)) FROM probrel_similar('dog')", "84 0")
		db.ExpectRows("SELECT count(*), sum(score < 0) FROM probrel_similar('dog', 'among=owls')", "30 30")
		db.ExpectRows("SELECT count(*) FROM probrel_similar(NULL)", "0")
		db.ExpectError("SELECT * FROM probrel_similar('Dog')", `of the class "Dog"; its classes are dog`)
		db.ExpectError("SELECT * FROM probrel_similar('dog', 'count=-1')", "count must be")
	})
}

func TestKeywordsMatchStemsAndAdjacentTerms(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()", `INSERT INTO document (url, text, html) VALUES
		('plural', 'grilled Hot Dogs', NULL), ('markup', NULL, '<p>mustard <b>hot</b> dog'), ('reversed', 'my dog is hot', NULL)`,
		"INSERT INTO probrel_keyword (class, keyword) VALUES ('food', 'hot dog'), ('none', 'dog hot'), ('pet/small', 'my')")
	db.ExpectRows("SELECT url FROM probrel_similar('food', 'count=2') ORDER BY 1", "markup; plural")
	db.ExpectRows("SELECT url FROM probrel_similar('pet', 'count=1')", "reversed")
	db.ExpectError("SELECT * FROM probrel_similar('none')", "no unlabelled page contains a keyword")
}
