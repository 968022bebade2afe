package tabular_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/probrel/probrel/internal/classifier/training/tabular"
)

const exampleCount = 1000

// generateExamples draws two attributes uniformly from -1 to 1, and a binary label with the probability that getProb gives.
func generateExamples(getProb func(x, y float32) float64) tabular.Examples {
	random := rand.New(rand.NewPCG(3, 4))
	examples := tabular.Examples{
		Attributes: make(tabular.Attributes, 2), Targets: make([]float32, 2*exampleCount), Offsets: make([]float32, 2*exampleCount),
		ClassCount: 2, ValidatedFoldCount: 5,
	}
	for example := range exampleCount {
		x, y, class := 2*random.Float32()-1, 2*random.Float32()-1, 0
		if random.Float64() < getProb(x, y) {
			class = 1
		}
		examples.Attributes[0], examples.Attributes[1] = append(examples.Attributes[0], x), append(examples.Attributes[1], y)
		examples.Targets[2*example+class], examples.Folds = 1, append(examples.Folds, example%5)
	}
	return examples
}

func computeAccuracy(examples tabular.Examples, logits []float32) float64 {
	correctCount := 0
	for example := range exampleCount {
		if (logits[2*example+1] > logits[2*example]) == (examples.Targets[2*example+1] == 1) {
			correctCount++
		}
	}
	return float64(correctCount) / exampleCount
}

func getExclusiveOrProb(x, y float32) float64 {
	if (x > 0.2) != (y > 0) {
		return 1
	}
	return 0
}

func TestLogisticRecoversTheGeneratingSlopes(t *testing.T) {
	examples := generateExamples(func(x, y float32) float64 { return 1 / (1 + math.Exp(-float64(3*x-y))) })
	model, _, err := tabular.FitLogistic(t.Context(), examples)
	if err != nil {
		t.Fatal(err)
	}
	for attribute, expected := range []float32{3, -1} {
		actual := (model.ClassWeights(1)[attribute] - model.ClassWeights(0)[attribute]) * model.Scales[attribute]
		if math.Abs(float64(actual-expected)) > 0.4 {
			t.Errorf("the slope of attribute %d is %g, expected about %g", attribute, actual, expected)
		}
	}
}

func TestTreesLearnAnInteractionOutOfFold(t *testing.T) {
	examples := generateExamples(getExclusiveOrProb)
	_, outOfFold, err := tabular.FitTrees(t.Context(), examples)
	if accuracy := computeAccuracy(examples, outOfFold); err != nil || accuracy < 0.97 {
		t.Errorf("the accuracy is %g with error %v, expected at least 0.97", accuracy, err)
	}
}

func TestTreesSplitOnMissingValues(t *testing.T) {
	examples := generateExamples(func(float32, float32) float64 { return 0.5 })
	for example := range exampleCount {
		if examples.Targets[2*example] == 1 {
			examples.Attributes[0][example] = float32(math.NaN())
		}
	}
	_, outOfFold, err := tabular.FitTrees(t.Context(), examples)
	if accuracy := computeAccuracy(examples, outOfFold); err != nil || accuracy != 1 {
		t.Errorf("the accuracy is %g with error %v, expected 1", accuracy, err)
	}
}

func TestNoiseGivesEmptyModels(t *testing.T) {
	examples := generateExamples(func(float32, float32) float64 { return 0.5 })
	trees, _, treesErr := tabular.FitTrees(t.Context(), examples)
	logistic, _, logisticErr := tabular.FitLogistic(t.Context(), examples)
	if treesErr != nil || logisticErr != nil || len(trees) > 0 || len(logistic.Weights) > 0 {
		t.Errorf("actual %d trees and %d weights with errors %v and %v, expected none", len(trees), len(logistic.Weights), treesErr, logisticErr)
	}
}

func TestTreeContributionsAddUpToTheLogOdds(t *testing.T) {
	examples := generateExamples(getExclusiveOrProb)
	trees, _, err := tabular.FitTrees(t.Context(), examples)
	if err != nil {
		t.Fatal(err)
	}
	logits, contributions := make([]float32, 2), make([]float64, 2)
	trees.AddLogits(examples.Attributes, 7, 8, 1, logits)
	trees.AddContributions(examples.Attributes, 7, 1, 0, 1, contributions)
	actual := contributions[0] + contributions[1]
	for _, tree := range trees {
		actual += float64(tree[0].Logits[1] - tree[0].Logits[0])
	}
	if expected := float64(logits[1] - logits[0]); math.Abs(actual-expected) > 1e-3 {
		t.Errorf("the contributions and roots sum to %g, expected %g", actual, expected)
	}
}
