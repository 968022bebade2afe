// Package tabular fits two CPDs over numeric attributes: a logistic regression and gradient-boosted trees.
// Each also returns out-of-fold logits, so that a blend can learn how far to trust it.
package tabular

import (
	"math"
)

// Attributes has a column of values for each attribute. NaN is a missing value.
type Attributes [][]float32

// Examples are labelled rows, divided into folds.
type Examples struct {
	Attributes Attributes
	// Embeddings has the first index and the length of each run of Attributes that are the components of one vector.
	Embeddings [][2]int
	// Targets has each example's class probabilities, row after row.
	Targets []float32
	// Offsets has the logits from which each example starts, row after row. A CPD learns only what they leave unexplained.
	Offsets    []float32
	ClassCount int
	// Multilabel makes each class an independent binary decision, in place of the softmax.
	Multilabel bool
	// Folds has each example's fold. Only the folds from 0 to ValidatedFoldCount-1 are held out.
	Folds              []int
	ValidatedFoldCount int
}

// computeMinLossGain returns the held-out gain, in nats, below which an improvement is attributed to noise.
func (e Examples) computeMinLossGain() float64 { return min(2, float64(len(e.Folds))/25) }

func (e Examples) getTargets(example int) []float32 {
	return e.Targets[example*e.ClassCount:][:e.ClassCount]
}

// computeLogLoss writes the probabilities of logits to probs, which may be logits, and returns their cross-entropy with targets.
func (e Examples) computeLogLoss(logits, targets, probs []float32) (loss float64) {
	if !e.Multilabel {
		return computeSoftmaxLoss(logits, targets, probs)
	}
	for class, logit := range logits {
		var pairProbs [2]float32
		loss += computeSoftmaxLoss([]float32{logit, 0}, []float32{targets[class], 1 - targets[class]}, pairProbs[:])
		probs[class] = pairProbs[0]
	}
	return loss
}

func computeSoftmaxLoss(logits, targets, probs []float32) (loss float64) {
	const negligibleLogit = -14
	maxLogit, total := logits[0], float32(0)
	for _, logit := range logits {
		if logit > maxLogit {
			maxLogit = logit
		}
	}
	for class, logit := range logits {
		loss -= float64(targets[class] * (logit - maxLogit))
		probs[class] = 0
		if logit-maxLogit > negligibleLogit {
			probs[class] = float32(math.Exp(float64(logit - maxLogit)))
		}
		total += probs[class]
	}
	for class := range probs {
		probs[class] /= total
	}
	return loss + math.Log(float64(total))
}

func isMissing(x float32) bool { return math.IsNaN(float64(x)) }
