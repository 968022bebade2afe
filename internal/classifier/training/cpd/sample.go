package cpd

import (
	"math"

	"github.com/probrel/probrel/internal/tensor"
)

// Feature is a feature's name and the prior on its weights.
type Feature struct {
	Name string
	// Prior is the prior mean of the shared weight. StdDev is its prior standard deviation, in logits per standard
	// deviation of the feature.
	Prior, StdDev float64
	// MinScale is the lower bound of the standard deviation of the feature. Without it, a feature that is almost 0 in
	// the examples has almost no prior, and its weight may be far too large for other pages.
	MinScale float64
	// Pairs adds a weight for each pair of a predicted class and a class of the feature's values.
	Pairs bool
	// PerClass adds a weight for each class on its own value. It suits a number that is the same for all classes.
	PerClass bool
}

// Example is a label, with features that were computed while it was held out.
type Example struct {
	Values [][]float32 // by feature, then class
	Label  tensor.Vector
}

// Sample is the training data of a CPD.
type Sample struct {
	Features   []Feature
	Examples   []Example
	Classes    int
	Multilabel bool
	// HasSmallClasses omits the pair weights, and selects the strongest penalties without cross-validation.
	HasSmallClasses bool
}

// listObservedClasses returns the classes that have an example. The others get only the shared weights, because fitting
// their biases would drive their probabilities to 0.
func (s Sample) listObservedClasses() []int {
	sizes := make([]float32, s.Classes)
	for _, example := range s.Examples {
		example.Label.AddTo(sizes, 1)
	}
	var classes []int
	for class, size := range sizes {
		if size > 0 {
			classes = append(classes, class)
		}
	}
	return classes
}

// computeOffset returns the mean of values over classes, to which a softmax is invariant. It is 0 if s.Multilabel is
// set.
func (s Sample) computeOffset(values []float32, classes []int) (mean float64) {
	if s.Multilabel {
		return 0
	}
	for _, class := range classes {
		mean += float64(values[class])
	}
	return mean / float64(len(classes))
}

// computeRMS returns the root mean square of the values of feature after subtracting each example's offset.
func (s Sample) computeRMS(feature int, classes []int) float64 {
	squares := 0.0
	for _, example := range s.Examples {
		offset := s.computeOffset(example.Values[feature], classes)
		for _, class := range classes {
			deviation := float64(example.Values[feature][class]) - offset
			squares += deviation * deviation
		}
	}
	return math.Sqrt(squares / float64(len(s.Examples)*len(classes)))
}

// computeMoments returns the mean of feature for each of classes, and the pooled standard deviation.
func (s Sample) computeMoments(feature int, classes []int) (means []float64, deviation float64) {
	means = make([]float64, len(classes))
	count, variance := float64(len(s.Examples)), 0.0
	for _, example := range s.Examples {
		for i, class := range classes {
			value := float64(example.Values[feature][class])
			means[i] += value / count
			variance += value * value / count
		}
	}
	for _, mean := range means {
		variance -= mean * mean
	}
	return means, math.Sqrt(max(variance, 0) / float64(len(classes)))
}
