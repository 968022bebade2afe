package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/bench/harness"
)

// A run labels estimateLabelCount pages in three batches.
const estimateLabelCount, estimateBatchSize = 200, 67

// estimateRun compares the estimate of evaluate with the actual accuracy on the unlabelled pages.
type estimateRun struct{ actual, crossValidated, estimate, lowerBound, upperBound float64 }

// benchmarkEstimate takes the arguments [SEEDS [DATASET...]].
func benchmarkEstimate(b *harness.Bench, args []string) (err error) {
	seedCount, datasets := 20, []string{"webkb", "wcxb", "20news"}
	if len(args) > 0 {
		seedCount, err = strconv.Atoi(args[0])
		if err != nil || seedCount < 1 {
			return fmt.Errorf("SEEDS must be a positive integer, not %q", args[0])
		}
	}
	if len(args) > 1 {
		datasets = args[1:]
	}
	runsByDataset, err := runEstimates(b, datasets, seedCount)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "runs", "actual accuracy", "cross-validation", "estimate", "interval width", "coverage")
	defer table.Print()
	for _, dataset := range datasets {
		var sum estimateRun
		coveredCount := 0
		for _, run := range runsByDataset[dataset] {
			sum = estimateRun{sum.actual + run.actual, sum.crossValidated + run.crossValidated, sum.estimate + run.estimate,
				sum.lowerBound + run.lowerBound, sum.upperBound + run.upperBound}
			if run.lowerBound <= run.actual && run.actual <= run.upperBound {
				coveredCount++
			}
		}
		formatMean := func(total float64) string { return harness.FormatPercent(total / float64(seedCount)) }
		table.AddRow(dataset, seedCount, formatMean(sum.actual), formatMean(sum.crossValidated), formatMean(sum.estimate),
			formatMean(sum.upperBound-sum.lowerBound), formatMean(float64(coveredCount)))
	}
	return nil
}

// runEstimates imports each of datasets once, and calls runEstimate on a copy for each seed. It logs each run to standard error.
func runEstimates(b *harness.Bench, datasets []string, seedCount int) (map[string][]estimateRun, error) {
	runsByDataset, importedByDataset, db := map[string][]estimateRun{}, map[string][]byte{}, b.NewTempPath("estimate.db")
	for seed := range uint64(seedCount) {
		for _, dataset := range datasets {
			if seed == 0 {
				path, err := runOnDataset(b, "import", dataset)
				if err == nil {
					importedByDataset[dataset], err = os.ReadFile(path)
				}
				if err != nil {
					return nil, err
				}
			}
			if err := os.WriteFile(db, importedByDataset[dataset], 0o600); err != nil {
				return nil, err
			}
			run, err := runEstimate(b, db, dataset, seed)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(os.Stderr, "%s, seed %d: %+.3v\n", dataset, seed, run)
			runsByDataset[dataset] = append(runsByDataset[dataset], run)
		}
	}
	return runsByDataset, nil
}

// runEstimate labels the pages that suggest selects from a random 70% of dataset. Those and the audit sample depend on seed.
func runEstimate(b *harness.Bench, db, dataset string, seed uint64) (estimateRun, error) {
	truth, err := readLabelling(dataset, "train.csv", "test.csv")
	if err != nil {
		return estimateRun{}, err
	}
	loop := suggestLoop{db: db, task: fmt.Sprint("run", seed), pool: labelling{}, labelCount: estimateLabelCount, batchSize: estimateBatchSize}
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded on purpose
	for _, url := range slices.Sorted(maps.Keys(truth)) {
		if random.Float64() < 0.7 {
			loop.pool[url] = truth[url]
		}
	}
	if err := loop.run(b, func(labelling) error { return nil }); err != nil {
		return estimateRun{}, err
	}
	for _, command := range []string{"evaluate", "classify"} {
		if _, err := b.RunCLI(command, db, "--task", loop.task); err != nil {
			return estimateRun{}, err
		}
	}
	return readEstimateRun(b, db, truth)
}

func readEstimateRun(b *harness.Bench, db string, truth labelling) (run estimateRun, err error) {
	predictions, err := b.Query(db, "SELECT url, class FROM classification WHERE NOT labelled")
	if err != nil {
		return run, err
	}
	predicted := parseLabelling(predictions)
	_, unlabelled := truth.partition(func(url string) bool { return predicted[url] != nil })
	run.actual = unlabelled.computeScores(predicted).Accuracy
	rows, err := b.Query(db, `SELECT folds.accuracy, estimate.accuracy, lower_bound, upper_bound
		FROM probrel_evaluation AS folds JOIN probrel_evaluation_estimate AS estimate USING (task, model)`)
	if err != nil {
		return run, err
	}
	_, err = fmt.Sscan(strings.Join(rows[0], " "), &run.crossValidated, &run.estimate, &run.lowerBound, &run.upperBound)
	return run, err
}
