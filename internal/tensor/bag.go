// Package tensor has the layouts and kernels that evaluate rules: Bag is a coordinate list with any number of axes, and
// Matrix is dense or in compressed rows. Training uses the underlying Dense and Sparse types directly.
package tensor

import (
	"slices"

	"github.com/probrel/probrel/internal/symbol"
)

// Bag is a multiset of weighted entries whose coordinates are symbols. It is immutable once built, but not safe for
// concurrent use, because it caches the indexes that kernels build.
type Bag struct {
	Len int
	// Axes[a][i] is the coordinate of entry i on axis a.
	Axes    [][]int32
	Weights Weights
	// Multiplicities has the number of occurrences of each entry. It is nil if all are 1.
	Multiplicities []float64
	// Distinct is set if the entries are known to differ in their coordinates.
	Distinct bool

	groupings   []*grouping
	wasSearched bool
	operands    []*operand
	// hasIntegralReals caches HasIntegralReals.
	hasIntegralReals map[int]bool
}

// MultiplicityAt returns the number of occurrences of entry i.
func (m *Bag) MultiplicityAt(i int) float64 {
	if m.Multiplicities == nil {
		return 1
	}
	return m.Multiplicities[i]
}

// HasIntegralReals reports whether a symbol on axis differs from its key, as that of REAL 2.0 does.
func (m *Bag) HasIntegralReals(axis int) bool {
	found, isCached := m.hasIntegralReals[axis]
	if !isCached {
		found = slices.ContainsFunc(m.Axes[axis], func(s int32) bool { return s != symbol.Key(s) })
		if m.hasIntegralReals == nil {
			m.hasIntegralReals = map[int]bool{}
		}
		m.hasIntegralReals[axis] = found
	}
	return found
}

// Project returns the same entries with only the given axes, in that order.
func (m *Bag) Project(axes []int) *Bag {
	if len(axes) == len(m.Axes) && slices.IsSorted(axes) && m.isSpannedBy(axes) {
		return m
	}
	return &Bag{
		Len: m.Len, Axes: gatherItems(m.Axes, axes), Weights: m.Weights, Multiplicities: m.Multiplicities,
		Distinct: m.Distinct && m.isSpannedBy(axes),
	}
}

func (m *Bag) isSpannedBy(axes []int) bool { return len(m.listOtherAxes(axes)) == 0 }

func (m *Bag) listOtherAxes(axes []int) []int {
	var others []int
	for axis := range m.Axes {
		if !slices.Contains(axes, axis) {
			others = append(others, axis)
		}
	}
	return others
}

// Extend returns the same entries with one more axis.
func (m *Bag) Extend(axis []int32) *Bag {
	return &Bag{Len: m.Len, Axes: append(slices.Clip(m.Axes), axis), Weights: m.Weights, Multiplicities: m.Multiplicities, Distinct: m.Distinct}
}

// WithWeights returns the same entries with other weights.
func (m *Bag) WithWeights(weights Weights) *Bag {
	return &Bag{Len: m.Len, Axes: m.Axes, Weights: weights, Multiplicities: m.Multiplicities, Distinct: m.Distinct, groupings: slices.Clip(m.groupings)}
}

// Where returns the entries for which predicate is true.
func (m *Bag) Where(predicate func(i int) bool) *Bag {
	first := 0
	for first < m.Len && predicate(first) {
		first++
	}
	if first == m.Len {
		return m
	}
	entries := make([]int32, 0, m.Len)
	for i := range m.Len {
		if i < first || i > first && predicate(i) {
			entries = append(entries, int32(i))
		}
	}
	return m.Gather(entries)
}

// Gather returns the listed entries. If one is listed twice, the caller must correct Distinct.
func (m *Bag) Gather(entries []int32) *Bag {
	gathered := &Bag{
		Len: len(entries), Multiplicities: gatherItems(m.Multiplicities, entries), Distinct: m.Distinct,
		Weights: Weights{gatherItems(m.Weights.values, entries), gatherItems(m.Weights.scales, entries)},
	}
	for _, axis := range m.Axes {
		gathered.Axes = append(gathered.Axes, gatherItems(axis, entries))
	}
	return gathered
}

// gatherItems returns items[p] for each p in positions. It preserves nil, which represents a default.
func gatherItems[T any, I int | int32](items []T, positions []I) []T {
	if items == nil {
		return nil
	}
	gathered := make([]T, len(positions))
	for i, position := range positions {
		gathered[i] = items[position]
	}
	return gathered
}

// Concat returns the entries of all the parts. With Reduce, it adds matrices.
func Concat(parts ...*Bag) *Bag {
	result := &Bag{Axes: make([][]int32, len(parts[0].Axes))}
	for _, part := range parts {
		result.Len += part.Len
	}
	for a := range result.Axes {
		result.Axes[a] = concatColumn(parts, result.Len, 0, func(m *Bag) []int32 { return m.Axes[a] })
	}
	result.Weights.values = concatColumn(parts, result.Len, 1, func(m *Bag) []float64 { return m.Weights.values })
	result.Weights.scales = concatColumn(parts, result.Len, 0, func(m *Bag) []float64 { return m.Weights.scales })
	result.Multiplicities = concatColumn(parts, result.Len, 1, func(m *Bag) []float64 { return m.Multiplicities })
	return result
}

// AreDisjoint reports whether parts are known to have no two equal entries: each is Distinct, and their ranges on some axis do not overlap.
func AreDisjoint(parts []*Bag) bool {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part *Bag) bool { return part.Len == 0 })
	if slices.ContainsFunc(parts, func(part *Bag) bool { return !part.Distinct }) {
		return false
	}
	if len(parts) < 2 {
		return true
	}
	for axis := range parts[0].Axes {
		lows, highs := make([]int32, len(parts)), make([]int32, len(parts))
		for i, part := range parts {
			lows[i], highs[i] = findKeyRange(part.Axes[axis])
		}
		slices.Sort(lows)
		slices.Sort(highs)
		if slices.EqualFunc(highs[:len(parts)-1], lows[1:], func(high, nextLow int32) bool { return high < nextLow }) {
			return true
		}
	}
	return false
}

func concatColumn[T any](parts []*Bag, length int, fallback T, column func(*Bag) []T) []T {
	if !slices.ContainsFunc(parts, func(part *Bag) bool { return column(part) != nil }) {
		return nil
	}
	result := make([]T, length)
	rest := result
	for _, part := range parts {
		for i := copy(rest, column(part)); i < part.Len; i++ {
			rest[i] = fallback
		}
		rest = rest[part.Len:]
	}
	return result
}
