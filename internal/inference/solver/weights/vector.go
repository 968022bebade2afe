// Package weights multiplies and sums tables of weights along a join tree: upward for their total, and downward for
// every marginal.
package weights

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/logspace"
)

// Linear values stay within e^±maxLog, so that sums of their products neither underflow nor overflow.
const (
	maxLog    = 300
	minLinear = 1e-130
	maxLinear = 1e130
)

// Vector is a list of weights of any range. It stores linear values under a common scale while their range allows, and
// otherwise logarithms, which are much slower.
type Vector struct {
	values []float64
	scale  float64 // the logarithm of a factor of every weight
	logs   bool
}

// FromValues returns a Vector that takes ownership of values.
func FromValues(values []float64) Vector { return Vector{values: values}.rescale() }

// FromLogs returns a Vector that takes ownership of the log-weights logs.
func FromLogs(logs []float64) Vector { return Vector{values: logs, logs: true}.rescale() }

// rescale converts v in place to the representation that suits its range.
func (v Vector) rescale() Vector {
	if !v.logs {
		if isInLinearRange(v.values) {
			return v
		}
		for i, x := range v.values {
			v.values[i] = math.Log(x)
		}
	}
	low, high := math.Inf(1), logspace.Zero
	for _, x := range v.values {
		if x != logspace.Zero {
			low, high = min(low, x), max(high, x)
		}
	}
	if high == logspace.Zero {
		high = 0
	}
	v.scale += high
	v.logs = high-low > maxLog
	for i, x := range v.values {
		v.values[i] = x - high
		if !v.logs {
			v.values[i] = math.Exp(x - high)
		}
	}
	return v
}

func isInLinearRange(values []float64) bool {
	for _, x := range values {
		if x > maxLinear || x < minLinear && x != 0 {
			return false
		}
	}
	return true
}

// unscaledLogs returns the logarithms of the values, excluding the scale.
func (v Vector) unscaledLogs() []float64 {
	if v.logs {
		return v.values
	}
	logs := make([]float64, len(v.values))
	for i, x := range v.values {
		logs[i] = math.Log(x)
	}
	return logs
}

func (v Vector) countBytes() int64 { return 8 * int64(len(v.values)) }

// Belief is the posterior weight of each row of a leaf, up to a common factor.
type Belief struct{ inside, outside Vector }

// ComputeMarginal sums the rows by state, and fills logs with the log-probability of each state.
func (b Belief) ComputeMarginal(logs []float64, state func(row int) int) {
	if b.inside.logs || b.outside.logs {
		for s := range logs {
			logs[s] = logspace.Zero
		}
		outside := b.outside.unscaledLogs()
		for row, x := range b.inside.unscaledLogs() {
			s := state(row)
			logs[s] = logspace.Add(logs[s], x+outside[row])
		}
	} else {
		clear(logs)
		for row, x := range b.inside.values {
			logs[state(row)] += x * b.outside.values[row]
		}
		for s, x := range logs {
			logs[s] = math.Log(x)
		}
	}
	total := logspace.Sum(logs)
	for s := range logs {
		logs[s] -= total
	}
}

// Normalize fills probs with the probability of each row. probs may be the storage of the leaf's weights.
func (b Belief) Normalize(probs []float64) {
	if b.inside.logs || b.outside.logs {
		floats.AddTo(probs, b.inside.unscaledLogs(), b.outside.unscaledLogs())
		logspace.Normalize(probs)
		return
	}
	floats.MulTo(probs, b.inside.values, b.outside.values)
	floats.Scale(1/floats.Sum(probs), probs)
}
