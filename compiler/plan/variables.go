package plan

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// NewVariables returns a variable for each name.
func NewVariables(names ...string) []syntax.Expr {
	terms := make([]syntax.Expr, len(names))
	for i, name := range names {
		terms[i] = syntax.Var{Name: name}
	}
	return terms
}

// ListVariables lists the variables of the expressions, once each, in order of appearance.
func ListVariables(expressions ...syntax.Expr) []string {
	var names []string
	for _, expression := range expressions {
		// The executor calls this for each join, mostly with plain arguments, which need no traversal.
		switch term := expression.(type) {
		case syntax.Const:
		case syntax.Var:
			if !slices.Contains(names, term.Name) {
				names = append(slices.Grow(names, max(1, len(expressions)-len(names))), term.Name)
			}
		default:
			for _, variable := range syntax.ListVars(term) {
				names = SetUnion(names, variable.Name)
			}
		}
	}
	return slices.Clip(names)
}

// FindPosition returns the index of the first occurrence of variable in terms, or -1.
func FindPosition(terms []syntax.Expr, variable string) int {
	return slices.IndexFunc(terms, func(term syntax.Expr) bool {
		v, ok := term.(syntax.Var)
		return ok && v.Name == variable
	})
}

// FindPositions returns the Position in terms of each of variables.
func FindPositions(terms []syntax.Expr, variables []string) []int {
	positions := make([]int, len(variables))
	for i, variable := range variables {
		positions[i] = FindPosition(terms, variable)
	}
	return positions
}

// AreDistinctVariables reports whether terms are all variables, and all different.
func AreDistinctVariables(terms []syntax.Expr) bool {
	return len(ListVariables(terms...)) == len(terms)
}

// SetUnion returns set followed by the items that are not in it. It does not modify set's backing array.
func SetUnion[T comparable](set []T, items ...T) []T {
	set = slices.Clip(set)
	for _, item := range items {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

// SetIntersection returns the items that are in set.
func SetIntersection[T comparable](items, set []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(set, item) })
}

// SetDifference returns the items that are not in set.
func SetDifference[T comparable](items, set []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(set, item) })
}

// IsSubset reports whether set contains all items.
func IsSubset[T comparable](items, set []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !slices.Contains(set, item) })
}

// FindSuperset returns the index of the first of sets that contains all items, or -1.
func FindSuperset[T comparable](sets [][]T, items []T) int {
	return slices.IndexFunc(sets, func(set []T) bool { return IsSubset(items, set) })
}

// FindIndexes returns the index in set of each of items.
func FindIndexes[T comparable](items, set []T) []int {
	indexes := make([]int, len(items))
	for i, item := range items {
		indexes[i] = slices.Index(set, item)
	}
	return indexes
}
