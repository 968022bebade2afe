//go:build ci

package svm_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"testing"

	"github.com/probrel/probrel/internal/classifier/training/svm"
)

func TestWeightsEqualScikitLearn(t *testing.T) {
	examples, labels := generateProblem(false)
	model, err := svm.Train(t.Context(), examples, labels, svm.Options{Cost: 1})
	if err != nil {
		t.Fatal(err)
	}
	input, err := json.Marshal(map[string]any{"examples": examples, "labels": labels})
	if err != nil {
		t.Fatal(err)
	}
	peer := exec.Command(os.Getenv("PROBREL_PYTHON"), "testdata/linear_svc.py")
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	output, err := peer.Output()
	if err != nil {
		t.Fatal(err)
	}
	var expected [classCount][columnCount + 1]float64
	if err := json.Unmarshal(output, &expected); err != nil {
		t.Fatal(err)
	}
	maxDifference := 0.0
	for class, row := range model.Weights.Rows {
		actual := append(make([]float32, columnCount), model.Bias[class])
		row.AddTo(actual, 1)
		for column, weight := range actual {
			maxDifference = max(maxDifference, math.Abs(float64(weight)-expected[class][column]))
		}
	}
	t.Logf("the weights differ by at most %g", maxDifference)
	if !(maxDifference <= 0.02) {
		t.Fail()
	}
}
