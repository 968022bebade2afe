package logic

import (
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// Bag returns one row for each derivation.
func (r *Relation) Bag() *plan.Node {
	if r.bag != nil {
		return r.bag
	}
	switch {
	case r.OncePerAtom || r.Cycle != nil:
		r.bag = r.Exact()
	case r.Events != nil:
		r.bag = r.Events
	default:
		r.bag = Conditioner{}.buildDerivations(r)
	}
	return r.bag
}

// BuildBag returns a row of the terms in head for each derivation of the clause.
func (c *Clause) BuildBag(name string, head []syntax.Expr) *plan.Node {
	return Conditioner{}.BuildBag(c, name, head)
}

// Exists returns the projection of the atom onto variables, with its other variables existentially quantified.
func (a Atom) Exists(variables []string) *Relation {
	if plan.AreDistinctVariables(a.Args) && len(variables) == len(a.Args) {
		return a.Relation
	}
	clause := &Clause{Head: plan.NewVariables(variables...), Positive: []Atom{a}}
	return &Relation{Name: a.Relation.Name, Columns: variables, Clauses: []*Clause{clause}}
}
