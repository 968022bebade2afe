package suggest_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestSuggestStartsWithDiversePages(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()", `WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < 59)
		INSERT INTO document (url, text) SELECT 't' || (i / 20) || '-' || i, 'topic' || (i / 20) || ' about' || (i / 20) || ' own' || i FROM n`)
	const selectTopics = "SELECT substr(url, 1, 2) FROM probrel_suggest(?, 'stem=true') ORDER BY 1"
	db.MustExec("PRAGMA query_only = 1")
	db.ExpectRows(selectTopics, "t0; t1; t2", "count=3")
	db.MustExec("PRAGMA query_only = 0", "INSERT INTO label (url, class) VALUES ('t0-0', 'first')")
	db.ExpectRows(selectTopics, "t1; t2", "count=2")
}

func TestSuggestReadsStoredModel(t *testing.T) {
	for _, corruption := range []string{
		"UPDATE probrel_term_weight SET weights = x'ff'", "UPDATE probrel_ranking SET data = x'ff' WHERE chunk = 0", "DELETE FROM probrel_ranking WHERE chunk = 0",
	} {
		db := sqltest.New(t)
		db.MustExec(sqltest.Pets...)
		db.MustExec("SELECT probrel_classify()", corruption)
		db.ExpectError("SELECT * FROM probrel_suggest()", "corrupt")
		db.MustExec("SELECT probrel_classify()")
		db.ExpectRows("SELECT count(*) FROM probrel_suggest()", "2")
	}
}

func TestSuggestPrefersUncertainPages(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec(`INSERT INTO document (url, text) VALUES ('c4', 'cat meows'), ('d4', 'dog fetches'), ('c5', 'purrs whiskers'), ('d5', 'barks leash'),
		('b1', 'bird sings'), ('b2', 'bird flies sings'), ('b3', 'bird flies')`)
	db.ExpectRows("SELECT url GLOB 'b*' FROM probrel_suggest('count=1')", "1")
	db.ExpectRows("SELECT count(DISTINCT url), sum(url IN (SELECT url FROM label)) FROM probrel_suggest()", "9 0")
	db.MustExec("CREATE VIEW few AS SELECT 'c1' AS url UNION SELECT 'd4'")
	db.ExpectRows("SELECT url FROM probrel_suggest('among=few')", "d4")
	db.ExpectError("SELECT * FROM probrel_suggest('count=0')", "count must be from 1")
	db.ExpectError("SELECT * FROM probrel_suggest('among=missing')", "a table or view with a column url")
}

func TestSuggestPrefersPagesWithText(t *testing.T) {
	db := sqltest.New(t)
	for _, topic := range []string{"cat", "dog"} {
		db.InsertTopic(topic, 20)
		db.LabelTopic(topic, 2)
	}
	db.MustExec("INSERT INTO document (url) SELECT 'https://site.example/' || id FROM document")
	const countEmptySQL = "SELECT count(*), sum(url GLOB 'https:*') FROM probrel_suggest('count=5')"
	db.ExpectRows(countEmptySQL, "5 0")
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows(countEmptySQL, "5 0")
	db.ExpectRows("SELECT count(*) FROM probrel_suggest('count=100')", "76")
}
