package main

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/probrel/probrel/bench/harness"
)

const (
	suggestBatchSize  = 50
	suggestLimit      = 500
	randomSampleCount = 3
)

func benchmarkSuggest(b *harness.Bench, _ []string) error {
	e, err := loadPredefinedSplits("webkb", "")
	if err != nil {
		return err
	}
	table := harness.NewTable("labels", "chosen", "accuracy", "macro F1")
	defer table.Print()
	pool, test := e.runs[0][0].train, e.runs[0][0].test
	addRow := func(strategy string, trainingSets ...labelling) error {
		e.runs = nil
		for _, train := range trainingSets {
			e.runs = append(e.runs, []fold{{train, test}})
		}
		scores, _, err := e.evaluate(b, newProbrelClassifier(b.WithSingleRun()))
		table.AddRow(len(trainingSets[0]), strategy, harness.FormatPercent(scores.Accuracy), harness.FormatPercent(scores.MacroF1))
		return err
	}
	for _, size := range []int{suggestLimit, 2 * suggestLimit} {
		if err := addRow(fmt.Sprintf("at random, mean of %d", randomSampleCount), pool.drawSamples(size)...); err != nil {
			return err
		}
	}
	loop := suggestLoop{db: b.NewTempPath("suggest.db"), task: "default", pool: pool, labelCount: suggestLimit, batchSize: suggestBatchSize}
	if _, err := b.RunCLI("import", loop.db, e.files[0]); err != nil {
		return err
	}
	return loop.run(b, func(trainingLabels labelling) error {
		if len(trainingLabels)%100 != 0 {
			return nil
		}
		return addRow("by suggest", trainingLabels)
	})
}

func (l labelling) drawSamples(size int) (samples []labelling) {
	urls := slices.Sorted(maps.Keys(l))
	for seed := range uint64(randomSampleCount) {
		sample := labelling{}
		for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(urls))[:size] { //nolint:gosec // seeded on purpose
			sample[urls[i]] = l[urls[i]]
		}
		samples = append(samples, sample)
	}
	return samples
}

// suggestLoop labels labelCount pages of db in batches. suggest is restricted to pool, which has the true labels.
type suggestLoop struct {
	db, task              string
	pool                  labelling
	labelCount, batchSize int
}

func (l suggestLoop) run(b *harness.Bench, afterBatch func(trainingLabels labelling) error) error {
	file, err := l.pool.writeCSV(b)
	if err != nil {
		return err
	}
	if _, err := b.RunCLI("import", l.db, file, "--table", "pool"); err != nil {
		return err
	}
	trainingLabels := labelling{}
	for remaining := l.labelCount; remaining > 0; remaining -= l.batchSize {
		result, err := b.RunCLI("suggest", l.db, "--task", l.task, "--among", "pool", "--count", fmt.Sprint(min(remaining, l.batchSize)))
		if err != nil {
			return err
		}
		rows, err := csv.NewReader(strings.NewReader(string(result.Stdout))).ReadAll()
		if err != nil {
			return err
		}
		for _, row := range rows[1:] {
			trainingLabels[row[0]] = l.pool[row[0]]
		}
		file, err = trainingLabels.writeCSV(b)
		if err != nil {
			return err
		}
		if _, err := b.RunCLI("import", l.db, file, "--task", l.task); err != nil {
			return err
		}
		if err := afterBatch(trainingLabels); err != nil {
			return err
		}
	}
	return nil
}
