package unroll

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/graph"
)

// chain is a parent with the rows that its slots reach.
type chain struct {
	*prm.Parent
	pairs []graph.Groups // by segment
	keys  [][]int32      // the cells of each segment's reference
	// cells are those of the target, or nil if the parent only counts rows.
	cells []code
}

func (m *Model) loadChain(p *prm.Parent) *chain {
	return memoize(m.memos, p, func() *chain {
		c, from := &chain{Parent: p}, p.From
		for _, segment := range p.Segments {
			c.pairs = append(c.pairs, m.loadSteps(from, segment.Steps))
			if segment.Key != nil {
				c.keys, from = append(c.keys, m.loadColumn(segment.Key).cells), segment.Key.By.Entity
			}
		}
		if p.Target != nil {
			c.cells = m.loadColumn(p.Target).cells
		}
		return c
	})
}

// followSegments follows the chain from row at the start of segment, until it ends or reaches an unobserved reference.
// It returns the rows at the end of the last segment that it followed.
func (c *chain) followSegments(segment int, row int32) (reached []int32, last int) {
	for ; ; segment++ {
		reached = c.pairs[segment].Items(row)
		if segment == len(c.keys) || len(reached) == 0 {
			return reached, len(c.keys)
		}
		row = c.keys[segment][reached[0]]
		if row == unknown {
			return reached, segment
		}
	}
}

// countPaths returns the number of ways to follow steps from any row of from, which bounds the size of loadSteps.
func (m *Model) countPaths(from *prm.Entity, steps []prm.SlotStep) float64 {
	paths := slices.Repeat([]float64{1}, m.loadEntity(from).Len)
	for _, step := range steps {
		pairs, next := m.loadStep(step), make([]float64, m.loadEntity(step.To).Len)
		for row, count := range paths {
			for _, reached := range pairs.Items(int32(row)) {
				next[reached] += count
			}
		}
		paths = next
	}
	return floats.Sum(paths)
}

// loadSteps returns, for each row of from, the distinct rows that steps reach.
func (m *Model) loadSteps(from *prm.Entity, steps []prm.SlotStep) graph.Groups {
	if len(steps) == 1 {
		return m.loadStep(steps[0])
	}
	key := []any{from.Name}
	for _, step := range steps {
		key = append(key, step.Pairs, step.Inverse)
	}
	return memoize(m.data, fmt.Sprint(key), func() graph.Groups {
		rowCount := m.loadEntity(from).Len
		if len(steps) == 0 {
			return graph.GroupBy(rowCount, func(add func(key, item int32)) { m.forEachRow(rowCount, func(row int32) { add(row, row) }) })
		}
		last := steps[len(steps)-1]
		prefix, suffix := m.loadSteps(from, steps[:len(steps)-1]), m.loadStep(last)
		return m.groupDistinct(rowCount, m.loadEntity(last.To).Len, func(row int32, add func(reached int32)) {
			for _, middle := range prefix.Items(row) {
				for _, reached := range suffix.Items(middle) {
					add(reached)
				}
			}
		})
	})
}

func (m *Model) loadStep(step prm.SlotStep) graph.Groups {
	if !step.Inverse {
		return m.loadPairs(step.Pairs, step.From, step.To)
	}
	return memoize(m.data, [2]any{step.Pairs, step.Inverse}, func() graph.Groups {
		forward, sourceCount := m.loadPairs(step.Pairs, step.To, step.From), m.loadEntity(step.To).Len
		return graph.GroupBy(m.loadEntity(step.From).Len, func(add func(key, item int32)) {
			for source := range int32(sourceCount) {
				for _, target := range forward.Items(source) {
					add(target, source)
				}
			}
		})
	})
}

// loadPairs returns the binary predicate name as an adjacency list from the rows of from to those of to, without
// duplicates.
func (m *Model) loadPairs(name prm.Predicate, from, to *prm.Entity) graph.Groups {
	return memoize(m.data, name, func() graph.Groups {
		result, left, right := m.readBag(name), m.loadEntity(from), m.loadEntity(to)
		all := graph.GroupBy(left.Len, func(add func(key, item int32)) {
			for i := range result.Len {
				if a, b := left.findRow(result, i, 0), right.findRow(result, i, 1); a != unknown && b != unknown {
					add(a, b)
				}
			}
		})
		return m.groupDistinct(left.Len, right.Len, func(row int32, add func(reached int32)) {
			for _, reached := range all.Items(row) {
				add(reached)
			}
		})
	})
}

// groupDistinct returns the adjacency list that list emits for each of rowCount rows, without duplicates.
// The emitted rows are below targetCount.
func (m *Model) groupDistinct(rowCount, targetCount int, list func(row int32, add func(reached int32))) graph.Groups {
	return graph.GroupBy(rowCount, func(add func(key, item int32)) {
		lastSource, pairCount, current := slices.Repeat([]int32{unknown}, targetCount), 0, int32(0)
		addDistinct := func(reached int32) {
			if lastSource[reached] != current {
				lastSource[reached] = current
				pairCount++
				add(current, reached)
			}
		}
		m.forEachRow(rowCount, func(row int32) {
			current = row
			list(row, addDistinct)
			if pairCount > maxPairs {
				raiseError("a slot chain connects over %d pairs of rows; shorten it", maxPairs)
			}
		})
	})
}

// maxPairs bounds the adjacency list of a slot chain to 2 GiB.
const maxPairs = 1 << 29
