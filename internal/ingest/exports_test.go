//go:build ci

package ingest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func newDatabase(t *testing.T, paths ...string) *sqlx.DB {
	t.Helper()
	db := hosttest.ListHosts()[0].Open(t, "")
	for _, path := range paths {
		if _, err := db.Exec("SELECT probrel_import(?)", path); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func queryInt(t *testing.T, db *sqlx.DB, query string, args ...any) (n int) {
	t.Helper()
	if err := db.Get(&n, query, args...); err != nil {
		t.Fatal(err)
	}
	return n
}

func getExportPath(name string) string {
	return filepath.Join(os.Getenv("PROBREL_DATA"), "exports", name)
}

// The counts were taken with Python's csv, json and tarfile modules, and from the archives' own headers.
func TestEveryExport(t *testing.T) {
	counts := map[string]struct{ pages, links int }{
		"scrapy-items.csv":         {13, 0},
		"scrapy-items.jl":          {13, 0},
		"sf-all_inlinks-bom.csv":   {0, 307},
		"sf-internal_all-2022.csv": {105, 0},
		"sf-internal_all-2025.csv": {70, 0},
		"snap-celegans.txt":        {0, 764},
		"warcio-chunked.warc":      {1, 0},
		"warcio-example.warc.gz":   {1, 0},
		"wget-mirror.tar.gz":       {12, 0},
		"wget-site.warc.gz":        {13, 0},
	}
	for name, expected := range counts {
		db := newDatabase(t, getExportPath(name))
		pages, links := queryInt(t, db, "SELECT count(*) FROM document"), queryInt(t, db, "SELECT count(*) FROM probrel_file_link")
		if pages != expected.pages || links != expected.links {
			t.Errorf("%s: %d pages and %d links; expected %+v", name, pages, links, expected)
		}
	}
}

// The home page has four links: to a page, through a redirect, with a query and a fragment, and to a missing page.
func TestCrawlerFormatsGiveSameLinks(t *testing.T) {
	for _, name := range []string{"scrapy-items.csv", "scrapy-items.jl", "wget-mirror.tar.gz", "wget-site.warc.gz"} {
		const query = "SELECT count(*) FROM link WHERE origin = (SELECT min(id) FROM document WHERE html LIKE '%Café index%')"
		if actual := queryInt(t, newDatabase(t, getExportPath(name)), query); actual != 3 {
			t.Errorf("%s: the home page has %d links; expected 3", name, actual)
		}
	}
}

func TestScreamingFrogPagesClassifyFromAFewLabels(t *testing.T) {
	db := newDatabase(t, getExportPath("sf-internal_all-2025.csv"))
	db.MustExec(`CREATE TABLE truth AS
		SELECT url, class, row_number() OVER (PARTITION BY class ORDER BY id) AS n
		FROM document JOIN (SELECT 'blog' AS class UNION SELECT 'use-cases' UNION SELECT 'labs') ON url LIKE '%.io/' || class || '/%'`)
	db.MustExec("INSERT INTO label (url, class) SELECT url, class FROM truth WHERE n <= 3")
	db.MustExec("SELECT probrel_classify()")
	correctCount := queryInt(t, db, "SELECT count(*) FROM classification JOIN truth USING (url, class) WHERE NOT labelled")
	if all := queryInt(t, db, "SELECT count(*) FROM truth WHERE n > 3"); all < 20 || correctCount*10 < all*8 {
		t.Errorf("%d of %d are correct", correctCount, all)
	}
}

func TestDebianManualsImportWithTheirLinks(t *testing.T) {
	for directory, link := range map[string][2]string{
		"/usr/share/doc/python3.11/html":        {"library/os.html", "reference/compound_stmts.html"},
		"/usr/share/doc/postgresql-doc-15/html": {"sql-select.html", "queries-with.html"},
	} {
		top, _ := filepath.Glob(directory + "/*.html")
		nested, _ := filepath.Glob(directory + "/*/*.html")
		packed, _ := filepath.Glob(directory + "/*/*.html.gz")
		db, files := newDatabase(t, directory), len(top)+len(nested)+len(packed)
		pages, linking := queryInt(t, db, "SELECT count(*) FROM document"), queryInt(t, db, "SELECT count(DISTINCT origin) FROM link")
		if pages != files || linking < pages*99/100 {
			t.Errorf("%s: %d pages, of which %d have links; expected %d", directory, pages, linking, files)
		}
		const query = `SELECT count(*) FROM link JOIN document o ON o.id = origin JOIN document d ON d.id = destination
			WHERE o.url = ? AND d.url = ? AND prob_rel > 0`
		if queryInt(t, db, query, link[0], link[1]) != 1 {
			t.Errorf("%s: no link %v", directory, link)
		}
	}
}
