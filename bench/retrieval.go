package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/probrel/probrel/bench/harness"
)

// Each query has three terms from fixed positions of a post, so that it mixes common and rare terms as text does.
const searchSetup = `CREATE TABLE qterm(term TEXT, query INTEGER); CREATE INDEX qterm_query ON qterm(query);
	INSERT INTO qterm SELECT term, id / 90 FROM (
		SELECT id, term, row_number() OVER (PARTITION BY id ORDER BY hex(substr(term, -2)) || term) AS position
		FROM document, probrel_terms(text) WHERE id % 90 = 0 AND term NOT GLOB '*[^a-z]*') WHERE position IN (5, 15, 25);
	SELECT probrel_run('search', 'include "crawl"; include "bm25";')`

func benchmarkBM25(b *harness.Bench, _ []string) error {
	directory, err := harness.FindDataPath("20news")
	if err != nil {
		return err
	}
	db := b.NewTempPath("search.db")
	if _, err := b.RunCLI("import", db, filepath.Join(directory, "pages.csv.gz")); err != nil {
		return err
	}
	// FTS5 indexes the same terms, so that both rank the same matches.
	const fullText = `CREATE VIRTUAL TABLE fts USING fts5(body, content=''); INSERT INTO fts(rowid, body)
		SELECT id, (SELECT group_concat(replace(hex(zeroblob(n)), '00', term || ' '), '') FROM term_doc WHERE doc = id) FROM document`
	if _, err := b.RunSQL(harness.ViaModernc, db, searchSetup, fullText, "INSERT INTO fts(fts) VALUES ('optimize')"); err != nil {
		return err
	}
	queries, err := b.Query(db, "SELECT query, group_concat(term, ' ') FROM qterm GROUP BY query")
	if err != nil {
		return err
	}
	var ruleQueries, ftsQueries []string
	for _, query := range queries {
		ruleQueries = append(ruleQueries, fmt.Sprintf("SELECT doc, prob FROM bm25 WHERE query = %s ORDER BY prob DESC LIMIT 10", query[0]))
		ftsQueries = append(ftsQueries, fmt.Sprintf(`SELECT rowid, bm25(fts) FROM fts WHERE fts MATCH '"%s"' ORDER BY 2 LIMIT 10`,
			strings.ReplaceAll(query[1], " ", `" OR "`)))
	}
	table := harness.NewTable("interface", "a query by rules", "FTS5", "ratio")
	defer table.Print()
	for _, via := range []harness.Interface{harness.ViaExtension, harness.ViaModernc} { // mattn has no FTS5 by default
		rules, err := b.MeasureMedian(func() (harness.Result, error) { return b.RunSQL(via, db, ruleQueries...) })
		if err != nil {
			return err
		}
		fts, err := b.MeasureMedian(func() (harness.Result, error) { return b.RunSQL(via, db, ftsQueries...) })
		if err != nil {
			return err
		}
		table.AddRow(via, rules.DivideBy(len(ruleQueries)).Wall, fts.DivideBy(len(ruleQueries)).Wall, harness.FormatRatio(rules.Wall, fts.Wall))
	}
	return nil
}
