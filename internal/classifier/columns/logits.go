package columns

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/tensor"
)

// ComputeLogits returns the correction, with a row for each page, for AddLogits in another process.
func (c *Correction) ComputeLogits() (tensor.Dense, error) {
	all := tensor.NewDense(len(c.rows), len(c.job.Classes))
	return all, c.predictor.ForEachLogits(c.job.DB.Conn.Context(), c.rows, func(page int, logits []float32) {
		for class, logit := range logits {
			all.Row(page)[class] = float64(logit)
		}
	})
}

// AddLogits adds logits to the logits of probs, which are the class probabilities of one page, in place.
func AddLogits[Float float32 | float64](probs []float64, logits []Float, multilabel bool) {
	if multilabel {
		for class, logit := range logits {
			probs[class] = 1 / (1 + math.Exp(math.Log1p(-probs[class])-math.Log(probs[class])-float64(logit)))
		}
		return
	}
	for class, logit := range logits {
		probs[class] = math.Log(probs[class]) + float64(logit)
	}
	logTotal := floats.LogSumExp(probs)
	for class, logProb := range probs {
		probs[class] = math.Exp(logProb - logTotal)
	}
}
