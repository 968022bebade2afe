package weights

import (
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/logspace"
)

// Tables supplies the rows of a join tree. Each node is requested once, after its children.
type Tables interface {
	// Leaf returns the weights of a leaf's rows.
	Leaf(node int32) Vector
	// Join pairs the rows of the children of node; a missing right child has one row. Unless retain is set, the
	// JoinIndex is read only until the next call.
	Join(node int32, retain bool) (JoinIndex, error)
}

// unit is the vector of a missing child, and the outside vector of the root.
var unit = Vector{values: []float64{1}}

type propagation struct {
	meter       *budget.Meter
	tree        *jointree.Tree
	needed      []bool // by node: a leaf at or below it needs its belief
	inside      []Vector
	joinIndexes []JoinIndex
}

// Propagate returns the logarithm of the total weight, and the belief of each leaf marked in needsBelief. The beliefs
// are nil if the total is 0.
func Propagate(meter *budget.Meter, tree *jointree.Tree, tables Tables, needsBelief []bool) (float64, []Belief, error) {
	n := len(tree.Nodes)
	p := propagation{meter, tree, make([]bool, n), make([]Vector, n), make([]JoinIndex, n-tree.Leaves)}
	copy(p.needed, needsBelief)
	for leaf := range int32(tree.Leaves) {
		p.inside[leaf] = tables.Leaf(leaf)
	}
	for node := tree.Leaves; node < n; node++ {
		if err := p.collectNode(int32(node), tables); err != nil {
			return 0, nil, err
		}
	}
	root := p.inside[n-1]
	total := root.scale + logspace.Sum(root.unscaledLogs())
	if total == logspace.Zero || !p.needed[n-1] {
		return total, nil, nil
	}
	beliefs, err := p.distributeBeliefs()
	return total, beliefs, err
}

// getChildVectors returns the inside vectors of both children of join.
func (p *propagation) getChildVectors(join jointree.Node) [3]Vector {
	if join.Right == jointree.None {
		return [3]Vector{Left: p.inside[join.Left], Right: unit}
	}
	return [3]Vector{Left: p.inside[join.Left], Right: p.inside[join.Right]}
}

func (p *propagation) collectNode(node int32, tables Tables) error {
	join := p.tree.Nodes[node]
	retain := p.needed[join.Left] || join.Right != jointree.None && p.needed[join.Right]
	joinIndex, err := tables.Join(node, retain)
	if err != nil {
		return err
	}
	p.inside[node], err = joinIndex.multiply(p.meter, Result, joinIndex.Rows, p.getChildVectors(join))
	if err != nil {
		return err
	}
	if retain {
		p.needed[node], p.joinIndexes[int(node)-p.tree.Leaves] = true, joinIndex
		return p.meter.Reserve(joinIndex.countBytes())
	}
	p.releaseChildren(join)
	return nil
}

// releaseChildren frees the vectors of the children of join, unless they are leaves.
func (p *propagation) releaseChildren(join jointree.Node) {
	for _, child := range [2]int32{join.Left, join.Right} {
		if int(child) >= p.tree.Leaves {
			p.meter.Release(p.inside[child].countBytes())
			p.inside[child] = Vector{}
		}
	}
}

// distributeBeliefs computes the outside weight of each row, from the root down.
func (p *propagation) distributeBeliefs() ([]Belief, error) {
	outside := make([]Vector, len(p.inside))
	outside[len(outside)-1] = unit
	for node := len(outside) - 1; node >= p.tree.Leaves; node-- {
		if !p.needed[node] {
			continue
		}
		join, joinIndex := p.tree.Nodes[node], &p.joinIndexes[node-p.tree.Leaves]
		sides := p.getChildVectors(join)
		sides[Result] = outside[node]
		for side, child := range [2]int32{Left: join.Left, Right: join.Right} {
			if child == jointree.None || !p.needed[child] {
				continue
			}
			var err error
			outside[child], err = joinIndex.multiply(p.meter, side, len(sides[side].values), sides)
			if err != nil {
				return nil, err
			}
		}
		p.releaseChildren(join)
		p.meter.Release(outside[node].countBytes())
		outside[node] = Vector{}
	}
	beliefs := make([]Belief, p.tree.Leaves)
	for leaf := range beliefs {
		beliefs[leaf] = Belief{p.inside[leaf], outside[leaf]}
	}
	return beliefs, nil
}
