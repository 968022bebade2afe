package unroll

import (
	"maps"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// maxReferenceRows bounds the rows of a reference's view, which has one for each unobserved key and target.
const maxReferenceRows = 20_000_000

// belief is the probability that a row has one value.
type belief struct {
	row                   int32
	value                 code
	observed, approximate bool
	log                   float64
}

// findRowsByID returns the indexes of the rows of e whose id is in ids, or of all rows if ids is nil.
func (m *Model) findRowsByID(e *entity, ids []value.Value) (rows []int32) {
	if ids == nil {
		m.forEachRow(e.Len, func(row int32) { rows = append(rows, row) })
		return rows
	}
	byID := memoize(m.memos, e, func() map[value.Value]int32 {
		byID := make(map[value.Value]int32, e.Len)
		m.forEachRow(e.Len, func(row int32) { byID[e.getID(row).Key()] = row })
		return byID
	})
	for _, id := range ids {
		if row, found := byID[id.Key()]; found {
			rows = append(rows, row)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(rows)))
}

// computeBeliefs averages the networks' posteriors for the rows of e in ids. One solver pass, cached by subject, covers
// all rows.
func (m *Model) computeBeliefs(subject any, e *entity, ids []value.Value, getTerms func(*network) func(row int32) term) (beliefs []belief) {
	networks := m.getNetworks()
	var terms []func(int32) term
	for _, n := range networks {
		terms = append(terms, getTerms(n))
	}
	rows := m.findRowsByID(e, ids)
	beliefs = make([]belief, 0, len(rows))
	for _, row := range rows {
		if t := terms[0](row); !t.isVariable() {
			beliefs = append(beliefs, belief{row: row, value: t.constant, observed: true})
			continue
		}
		logs, approximate := map[code][]float64{}, false
		for i, n := range networks {
			t, result := terms[i](row), n.solveCached(subject, e.Len, terms[i])
			approximate = approximate || !result.IsExact(t.v) || n.findApproximateVars()[t.v]
			for state, log := range result.LogMarginal(t.v) {
				logs[t.states[state]] = append(logs[t.states[state]], log)
			}
		}
		for _, c := range slices.Sorted(maps.Keys(logs)) {
			if log := logspace.Sum(logs[c]) - math.Log(float64(len(networks))); log != logspace.Zero {
				beliefs = append(beliefs, belief{row: row, value: c, approximate: approximate, log: min(0, log)})
			}
		}
	}
	return beliefs
}

func (n *network) solveCached(subject any, rows int, getTerm func(row int32) term) *factor.Result {
	return memoize(n.cache, subject, func() *factor.Result {
		var queried []factor.Var
		n.forEachRow(rows, func(row int32) {
			if t := getTerm(row); t.isVariable() {
				queried = append(queried, t.v)
			}
		})
		return n.solveMarginals(queried)
	})
}

func setLogWeight(node *plan.Node, row []value.Value, log float64) {
	executor.SetWeight(node, row, logspace.NewWeightFromLog(math.Exp(log), log))
}

func (m *Model) newPosteriorSupplier(a *prm.Attribute) supplier {
	return func(node *plan.Node, ids []value.Value) host.Rows {
		rows, getValue := m.loadEntity(a.Entity), func(c code) value.Value { return m.getCellValue(a, c) }
		var beliefs []belief
		if a.By != nil {
			beliefs, getValue = m.computeTargetBeliefs(a, ids), m.loadEntity(a.By.Entity).getID
		} else {
			beliefs = m.computeBeliefs(a, rows, ids, func(n *network) func(int32) term {
				cells, nodes := m.loadColumn(a).cells, n.getNodes(a)
				return func(row int32) term {
					if cells[row] != unknown {
						return term{constant: cells[row]}
					}
					return nodes.getTerm(noCycle, row)
				}
			})
		}
		return host.NewIndexedRows(len(beliefs), func(i int, row []value.Value) {
			row[0], row[1], row[2] = rows.getID(beliefs[i].row), getValue(beliefs[i].value), value.Bool(beliefs[i].approximate)
			setLogWeight(node, row, beliefs[i].log)
		})
	}
}

// computeTargetBeliefs divides the probability of each target class of the reference a equally among its members.
func (m *Model) computeTargetBeliefs(a *prm.Attribute, ids []value.Value) (beliefs []belief) {
	keys, classes := m.loadColumn(a).cells, m.groupTargets(a)
	for _, b := range m.computeBeliefs(a, m.loadEntity(a.Entity), ids, func(n *network) func(int32) term {
		return func(row int32) term {
			if keys[row] == unknown {
				return n.getKeyTerm(a, row)
			}
			return term{constant: keys[row]}
		}
	}) {
		if b.observed {
			beliefs = append(beliefs, b)
			continue
		}
		class := classes[b.value]
		b.log -= math.Log(float64(len(class)))
		if len(beliefs)+len(class) > maxReferenceRows {
			raiseError("%s has over %d rows, one for each unknown key and target; select fewer, as with WHERE id = 1", string(a.Posterior), maxReferenceRows)
		}
		for _, b.value = range class {
			beliefs = append(beliefs, b)
		}
	}
	return beliefs
}

func (m *Model) newSideSupplier(e *prm.Existence, side int) supplier {
	return func(node *plan.Node, ids []value.Value) host.Rows {
		rows := m.loadEntity(e.Sides[side].Entity)
		beliefs := m.computeBeliefs(e.Sides[side], rows, ids, func(n *network) func(int32) term {
			ends := n.getLinkNetwork(e).ends[side]
			return func(row int32) term { return ends[row] }
		})
		return host.NewIndexedRows(len(beliefs), func(i int, row []value.Value) {
			b := beliefs[i]
			row[0], row[1], row[2] = rows.getID(b.row), value.Int(int64(b.value)), value.Int(int64(toIndicator(!b.observed)+toIndicator(b.approximate)))
			setLogWeight(node, row, b.log)
		})
	}
}

func (m *Model) newLinkProbabilitySupplier(e *prm.Existence) supplier {
	return func(node *plan.Node, _ []value.Value) host.Rows {
		p := m.getNetworks()[0].getLinkNetwork(e)
		width := len(p.grouped[1].parents)
		return host.NewIndexedRows(len(p.grouped[0].parents)*width, func(i int, row []value.Value) {
			row[0], row[1] = value.Int(int64(i/width)), value.Int(int64(i%width))
			executor.SetWeight(node, row, logspace.NewWeight(p.getLinkProb(code(i/width), code(i%width), true)))
		})
	}
}

// supplyJoint returns the probability of the observed cells. It is approximate for a model with a support or a split
// cycle, whose CPDs do not define a normalized distribution.
func (m *Model) supplyJoint(node *plan.Node, _ []value.Value) host.Rows {
	networks := m.getNetworks()
	approximate := len(networks) > 1 || len(m.findCycles()) > 0
	var logs []float64
	for _, n := range networks {
		result := n.solveCached(nil, 0, nil)
		logs, approximate = append(logs, n.logScale+result.LogEvidence), approximate || result.Approximate || len(n.approximated) > 0
	}
	return host.NewIndexedRows(1, func(_ int, row []value.Value) {
		row[0] = value.Bool(approximate)
		setLogWeight(node, row, min(0, logspace.Sum(logs)-math.Log(float64(len(logs)))))
	})
}
