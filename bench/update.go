package main

import (
	"fmt"

	"github.com/probrel/probrel/bench/harness"
)

// benchmarkUpdate edits pages with SQL, so that indexing is timed alone.
func benchmarkUpdate(b *harness.Bench, _ []string) error {
	table := harness.NewTable("set", "first classify", "its import and indexing", "indexing 1% again", "of the first classify", "of import and indexing")
	defer table.Print()
	for _, name := range []string{"webkb", "20news", "100,000 synthetic pages"} {
		files, err := findUpdateInputs(b, name)
		if err != nil {
			return err
		}
		db := b.NewTempPath("update.db")
		indexing, err := b.RunCLI(append([]string{"import", db}, files...)...)
		if err != nil {
			return err
		}
		learning, err := b.RunCLI("classify", db)
		if err != nil {
			return err
		}
		round := 0
		reindexing, err := b.MeasureMedian(func() (harness.Result, error) {
			round++
			edit := fmt.Sprintf("UPDATE document SET html = html || ' newly edited', text = text || ' newly edited' WHERE id %% 100 = %d", round%100)
			if _, err := b.RunCLI("sql", db, edit); err != nil {
				return harness.Result{}, err
			}
			return b.RunCLI("index", db)
		})
		if err != nil {
			return err
		}
		first := indexing.Add(learning).Wall
		table.AddRow(name, first, indexing.Wall, reindexing.Wall,
			harness.FormatPercent(reindexing.Wall.Seconds()/first.Seconds())+"%", harness.FormatPercent(reindexing.Wall.Seconds()/indexing.Wall.Seconds())+"%")
	}
	return nil
}

func findUpdateInputs(b *harness.Bench, name string) ([]string, error) {
	if name != "webkb" && name != "20news" {
		pages, err := newSyntheticSite(100_000).writeCSV(b)
		return []string{pages}, err
	}
	directory, err := harness.FindDataPath(name)
	return []string{directory + "/pages.csv.gz", directory + "/train.csv"}, err
}
