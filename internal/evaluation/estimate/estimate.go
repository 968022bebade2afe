// Package estimate predicts a classifier's accuracy on unlabelled items, from held-out labels that need not be a random sample.
//
// Plain cross-validation is biased when the labelled items are harder or easier than the others, as they are after
// uncertainty sampling. So each held-out item is ranked by the model's confidence among the unlabelled items, a logistic
// regression gives P(correct | rank), and that is averaged over the unlabelled items. Ranks do not depend on the model's calibration.
//
// Selected items may also be harder in ways that the rank does not show, so the regression gives them a bias. The random audit
// sample has none, and so determines it. The bias's prior assumes that the unobserved selection is about as strong as the observed one.
// No constant is fitted to data.
package estimate

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

// Prediction is a model's most probable class for an item. Confidence is any score that rises with P(correct).
type Prediction struct {
	Class      int
	Confidence float64
}

// Outcome is a Prediction for a labelled item that the model was not trained on. Weight is 1 for an independent item.
type Outcome struct {
	Prediction
	IsCorrect bool
	// IsAudited marks a member of the random audit sample.
	IsAudited bool
	Weight    float64
}

// Fold is the predictions of one trained model. Neither slice may be empty.
type Fold struct {
	HeldOut    []Outcome
	Unlabelled []Prediction
	// TrainingFraction is the fraction of the labels that the model was trained on.
	TrainingFraction float64
}

// Interval is an expected accuracy with the bounds of its 90% interval.
type Interval struct{ Accuracy, LowerBound, UpperBound float64 }

const (
	// The error rate is assumed to fall as a negative power of the number of labels, with an exponent that is uniform from 0,
	// for no gain, to 1/2, the rate at which an estimate's sampling error falls.
	maxLearningExponent = 0.5
	// normalQuantile95 bounds the central 90% of a standard normal distribution.
	normalQuantile95 = 1.6448536269514722
)

// Compute returns the accuracy to expect on the unlabelled items from a model that is trained on all labels.
// auditResponseRate is the fraction of the audit sample that is labelled.
func Compute(folds []Fold, auditResponseRate float64) Interval {
	var observations []observation
	var unlabelledRanks []float64
	trainingFraction := 0.0
	for _, fold := range folds {
		confidences := make([]float64, len(fold.Unlabelled))
		for i, prediction := range fold.Unlabelled {
			confidences[i] = prediction.Confidence
		}
		slices.Sort(confidences)
		for _, confidence := range confidences {
			unlabelledRanks = append(unlabelledRanks, computeNormalScore(confidences, confidence))
		}
		for _, outcome := range fold.HeldOut {
			observations = append(observations, observation{computeNormalScore(confidences, outcome.Confidence), outcome})
		}
		trainingFraction += fold.TrainingFraction / float64(len(folds))
	}
	measureShift := func(isAudited bool) float64 {
		return math.Hypot(measureRankShift(observations, isAudited), measureClassShift(folds, isAudited))
	}
	// Non-response biases a random sample in proportion to its rate.
	foldAccuracy, variance := fitRegression(observations, (1-auditResponseRate)*measureShift(true), measureShift(false)).averageOver(unlabelledRanks)
	variance *= computeVarianceInflation(observations, len(folds), trainingFraction)
	maxGain := computeLogit(1-(1-foldAccuracy)*math.Pow(trainingFraction, maxLearningExponent)) - computeLogit(foldAccuracy)
	logOdds := computeLogit(foldAccuracy) + maxGain/2
	accuracy := computeSigmoid(logOdds)
	variance += maxGain * maxGain / 12                                            // the variance of a uniform distribution
	variance += 1 / (1 + float64(len(folds[0].Unlabelled))*accuracy*(1-accuracy)) // The unlabelled items are a finite sample too.
	margin := normalQuantile95 * math.Sqrt(variance)
	return Interval{accuracy, computeSigmoid(logOdds - margin), computeSigmoid(logOdds + margin)}
}

// computeVarianceInflation returns the factor by which the folds' shared training labels increase the variance of their mean.
// It takes the correlation of two folds to be the held-out fraction (Nadeau and Bengio, 2003). Repeated runs of one split
// count as one fold, since their weights already share each item.
func computeVarianceInflation(observations []observation, foldCount int, trainingFraction float64) float64 {
	disjointFoldCount := 0.0
	for _, o := range observations {
		disjointFoldCount += o.Weight * float64(foldCount) / float64(len(observations))
	}
	return 1 + max(0, disjointFoldCount-1)*(1-trainingFraction)
}

// computeNormalScore returns the standard normal quantile of the mid-rank of confidence among sorted.
func computeNormalScore(sorted []float64, confidence float64) float64 {
	lowerCount, _ := slices.BinarySearch(sorted, confidence)
	lowerOrEqualCount := sort.Search(len(sorted), func(i int) bool { return sorted[i] > confidence })
	return mathext.NormalQuantile(float64(lowerCount+lowerOrEqualCount+1) / float64(2*len(sorted)+2))
}

// measureRankShift returns the magnitude of the mean rank of the observations with isAudited, less its expected value for a random sample.
func measureRankShift(observations []observation, isAudited bool) float64 {
	var sum, totalWeight float64
	for _, o := range observations {
		if o.IsAudited == isAudited {
			sum, totalWeight = sum+o.Weight*o.rank, totalWeight+o.Weight
		}
	}
	if totalWeight == 0 {
		return 0
	}
	return math.Sqrt(max(0, sum*sum-totalWeight)) / totalWeight
}

// measureClassShift returns a distance between the distributions of the predicted classes of the held-out items with isAudited and
// the unlabelled items: the root of their triangular discrimination, less its expected value for a random sample.
func measureClassShift(folds []Fold, isAudited bool) float64 {
	var heldOut, unlabelled []float64
	addWeight := func(histogram *[]float64, class int, weight float64) {
		for len(heldOut) <= class {
			heldOut, unlabelled = append(heldOut, 0), append(unlabelled, 0)
		}
		(*histogram)[class] += weight
	}
	totalWeight := 0.0
	for _, fold := range folds {
		foldWeight := 0.0
		for _, outcome := range fold.HeldOut {
			if outcome.IsAudited == isAudited {
				addWeight(&heldOut, outcome.Class, outcome.Weight)
				foldWeight += outcome.Weight
			}
		}
		for _, prediction := range fold.Unlabelled {
			addWeight(&unlabelled, prediction.Class, foldWeight/float64(len(fold.Unlabelled)))
		}
		totalWeight += foldWeight
	}
	if totalWeight == 0 {
		return 0
	}
	excess := 0.0
	for class, actual := range heldOut {
		if expected := unlabelled[class]; actual+expected > 0 {
			excess += ((actual-expected)*(actual-expected) - actual) / (actual + expected)
		}
	}
	return math.Sqrt(max(0, excess) / totalWeight)
}
