package tensor

import (
	"slices"

	"github.com/probrel/probrel/internal/logspace"
)

// Weights has a weight for each entry. The zero Weights are all 1.
type Weights struct{ values, scales []float64 }

// NewWeights returns n weights to Set.
func NewWeights(n int) Weights { return Weights{values: make([]float64, n)} }

// At returns one weight.
func (w *Weights) At(i int) logspace.Weight {
	switch {
	case w.values == nil:
		return logspace.Weight{Value: 1}
	case w.scales == nil:
		return logspace.Weight{Value: w.values[i]}
	}
	return logspace.Weight{Value: w.values[i], Scale: w.scales[i]}
}

// Set changes one weight.
func (w *Weights) Set(i int, weight logspace.Weight) {
	w.values[i] = weight.Value
	if w.scales == nil {
		if weight.Scale == 0 {
			return
		}
		w.scales = make([]float64, len(w.values))
	}
	w.scales[i] = weight.Scale
}

// Append adds a weight at the end.
func (w *Weights) Append(weight logspace.Weight) {
	w.values = append(w.values, 0)
	if w.scales != nil {
		w.scales = append(w.scales, 0)
	}
	w.Set(len(w.values)-1, weight)
}

// Certain reports whether the weights are known to be all 1.
func (w *Weights) Certain() bool { return w.values == nil }

// Signed reports whether any weight is negative.
func (w *Weights) Signed() bool {
	return slices.ContainsFunc(w.values, func(x float64) bool { return x < 0 })
}
