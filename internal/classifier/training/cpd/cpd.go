// Package cpd fits a conditional probability distribution over classes: a softmax
// regression on features that have one value for each page and class.
package cpd

import "github.com/probrel/probrel/internal/tensor"

// CPD computes a class's logit as its Bias plus each feature's Weights applied to that feature's values.
type CPD struct {
	Weights map[string]Weights // by feature
	Bias    []float32
	// MeanUncertainty is the mean of 1 minus the largest class probability, over the training examples.
	MeanUncertainty float64
}

// Weights is the weights of one feature.
type Weights struct {
	// Shared multiplies a class's own value, and is the same for all classes.
	Shared float32
	// Pairs is nil, or has a row for each class: its weights on the feature's values for all classes.
	Pairs []tensor.Vector
}

// ScaleLogits multiplies the difference between the logits of c and origin by factor, in place. A nil origin is all zeros.
func (c CPD) ScaleLogits(factor float32, origin []float32) {
	for class := range c.Bias {
		c.Bias[class] *= factor
	}
	for class, logit := range origin {
		c.Bias[class] += (1 - factor) * logit
	}
	for name, weights := range c.Weights {
		weights.Shared *= factor
		for _, row := range weights.Pairs {
			for i := range row {
				row[i].Value *= factor
			}
		}
		c.Weights[name] = weights
	}
}
