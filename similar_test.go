package probrel_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
)

func TestKeywordsSeedClassifyAndSimilar(t *testing.T) {
	forEachDriver(t, func(t *testing.T, open func(path string) *sqlx.DB) {
		directory := t.TempDir()
		db, keywords := open(filepath.Join(directory, "site.db")), filepath.Join(directory, "keywords.csv")
		if err := os.WriteFile(keywords, []byte("class,keywords\nrecipe,\"oven, serves\"\nproduct,price\nnews,posted\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		result := requireSuccess(probrel.Classify(t.Context(), db, probrel.ClassifyOptions{Files: []string{siteFiles[0], keywords}}))(t)
		if result.Imported.KeywordCount != 4 || result.SeedCount == 0 || result.ClassifiedCount != 24 {
			t.Errorf("got %+v, expected 24 pages classified from the seeds of 4 keywords", result)
		}
		var products []string
		if err := db.Select(&products, "SELECT url FROM document WHERE html LIKE '%price%'"); err != nil {
			t.Fatal(err)
		}
		pages := requireSuccess(probrel.Similar(t.Context(), db, "product", probrel.SimilarOptions{Count: 2}))(t)
		if len(pages) != 2 || pages[0].Score < pages[1].Score || !slices.Contains(products, pages[0].URL) || !slices.Contains(products, pages[1].URL) {
			t.Errorf("got %v, expected two of %v, by descending score", pages, products)
		}
	})
}
