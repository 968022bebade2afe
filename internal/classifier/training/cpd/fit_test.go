package cpd_test

import (
	"math"
	"testing"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/tensor"
)

// An indicator feature that matches the label in four of five examples has the weight ln 4.
func TestFitRecoversLogOdds(t *testing.T) {
	sample := cpd.Sample{Features: []cpd.Feature{{Name: "hint", StdDev: 100}}, Classes: 2}
	for i := range 1000 {
		class, values := i%2, make([]float32, 2)
		values[class] = 1
		if i%5 == 0 {
			class = 1 - class
		}
		sample.Examples = append(sample.Examples, cpd.Example{Values: [][]float32{values}, Label: tensor.Vector{{Index: int32(class), Value: 1}}})
	}
	fitted, err := cpd.Fit(t.Context(), sample)
	if err != nil {
		t.Fatal(err)
	}
	if weight := float64(fitted.Weights["hint"].Shared); math.Abs(weight-math.Log(4)) > 0.01 || math.Abs(fitted.MeanUncertainty-0.2) > 0.002 {
		t.Errorf("weight = %g and MeanUncertainty = %g, expected ln 4 and 0.2", weight, fitted.MeanUncertainty)
	}
}

// Class 0 has four of five examples of size 1, and one of five of size 0, so the slopes of the two classes differ by ln 16.
func TestFitRecoversPerClassSlopes(t *testing.T) {
	sample := cpd.Sample{Features: []cpd.Feature{{Name: "size", StdDev: 1, PerClass: true}}, Classes: 2}
	for i := range 4000 {
		size := i / 4 % 2
		class := 1 - size
		if i%5 == 0 {
			class = size
		}
		values := []float32{float32(size), float32(size)}
		sample.Examples = append(sample.Examples, cpd.Example{Values: [][]float32{values}, Label: tensor.Vector{{Index: int32(class), Value: 1}}})
	}
	fitted, err := cpd.Fit(t.Context(), sample)
	if err != nil {
		t.Fatal(err)
	}
	slopes := fitted.Weights["size"].Pairs
	if difference := float64(slopes[0].At(0) - slopes[1].At(1)); math.Abs(difference-math.Log(16)) > 0.1 {
		t.Errorf("the slopes differ by %g, expected ln 16", difference)
	}
}
