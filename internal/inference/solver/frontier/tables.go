package frontier

import (
	"math/bits"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/inference/solver/weights"
	"github.com/probrel/probrel/internal/logspace"
)

// tables implements weights.Tables with sparse tables, which list only the reachable rows.
type tables struct {
	*Plan
	joiner
	bit      []uint32 // by atom: its slot
	rows     [][]row  // by node, from its join until its parent's
	leaf     []row
	leafLogs []float64
}

// newTables allocates the slots from the root down. It returns false if a frontier has too many atoms.
func newTables(meter *budget.Meter, plan *Plan) (*tables, bool) {
	nodes := plan.tree.Nodes
	t := &tables{Plan: plan, meter: meter, bit: make([]uint32, plan.program.Atoms()), rows: make([][]row, len(nodes))}
	for _, node := range slices.Backward(nodes[plan.tree.Leaves:]) {
		free := ^t.computeMask(node.Open)
		for _, use := range slices.Concat(t.getScope(node.Left), t.getScope(node.Right)) {
			if t.bit[use.Var] != 0 {
				continue
			}
			recursive := plan.program.IsRecursive(use.Var)
			if free == 0 || recursive && free&laneMask == 0 {
				return nil, false
			}
			t.bit[use.Var] = 1 << (slotCount - 1 - bits.LeadingZeros32(free))
			if recursive {
				t.bit[use.Var] = free & -free
			}
			free &^= t.bit[use.Var]
		}
	}
	return t, true
}

func (t *tables) getScope(node int32) []jointree.Use {
	if node == jointree.None {
		return nil
	}
	return t.tree.Nodes[node].Open
}

func (t *tables) computeMask(uses []jointree.Use) (mask uint32) {
	for _, use := range uses {
		mask |= t.bit[use.Var]
	}
	return mask
}

// evaluateLiteral returns 1 if l is true in r, and otherwise 0.
func (t *tables) evaluateLiteral(r *row, l propositional.Literal) int {
	if (r.truth&t.bit[l.Atom()] == 0) == l.Negated() {
		return 1
	}
	return 0
}

// buildLeafRows returns the rows of a rule and their log-weights, which are valid until the next call.
func (t *tables) buildLeafRows(leaf int32) ([]row, []float64) {
	rule := t.program.Rules[leaf]
	var free, fixed uint32
	for _, use := range t.getScope(leaf) {
		if observation := t.observed[use.Var]; observation == 0 {
			free |= t.bit[use.Var]
		} else if !observation.Negated() {
			fixed |= t.bit[use.Var]
		}
	}
	t.leaf, t.leafLogs = t.leaf[:0], t.leafLogs[:0]
	add := func(r row, log float64) {
		if log != logspace.Zero {
			t.leaf, t.leafLogs = append(t.leaf, r), append(t.leafLogs, log)
		}
	}
	for subset := free; ; subset = (subset - 1) & free {
		r := row{truth: fixed | subset}
		if slices.ContainsFunc(t.program.Body(rule), func(l propositional.Literal) bool { return t.evaluateLiteral(&r, l) == 0 }) {
			add(r, 0)
		} else {
			add(r, rule.No)
			if r.truth&t.bit[rule.Head] != 0 {
				add(t.applyRule(r, rule), rule.Yes)
			}
		}
		if subset == 0 {
			return t.leaf, t.leafLogs
		}
	}
}

// applyRule returns r with the head of rule derived, directly or from the atom of its cycle that it reads.
func (t *tables) applyRule(r row, rule propositional.Rule) row {
	for _, l := range t.program.Body(rule) {
		if t.program.IsSameCycle(rule.Head, l.Atom()) {
			r.from = expandLanes(t.bit[rule.Head]).filterSources(t.bit[l.Atom()])
			return r
		}
	}
	r.derived = t.bit[rule.Head]
	return r
}

func (t *tables) Leaf(leaf int32) weights.Vector {
	_, logs := t.buildLeafRows(leaf)
	return weights.FromLogs(slices.Clone(logs))
}

// popRows returns the rows of node and releases them.
func (t *tables) popRows(node int32) []row {
	if node == jointree.None {
		return []row{{}}
	}
	if int(node) < t.tree.Leaves {
		rows, _ := t.buildLeafRows(node)
		return slices.Clone(rows)
	}
	rows := t.rows[node]
	t.rows[node] = nil
	t.meter.Release(rowBytes * int64(len(rows)))
	return rows
}

func (t *tables) computeJoinMasks(node jointree.Node) joinMasks {
	left, right := t.getScope(node.Left), t.getScope(node.Right)
	j := joinMasks{shared: t.computeMask(left) & t.computeMask(right), open: t.computeMask(node.Open)}
	j.fullyDefined, j.unread = ^j.open, ^j.open
	for _, use := range node.Open {
		total := t.tree.Total[use.Var]
		if use.Defines == total.Defines {
			j.fullyDefined |= t.bit[use.Var]
		}
		if use.Reads == total.Reads {
			j.unread |= t.bit[use.Var]
		}
	}
	return j
}

func (t *tables) Join(node int32, retain bool) (weights.JoinIndex, error) {
	join := t.tree.Nodes[node]
	rows, err := t.join(t.computeJoinMasks(join), t.popRows(join.Left), t.popRows(join.Right))
	if err != nil {
		return weights.JoinIndex{}, err
	}
	t.rows[node] = rows
	joinIndex := weights.JoinIndex{Outer: weights.Origin, Inner: t.products, Rows: len(rows)}
	if retain {
		for side, rows := range t.products {
			joinIndex.Inner[side] = slices.Clone(rows)
		}
	}
	return joinIndex, nil
}
