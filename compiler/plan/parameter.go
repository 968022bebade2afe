package plan

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tensor"
)

// Parameter is a predicate whose rows the caller binds at run time, each atom once. If it has an input, that is its
// value while it is unbound. The optimizer moves nothing across it.
type Parameter struct{}

// NewParameter returns a parameter for the named predicate. The argument definition is Unique, or nil.
func NewParameter(name string, columns []string, definition *Node) *Node {
	node := NewLeaf(name, columns, Parameter{}, Traits{Unique: true, Score: true, Signed: true, Zero: true})
	if definition != nil {
		node.Inputs, node.LogSpace = []*Node{definition}, definition.LogSpace
	}
	return node
}

// IsLinear reports whether root is additive in the weights of source, so that it can be computed from each addend
// of source separately. The function readsSource reports whether a node depends on source.
func IsLinear(root, source *Node, readsSource func(*Node) bool) bool {
	isNonlinear := func(input *Node) bool { return !IsLinear(input, source, readsSource) }
	if root == source || !readsSource(root) {
		return root == source
	}
	switch op := root.Op.(type) {
	case Parameter, Filter, Union:
		return !slices.ContainsFunc(root.Inputs, isNonlinear)
	case Aggregate:
		return op.By == tensor.Sum && !op.Logical && !isNonlinear(root.Inputs[0])
	case Join:
		first := slices.IndexFunc(root.Inputs, readsSource)
		return !op.Goals[first].Negated && !slices.ContainsFunc(root.Inputs[first+1:], readsSource) && !isNonlinear(root.Inputs[first])
	}
	return false
}

// ColumnRef identifies a column of a node.
type ColumnRef struct {
	Node   *Node
	Column int
}

// IsPartitioned reports whether the rows of root with a given value in its column depend only on the rows of source
// with that value in its column. The function readsSource reports whether a node depends on source.
func IsPartitioned(root, source ColumnRef, readsSource func(*Node) bool) bool {
	visited := map[ColumnRef]bool{}
	var visit func(ref ColumnRef) bool
	visit = func(ref ColumnRef) bool {
		if ref.Node == source.Node {
			return ref == source
		}
		if visited[ref] || !readsSource(ref.Node) {
			return true
		}
		visited[ref] = true
		for i, input := range ref.Node.Inputs {
			if column := ref.findColumnOfInput(i); readsSource(input) && (column < 0 || !visit(ColumnRef{input, column})) {
				return false
			}
		}
		return len(ref.Node.Inputs) > 0
	}
	return visit(root)
}

// findColumnOfInput returns the column of the given input that partitions it as r does its node, or -1.
func (r ColumnRef) findColumnOfInput(input int) int {
	switch op := r.Node.Op.(type) {
	case Parameter:
		return r.Column
	case Join:
		if variable, ok := op.Head[r.Column].(syntax.Var); ok {
			return FindPosition(op.Goals[input].Args, variable.Name)
		}
	default:
		if column, ok := r.Node.findInputColumn(r.Column); ok {
			return column
		}
	}
	return -1
}
