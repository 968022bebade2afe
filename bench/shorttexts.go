package main

import (
	"fmt"
	"path/filepath"

	"github.com/probrel/probrel/bench/harness"
)

// benchmarkShortTexts uses all labels of banking77 and clinc150 only if args names them, since that takes minutes.
func benchmarkShortTexts(b *harness.Bench, args []string) error {
	datasets, err := selectNames([]string{"banking77", "clinc150", "trec"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "labels", "tool", "accuracy", "macro F1", "calibration error", "time", "peak memory")
	defer table.Print()
	for _, dataset := range datasets {
		labelFiles := []string{"few.csv"}
		if len(args) > 0 || dataset == "trec" {
			labelFiles = append(labelFiles, "train.csv")
		}
		for _, labelFile := range labelFiles {
			if err := compareOnShortTexts(b, &table, dataset, labelFile); err != nil {
				return err
			}
		}
	}
	return nil
}

// compareOnShortTexts adds to table a row for auto and one for scikit-learn, both trained on labelFile.
func compareOnShortTexts(b *harness.Bench, table *harness.Table, dataset, labelFile string) error {
	e, err := loadPredefinedSplits(dataset, "")
	if err != nil {
		return err
	}
	e.runs[0][0].train, err = readLabelling(dataset, labelFile)
	if err != nil {
		return err
	}
	directory, db := filepath.Dir(e.files[0]), b.NewTempPath("short.db")
	if _, err := b.RunCLI("import", db, e.files[0], filepath.Join(directory, labelFile)); err != nil {
		return err
	}
	rows, err := runEvaluation(b, db, []string{"auto"}, "--test", filepath.Join(directory, "test.csv"))
	if err != nil {
		return err
	}
	for _, tool := range []struct {
		name, calibrationError string
		classify               classifier
	}{
		{"probrel", fmt.Sprintf("%.3f", rows[0].CalibrationError), newProbrelClassifier(b)},
		{"scikit-learn", "", newScikitLearnClassifier(b, "svm")},
	} {
		scores, cost, err := e.evaluate(b, tool.classify)
		if err != nil {
			return err
		}
		table.AddRow(dataset, labelFile, tool.name, harness.FormatPercent(scores.Accuracy), harness.FormatPercent(scores.MacroF1),
			tool.calibrationError, cost.Wall, cost.PeakMemory)
	}
	return nil
}
