package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/probrel/probrel/bench/harness"
)

func newSyntheticSite(pageCount int) crawl {
	return crawl{pageCount: pageCount, classCount: 10, wordsPerLink: 20, labelInterval: 20}
}

var crawlColumns = []string{"pages", "classes", "links", "most in-links", "time", "CPU", "peak memory", "accuracy"}

// classifyCrawl times the whole job, from CSV to results, and returns the cells of crawlColumns.
func classifyCrawl(b *harness.Bench, c crawl) (harness.Result, []any, error) {
	pages, err := c.writeCSV(b)
	if err != nil {
		return harness.Result{}, nil, err
	}
	db := b.NewTempPath("crawl.db")
	defer os.Remove(pages)
	defer os.Remove(db)
	cost, err := b.RunCLI("classify", db, pages)
	if err != nil {
		return cost, nil, err
	}
	rows, err := b.Query(db, fmt.Sprintf(`SELECT (SELECT count(*) FROM link), (SELECT count(*) FROM link GROUP BY destination ORDER BY 1 DESC),
		round(100 * avg(class = 'class' || (substr(url, instr(url, '/p/') + 3) %% %d)), 1) FROM classification WHERE NOT labelled`, c.classCount))
	if err != nil {
		return cost, nil, err
	}
	return cost, []any{c.pageCount, c.classCount, rows[0][0], rows[0][1], cost.Wall, cost.CPU, cost.PeakMemory, rows[0][2]}, nil
}

func benchmarkScale(b *harness.Bench, args []string) error {
	pageCount := 1_000_000
	if len(args) > 0 {
		var err error
		pageCount, err = strconv.Atoi(args[0])
		if err != nil || pageCount < 10_000 {
			return fmt.Errorf("PAGES must be an integer of at least 10000, not %q", args[0])
		}
	}
	table := harness.NewTable(slices.Concat(crawlColumns, []string{"ratio to a tenth"})...)
	defer table.Print()
	var baseline time.Duration
	for _, size := range []int{pageCount / 10, pageCount} {
		site := newSyntheticSite(size)
		site.wordsPerLink = 500 / linksPerPage
		cost, cells, err := classifyCrawl(b, site)
		if err != nil {
			return err
		}
		if baseline == 0 {
			baseline = cost.Wall
		}
		table.AddRow(append(cells, harness.FormatRatio(cost.Wall, baseline))...)
	}
	return nil
}

func benchmarkExtremes(b *harness.Bench, _ []string) error {
	table := harness.NewTable(crawlColumns...)
	defer table.Print()
	hub := newSyntheticSite(100_001)
	hub.linksToFirstPage = true
	for _, c := range []crawl{newSyntheticSite(hub.pageCount), hub, {pageCount: 20_000, classCount: 1000, wordsPerLink: 20, labelInterval: 4}} {
		_, cells, err := classifyCrawl(b, c)
		if err != nil {
			return err
		}
		table.AddRow(cells...)
	}
	return nil
}
