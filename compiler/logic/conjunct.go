package logic

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// A conjunct is one part of a clause's body: an atom, a test, a binding, or the clause's own event.
type conjunct struct {
	atom    Atom
	negated bool

	test    syntax.Expr
	binding *check.Binding

	weight   syntax.Expr
	clause   *Clause
	instance []syntax.Expr // the ground instance that identifies the clause's event
}

func (c *Clause) listConjuncts() []conjunct {
	var conjuncts []conjunct
	for _, atom := range c.Positive {
		conjuncts = append(conjuncts, conjunct{atom: atom})
	}
	for _, binding := range c.Bindings {
		conjuncts = append(conjuncts, conjunct{binding: &binding})
	}
	for _, test := range c.Tests {
		conjuncts = append(conjuncts, conjunct{test: test})
	}
	bound := c.Variables()
	for _, atom := range c.Negative {
		named := plan.SetIntersection(plan.ListVariables(atom.Args...), bound)
		conjuncts = append(conjuncts, conjunct{atom: Atom{atom.Exists(named), plan.NewVariables(named...)}, negated: true})
	}
	if c.Weight != nil {
		conjuncts = append(conjuncts, conjunct{weight: c.Weight, clause: c, instance: plan.NewVariables(bound...)})
	}
	return conjuncts
}

func (c conjunct) isPositive() bool { return c.atom.Relation != nil && !c.negated }

func listVariables(conjuncts ...conjunct) []string {
	var terms []syntax.Expr
	for _, c := range conjuncts {
		terms = append(slices.Concat(terms, c.atom.Args, c.instance), c.test)
		if c.binding != nil {
			terms = append(terms, syntax.Var{Name: c.binding.Variable}, c.binding.Expr)
		}
	}
	return plan.ListVariables(terms...)
}

// removeDuplicateAtoms removes repeated atoms, since conjunction is idempotent.
func removeDuplicateAtoms(conjuncts []conjunct) []conjunct {
	var retained []conjunct
	for _, c := range conjuncts {
		if c.atom.Relation == nil || !slices.ContainsFunc(retained, func(other conjunct) bool {
			return other.atom.Relation == c.atom.Relation && other.negated == c.negated &&
				slices.Equal(normalizeTerms(other.atom.Args), normalizeTerms(c.atom.Args))
		}) {
			retained = append(retained, c)
		}
	}
	return retained
}

// findConnectedComponents groups the conjuncts that share variables outside fixed.
func findConnectedComponents(conjuncts []conjunct, fixed []string) [][]conjunct {
	group := plan.MakeSequence(len(conjuncts))
	for i, c := range conjuncts {
		free := plan.SetDifference(listVariables(c), fixed)
		for j, earlier := range conjuncts[:i] {
			if len(plan.SetIntersection(listVariables(earlier), free)) == 0 {
				continue
			}
			from, to := max(group[i], group[j]), min(group[i], group[j])
			for k := range group {
				if group[k] == from {
					group[k] = to
				}
			}
		}
	}
	parts := make([][]conjunct, len(conjuncts))
	for i, c := range conjuncts {
		parts[group[i]] = append(parts[group[i]], c)
	}
	return slices.DeleteFunc(parts, func(part []conjunct) bool { return part == nil })
}

// unfoldFirstAtom inlines the first atom that is defined by a single rule, or returns nil. round makes the renamed
// variables unique.
func unfoldFirstAtom(conjuncts []conjunct, round int) []conjunct {
	index := slices.IndexFunc(conjuncts, func(c conjunct) bool {
		r := c.atom.Relation
		return c.isPositive() && r.Cycle == nil && r.Marginals == nil && len(r.Clauses) == 1 && !r.IsCertain() &&
			plan.AreDistinctVariables(r.Clauses[0].Head) && len(r.Clauses[0].Bindings) == 0 && r.Clauses[0].Choice == nil
	})
	if index < 0 {
		return nil
	}
	atom := conjuncts[index].atom
	clause := atom.Relation.Clauses[0]
	rename := func(variable syntax.Var) syntax.Expr {
		if column := plan.FindPosition(clause.Head, variable.Name); column >= 0 {
			return atom.Args[column]
		}
		return syntax.Var{Name: fmt.Sprintf("%s_%d'", variable.Name, round)}
	}
	body := clause.listConjuncts()
	for i := range body {
		c := &body[i]
		c.atom.Args, c.instance = substituteAll(c.atom.Args, rename), substituteAll(c.instance, rename)
		c.test, c.weight = substituteVariables(c.test, rename), substituteVariables(c.weight, rename)
	}
	return slices.Concat(conjuncts[:index], body, conjuncts[index+1:])
}

func substituteVariables(expression syntax.Expr, rename func(syntax.Var) syntax.Expr) syntax.Expr {
	switch e := expression.(type) {
	case syntax.Var:
		return rename(e)
	case syntax.Operation:
		e.Operands = substituteAll(e.Operands, rename)
		return e
	case syntax.Call:
		e.Args = substituteAll(e.Args, rename)
		return e
	}
	return expression
}

func substituteAll(expressions []syntax.Expr, rename func(syntax.Var) syntax.Expr) []syntax.Expr {
	substituted := make([]syntax.Expr, len(expressions))
	for i, expression := range expressions {
		substituted[i] = substituteVariables(expression, rename)
	}
	return substituted
}
