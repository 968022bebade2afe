package metrics

import (
	"math"
	"slices"
	"testing"
)

func expectClose(t *testing.T, actual, expected []float64) {
	t.Helper()
	if !slices.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("scores = %v, expected %v", actual, expected)
	}
}

// The expected values are from scikit-learn 1.9, except the calibration errors, which are computed directly.

func TestSingleLabelScoresMatchScikitLearn(t *testing.T) {
	accumulator := NewAccumulator(5, false)
	for page, probs := range [][]float64{
		{.72, .18, .1, 0, 0}, {.45, .4, .15, 0, 0}, {.05, .95, 0, 0, 0}, {.25, .42, .33, 0, 0},
		{0, 0, 1, 0, 0}, {.11, .11, .78, 0, 0}, {.2, .15, .1, .55, 0},
	} {
		label := []int{0, 1, 1, 1, 0, 2, 0}[page]
		accumulator.Add(Prediction{[]int{label}, []int{slices.Index(probs, slices.Max(probs))}, probs})
	}
	s := accumulator.Scores()
	expectClose(t, []float64{s.Accuracy, s.MicroF1, s.MacroF1, s.LogLoss, s.CalibrationError},
		[]float64{0.5714285714285714, 0.5714285714285714, 0.4666666666666667, 5.723591617398318, (.5 + .13 + .95 + .55) / 7})
	expectClose(t, []float64{s.Classes[0].Precision, s.Classes[0].Recall, s.Classes[0].F1, s.Classes[3].F1}, []float64{.5, 1.0 / 3, .4, 0})
}

func TestMultilabelScoresMatchScikitLearn(t *testing.T) {
	accumulator := NewAccumulator(3, true)
	accumulator.Add(Prediction{[]int{0, 1}, []int{0, 1}, []float64{.9, .65, .1}})
	accumulator.Add(Prediction{[]int{1, 2}, []int{1}, []float64{.2, .75, .45}})
	accumulator.Add(Prediction{[]int{2}, []int{0}, []float64{.55, .05, .3}})
	accumulator.Add(Prediction{[]int{0}, nil, []float64{.15, .25, .35}})
	s := accumulator.Scores()
	expectClose(t, []float64{s.Accuracy, s.MicroF1, s.MacroF1, s.LogLoss, s.CalibrationError},
		[]float64{.25, .6, .5, 0.551683002979437, (.15 + .65 + .45 + .35 + .55 + .55 + .35 + .25 + .1) / 12})
}

func TestMeanSkipsRunsWithoutTheClass(t *testing.T) {
	mean := AverageScores([]Scores{
		{Accuracy: .5, Classes: []ClassScores{{Labelled: 2, F1: .2}, {}}},
		{Accuracy: .7, Classes: []ClassScores{{Labelled: 4, F1: .6}, {Labelled: 1, F1: 1}}},
	})
	expectClose(t, []float64{mean.Accuracy, mean.Classes[0].Labelled, mean.Classes[0].F1, mean.Classes[1].F1}, []float64{.6, 3, .4, 1})
}
