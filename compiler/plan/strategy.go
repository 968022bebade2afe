package plan

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tensor"
)

const (
	// MaxStatementNodes bounds the nodes of one SQL statement, each use counted, so that it joins under 64 tables.
	MaxStatementNodes = 60
	// MaxInlineFacts is the largest number of facts of a predicate that is printed as SQL.
	MaxInlineFacts = 500
)

// ContainsNode reports whether test is true for some node under root.
func ContainsNode(root *Node, test func(*Node) bool) bool {
	found := false
	Walk(root, func(n *Node) { found = found || test(n) })
	return found
}

// HasProduct reports whether a plan multiplies matrices, as in  h SUM(D, C) :- a(T, D) & b(T, C).
func HasProduct(root *Node) bool { return ContainsNode(root, IsProduct) }

// IsProduct reports whether n aggregates a matrix product that the kernels can compute.
func IsProduct(n *Node) bool {
	aggregate, ok := n.Op.(Aggregate)
	if !ok || aggregate.Logical {
		return false
	}
	join, _ := n.Inputs[0].Op.(Join)
	return join.hasProductShape(n.Inputs[0].Inputs) && FitsKernels(n)
}

// hasProductShape reports whether two positive goals share a variable and each have another variable.
func (j Join) hasProductShape(inputs []*Node) bool {
	for i, a := range j.Goals {
		for k, b := range j.Goals[:i] {
			left, right := a.ListKeyVariables(inputs[i]), b.ListKeyVariables(inputs[k])
			if !a.Negated && !b.Negated && len(SetIntersection(left, right)) > 0 && !IsSubset(left, right) && !IsSubset(right, left) {
				return true
			}
		}
	}
	return false
}

// FitsKernels reports whether the executor's kernels can compute n from its inputs.
func FitsKernels(n *Node) bool {
	switch op := n.Op.(type) {
	case Union, Normalise, Exp, WeightToColumn, Filter:
		return true
	case Aggregate:
		input := n.Inputs[0]
		join, isJoin := input.Op.(Join)
		return (!op.Logical || !input.Score || op.By == tensor.Exists) && (!isJoin || join.fitsKernels(input.Inputs, true))
	case Join:
		return op.fitsKernels(n.Inputs, false)
	}
	return false
}

// fitsKernels reports whether each expression and negated goal of j applies either to one factor or, if j is an
// aggregated product, to the groups of its result. Any other must see every match, so SQL streams the join.
func (j Join) fitsKernels(inputs []*Node, isAggregated bool) bool {
	var factors [][]string
	for _, goal := range j.Goals {
		if goal.Negated {
			continue
		}
		variables := ListVariables(goal.Args...)
		for k, other := range j.Goals {
			if !other.Negated && IsSubset(other.ListKeyVariables(inputs[k]), variables) {
				variables = SetUnion(variables, ListVariables(other.Args...)...)
			}
		}
		factors = append(factors, variables)
	}
	appliesToGroups := func(variables []string) bool {
		return isAggregated && IsSubset(variables, SetIntersection(ListVariables(j.Head...), j.BoundVariables())) && j.hasProductShape(inputs)
	}
	for i, goal := range j.Goals {
		variables := ListVariables(goal.Args...)
		if goal.Negated && (!inputs[i].Certain || FindSuperset(factors, variables) < 0 && !appliesToGroups(variables)) {
			return false
		}
	}
	_, unassigned, ok := j.AssignExpressions(factors)
	return ok && !slices.ContainsFunc(unassigned, func(test syntax.Expr) bool {
		// SQL uses an equality to avoid most of the product.
		operation, _ := test.(syntax.Operation)
		return operation.Operator == "=" || !appliesToGroups(ListVariables(test))
	})
}

// SplitKeyFilter returns the input and the keys of n if n filters by keys, and otherwise n itself.
func SplitKeyFilter(n *Node) (*Node, []Keys) {
	if filter, ok := n.Op.(Filter); ok && len(filter.Keys) > 0 {
		return n.Inputs[0], filter.Keys
	}
	return n, nil
}
