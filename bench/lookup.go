package main

import (
	"fmt"
	"time"

	"github.com/probrel/probrel/bench/harness"
)

func benchmarkLookup(b *harness.Bench, _ []string) error {
	const lookupCount = 2000
	// Each query is formatted with a page's URL and its id.
	queries := [][2]string{
		{"classification by url", "SELECT * FROM classification WHERE url = '%[1]s'"},
		{"posterior by url", "SELECT * FROM posterior WHERE url = '%[1]s'"},
		{"term_doc by doc", "SELECT sum(n) FROM term_doc WHERE doc = %[2]d"},
		{"term_doc by an absent term", "SELECT sum(n) FROM term_doc WHERE term = 'absent%[2]d'"},
	}
	sizes, costs := []int{10_000, 100_000}, make([][]time.Duration, len(queries))
	for _, size := range sizes {
		db := b.NewTempPath("lookup.db")
		pages, err := newSyntheticSite(size).writeCSV(b)
		if err != nil {
			return err
		}
		if _, err := b.RunCLI("classify", db, pages, "--model", "multinomial"); err != nil {
			return err
		}
		for i, query := range queries {
			statements := make([]string, lookupCount)
			for j := range statements {
				page := j * 7919 % size
				statements[j] = fmt.Sprintf(query[1], newSyntheticSite(size).formatURL(page), page+1)
			}
			cost, err := b.MeasureMedian(func() (harness.Result, error) { return b.RunSQL(harness.ViaMattn, db, statements...) })
			if err != nil {
				return err
			}
			costs[i] = append(costs[i], cost.DivideBy(lookupCount).Wall)
		}
	}
	table := harness.NewTable("query", "10,000 pages", "100,000 pages", "ratio")
	defer table.Print()
	for i, query := range queries {
		table.AddRow(query[0], costs[i][0], costs[i][1], harness.FormatRatio(costs[i][1], costs[i][0]))
	}
	return nil
}
