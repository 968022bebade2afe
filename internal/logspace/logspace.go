// Package logspace implements arithmetic on numbers outside the range of a float64: probabilities as natural
// logarithms, and signed weights with a logarithmic scale.
package logspace

import (
	"errors"
	"math"
	"slices"
)

// Zero is the logarithm of 0.
var Zero = math.Inf(-1)

// ErrImpossible is the error for conditioning on evidence of probability 0.
var ErrImpossible = errors.New("the evidence is impossible: it has probability 0, so remove or correct an observation")

// Add returns ln(e^a + e^b).
func Add(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if b == Zero {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// Sum returns the logarithm of the sum of the exponentials of logs.
func Sum(logs []float64) float64 {
	total := Zero
	for _, x := range logs {
		total = Add(total, x)
	}
	return total
}

// Normalize replaces the log-weights logs by probabilities in linear space, and returns the logarithm of their total.
// If that is Zero, logs is unchanged.
func Normalize(logs []float64) float64 {
	peak, total := slices.Max(logs), 0.0
	if peak == Zero {
		return Zero
	}
	for i, log := range logs {
		logs[i] = math.Exp(log - peak)
		total += logs[i]
	}
	for i := range logs {
		logs[i] /= total
	}
	return peak + math.Log(total)
}

// Probability stores the logarithms of a probability and of its complement, so that both are accurate near 0.
type Probability struct{ Yes, No float64 }

// The probabilities 1 and 0.
var (
	Always = Probability{0, Zero}
	Never  = Probability{Zero, 0}
)

// FromLog returns the Probability whose logarithm is yes, which must be at most 0.
func FromLog(yes float64) Probability {
	if yes > -math.Ln2 {
		return Probability{yes, math.Log(-math.Expm1(yes))}
	}
	return Probability{yes, math.Log1p(-math.Exp(yes))}
}

// FromOdds returns the normalized probability of the first of two log-weights, which must not both be Zero.
func FromOdds(yes, no float64) Probability {
	return Probability{-Add(0, no-yes), -Add(0, yes-no)}
}

// ScaleToMaximum returns the log-weights yes and no, which must not both be Zero, divided by the larger one. It replaces
// FromOdds where weights are maximized instead of summed.
func ScaleToMaximum(yes, no float64) Probability {
	return Probability{yes - max(yes, no), no - max(yes, no)}
}

// MaxAnd is And for weights from ScaleToMaximum: each outcome has the weight of its best case.
func (c Probability) MaxAnd(d Probability) Probability {
	return Probability{c.Yes + d.Yes, max(c.No, d.No)}
}

// Prob returns the probability.
func (c Probability) Prob() float64 { return math.Exp(c.Yes) }

// Not returns the complement.
func (c Probability) Not() Probability { return Probability{c.No, c.Yes} }

// And returns the probability that two independent events both occur.
func (c Probability) And(d Probability) Probability {
	return Probability{c.Yes + d.Yes, min(0, Add(c.No, c.Yes+d.No))}
}

// Or returns the probability that at least one of two independent events occurs.
func (c Probability) Or(d Probability) Probability { return c.Not().And(d.Not()).Not() }
