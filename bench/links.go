package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/bench/harness"
)

var labelledPercents = []int{10, 50, 90}

const linkSampleCount = 3

func benchmarkLinkModels(b *harness.Bench, args []string) error {
	datasets, err := selectNames([]string{"webkb", "cora"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "model", "10% labelled", "50%", "90%")
	defer table.Print()
	for _, dataset := range datasets {
		e, err := loadExperiment(dataset)
		if err != nil {
			return err
		}
		labels, err := readLabelling(dataset, "train.csv", "test.csv")
		if err != nil {
			return err
		}
		weighted, unweighted := b.NewTempPath("weighted.db"), b.NewTempPath("plain.db")
		if _, err := b.RunCLI(append([]string{"import", weighted}, e.files...)...); err != nil {
			return err
		}
		if _, err := b.RunCLI("sql", weighted, "VACUUM INTO '"+unweighted+"'"); err != nil {
			return err
		}
		if _, err := b.RunCLI("sql", unweighted, "UPDATE link SET prob_rel = 1"); err != nil {
			return err
		}
		for _, row := range []struct {
			name     string
			classify classifier
		}{
			{"the largest class", newMajorityClassifier(labels)},
			{"flat-bn", newRetrainingClassifier(b, weighted, "flat-bn")},
			{"prm-eu", newRetrainingClassifier(b, weighted, "prm-eu")},
			{"prm-eu-continuous", newRetrainingClassifier(b, weighted, "prm-eu-continuous")},
			{"prm-ru", newRetrainingClassifier(b, weighted, "prm-ru")},
			{"prm-ru, every strength 1", newRetrainingClassifier(b, unweighted, "prm-ru")},
			{"auto", newRetrainingClassifier(b, weighted, "auto")},
			{"auto without strengths", newRetrainingClassifier(b, weighted, "auto", "--without", "strengths")},
			{"auto without links", newRetrainingClassifier(b, weighted, "auto", "--without", "links")},
		} {
			cells := []any{dataset, row.name}
			for _, percent := range labelledPercents {
				scores, _, err := sampleExperiment(labels, percent).evaluate(b, row.classify)
				if err != nil {
					return err
				}
				cells = append(cells, fmt.Sprint(harness.FormatPercent(scores.Accuracy), " / ", harness.FormatPercent(scores.MacroF1)))
			}
			table.AddRow(cells...)
		}
		if err := checkUnweighted(b, unweighted); err != nil {
			return err
		}
	}
	return nil
}

// checkUnweighted verifies that no run has recomputed the link strengths in db.
func checkUnweighted(b *harness.Bench, db string) error {
	rows, err := b.Query(db, "SELECT prob_rel FROM link WHERE prob_rel IS NOT 1 LIMIT 1")
	if len(rows) > 0 {
		return fmt.Errorf("a link has the strength %s, where all should have 1", rows[0][0])
	}
	return err
}

// sampleExperiment has linkSampleCount runs, each of which trains on a seeded random percent of labels.
func sampleExperiment(labels labelling, percent int) (e experiment) {
	for seed := range uint64(linkSampleCount) {
		urls := slices.Sorted(maps.Keys(labels))
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
		trainingURLs := slices.Sorted(slices.Values(urls[:len(urls)*percent/100]))
		train, test := labels.partition(func(url string) bool { _, found := slices.BinarySearch(trainingURLs, url); return !found })
		e.runs = append(e.runs, []fold{{train, test}})
	}
	return e
}

// newRetrainingClassifier returns a classifier that replaces the labels in db, which is already indexed.
func newRetrainingClassifier(b *harness.Bench, db, model string, flags ...string) classifier {
	return func(_ []string, labels string) (labelling, harness.Result, error) {
		if _, err := b.RunCLI("sql", db, "DELETE FROM label"); err != nil {
			return nil, harness.Result{}, err
		}
		cost, err := b.RunCLI(append([]string{"classify", db, labels, "--model", model}, flags...)...)
		if err != nil {
			return nil, cost, err
		}
		rows, err := b.Query(db, "SELECT url, class FROM classification WHERE NOT labelled")
		return parseLabelling(rows), cost, err
	}
}

// newMajorityClassifier returns a classifier that always predicts the most frequent class in labels.
func newMajorityClassifier(labels labelling) classifier {
	sizes, predictions := map[string]int{}, labelling{}
	for _, classes := range labels {
		sizes[classes[0]]++
	}
	majorityClass := slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b string) int { return sizes[a] - sizes[b] })
	for url := range labels {
		predictions[url] = []string{majorityClass}
	}
	return func([]string, string) (labelling, harness.Result, error) { return predictions, harness.Result{}, nil }
}
