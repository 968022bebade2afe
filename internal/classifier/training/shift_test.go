package training_test

import (
	"math"
	"testing"

	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/tensor"
)

// Each of two classes has one label, and ten unlabelled pages have probability 0.8 for the first class. The first EM
// round gives the ratios 1.3 and 0.7, and the second reweights the pages by them.
func TestAdaptBiasCorrectsPriorShiftUnlessLabelsAreUncertain(t *testing.T) {
	labels := training.Labels{Pages: []int{0, 1}, Probs: tensor.Sparse{Cols: 2, Rows: []tensor.Vector{{{Index: 0, Value: 1}}, {{Index: 1, Value: 1}}}}}
	posterior := tensor.NewDense(12, 2)
	for page := range posterior.Rows {
		copy(posterior.Row(page), []float64{0.8, 0.2})
	}
	fraction := 0.8 * 1.3 / (0.8*1.3 + 0.2*0.7)
	fullShift := math.Log((fraction + 0.5) / (1.5 - fraction))
	for uncertainty, expected := range map[float64]float64{0: fullShift, 0.2: fullShift, 0.25: fullShift / 2, 0.4: 0} {
		fitted := cpd.CPD{Bias: make([]float32, 2), MeanUncertainty: uncertainty}
		training.AdaptBias(fitted, posterior, labels)
		if actual := float64(fitted.Bias[0] - fitted.Bias[1]); math.Abs(actual-expected) > 1e-6 {
			t.Errorf("MeanUncertainty %g: the log odds changed by %g, expected %g", uncertainty, actual, expected)
		}
	}
}

func TestAdaptBiasIgnoresUnevenLabels(t *testing.T) {
	labels := training.Labels{Probs: tensor.Sparse{Cols: 2}}
	posterior := tensor.NewDense(60, 2)
	for page := range posterior.Rows {
		copy(posterior.Row(page), []float64{0.5, 0.5})
		if page < 50 {
			labels.Pages, labels.Probs.Rows = append(labels.Pages, page), append(labels.Probs.Rows, tensor.Vector{{Index: int32(page / 49), Value: 1}})
		}
	}
	fitted := cpd.CPD{Bias: make([]float32, 2)}
	training.AdaptBias(fitted, posterior, labels)
	if fitted.Bias[0] != 0 || fitted.Bias[1] != 0 {
		t.Errorf("with 49 labels of one class and 1 of the other, Bias = %v, expected zeros", fitted.Bias)
	}
}
