package classifier

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
)

// Decide returns the predicted classes for the probabilities beliefs: the first maximum, or with multilabel each class
// with at least 0.5. If none has, it returns the maximum, because every training page had a class.
func Decide(beliefs []float64, multilabel bool) []int {
	best := slices.Index(beliefs, slices.Max(beliefs))
	if !multilabel || beliefs[best] < 0.5 {
		return []int{best}
	}
	var predicted []int
	for class, belief := range beliefs {
		if belief >= 0.5 {
			predicted = append(predicted, class)
		}
	}
	return predicted
}

// Decider converts a page's probabilities to its rows of posterior and classification. It is safe for concurrent use.
type Decider struct{ hierarchy }

// NewDecider returns the Decider for the sorted class names classes.
func NewDecider(classes []string, multilabel bool) Decider {
	return Decider{newHierarchy(classes, multilabel)}
}

// PosteriorClasses returns the sorted names of the classes and their shared parents.
func (d Decider) PosteriorClasses() []string { return d.names }

// DecidePage returns the probability of each of PosteriorClasses, reusing buffer, and the page's classes.
// If the page has labels, which must be sorted by class, they overwrite beliefs.
func (d Decider) DecidePage(beliefs []float64, labels []model.Label, buffer []float64) (posterior []float64, classes []int) {
	if len(labels) == 0 {
		return d.computePosterior(beliefs, buffer), Decide(beliefs, d.multilabel)
	}
	d.applyLabels(beliefs, labels)
	// The class is chosen among the labels, because a soft label may be less probable than another class.
	labelProbs := make([]float64, len(labels))
	for i, label := range labels {
		labelProbs[i] = label.Prob
	}
	for _, i := range Decide(labelProbs, d.multilabel) {
		classes = append(classes, int(labels[i].Class))
	}
	return d.computePosterior(beliefs, buffer), classes
}

// applyLabels overwrites beliefs with labels. The probability that soft labels leave is divided evenly among the other
// classes, or among all classes if there are no others.
func (d Decider) applyLabels(beliefs []float64, labels []model.Label) {
	remainder := 1.0
	for _, label := range labels {
		remainder -= label.Prob
	}
	if d.multilabel || remainder < sumTolerance {
		remainder = 0
	}
	otherProb, labelBonus := 0.0, remainder/float64(len(beliefs))
	if otherCount := len(beliefs) - len(labels); otherCount > 0 {
		otherProb, labelBonus = remainder/float64(otherCount), 0
	}
	for class := range beliefs {
		beliefs[class] = otherProb
	}
	for _, label := range labels {
		beliefs[label.Class] = label.Prob + labelBonus
	}
}
