package index_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
	"github.com/probrel/probrel/schema"
)

// editor generates random SQL statements that modify a small crawl.
type editor struct{ *rand.Rand }

func (e editor) generateURL() string {
	page := e.IntN(7)
	return fmt.Sprintf([]string{"http://s/%d", "http://s/%d", "http://s/%d", "http://S/%d", "http://s/%d/index.html"}[e.IntN(5)], page)
}

func (e editor) generateWords() string {
	words := make([]string, e.IntN(5))
	for i := range words {
		words[i] = fmt.Sprint("w", e.IntN(1+e.IntN(40)))
	}
	return strings.Join(words, " ")
}

func (e editor) generateHTML() string {
	var html strings.Builder
	for range e.IntN(4) {
		fmt.Fprintf(&html, `<section>%s <a href="%s">%s</a></section><hr>`, e.generateWords(), e.generateURL(), e.generateWords())
	}
	return html.String()
}

func (e editor) generateEdit() string {
	switch url := e.generateURL(); e.IntN(11) {
	case 0, 1, 2:
		return fmt.Sprintf("INSERT INTO document (url, html) VALUES ('%s', '%s') ON CONFLICT (url) DO UPDATE SET html = excluded.html", url, e.generateHTML())
	case 3:
		return fmt.Sprintf("INSERT OR REPLACE INTO document (url, html) VALUES ('%s', '%s')", url, e.generateHTML())
	case 4:
		return fmt.Sprintf("INSERT OR REPLACE INTO document (id, url, text) VALUES (%d, '%s', '%s')", e.IntN(12)-1, url, e.generateWords())
	case 5:
		return fmt.Sprintf("DELETE FROM document WHERE url = '%s'", url)
	case 6:
		return fmt.Sprintf("UPDATE OR REPLACE document SET url = '%s' WHERE url = '%s'", url, e.generateURL())
	case 7, 8:
		return fmt.Sprintf("INSERT OR REPLACE INTO probrel_file_link VALUES ('%s', '%s', '%s', nullif(%d, 2) / 2.0)", url, e.generateURL(), e.generateWords(), e.IntN(3))
	case 9:
		return fmt.Sprintf("DELETE FROM probrel_file_link WHERE origin = '%s'", url)
	}
	return fmt.Sprintf("INSERT OR REPLACE INTO probrel_redirect VALUES ('%s', '%s')", e.generateURL(), e.generateURL())
}

var termQueries = []string{
	"SELECT doc, term, n FROM term_doc ORDER BY 1, 2",
	"SELECT doc, term, n FROM document CROSS JOIN term_doc ON doc = id ORDER BY 1, 2",
	`WITH RECURSIVE word(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM word LIMIT 40)
		SELECT doc, term, n FROM word CROSS JOIN term_doc ON term = 'w' || i ORDER BY 1, 2`,
}

func TestIncrementalUpdatesEqualOneUpdate(t *testing.T) {
	for seed := range uint64(20) {
		e := editor{rand.New(rand.NewPCG(seed, 0))}
		directory := t.TempDir()
		stepwisePath, batchPath := directory+"/stepwise.db", directory+"/fresh.db"
		stepwise, batch := sqltest.OpenFile(t, stepwisePath), sqltest.OpenFile(t, batchPath)
		stepwise.MustExec("BEGIN", updateSQL)
		batch.MustExec("BEGIN", updateSQL)
		if seed%2 == 1 { // A high id makes the crawl seem large, so that addresses are looked up on demand.
			const insertSQL = "INSERT INTO document (id, url) VALUES (1000000, 'last')"
			stepwise.MustExec(insertSQL)
			batch.MustExec(insertSQL)
		}
		for range 60 {
			edit := e.generateEdit()
			stepwise.MustExec(edit)
			batch.MustExec(edit)
			if e.IntN(3) == 0 {
				stepwise.MustExec(updateSQL)
			}
		}
		batch.MustExec(updateSQL, "COMMIT")
		expectedTerms := batch.MustQuery(termQueries[0])
		for _, step := range []string{"SELECT 'not indexed yet'", updateSQL} {
			stepwise.MustExec(step)
			for _, sql := range termQueries {
				stepwise.ExpectRows(sql, expectedTerms)
			}
		}
		stepwise.MustExec("COMMIT")
		for _, sql := range []string{"SELECT * FROM link", "SELECT * FROM probrel_length", unresolvedCountSQL} {
			stepwise.ExpectRows(sql, batch.MustQuery(sql))
		}
		actual, expected := formatField(t, conntest.Open(t, stepwisePath), index.Anchor), formatField(t, conntest.Open(t, batchPath), index.Anchor)
		if actual != expected || t.Failed() {
			t.Fatalf("seed %d: anchors\nactual: %s\nexpected: %s", seed, actual, expected)
		}
	}
}

func TestOldAndRecentUnresolvedLinksResolveToNewPage(t *testing.T) {
	const insertSQL = `WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT ?2)
		INSERT INTO document (url, html) SELECT 'http://s/' || ?1 || (i / 100), group_concat('<a href=/target' || (i % 100) || '>x</a>') FROM n GROUP BY i / 100`
	db := sqltest.New(t)
	db.MustExec(updateSQL)
	for batch, linkCount := range []int{100, 100, 9000, 100} {
		db.MustQuery(insertSQL, fmt.Sprint(batch, "-"), linkCount)
		db.MustExec(updateSQL)
	}
	db.ExpectRows("SELECT count(*) FROM probrel_recent_target", "100")
	db.MustExec("INSERT INTO document (url) VALUES ('http://s/target7/')", updateSQL)
	db.ExpectRows("SELECT count(*) FROM link", "93")
}

func TestOnDemandAddressesEqualLoadedAddresses(t *testing.T) {
	e, path := editor{rand.New(rand.NewPCG(1, 0))}, t.TempDir()+"/addresses.db"
	writer := sqltest.OpenFile(t, path)
	writer.MustExec("BEGIN", updateSQL)
	for range 40 {
		writer.MustExec(e.generateEdit())
	}
	writer.MustExec(updateSQL, "COMMIT")
	db := must(schema.Open(conntest.Open(t, path), schema.Location{}))
	loaded, foundCount := must(index.LoadAddresses(db)), 0
	for range 100 {
		url, onDemand := e.generateURL(), must(index.OpenAddresses(db))
		expected, isExpected := loaded.Find(url)
		actual, isFound := onDemand.Find(url)
		if isFound != isExpected || isFound && onDemand.Docs[actual] != loaded.Docs[expected] || onDemand.Err() != nil {
			t.Fatalf("%s resolves to %v of %v, expected %v of %v; error %v", url, actual, onDemand.Docs, expected, loaded.Docs, onDemand.Err())
		}
		if isFound {
			foundCount++
		}
	}
	if foundCount < 20 {
		t.Errorf("only %d URLs resolve", foundCount)
	}
}

// formatField returns the term counts of field for every page, as text.
func formatField(t *testing.T, conn host.Conn, field index.Field) string {
	t.Helper()
	reader := must(index.Open(conn, "main", false))
	docs := must(reader.Docs())
	rows := must(reader.ReadRows(field, docs))
	pages := make([]string, len(docs))
	for i := range docs {
		counts := map[string]bool{}
		for offset := rows.Start[i]; offset < rows.Start[i+1]; offset++ {
			counts[fmt.Sprint(must(reader.ReadTermText(rows.Term[offset])), "=", rows.N[offset])] = true
		}
		pages[i] = strings.Join(slices.Sorted(maps.Keys(counts)), " ")
	}
	return strings.Join(pages, "; ")
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
