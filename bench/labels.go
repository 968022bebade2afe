package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/internal/evaluation/metrics"
	"github.com/probrel/probrel/internal/index/terms"
)

// labelling maps each URL to its classes.
type labelling map[string][]string

// parseLabelling reads rows that begin with a URL and a class.
func parseLabelling(rows [][]string) labelling {
	l := labelling{}
	for _, row := range rows {
		l[row[0]] = append(l[row[0]], strings.Clone(row[1]))
	}
	return l
}

// readLabelling reads the first two columns of files in dataset.
func readLabelling(dataset string, files ...string) (labelling, error) {
	var rows [][]string
	for _, file := range files {
		fileRows, err := readDataRows(dataset, file)
		if err != nil {
			return nil, err
		}
		for _, row := range fileRows {
			rows = append(rows, []string{strings.Clone(row[0]), row[1]})
		}
	}
	return parseLabelling(rows), nil
}

func readDataRows(dataset, name string) ([][]string, error) {
	path, err := harness.FindDataPath(dataset, name)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var in io.Reader = bytes.NewReader(content)
	if strings.HasSuffix(name, ".gz") {
		in, err = gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
	}
	rows, err := csv.NewReader(in).ReadAll()
	return rows[min(1, len(rows)):], err
}

// partition splits l by isTest.
func (l labelling) partition(isTest func(url string) bool) (train, test labelling) {
	train, test = labelling{}, labelling{}
	for url, classes := range l {
		if isTest(url) {
			test[url] = classes
		} else {
			train[url] = classes
		}
	}
	return train, test
}

// writeCSV writes a url,label file, and returns its path.
func (l labelling) writeCSV(b *harness.Bench) (string, error) {
	rows := [][]string{{"url", "label"}}
	for _, url := range slices.Sorted(maps.Keys(l)) {
		for _, class := range l[url] {
			rows = append(rows, []string{url, class})
		}
	}
	var content bytes.Buffer
	if err := csv.NewWriter(&content).WriteAll(rows); err != nil {
		return "", err
	}
	path := b.NewTempPath("labels.csv")
	return path, os.WriteFile(path, content.Bytes(), 0o600)
}

// computeScores returns the accuracy and F1 of predicted on the pages of l. A page without a prediction counts as
// wrong.
func (l labelling) computeScores(predicted labelling) metrics.Scores {
	var classes terms.Vocabulary
	toIndexes := func(names []string) (indexes []int) {
		for _, name := range names {
			indexes = append(indexes, int(classes.Add(name)))
		}
		return indexes
	}
	var predictions []metrics.Prediction
	for _, url := range slices.Sorted(maps.Keys(l)) {
		predictions = append(predictions, metrics.Prediction{Labelled: toIndexes(l[url]), Predicted: toIndexes(predicted[url])})
	}
	accumulator := metrics.NewAccumulator(classes.Len(), true)
	for _, prediction := range predictions {
		accumulator.Add(prediction)
	}
	return accumulator.Scores()
}
