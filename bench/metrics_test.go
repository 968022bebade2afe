//go:build ci

package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/probrel/probrel/bench/harness"
)

// sharedBench lets the tests build the CLI once.
var sharedBench *harness.Bench

func TestMain(m *testing.M) {
	var err error
	sharedBench, err = harness.New(1)
	if err != nil {
		panic(err)
	}
	status := m.Run()
	sharedBench.Close()
	os.Exit(status)
}

func mustRunCLI(t *testing.T, args ...string) {
	t.Helper()
	if _, err := sharedBench.RunCLI(args...); err != nil {
		t.Fatal(err)
	}
}

// An evaluation on a test file must equal scikit-learn's metrics of a classification by the same model.
func TestMetricsMatchScikitLearn(t *testing.T) {
	for dataset, flags := range map[string][]string{"cora": nil, "reuters": {"--multilabel"}} {
		t.Run(dataset, func(t *testing.T) {
			directory, err := harness.FindDataPath(dataset)
			if err != nil {
				t.Fatal(err)
			}
			db, test := sharedBench.NewTempPath("metrics.db"), filepath.Join(directory, "test.csv")
			mustRunCLI(t, slices.Concat([]string{"classify", db, filepath.Join(directory, "pages.csv.gz"), filepath.Join(directory, "train.csv")}, flags)...)
			rows, err := runEvaluation(sharedBench, db, nil, append(flags, "--test", test)...)
			if err != nil {
				t.Fatal(err)
			}
			var expected evaluationRow
			if _, err := sharedBench.RunPeer(&expected, "rescore.py", append([]string{db, test}, flags...)...); err != nil {
				t.Fatal(err)
			}
			listMetrics := func(e evaluationRow) []float64 {
				return []float64{e.Accuracy, e.MicroF1, e.MacroF1, e.LogLoss, e.CalibrationError}
			}
			if !slices.EqualFunc(listMetrics(rows[0]), listMetrics(expected), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
				t.Errorf("the metrics are %+v, expected %+v", rows[0], expected)
			}
		})
	}
}
