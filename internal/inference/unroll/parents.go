package unroll

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// encodeRowCount returns the value of a parent that counts rows.
func (m *Model) encodeRowCount(c *chain, rows int) code {
	if c.Aggregate == prm.Any {
		rows = min(rows, 1)
	}
	return m.internValue(findBin(value.Int(int64(rows)), c.Boundaries))
}

// getObserved returns the value of p for each row, or unknown where p reads an unobserved cell.
func (m *Model) getObserved(p *prm.Parent) []code {
	return memoize(m.memos, p, func() []code { return m.evaluateParent(p, false) })
}

// evaluateParent returns the value of p for each row, or unknown. If skipsUnobserved is set, an aggregate is computed
// over the observed cells, and is unknown only if there are none.
func (m *Model) evaluateParent(p *prm.Parent, skipsUnobserved bool) []code {
	c, results := m.loadChain(p), make([]code, m.loadEntity(p.From).Len)
	var source *aggregateSource
	if p.Aggregate != "" && p.Target != nil {
		source = m.newAggregateSource(p, m.sortCodes(m.loadColumn(p.Target).values))
	}
	var cells []term
	var counts []int32
	m.forEachRow(len(results), func(row int32) {
		switch reached, segment := c.followSegments(0, row); {
		case p.Target == nil:
			results[row] = m.encodeRowCount(c, len(reached))
		case len(reached) == 0:
			results[row] = none
		case segment < len(c.keys):
			results[row] = unknown
		case source == nil:
			results[row] = c.cells[reached[0]]
		default:
			cells, results[row] = cells[:0], unknown
			for _, other := range reached {
				if cell := source.cells[other]; cell != unknown {
					cells = append(cells, term{constant: cell})
				}
			}
			if len(cells) == len(reached) || skipsUnobserved && len(cells) > 0 {
				s := source.getAggregator(cells)
				counts = s.countConstants(counts, cells)
				results[row] = s.evaluate(counts)
			}
		}
	})
	return results
}

// listStates returns the values that p takes in the data, and those that its aggregate or bins imply, in code order.
func (m *Model) listStates(p *prm.Parent) []code {
	var states []code
	if p.Aggregate != "" && p.Target != nil {
		states = append(states, none)
	}
	switch {
	case p.Boundaries != nil || p.Aggregate == prm.Any:
		for bin := range max(1, len(p.Boundaries)) + 1 {
			states = append(states, m.internValue(value.Int(int64(bin))))
		}
	case p.IsComputed():
	case m.learner != nil:
		states = append(states, m.listLearnedValues(p.Target)...)
	default:
		states = append(states, m.loadColumn(p.Target).values...)
	}
	return listDistinct(states, m.getObserved(p))
}

// listDistinct returns the codes other than unknown that occur in lists, in ascending order.
func listDistinct(lists ...[]code) []code {
	occurs := map[code]bool{}
	for _, list := range lists {
		for i, c := range list {
			if c != unknown && (i == 0 || c != list[i-1]) {
				occurs[c] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(occurs))
}

// getParentValue returns the value of p that has the code c, in the storage class of its column.
func (m *Model) getParentValue(p *prm.Parent, c code) value.Value {
	if p.Target == nil || p.IsComputed() || p.Aggregate == prm.Any || p.Boundaries != nil {
		return m.getValue(c)
	}
	return m.getCellValue(p.Target, c)
}

func (m *Model) newObservedSupplier(p *prm.Parent) supplier {
	return func(_ *plan.Node, ids []value.Value) host.Rows {
		observed, from := m.getObserved(p), m.loadEntity(p.From)
		rows := slices.DeleteFunc(m.findRowsByID(from, ids), func(row int32) bool { return observed[row] == unknown })
		return host.NewIndexedRows(len(rows), func(i int, row []value.Value) {
			row[0], row[1] = from.getID(rows[i]), m.getParentValue(p, observed[rows[i]])
		})
	}
}

func (m *Model) newStateSupplier(p *prm.Parent) supplier {
	return func(*plan.Node, []value.Value) host.Rows {
		states := m.listStates(p)
		return host.NewIndexedRows(len(states), func(i int, row []value.Value) { row[0] = m.getParentValue(p, states[i]) })
	}
}
