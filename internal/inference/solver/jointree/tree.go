// Package jointree plans exact inference: the order of the pairwise table joins, in which each variable is summed out
// as soon as no other table contains it.
package jointree

import "math"

// None is the index of a missing child.
const None = -1

// Variable is a column of the tables.
type Variable struct {
	Bits float64 // log2 of the number of its states
	// Recursive variables are atoms on a cycle. Rows also record the derivations between them.
	Recursive bool
}

// estimateSelectivityBits returns log2 of the ratio of all row pairs to those that agree on v. A recursive atom is true
// in most rows, since only true atoms have derivation states.
func (v Variable) estimateSelectivityBits() float64 {
	const skew = 0.73
	if v.Recursive {
		return skew * v.Bits
	}
	return v.Bits
}

// Use counts the leaves that contain a variable: as the head of a rule, and in any other position.
type Use struct{ Var, Defines, Reads int32 }

// Graph is the hypergraph of a problem. Each leaf lists its variables once, in ascending order.
type Graph struct {
	Vars   []Variable
	Leaves [][]Use
}

// Node is a leaf, a join, or with no right child a leaf whose private variables are summed out.
type Node struct {
	Left, Right int32
	// Open lists, in ascending order, a leaf's variables, or those of a join that occur outside it too.
	Open   []Use
	leaves int32
	bits   float64 // estimated log2 of the number of rows
	cost   float64 // estimated products
}

// Tree has the graph's leaves first. Every join follows its children, and the root is last.
type Tree struct {
	Nodes  []Node
	Leaves int
	Vars   []Variable
	Total  []Use   // by variable, over all leaves
	Cost   float64 // estimated products
	// dense selects estimates that assume nearly every possible derivation between the atoms of a cycle.
	dense bool
}

// WithDenseEstimates returns a copy of t with higher estimates, for a program whose tables exceeded the default ones.
func (t *Tree) WithDenseEstimates() *Tree {
	dense := t.clone()
	dense.dense = true
	dense.reorderNodes()
	return dense
}

// mergeScopes appends to open the variables that stay open when a and b are joined, and returns the selectivity bits of
// their shared variables.
func (t *Tree) mergeScopes(open, a, b []Use) ([]Use, float64) {
	shared := 0.0
	for len(a) > 0 || len(b) > 0 {
		var use Use
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Var < b[0].Var:
			use, a = a[0], a[1:]
		case len(a) == 0 || b[0].Var < a[0].Var:
			use, b = b[0], b[1:]
		default:
			use = Use{a[0].Var, a[0].Defines + b[0].Defines, a[0].Reads + b[0].Reads}
			shared += t.Vars[use.Var].estimateSelectivityBits()
			a, b = a[1:], b[1:]
		}
		if use != t.Total[use.Var] {
			open = append(open, use)
		}
	}
	return open, shared
}

// join returns the node that joins a and b, with its open variables appended to buffer.
func (t *Tree) join(left, right int32, a, b *Node, buffer []Use) Node {
	open, shared := t.mergeScopes(buffer, a.Open, b.Open)
	node := Node{Left: left, Right: right, Open: open, leaves: a.leaves + b.leaves}
	products := a.bits + b.bits - shared
	node.bits = min(t.estimateRowBits(&node), products)
	node.cost = math.Exp2(min(products, maxCostBits))
	return node
}

// maxCostBits keeps sums of costs finite.
const maxCostBits = 500

// The bits that a row needs for the derivation state of its atoms. They affect only the ranking of plans. They were
// fitted to the upper range of measured tables, since a join of two underestimated tables can take 100 times longer
// than planned.
const (
	partlyDefinedBits = 0.585 // false, true, or true and still to be derived
	pairBits          = 0.32  // for an atom that may derive another
	mutualBits        = 0.2   // times n log n, for n atoms that may both derive and be derived
	densePairBits     = 0.4   // for each ordered pair of those atoms, if every preorder occurs
	ruleBits          = 0.8   // the maximum for each rule of a cycle, so that few rules imply few rows
)

// estimateRowBits returns log2 of the estimated row count of node.
func (t *Tree) estimateRowBits(node *Node) float64 {
	var bits, derivation, sources, targets, both float64
	for _, use := range node.Open {
		variable, total := t.Vars[use.Var], t.Total[use.Var]
		bits += variable.Bits
		if use.Defines > 0 && use.Defines < total.Defines {
			derivation += partlyDefinedBits
		}
		if !variable.Recursive {
			continue
		}
		source, target := use.Reads > 0 && use.Defines < total.Defines, use.Defines > 0 && use.Reads < total.Reads
		switch {
		case source && target:
			both++
		case source:
			sources++
		case target:
			targets++
		}
	}
	if sources+targets+both == 0 {
		return bits + min(derivation, float64(node.leaves))
	}
	derivation += pairBits * (sources*targets + both*(sources+targets))
	if t.dense {
		derivation += densePairBits * both * (both - 1)
	} else if both > 1 {
		derivation += mutualBits * both * math.Log2(both)
	}
	// A smooth minimum gives annealing a gradient.
	maxDerivation := ruleBits * float64(node.leaves)
	return bits + derivation*maxDerivation/math.Sqrt(derivation*derivation+maxDerivation*maxDerivation)
}

// isJoin reports whether n has two children.
func (n *Node) isJoin() bool { return n.Right != None }

func (t *Tree) sumCosts() {
	t.Cost = 0
	for i := range t.Nodes {
		t.Cost += t.Nodes[i].cost
	}
}
