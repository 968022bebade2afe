package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"github.com/probrel/probrel/bench/harness"
)

func benchmarkInference(b *harness.Bench, args []string) error {
	args = append(args, "", "", "")
	size, _ := strconv.Atoi(args[1])
	seedCount, _ := strconv.Atoi(args[2])
	return solveFamilies(b, args[0], cmp.Or(seedCount, 10), func(f family) int { return cmp.Or(size, f.defaultSize) })
}

func benchmarkLargestPrograms(b *harness.Bench, args []string) error {
	return solveFamilies(b, cmp.Or(args...), 3, func(f family) int { return f.maxSize })
}

// solveFamilies runs the family name, or every family if name is empty. A failure does not stop the other families.
func solveFamilies(b *harness.Bench, name string, seedCount int, size func(family) int) error {
	table := harness.NewTable("family", "size", "seeds", "median", "slowest", "its CPU time", "its memory")
	defer table.Print()
	var failures []error
	for _, f := range families {
		if name != "" && name != f.name {
			continue
		}
		results, err := solveSeeds(b, f, size(f), seedCount)
		failures = append(failures, err)
		if err == nil {
			slowest := results[seedCount-1]
			table.AddRow(f.name, size(f), seedCount, results[seedCount/2].Wall, slowest.Wall, slowest.CPU, slowest.PeakMemory)
		}
	}
	return errors.Join(failures...)
}

// solveSeeds returns the runs in increasing order of wall time.
func solveSeeds(b *harness.Bench, f family, size, seedCount int) ([]harness.Result, error) {
	results, path := make([]harness.Result, seedCount), b.NewTempPath("program.pl")
	for seed := range results {
		w := &programWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		f.write(w, size)
		err := os.WriteFile(path, []byte(w.String()), 0o600)
		if err == nil {
			results[seed], err = b.WithSingleRun().RunCLI("run", path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, seed %d: %w", f.name, seed, err)
		}
	}
	slices.SortFunc(results, func(a, b harness.Result) int { return cmp.Compare(a.Wall, b.Wall) })
	return results, nil
}

// Each graph has edges from node i to the expressions first and second, modulo nodeCount.
var closureCases = []struct {
	name, first, second, filter string
	nodeCount                   int
}{
	{"from one node of a chain", "i + 1", "i + 1", " WHERE x = 0", 300_000},
	{"from one node of a wide graph", "2 * i + 1", "7919 * i + 3", " WHERE x = 0", 300_000},
	{"all pairs", "i + 1", "31 * i + 3", "", 700},
}

func benchmarkDatalog(b *harness.Bench, _ []string) error {
	table := harness.NewTable("reachability", "by rules", "by a recursive CTE", "ratio")
	defer table.Print()
	for _, c := range closureCases {
		db := b.NewTempPath("graph.db")
		if _, err := b.WithSingleRun().RunSQL(harness.ViaMattn, db, "CREATE TABLE edge(x INTEGER, y INTEGER, PRIMARY KEY (x, y)) WITHOUT ROWID",
			fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT %d)
				INSERT INTO edge SELECT i, (%s) %% %[1]d FROM n UNION SELECT i, (%[3]s) %% %[1]d FROM n`, c.nodeCount, c.first, c.second),
			"SELECT probrel_run('paths', 'path(X, Y) :- edge(X, Y); path(X, Z) :- path(X, Y) & edge(Y, Z);')"); err != nil {
			return err
		}
		var times [2]harness.Result
		for i, query := range []string{"SELECT count(*) FROM path" + c.filter, "WITH RECURSIVE p(x, y) AS (SELECT x, y FROM edge" + c.filter +
			" UNION SELECT p.x, edge.y FROM p JOIN edge ON edge.x = p.y) SELECT count(*) FROM p"} {
			var err error
			times[i], err = b.MeasureMedian(func() (harness.Result, error) { return b.WithSingleRun().RunSQL(harness.ViaMattn, db, query) })
			if err != nil {
				return err
			}
		}
		table.AddRow(c.name, times[0].Wall, times[1].Wall, harness.FormatRatio(times[0].Wall, times[1].Wall))
	}
	return nil
}
