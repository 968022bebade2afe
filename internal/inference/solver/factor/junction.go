package factor

import (
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/inference/solver/weights"
	"github.com/probrel/probrel/internal/logspace"
)

// Restriction is a factor reduced to the possible states of one part's variables.
type Restriction struct {
	Factor int32
	// Vars are local to the part, in ascending order.
	Vars []Var
	// Rows has the offset in the factor's table of each joint state of Vars, in row-major order.
	Rows []int32
}

// ForEachPart calls visit for each connected part of n that affects the total weight, with the state count of each
// local variable. visit may modify the restrictions, and retain their Vars and Rows.
func (n *Network) ForEachPart(visit func(states []int, restrictions []Restriction) error) error {
	r := n.reduce(nil)
	if r == nil {
		return logspace.ErrImpossible
	}
	var states []int
	var restrictions []Restriction
	for p := range r.yieldParts {
		states, restrictions = states[:0], restrictions[:0]
		for _, v := range p.vars {
			states = append(states, len(p.domains[v]))
		}
		for _, f := range p.factors {
			vars, rows := p.restrictFactor(f)
			restrictions = append(restrictions, Restriction{f, vars, slices.Clone(rows)})
		}
		if err := visit(states, restrictions); err != nil {
			return err
		}
	}
	return nil
}

// JunctionTree is a plan that can be run repeatedly on different tables over the same scopes.
type JunctionTree struct {
	tree        *jointree.Tree
	joins       []weights.JoinIndex // by node after the leaves
	needsBelief []bool
	leafLogs    [][]float64
}

// NewJunctionTree plans the connected network n, whose factors list their variables once, in ascending order, and need no
// tables. It rejects a plan of more than maxSteps with budget.ErrExceeded.
func (n *Network) NewJunctionTree(meter *budget.Meter, maxSteps float64) (*JunctionTree, error) {
	tree, err := n.planTree(meter, maxSteps)
	if err != nil {
		return nil, err
	}
	j := &JunctionTree{tree: tree, needsBelief: slices.Repeat([]bool{true}, tree.Leaves)}
	tables := &denseTables{Network: n, meter: meter, tree: tree}
	for node := tree.Leaves; node < len(tree.Nodes); node++ {
		join, err := tables.Join(int32(node), true)
		if err != nil {
			return nil, err
		}
		j.joins = append(j.joins, join)
	}
	return j, nil
}

// Leaf implements weights.Tables.
func (j *JunctionTree) Leaf(node int32) weights.Vector { return weights.FromLogs(j.leafLogs[node]) }

// Join implements weights.Tables.
func (j *JunctionTree) Join(node int32, _ bool) (weights.JoinIndex, error) {
	return j.joins[int(node)-j.tree.Leaves], nil
}

// ComputePosteriors replaces the log-weights in tables, one table for each factor, by the posterior probability of each
// entry. It returns the logarithm of the total weight.
func (j *JunctionTree) ComputePosteriors(meter *budget.Meter, tables [][]float64) (float64, error) {
	j.leafLogs = tables
	logTotal, beliefs, err := weights.Propagate(meter, j.tree, j, j.needsBelief)
	for leaf, belief := range beliefs {
		belief.Normalize(tables[leaf])
	}
	return logTotal, err
}
