package unroll

import (
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/graph"
)

// cycleIDs maps each row of an attribute to its strongly connected component. It is nil if no cell is on a cycle.
type cycleIDs []int32

const noCycle = -1

func (c cycleIDs) getCycle(row int32) int32 {
	if c == nil {
		return noCycle
	}
	return c[row]
}

// findCycles finds the cells that are their own ancestors. A cell that reads through an unobserved reference depends on
// the entire target column.
func (m *Model) findCycles() map[*prm.Attribute]cycleIDs {
	return memoize(m.memos, nil, func() map[*prm.Attribute]cycleIDs {
		// Each attribute has a node for its column, followed by one for each cell.
		columnNodes, count := map[*prm.Attribute]int32{}, 0
		for _, a := range m.program.Model.Attributes {
			if a.Out != nil {
				columnNodes[a], count = int32(count), count+1+m.loadEntity(a.Entity).Len
			}
		}
		parents := graph.GroupBy(count, func(add func(node, parent int32)) {
			for a := range columnNodes {
				m.listParents(a, columnNodes, add)
			}
		})
		component, found := parents.Components(), map[*prm.Attribute]cycleIDs{}
		for a, start := range columnNodes {
			rowCycles := make(cycleIDs, m.loadEntity(a.Entity).Len)
			for row := range rowCycles {
				node := start + 1 + int32(row)
				rowCycles[row] = noCycle
				for _, parent := range parents.Items(node) {
					if component[parent] == component[node] {
						rowCycles[row], found[a] = component[node], rowCycles
					}
				}
			}
		}
		return found
	})
}

func (m *Model) listParents(a *prm.Attribute, columnNodes map[*prm.Attribute]int32, add func(node, parent int32)) {
	rows, start := m.loadEntity(a.Entity).Len, columnNodes[a]
	m.forEachRow(rows, func(row int32) { add(start, start+1+row) })
	for _, p := range a.CPD.Parents {
		target, mayBeCyclic := columnNodes[p.Target]
		if !mayBeCyclic {
			continue
		}
		c := m.loadChain(p)
		m.forEachRow(rows, func(row int32) {
			reached, segment := c.followSegments(0, row)
			if segment < len(c.keys) {
				add(start+1+row, target)
				return
			}
			for _, other := range reached {
				add(start+1+row, target+1+other)
			}
		})
	}
}
