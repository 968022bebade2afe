package training

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
)

// computeHeldOutLogits applies fitted to the examples of sample, whose pages are listed in order by pages.
func computeHeldOutLogits(fitted cpd.CPD, sample cpd.Sample, pages []int) map[int][]float32 {
	logitsByPage := make(map[int][]float32, len(pages))
	for i, example := range sample.Examples {
		logits := slices.Clone(fitted.Bias)
		for f, feature := range sample.Features {
			weights, values := fitted.Weights[feature.Name], example.Values[f]
			for class := range logits {
				logits[class] += weights.Shared * values[class]
				if weights.Pairs != nil {
					logits[class] += weights.Pairs[class].Dot(values)
				}
			}
		}
		logitsByPage[pages[i]] = logits
	}
	return logitsByPage
}
