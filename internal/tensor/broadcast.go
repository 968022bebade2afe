package tensor

import (
	"errors"
	"math"

	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/memory"
)

// ErrTooLarge reports that a result has more entries than a Bag can index.
var ErrTooLarge = errors.New("an intermediate result has over 2 billion rows; aggregate it earlier, as with SUM, or query fewer keys")

// Reserve checks that memory suffices for a bag of the given size, including its indexes and copies.
func Reserve(entries, axes int) error { return memory.Reserve(entries * (32 + 4*axes)) }

// Side is a bag, and the axes on which it joins another.
type Side struct {
	*Bag
	Shared []int
}

// Broadcast multiplies each entry of a by each entry of b that agrees with it on the shared axes.
// The result has a's axes, then b's others.
func Broadcast(a, b Side) (*Bag, error) {
	left, right, err := matchEntries(a, b)
	if err != nil {
		return nil, err
	}
	result := a.Bag
	if left != nil {
		result = a.Gather(left)
	}
	for _, axis := range b.listOtherAxes(b.Shared) {
		result = result.Extend(gatherItems(b.Axes[axis], right))
	}
	weights := result.Weights
	if b.Weights.values != nil {
		weights = NewWeights(len(right))
		for i, entry := range right {
			weights.Set(i, result.Weights.At(i).Times(b.Weights.At(int(entry))))
		}
	}
	product := result.WithWeights(weights)
	if b.Multiplicities != nil {
		product.Multiplicities = gatherItems(b.Multiplicities, right)
		for i := range result.Multiplicities {
			product.Multiplicities[i] *= result.Multiplicities[i]
		}
	}
	product.Distinct = a.Distinct && (b.Distinct || len(b.groupBy(b.Shared).first) == b.Len)
	return product, nil
}

// matchEntries returns the pairs of entries of a and b that join. The result left is nil if each entry of a joins exactly one of b.
func matchEntries(a, b Side) (left, right []int32, err error) {
	g := b.groupBy(b.Shared)
	g.sort()
	groups := g.match(gatherItems(a.Axes, a.Shared), a.Len)
	total, matched := 0, 0
	for _, group := range groups {
		if group != absent {
			total += int(g.start[group+1] - g.start[group])
			matched++
		}
	}
	switch {
	case total > math.MaxInt32:
		return nil, nil, ErrTooLarge
	case total == a.Len && matched == a.Len:
		for i, group := range groups {
			groups[i] = g.first[group]
		}
		return nil, groups, nil
	}
	if err := Reserve(total, len(a.Axes)+len(b.Axes)); err != nil {
		return nil, nil, err
	}
	left, right = make([]int32, 0, total), make([]int32, 0, total)
	for i, group := range groups {
		if group == absent {
			continue
		}
		for position := g.start[group]; position < g.start[group+1]; position++ {
			left, right = append(left, int32(i)), append(right, g.getMember(position))
		}
	}
	return left, right, nil
}

// Mask drops the entries of a that join one of b.
func Mask(a, b Side) *Bag {
	groups := b.groupBy(b.Shared).match(gatherItems(a.Axes, a.Shared), a.Len)
	return a.Where(func(i int) bool { return groups[i] == absent })
}

// Scale multiplies every weight by factor.
func (m *Bag) Scale(factor logspace.Weight) *Bag {
	return m.MapWeights(func(_ int, weight logspace.Weight) logspace.Weight { return weight.Times(factor) })
}

// ScaleEach multiplies the weight of entry i by factors[i].
func (m *Bag) ScaleEach(factors []float64) *Bag {
	return m.MapWeights(func(i int, weight logspace.Weight) logspace.Weight {
		return weight.Times(logspace.NewWeight(factors[i]))
	})
}

// MapWeights replaces the weight of each entry by the result of transform.
func (m *Bag) MapWeights(transform func(i int, weight logspace.Weight) logspace.Weight) *Bag {
	weights := NewWeights(m.Len)
	for i := range m.Len {
		weights.Set(i, transform(i, m.Weights.At(i)))
	}
	return m.WithWeights(weights)
}
