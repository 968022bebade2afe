package estimate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/evaluation/estimate"
)

// simulateFold returns the predictions of a model for items whose easiness is standard normal. The model is correct if
// the easiness plus standard normal noise exceeds -1, so its accuracy is Φ(1/√2), and its confidence has the correlation 0.8
// with the easiness. Each held-out item is the hardest of drawCount random items, except the first auditCount.
func simulateFold(random *rand.Rand, heldOutCount, auditCount, drawCount int) estimate.Fold {
	fold := estimate.Fold{TrainingFraction: 1}
	for range 1000 {
		fold.Unlabelled = append(fold.Unlabelled, estimate.Prediction{Confidence: random.NormFloat64()})
	}
	for i := range heldOutCount {
		easiness := random.NormFloat64()
		for draw := 1; draw < drawCount && i >= auditCount; draw++ {
			easiness = min(easiness, random.NormFloat64())
		}
		confidence := 0.8*easiness + 0.6*random.NormFloat64()
		fold.HeldOut = append(fold.HeldOut, estimate.Outcome{Confidence: confidence, IsCorrect: easiness+random.NormFloat64() > -1, IsAudited: i < auditCount, Weight: 1})
	}
	return fold
}

func TestIntervalCoversAccuracyForRandomAndUncertainSamples(t *testing.T) {
	const runCount, accuracy = 200, 0.7602
	random := rand.New(rand.NewPCG(1, 2))
	// With three draws, the accuracy on the held-out items is only about 0.55.
	for _, c := range []struct {
		auditCount, drawCount int
		maxError, maxWidth    float64
	}{{0, 1, 0.02, 0.12}, {66, 3, 0.02, 0.18}, {66, 20, 0.02, 0.18}, {0, 3, 0.1, 0.5}} {
		var coverage, meanError, meanWidth float64
		for range runCount {
			interval := estimate.Compute([]estimate.Fold{simulateFold(random, 200, c.auditCount, c.drawCount)}, 1)
			if interval.LowerBound <= accuracy && accuracy <= interval.UpperBound {
				coverage += 1.0 / runCount
			}
			meanError += (interval.Accuracy - accuracy) / runCount
			meanWidth += (interval.UpperBound - interval.LowerBound) / runCount
		}
		if coverage < 0.85 || math.Abs(meanError) > c.maxError || meanWidth > c.maxWidth {
			t.Errorf("%+v: coverage %.2f, mean error %.3f, mean width %.3f; expected a coverage of at least 0.85", c, coverage, meanError, meanWidth)
		}
	}
}

func TestIntervalIsWideAndFiniteForFewUnanimousOutcomes(t *testing.T) {
	for _, isCorrect := range []bool{false, true} {
		outcome := estimate.Outcome{Confidence: 1, IsCorrect: isCorrect, Weight: 1}
		fold := estimate.Fold{HeldOut: []estimate.Outcome{outcome, outcome}, Unlabelled: []estimate.Prediction{{Confidence: 1}}, TrainingFraction: 0.5}
		i := estimate.Compute([]estimate.Fold{fold}, 0)
		if !(0 < i.LowerBound && i.LowerBound < i.Accuracy && i.Accuracy < i.UpperBound && i.UpperBound < 1 && i.UpperBound-i.LowerBound > 0.5) {
			t.Errorf("isCorrect %t: interval = %+v, expected ordered bounds that are more than 0.5 apart", isCorrect, i)
		}
	}
}

// Five folds that train on 80% of the labels have 1 + 4 × 0.2 times the variance of the same outcomes in one test set.
func TestFoldsThatShareTrainingLabelsWidenTheInterval(t *testing.T) {
	whole := simulateFold(rand.New(rand.NewPCG(1, 2)), 200, 0, 1)
	whole.TrainingFraction = 0.8
	var folds []estimate.Fold
	for heldOut := range slices.Chunk(whole.HeldOut, 40) {
		folds = append(folds, estimate.Fold{HeldOut: heldOut, Unlabelled: whole.Unlabelled, TrainingFraction: 0.8})
	}
	single, crossValidated := estimate.Compute([]estimate.Fold{whole}, 1), estimate.Compute(folds, 1)
	ratio := (crossValidated.UpperBound - crossValidated.LowerBound) / (single.UpperBound - single.LowerBound)
	// The other sources of variance are not inflated, so the ratio is a little lower.
	if math.Abs(single.Accuracy-crossValidated.Accuracy) > 1e-9 || ratio < 1.2 || ratio > math.Sqrt(1.8) {
		t.Errorf("the intervals are %+v and %+v, expected the same accuracy and widths in a ratio just under √1.8", single, crossValidated)
	}
}
