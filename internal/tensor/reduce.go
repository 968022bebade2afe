package tensor

import "github.com/probrel/probrel/internal/logspace"

// Combiner is an aggregate function of weights.
type Combiner uint8

// The combiners. Or is 1 - the product of (1 - p). Exists gives 1, whatever the weights.
const (
	Sum Combiner = iota
	Or
	Max
	Product
	Exists
)

// combineRepeated combines n copies of one weight.
func (c Combiner) combineRepeated(w logspace.Weight, n float64) logspace.Weight {
	switch {
	case n == 1:
		return w
	case c == Sum:
		return w.Times(logspace.NewWeight(n))
	case c == Or:
		return w.RepeatOr(n)
	case c == Product:
		return w.Power(n)
	}
	return w
}

func (c Combiner) combine(a, b logspace.Weight) logspace.Weight {
	switch c {
	case Sum:
		return a.Plus(b)
	case Or:
		return a.Plus(b.Times(logspace.NewWeight(1).Plus(a.Negated())))
	case Product:
		return a.Times(b)
	case Max:
		if b.Plus(a.Negated()).Value > 0 {
			return b
		}
	case Exists:
	}
	return a
}

// Reduce combines the entries that agree on axes into one.
func (m *Bag) Reduce(by Combiner, axes []int) *Bag {
	reduced := &Bag{Len: m.Len, Axes: gatherItems(m.Axes, axes), Distinct: true}
	if m.Distinct && m.isSpannedBy(axes) {
		if by != Exists {
			reduced.Weights = m.combineMultiplicities(by)
		}
		return reduced
	}
	g := m.groupBy(axes)
	reduced.Len = len(g.first)
	for a, axis := range reduced.Axes {
		reduced.Axes[a] = gatherItems(axis, g.first)
	}
	if by != Exists {
		reduced.Weights = m.computeTotals(by, g)
	}
	return reduced
}

// CountDuplicates projects a bag whose weights are all 1 onto axes, and counts equal entries in their multiplicity.
func (m *Bag) CountDuplicates(axes []int) *Bag {
	counts := m.Reduce(Sum, axes)
	return &Bag{Len: counts.Len, Axes: counts.Axes, Multiplicities: counts.Weights.values, Distinct: true}
}

func (m *Bag) combineMultiplicities(by Combiner) Weights {
	if m.Multiplicities == nil {
		return m.Weights
	}
	weights := NewWeights(m.Len)
	for i, n := range m.Multiplicities {
		weights.Set(i, by.combineRepeated(m.Weights.At(i), n))
	}
	return weights
}

func (m *Bag) computeTotals(by Combiner, g *grouping) Weights {
	totals := NewWeights(len(g.first))
	if by == Sum && m.Weights.scales == nil {
		for i, group := range g.groups {
			totals.values[group] += m.Weights.At(i).Value * m.MultiplicityAt(i)
		}
		for group, total := range totals.values {
			totals.Set(group, logspace.NewWeight(total))
		}
		return totals
	}
	for i, group := range g.groups {
		weight := by.combineRepeated(m.Weights.At(i), m.MultiplicityAt(i))
		if g.first[group] != int32(i) {
			weight = by.combine(totals.At(int(group)), weight)
		}
		totals.Set(int(group), weight)
	}
	return totals
}

// Normalise divides each weight by the reduction of those that share its key.
// The entries of a group whose total is 0 get weight 0 if keepZero is set, and are otherwise dropped.
func (m *Bag) Normalise(by Combiner, key []int, keepZero bool) *Bag {
	g := m.groupBy(key)
	totals, fractions := m.computeTotals(by, g), NewWeights(m.Len)
	for i, group := range g.groups {
		if total := totals.At(int(group)); !total.IsZero() {
			fractions.Set(i, m.Weights.At(i).DividedBy(total))
		}
	}
	return m.WithWeights(fractions).Where(func(i int) bool { return keepZero || !totals.At(int(g.groups[i])).IsZero() })
}
