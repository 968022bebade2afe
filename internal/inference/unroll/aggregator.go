package unroll

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// aggregator computes an aggregate from a histogram over values.
type aggregator struct {
	model      *Model
	aggregate  prm.Aggregate
	boundaries []value.Value
	values     []code // in order
	rank       map[code]int
	// numbers has the contribution of each value to a sum, a mean, a count or an any.
	numbers []float64
}

func (m *Model) newAggregator(aggregate prm.Aggregate, values []code) *aggregator {
	s := &aggregator{model: m, aggregate: aggregate, values: values, rank: map[code]int{}, numbers: make([]float64, len(values))}
	for i, c := range values {
		s.rank[c] = i
	}
	return s
}

// countConstants returns the histogram of the constants among cells, in the storage of buffer.
func (s *aggregator) countConstants(buffer []int32, cells []term) []int32 {
	counts := append(buffer[:0], make([]int32, len(s.values))...)
	for _, cell := range cells {
		if !cell.isVariable() {
			counts[s.rank[cell.constant]]++
		}
	}
	return counts
}

// roundToDigits rounds x to a number of significant decimal digits.
func roundToDigits(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// sumDigits is the precision of a sum or mean. Rounding prevents the summation order from creating new states.
const sumDigits = 12

func toIndicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (s *aggregator) evaluate(counts []int32) code {
	v := s.evaluateUnbinned(counts)
	if v.IsNull() {
		return none
	}
	return s.model.internValue(findBin(v, s.boundaries))
}

// evaluateUnbinned returns the aggregate of the histogram counts, or NULL if it is empty.
func (s *aggregator) evaluateUnbinned(counts []int32) value.Value {
	cells, sum := int32(0), 0.0
	for i, n := range counts {
		if n > 0 {
			cells, sum = cells+n, sum+float64(n)*s.numbers[i]
		}
	}
	if cells == 0 {
		return value.Value{}
	}
	// findNthValue returns the value of the nth smallest cell.
	findNthValue := func(n int32) value.Value {
		return s.model.getValue(s.values[slices.IndexFunc(counts, func(count int32) bool { n -= count; return n <= 0 })])
	}
	switch s.aggregate {
	case prm.Count:
		return value.Real(sum)
	case prm.Any:
		return value.Bool(sum > 0)
	case prm.Sum:
		return value.Real(roundToDigits(sum, sumDigits))
	case prm.Mean:
		return value.Real(roundToDigits(sum/float64(cells), sumDigits))
	case prm.Min:
		return findNthValue(1)
	case prm.Median:
		return findNthValue((cells + 1) / 2)
	case prm.Max:
		return findNthValue(cells)
	default:
		return s.model.getValue(s.values[slices.Index(counts, slices.Max(counts))])
	}
}

func findBin(v value.Value, boundaries []value.Value) value.Value {
	if boundaries == nil {
		return v
	}
	x, _ := parseNumber(v)
	bin := 0
	for bin < len(boundaries) && x >= boundaries[bin].Real() {
		bin++
	}
	return value.Int(int64(bin))
}

// findDeterminedResult returns the aggregate if the remaining cells cannot change it, and otherwise unknown. Every
// aggregate reaches its extremes when all the remaining cells have the same one of the values with the given ranks.
func (s *aggregator) findDeterminedResult(counts []int32, ranks []int, remaining int32) code {
	if remaining == 0 {
		return s.evaluate(counts)
	}
	result := code(unknown)
	for i, rank := range ranks {
		counts[rank] += remaining
		extreme := s.evaluate(counts)
		counts[rank] -= remaining
		if i > 0 && extreme != result {
			return unknown
		}
		result = extreme
	}
	return result
}

// computeStateKey returns equal keys for histograms of equal size that give the same aggregate after any further cells.
func (s *aggregator) computeStateKey(counts []int32) value.Value {
	if s.aggregate == prm.Mode || s.aggregate == prm.Median {
		return value.Text(fmt.Sprint(counts))
	}
	return s.evaluateUnbinned(counts)
}
