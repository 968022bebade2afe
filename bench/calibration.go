package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/probrel/probrel/bench/harness"
)

func benchmarkCalibration(b *harness.Bench, args []string) error {
	datasets, err := selectNames([]string{"webkb", "20news"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "model", "accuracy", "macro F1", "log loss", "calibration error")
	defer table.Print()
	for _, dataset := range datasets {
		directory, err := harness.FindDataPath(dataset)
		if err != nil {
			return err
		}
		db := b.NewTempPath("calibration.db")
		if _, err := b.RunCLI("import", db, filepath.Join(directory, "pages.csv.gz"), filepath.Join(directory, "train.csv")); err != nil {
			return err
		}
		rows, err := runEvaluation(b, db, textModelNames, "--test", filepath.Join(directory, "test.csv"))
		if err != nil {
			return err
		}
		for _, row := range rows {
			table.AddRow(dataset, row.Model, harness.FormatPercent(row.Accuracy), harness.FormatPercent(row.MacroF1),
				fmt.Sprintf("%.3f", row.LogLoss), fmt.Sprintf("%.3f", row.CalibrationError))
		}
	}
	return nil
}

var textModelNames = []string{"auto", "svm", "knn", "multinomial", "bernoulli", "turtle-croft stop=true"}

// evaluationRow is a row that `probrel evaluate` prints.
type evaluationRow struct {
	Model            string  `json:"model"`
	Accuracy         float64 `json:"accuracy"`
	MicroF1          float64 `json:"micro_f1"`
	MacroF1          float64 `json:"macro_f1"`
	LogLoss          float64 `json:"log_loss"`
	CalibrationError float64 `json:"calibration_error"`
}

func runEvaluation(b *harness.Bench, db string, models []string, flags ...string) (rows []evaluationRow, err error) {
	args := append([]string{"evaluate", db, "--format", "json"}, flags...)
	for _, name := range models {
		args = append(args, "--model", name)
	}
	result, err := b.RunCLI(args...)
	if err == nil {
		err = json.Unmarshal(result.Stdout, &rows)
	}
	return rows, err
}
