// Package accumulator implements the arithmetic of probrel's aggregates. An accumulator adds numbers one at a time, and
// can remove them exactly: a large number that leaves a window frame does not reduce the precision of the rest.
package accumulator

import "slices"

// exactSum adds finite numbers without rounding, as Shewchuk's expansion ("Adaptive Precision Floating-Point
// Arithmetic", 1997). Two components nearly always suffice.
type exactSum struct {
	high, low float64
	remainder []float64
}

// twoSum returns a + b and its rounding error, by the algorithm of that name.
func twoSum(a, b float64) (sum, roundingError float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

func (s *exactSum) add(x float64) {
	s.high, x = twoSum(s.high, x)
	s.low, x = twoSum(s.low, x)
	if x != 0 {
		s.remainder = growExpansion(s.remainder, x)
	}
}

// growExpansion adds x to parts, which are non-overlapping and in increasing order of magnitude.
func growExpansion(parts []float64, x float64) []float64 {
	nonzeroParts := parts[:0]
	for _, part := range parts {
		x, part = twoSum(x, part)
		if part != 0 {
			nonzeroParts = append(nonzeroParts, part)
		}
	}
	return append(nonzeroParts, x)
}

func (s *exactSum) getTotal() float64 {
	if len(s.remainder) == 0 {
		return s.high + s.low
	}
	total := 0.0
	for _, part := range growExpansion(growExpansion(slices.Clone(s.remainder), s.low), s.high) {
		total += part
	}
	return total
}
