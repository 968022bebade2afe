package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/internal/evaluation/metrics"
)

// classifier predicts the classes of the unlabelled pages of a crawl. files[0] contains the pages, and labels is the
// path of the training labels.
type classifier func(files []string, labels string) (labelling, harness.Result, error)

// newProbrelClassifier returns a classifier that runs the CLI with flags on a new database.
func newProbrelClassifier(b *harness.Bench, flags ...string) classifier {
	return func(files []string, labels string) (labelling, harness.Result, error) {
		db := b.NewTempPath("classified.db")
		defer os.Remove(db)
		cost, err := b.MeasureMedian(func() (harness.Result, error) {
			_ = os.Remove(db)
			return b.RunCLI(slices.Concat([]string{"classify", db}, files, []string{labels}, flags)...)
		})
		if err != nil {
			return nil, cost, err
		}
		rows, err := b.Query(db, "SELECT url, class FROM classification WHERE NOT labelled")
		return parseLabelling(rows), cost, err
	}
}

// newScikitLearnClassifier returns a classifier that runs model in peers/pipeline.py, which ignores links.
func newScikitLearnClassifier(b *harness.Bench, model string) classifier {
	return func(files []string, labels string) (labelling, harness.Result, error) {
		var output struct{ Classes labelling }
		cost, err := b.MeasureMedian(func() (harness.Result, error) {
			return b.RunPeer(&output, "pipeline.py", model, files[0], labels)
		})
		return output.Classes, cost, err
	}
}

// experiment is a crawl, with splits of its labels into training and test sets.
type experiment struct {
	files []string
	// runs are averaged. The test pages of one run's folds are pooled.
	runs [][]fold
}

type fold struct{ train, test labelling }

// evaluate returns the scores of classify, its mean time per fold, and its peak memory.
func (e experiment) evaluate(b *harness.Bench, classify classifier) (metrics.Scores, harness.Result, error) {
	var total harness.Result
	var runs []metrics.Scores
	for _, folds := range e.runs {
		truth, pooled := labelling{}, labelling{}
		for _, split := range folds {
			labels, err := split.train.writeCSV(b)
			if err != nil {
				return metrics.Scores{}, total, err
			}
			predicted, cost, err := classify(e.files, labels)
			if err != nil {
				return metrics.Scores{}, total, err
			}
			maps.Copy(truth, split.test)
			for url := range split.test {
				pooled[url] = predicted[url]
			}
			total = total.Add(cost)
		}
		scores := truth.computeScores(pooled)
		scores.Classes = nil // Class numbers differ between runs.
		runs = append(runs, scores)
	}
	return metrics.AverageScores(runs), total.DivideBy(len(e.runs) * len(e.runs[0])), nil
}

// loadPredefinedSplits reads dataset, with one run for each of prefixes, from PREFIXtrain.csv and PREFIXtest.csv.
func loadPredefinedSplits(dataset string, prefixes ...string) (experiment, error) {
	pages, err := harness.FindDataPath(dataset, "pages.csv.gz")
	if err != nil {
		return experiment{}, err
	}
	e := experiment{files: []string{pages}}
	if links, err := harness.FindDataPath(dataset, "links.csv.gz"); err == nil {
		e.files = append(e.files, links)
	}
	for _, prefix := range prefixes {
		train, err := readLabelling(dataset, prefix+"train.csv")
		if err != nil {
			return experiment{}, err
		}
		test, err := readLabelling(dataset, prefix+"test.csv")
		if err != nil {
			return experiment{}, err
		}
		e.runs = append(e.runs, []fold{{train, test}})
	}
	return e, nil
}

// selectNames returns args, which must all be in available, or available if args is empty.
func selectNames(available, args []string) ([]string, error) {
	for _, arg := range args {
		if !slices.Contains(available, arg) {
			return nil, fmt.Errorf("unknown name %q; the valid names are %s", arg, strings.Join(available, ", "))
		}
	}
	if len(args) == 0 {
		return available, nil
	}
	return args, nil
}
