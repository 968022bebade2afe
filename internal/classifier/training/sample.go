package training

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
)

// A CPD has few weights, so its sample has at most maxExamples examples, and fewer if examples times classes would
// exceed maxCells.
const (
	maxExamples = 5000
	minExamples = 1000
	maxCells    = 500_000
	// sharedWeightExamples suffices for a CPD that has little but its shared weights to fit.
	sharedWeightExamples = 600
)

// baseFeature is each class's mean SVM score. The NUL in its name prevents a collision with a program's features.
var baseFeature = cpd.Feature{Name: "\x00base", Prior: 3, StdDev: 0.5}

// sampleHeldOut returns, by fold, the held-out labels that become CPD examples. It uses only as many folds as the
// sample size requires.
func (t *trainer) sampleHeldOut() (sampled [][]int) {
	remaining := min(maxExamples, max(minExamples, maxCells/t.labels.Probs.Cols))
	if t.labels.hasManySmallClasses() {
		remaining = sharedWeightExamples
	}
	for _, f := range t.folds {
		heldOut := f.heldOut[:min(len(f.heldOut), remaining)]
		if len(heldOut) == 0 && sampled != nil {
			break
		}
		sampled, remaining = append(sampled, heldOut), remaining-len(heldOut)
	}
	return sampled
}

// appendExamples appends to sample an example for each label in heldOut. A feature that is missing from a fold has the
// value 0 in that fold's examples.
func (t *trainer) appendExamples(sample cpd.Sample, heldOut []int, features []Feature) cpd.Sample {
	if sample.Features == nil {
		sample = cpd.Sample{Features: []cpd.Feature{baseFeature}, Classes: t.labels.Probs.Cols, Multilabel: t.labels.Multilabel}
		sample.HasSmallClasses = t.labels.hasManySmallClasses()
	}
	first := len(sample.Examples)
	for _, label := range heldOut {
		sample.Examples = append(sample.Examples, cpd.Example{Label: t.labels.Probs.Rows[label], Values: [][]float32{t.base}})
	}
	for _, feature := range features {
		if !slices.Contains(sample.Features, feature.Feature) {
			sample.Features = append(sample.Features, feature.Feature)
		}
	}
	for i := range sample.Examples {
		for example := &sample.Examples[i]; len(example.Values) < len(sample.Features); {
			example.Values = append(example.Values, make([]float32, sample.Classes))
		}
	}
	for _, feature := range features {
		featureIndex := slices.Index(sample.Features, feature.Feature)
		for i := range heldOut {
			for class, x := range feature.Values.Row(i) {
				sample.Examples[first+i].Values[featureIndex][class] = float32(x)
			}
		}
	}
	return sample
}

func (t *trainer) fitCPD(ctx context.Context, sample cpd.Sample) (cpd.CPD, error) {
	fitted, err := cpd.Fit(ctx, sample)
	if err != nil {
		return cpd.CPD{}, err
	}
	// baseFeature is constant across pages, so its contribution is added to the bias.
	for class, base := range t.base {
		fitted.Bias[class] += fitted.Weights[baseFeature.Name].Shared * base
	}
	delete(fitted.Weights, baseFeature.Name)
	return fitted, nil
}
