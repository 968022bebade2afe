package training

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/tensor"
)

// The weights of Model.Fallback.
const (
	// UnseenIDF is the idf of a term that no page had in training.
	UnseenIDF = "unseen_idf"
	// emptySupport is the text_support of a page without terms.
	emptySupport = "empty_support"
	// fullSupportSquares is the known_squares from which a page has the text_support 1.
	fullSupportSquares = "full_support_squares"
)

// NewFallback returns the Model.Fallback for labels, with the weight UnseenIDF set to unseenIDF.
func NewFallback(text Text, labels Labels, unseenIDF float32) cpd.CPD {
	// With this many labelled empty pages, an empty page has full support.
	const fullSupportCount = 4
	distinct, _ := labels.deduplicate()
	emptyCount, counts := float32(0), make([]float64, labels.Probs.Cols)
	for i, page := range distinct.Pages {
		distinct.Probs.Rows[i].Accumulate(counts, 1)
		if !slices.ContainsFunc(text, func(field tensor.RowStore) bool { return field.RowSize(page) > 0 }) {
			emptyCount++
		}
	}
	fallback := cpd.CPD{Weights: map[string]cpd.Weights{
		UnseenIDF:    {Shared: unseenIDF},
		emptySupport: {Shared: min(1, emptyCount/fullSupportCount)},
		// With more labels, the held-out ones calibrate the CPDs for texts with few known terms, so the threshold is lower.
		fullSupportSquares: {Shared: max(0.1, min(0.4, 4/float32(len(distinct.Pages))))},
	}}
	for _, count := range counts {
		odds := (count + 1) / float64(len(distinct.Pages)+len(counts))
		if labels.Multilabel {
			odds = (count + 1) / (float64(len(distinct.Pages)) - count + 1)
		}
		fallback.Bias = append(fallback.Bias, float32(math.Log(odds)))
	}
	return fallback
}
