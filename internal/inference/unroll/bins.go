package unroll

import (
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/value"
)

const (
	// Fractional or REAL numbers are binned if they have more than maxRealStates distinct values, or if most are unique.
	maxRealStates = 10
	// Integers may be identifiers of categories, so they are binned only above maxIntegerStates, and only as parents.
	maxIntegerStates = 32
	maxAutomaticBins = 10
)

// listSortedNumbers returns the numbers that cells encode, without unknown and none, or nil if any is not numeric.
func (m *Model) listSortedNumbers(cells []code) []float64 {
	var numbers []float64
	for _, c := range cells {
		if c == unknown || c == none {
			continue
		}
		number, isNumber := parseNumber(m.getValue(c))
		if !isNumber || math.IsInf(number, 0) {
			return nil
		}
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return numbers
}

// isContinuous reports whether the unbinned column a contains measurements instead of categories.
func (m *Model) isContinuous(a *prm.Attribute) bool {
	c := m.loadColumn(a)
	distinct := m.listSortedNumbers(c.values)
	if a.Binned || a.IsForeignKey || a.By != nil || len(distinct) <= 2 {
		return false
	}
	if slices.ContainsFunc(distinct, func(x float64) bool { return x != math.Trunc(x) }) {
		return len(distinct) > maxRealStates || 2*len(distinct) > len(m.listSortedNumbers(c.cells))
	}
	if len(c.integralReals) > 0 {
		return len(distinct) > maxRealStates
	}
	return len(distinct) > maxIntegerStates && !a.HasStatement && !m.program.Source.Model.UsesCounting
}

// chooseBoundaries returns the quantile boundaries for the numbers in cells, or nil if they are all equal. The bin
// count is the histogram rate n^(1/(dimensions+2)), where dimensions is the number of binned parents in one table.
func (m *Model) chooseBoundaries(cells []code, dimensions int) (boundaries []value.Value) {
	numbers := m.listSortedNumbers(cells)
	binCount := min(max(int(math.Round(math.Pow(float64(len(numbers)), 1/float64(dimensions+2)))), 2), maxAutomaticBins)
	// Each bin takes an equal part of the remaining numbers, so a frequent value does not use up several boundaries.
	for start := 0; binCount > 1 && start < len(numbers); binCount-- {
		end := start + max(1, (len(numbers)-start)/binCount)
		tieStart, _ := slices.BinarySearch(numbers, numbers[end-1])
		tieEnd, _ := slices.BinarySearch(numbers, math.Nextafter(numbers[end-1], math.Inf(1)))
		if tieStart > start && (tieEnd == len(numbers) || end-tieStart < tieEnd-end) {
			end = tieStart
		} else {
			end = tieEnd
		}
		if end < len(numbers) {
			boundaries = append(boundaries, value.Real(findShortestBetween(numbers[end-1], numbers[end])).Key())
		}
		start = end
	}
	return boundaries
}

// findShortestBetween returns a number with few significant digits that is above low and at most high.
func findShortestBetween(low, high float64) float64 {
	const maxDigits = 15
	for digits := 1; digits <= maxDigits; digits++ {
		for _, x := range []float64{roundToDigits(low/2+high/2, digits), roundToDigits(high, digits)} {
			if x > low && x <= high {
				return x
			}
		}
	}
	return high
}

// binColumn bins the continuous column a in memory, as its returned bin statement will.
func (m *Model) binColumn(a *prm.Attribute, dimensions int) (statement string) {
	c := m.loadColumn(a)
	boundaries := m.chooseBoundaries(c.cells, dimensions)
	if boundaries == nil {
		return ""
	}
	numbers := slices.Clone(c.cells)
	for row, cell := range c.cells {
		if cell != unknown {
			number, _ := parseNumber(m.getValue(cell))
			numbers[row], c.cells[row] = m.internValue(value.Real(number)), m.internValue(findBin(value.Real(number), boundaries))
		}
	}
	c.values, c.integralReals = listDistinct(c.cells), nil
	memoize(m.data, a.Name, func() []code { return numbers }) // for loadNumbers
	a.Binned, a.IsRaw = true, true
	return a.FormatBinStatement(boundaries)
}

// chooseAggregateBoundaries returns boundaries for the unbinned count, sum or mean p, or nil if it has few values.
// cells are its values by row.
func (m *Model) chooseAggregateBoundaries(cells []code, dimensions int) []value.Value {
	if len(listDistinct(cells)) <= maxRealStates {
		return nil
	}
	return m.chooseBoundaries(cells, dimensions)
}
