package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/probrel/probrel/bench/harness"
)

// sparkTolerance is the maximum absolute difference between a number from Spark and one from SQLite.
const sparkTolerance = 1e-6

// sparkRow is the union of the columns of all result tables.
type sparkRow struct {
	ID          int64    `parquet:"id,optional"`
	URL         string   `parquet:"url,optional"`
	Class       string   `parquet:"class,optional"`
	Prob        float64  `parquet:"prob,optional"`
	Labelled    bool     `parquet:"labelled,optional"`
	Task        string   `parquet:"task,optional"`
	Origin      int64    `parquet:"origin,optional"`
	Destination int64    `parquet:"destination,optional"`
	Internal    *float64 `parquet:"internal_coherence"`
	External    *float64 `parquet:"external_coherence"`
	Strength    *float64 `parquet:"prob_rel"`
}

// cells maps a key that is the same in Spark and SQLite to each number in the results.
type cells map[[4]string]float64

// Tied classes may be in either order, so the top class is compared by its probability, and checked against the
// posterior.
const sqliteCellsQuery = `SELECT 'posterior', url, class, task, prob FROM posterior
	UNION ALL SELECT 'classification', url, labelled, task, sum(prob) FROM classification GROUP BY url
	UNION ALL SELECT key, o.url, d.url, '', value FROM link JOIN document AS o ON o.id = origin JOIN document AS d ON d.id = destination,
		json_each(json_object('internal', internal_coherence, 'external', external_coherence, 'strength', prob_rel)) WHERE value NOT NULL`

// compare runs the job in SQLite, and returns the maximum difference from Spark's results in outputDirectory.
func (j sparkJob) compare(b *harness.Bench, outputDirectory string) (pageCount int, difference float64, err error) {
	db, files := b.NewTempPath("spark.db"), j.files
	if j.sqliteFiles != nil {
		files = j.sqliteFiles
	}
	if _, err := b.RunCLI(slices.Concat([]string{"classify", db}, files, j.flags)...); err != nil {
		return 0, 0, err
	}
	expected, err := b.Query(db, sqliteCellsQuery)
	if err != nil {
		return 0, 0, err
	}
	actual, pageCount, err := readSparkCells(outputDirectory)
	if err != nil {
		return 0, 0, err
	}
	var worst []string
	for _, row := range expected {
		expectedValue, _ := strconv.ParseFloat(row[4], 64)
		cell, found := actual[[4]string(row)]
		if !found || math.IsNaN(cell) {
			return 0, 0, fmt.Errorf("SQLite has %v, and Spark has no such number", row)
		}
		if math.Abs(cell-expectedValue) > difference {
			difference, worst = math.Abs(cell-expectedValue), row
		}
	}
	switch {
	case len(actual) != len(expected) || len(expected) == 0:
		err = fmt.Errorf("Spark has %d numbers, and SQLite %d", len(actual), len(expected))
	case difference > sparkTolerance:
		err = fmt.Errorf("SQLite has %v, but Spark has %v", worst, actual[[4]string(worst)])
	}
	return pageCount, difference, err
}

func readSparkCells(outputDirectory string) (actual cells, pageCount int, err error) {
	actual, urls := cells{}, map[int64]string{}
	err = errors.Join(
		visitSparkRows(outputDirectory, "document", func(row sparkRow) error { urls[row.ID] = row.URL; return nil }),
		visitSparkRows(outputDirectory, "posterior", func(row sparkRow) error {
			actual[[4]string{"posterior", row.URL, row.Class, row.Task}] += row.Prob
			return nil
		}),
		visitSparkRows(outputDirectory, "classification", func(row sparkRow) error {
			if math.Abs(actual[[4]string{"posterior", row.URL, row.Class, row.Task}]-row.Prob) > sparkTolerance {
				return fmt.Errorf("the class of %s does not match its posterior", row.URL)
			}
			actual[[4]string{"classification", row.URL, map[bool]string{false: "0", true: "1"}[row.Labelled], row.Task}] += row.Prob
			return nil
		}),
		visitSparkRows(outputDirectory, "link", func(row sparkRow) error {
			for name, cell := range map[string]*float64{"internal": row.Internal, "external": row.External, "strength": row.Strength} {
				if cell != nil {
					actual[[4]string{name, urls[row.Origin], urls[row.Destination]}] += *cell
				}
			}
			return nil
		}))
	return actual, len(urls), err
}

func visitSparkRows(outputDirectory, table string, visit func(sparkRow) error) error {
	parts, err := filepath.Glob(filepath.Join(outputDirectory, table, "*.parquet"))
	for _, part := range parts {
		rows, readErr := parquet.ReadFile[sparkRow](part)
		for _, row := range rows {
			readErr = cmp.Or(readErr, visit(row))
		}
		err = cmp.Or(err, readErr)
	}
	return err
}
