// Package metrics scores predictions against labels, with scikit-learn's definitions.
package metrics

import (
	"math"
	"slices"
)

// Prediction is a model's output for a held-out item. Classes are indexes.
type Prediction struct {
	// Labelled and Predicted have one class each, unless the task is multilabel.
	Labelled, Predicted []int
	// Probs has the probability of each class.
	Probs []float64
}

// Accumulator accumulates predictions.
type Accumulator struct {
	multilabel              bool
	itemCount, correctCount int
	classes                 []classCounts
	loss                    float64
	calibration             Calibration
}

// classCounts counts the items that have a class as their label, as their prediction, and as both.
type classCounts struct{ labelled, predicted, truePositives int }

// NewAccumulator returns an empty Accumulator. With multilabel, each class of each item is a separate binary decision.
func NewAccumulator(classCount int, multilabel bool) *Accumulator {
	return &Accumulator{multilabel: multilabel, classes: make([]classCounts, classCount)}
}

// Add accumulates the prediction for one item.
func (a *Accumulator) Add(p Prediction) {
	matchCount := 0
	for _, class := range p.Labelled {
		a.classes[class].labelled++
	}
	for _, class := range p.Predicted {
		a.classes[class].predicted++
		if slices.Contains(p.Labelled, class) {
			a.classes[class].truePositives++
			matchCount++
		}
	}
	isCorrect := matchCount == len(p.Labelled) && matchCount == len(p.Predicted)
	a.itemCount++
	if isCorrect {
		a.correctCount++
	}
	if a.multilabel {
		a.addBinaryDecisions(p)
		return
	}
	a.loss += computeLogLoss(p.Probs[p.Labelled[0]])
	a.calibration.add(p.Probs[p.Predicted[0]], isCorrect)
}

func (a *Accumulator) addBinaryDecisions(p Prediction) {
	for class, prob := range p.Probs {
		isLabel := slices.Contains(p.Labelled, class)
		a.calibration.add(prob, isLabel)
		if !isLabel {
			prob = 1 - prob
		}
		a.loss += computeLogLoss(prob) / float64(len(p.Probs))
	}
}

// computeLogLoss returns -ln(prob), with prob clipped so that the result is finite.
func computeLogLoss(prob float64) float64 {
	const epsilon = 0x1p-52
	return -math.Log(min(max(prob, epsilon), 1-epsilon))
}

// Scores is the metrics of a set of predictions.
type Scores struct {
	Pages float64
	// Accuracy is the fraction of items whose predicted classes equal their labels.
	Accuracy, MicroF1 float64
	// MacroF1 is the mean F1 of the classes that occur as a label or as a prediction.
	MacroF1, LogLoss, CalibrationError float64
	Classes                            []ClassScores
	Calibration                        Calibration
}

// ClassScores is the metrics of one class. A ratio with the denominator 0 is 0.
type ClassScores struct {
	// Labelled and Predicted count pages.
	Labelled, Predicted   float64
	Precision, Recall, F1 float64
}

// Occurs reports whether any page is labelled with the class or predicted as it.
func (c ClassScores) Occurs() bool { return c.Labelled+c.Predicted > 0 }

// Scores returns the metrics of the accumulated predictions.
func (a *Accumulator) Scores() Scores {
	scores := Scores{
		Pages: float64(a.itemCount), Accuracy: divideOrZero(float64(a.correctCount), a.itemCount), LogLoss: divideOrZero(a.loss, a.itemCount),
		Calibration: a.calibration, CalibrationError: a.calibration.computeExpectedError(),
	}
	var totals classCounts
	var f1Sum float64
	occurringCount := 0
	for _, counts := range a.classes {
		class := counts.computeScores()
		scores.Classes = append(scores.Classes, class)
		totals = classCounts{totals.labelled + counts.labelled, totals.predicted + counts.predicted, totals.truePositives + counts.truePositives}
		if class.Occurs() {
			f1Sum, occurringCount = f1Sum+class.F1, occurringCount+1
		}
	}
	scores.MicroF1, scores.MacroF1 = totals.computeScores().F1, divideOrZero(f1Sum, occurringCount)
	return scores
}

func (o classCounts) computeScores() ClassScores {
	truePositives := float64(o.truePositives)
	return ClassScores{
		Labelled: float64(o.labelled), Predicted: float64(o.predicted),
		Precision: divideOrZero(truePositives, o.predicted), Recall: divideOrZero(truePositives, o.labelled), F1: divideOrZero(2*truePositives, o.labelled+o.predicted),
	}
}

func divideOrZero(numerator float64, denominator int) float64 {
	if denominator == 0 {
		return 0
	}
	return numerator / float64(denominator)
}
