package cpd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/parallel"
)

// computeLoss returns the log loss of params on blocks, and writes its gradient to gradient.
func (d *design) computeLoss(ctx context.Context, blocks []*block, params, gradient []float64) (float64, error) {
	err := parallel.For(ctx, len(blocks), func(_, i int) error {
		d.evaluateBlock(blocks[i], params)
		return nil
	})
	clear(gradient)
	total := 0.0
	for _, b := range blocks {
		total += b.loss
		floats.Add(gradient, b.gradient)
	}
	return total, err
}

func (d *design) computeMeanUncertainty(params []float64) (mean float64) {
	example := make([]float64, len(d.classes))
	for _, b := range d.blocks {
		d.fillLogits(b, params)
		for i := range b.weights {
			for class, logits := range b.logits {
				example[class] = logits[i]
			}
			mean += (1 - math.Exp(floats.Max(example)-floats.LogSumExp(example))) / float64(len(d.Examples))
		}
	}
	return mean
}

func (d *design) fillLogits(b *block, params []float64) {
	for _, logits := range b.logits {
		clear(logits)
	}
	for _, t := range d.terms {
		floats.AddScaled(b.logits[t.class], params[t.param], b.columns[t.column])
	}
}

func (d *design) evaluateBlock(b *block, params []float64) {
	d.fillLogits(b, params)
	if d.Multilabel {
		b.loss = b.computeLogisticLoss()
	} else {
		b.loss = b.computeSoftmaxLoss()
	}
	clear(b.gradient)
	for _, t := range d.terms {
		b.gradient[t.param] += floats.Dot(b.logits[t.class], b.columns[t.column])
	}
}

// computeSoftmaxLoss returns the cross-entropy of b, and replaces each logit by the derivative of the loss.
func (b *block) computeSoftmaxLoss() (loss float64) {
	for i, weight := range b.weights {
		maxLogit, total := math.Inf(-1), 0.0
		for _, logits := range b.logits {
			if logits[i] > maxLogit {
				maxLogit = logits[i]
			}
		}
		for class, logits := range b.logits {
			loss -= weight * b.targets[class][i] * (logits[i] - maxLogit)
			logits[i] = math.Exp(logits[i] - maxLogit)
			total += logits[i]
		}
		loss += weight * math.Log(total)
		inverseTotal := 1 / total
		for class, logits := range b.logits {
			logits[i] = weight * (logits[i]*inverseTotal - b.targets[class][i])
		}
	}
	return loss
}

// computeLogisticLoss returns the sum of the classes' binary cross-entropies, and replaces each logit by the derivative
// of the loss.
func (b *block) computeLogisticLoss() (loss float64) {
	for class, logits := range b.logits {
		for i, logit := range logits {
			odds, target := math.Exp(-math.Abs(logit)), b.targets[class][i]
			prob := odds / (1 + odds)
			if logit > 0 {
				prob = 1 - prob
				loss += b.weights[i] * logit
			}
			loss += b.weights[i] * (math.Log1p(odds) - target*logit)
			logits[i] = b.weights[i] * (prob - target)
		}
	}
	return loss
}
