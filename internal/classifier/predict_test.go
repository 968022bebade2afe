package classifier_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const predictPetSQL = "SELECT class, round(prob, 6) FROM probrel_predict('whiskers meows barks leashes') ORDER BY 1"

// createLinkedPets returns the database sqltest.Pets at path, with links and a table boost.
func createLinkedPets(t *testing.T, path string) sqltest.DB {
	db := sqltest.OpenFile(t, path)
	db.MustExec(sqltest.Pets...)
	db.MustExec("INSERT INTO link (origin, destination, prob_rel) VALUES (1, 2, 0.5), (2, 1, 0.9), (1, 4, 0.2), (4, 3, 0.3)",
		"CREATE TABLE boost (term TEXT, class TEXT, weight REAL)", "INSERT INTO boost VALUES ('meows', 'cat', 0.5), ('barks', 'dog', 0.25)")
	return db
}

func TestPredictionsChangeOnlyWithClassify(t *testing.T) {
	userModel := writeFile(t, "boosted.pdl", `use boosted(term, class) FROM boost PROB weight;
		p_c_d SUM(Class, Doc) :- termDoc_classify(Term, Doc) & boosted(Term, Class);`)
	for _, options := range [][]any{
		{"model=multinomial", "stem=false"}, {"model=multinomial", "stem=true"}, {"model=bernoulli", "multilabel=true"},
		{"model=knn", nil}, {"model=turtle-croft", nil}, {"model=flat-bn", nil}, {"model=prm-eu", nil},
		{"model=auto", nil}, {"model=svm", "stem=true"}, {"model=" + userModel, nil},
	} {
		path := filepath.Join(t.TempDir(), "pets.db")
		db := createLinkedPets(t, path)
		db.MustQuery("SELECT probrel_classify(?, ?)", options...)
		expected := db.MustQuery(predictPetSQL)
		for _, change := range []string{
			"DELETE FROM document WHERE url = 'c1'; DELETE FROM boost WHERE class = 'cat'",
			"SELECT probrel_index()",
			"UPDATE document SET text = 'meows meows' WHERE url = 'd1'; DELETE FROM label WHERE url = 'd2'",
			"SELECT probrel_index('rebuild=true')",
			"DELETE FROM document WHERE url IN ('d1', 'c2'); SELECT probrel_classify('task=other')",
		} {
			db.MustExec(change)
			for name, connection := range map[string]sqltest.DB{"open": db, "new": sqltest.OpenFile(t, path)} {
				if actual := connection.MustQuery(predictPetSQL); actual != expected {
					t.Errorf("%v, %s connection after %q: predicted %s, expected %s", options, name, change, actual, expected)
				}
			}
		}
	}
}

func TestStoredViewCallsPredictClass(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(sqltest.Pets...)
		db.MustExec("UPDATE label SET class = 'pet/' || class", "SELECT probrel_classify('model=svm')", "PRAGMA trusted_schema = OFF",
			"CREATE TABLE inbox (body)", "INSERT INTO inbox VALUES ('it purrs'), ('it barks'), (NULL)",
			"CREATE VIEW filed AS SELECT coalesce(probrel_predict_class(body), 'none') FROM inbox")
		db.ExpectRows("SELECT * FROM filed", "pet/cat; pet/dog; none")
		db.ExpectError("CREATE INDEX by_class ON inbox (probrel_predict_class(body))", "non-deterministic")
		db.ExpectError("SELECT probrel_predict_class()", "requires the text")
	})
}

func TestClassifyRemovesDeletedPageFromStoredModel(t *testing.T) {
	for _, model := range []string{"model=auto", "model=multinomial"} {
		path := filepath.Join(t.TempDir(), "pets.db")
		db := createLinkedPets(t, path)
		db.MustQuery("SELECT probrel_classify(?)", model)
		db.MustExec("DELETE FROM document WHERE url = 'c1'", "SELECT probrel_index()", "SELECT probrel_classify()", "VACUUM")
		content, err := os.ReadFile(path)
		if err != nil || bytes.Contains(content, []byte("whiskers")) || !bytes.Contains(content, []byte("purrs")) {
			t.Errorf("%s: expected the file to have the term purrs and not whiskers (%v)", model, err)
		}
	}
}
