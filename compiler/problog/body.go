package problog

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// maxExpansion bounds the goals and operations that one clause becomes, as each ; may double them.
const maxExpansion = 100_000

func (t *translator) consumeBudget(offset, n int) bool {
	t.budget -= n
	if t.budget < 0 {
		t.fail(offset, "this clause expands past the limit of %d goals and operations; give its parts predicates of their own", maxExpansion)
	}
	return t.Err == nil
}

// branch is one disjunct of a body. Its negations are translated later, as they depend on the variables that it binds.
type branch struct {
	syntax.Body
	negations []term
}

func (b branch) size() int { return 1 + len(b.Goals) + len(b.Tests) + len(b.negations) }

// distributeConjunction returns the conjunction of each branch in left with each in right.
func (t *translator) distributeConjunction(offset int, left, right []branch) []branch {
	var both []branch
	for _, a := range left {
		for i, b := range right {
			if i < len(right)-1 { // the last alternative may reuse the slices of a
				t.consumeBudget(offset, a.size())
				both = append(both, branch{
					syntax.Body{Goals: slices.Concat(a.Goals, b.Goals), Tests: slices.Concat(a.Tests, b.Tests)},
					slices.Concat(a.negations, b.negations),
				})
			} else {
				a.Goals, a.Tests, a.negations = append(a.Goals, b.Goals...), append(a.Tests, b.Tests...), append(a.negations, b.negations...)
				both = append(both, a)
			}
			if !t.consumeBudget(offset, b.size()) {
				return nil
			}
		}
	}
	return both
}

func (t *translator) expandBranches(body term) []branch {
	switch {
	case body.hasFunctor(",", len(body.args)):
		all := []branch{{}}
		for _, part := range body.args {
			all = t.distributeConjunction(part.Offset, all, t.expandBranches(part))
		}
		return all
	case body.hasFunctor(";", len(body.args)):
		var all []branch
		for _, part := range body.args {
			all = append(all, t.expandBranches(part)...)
		}
		return all
	case body.hasFunctor("true", 0):
		return []branch{{}}
	case body.hasFunctor("fail", 0) || body.hasFunctor("false", 0):
		return nil
	case body.hasFunctor(`\+`, 1):
		return []branch{{negations: slices.Clone(body.args)}}
	case body.hasFunctor(body.Text, 2) && getPriority(body.Text) == comparisonPriority:
		return []branch{{Tests: []syntax.Expr{t.translateComparison(body)}}}
	}
	return []branch{{Goals: []syntax.Goal{t.translateGoal(body)}}}
}

type nameSet map[string]bool

func newNameSet(vars []syntax.Var) nameSet {
	set := nameSet{}
	for _, v := range vars {
		set[v.Name] = true
	}
	return set
}

// translateBodies returns the disjuncts of body. The variables in outer are bound by the enclosing clause.
func (t *translator) translateBodies(body term, outer nameSet) []syntax.Body {
	return t.translateNestedBodies(body, outer, nameSet{}, syntax.Body{})
}

// translateNestedBodies is translateBodies inside the conjunction context. inputs has the variables that are bound on entry.
func (t *translator) translateNestedBodies(body term, outer, inputs nameSet, context syntax.Body) []syntax.Body {
	var bodies []syntax.Body
	for _, b := range t.expandBranches(body) {
		if !t.consumeBudget(body.Offset, len(outer)+len(context.Goals)+len(context.Tests)) {
			return nil
		}
		bound := newNameSet(listVariables(b.Body))
		maps.Copy(bound, outer)
		enclosing := syntax.Body{Goals: slices.Concat(context.Goals, b.Goals), Tests: slices.Concat(context.Tests, b.Tests)}
		resolved := []branch{{Body: b.Body}}
		var negations []bodyItem
		for _, negated := range b.negations {
			for _, alternative := range t.translateNestedBodies(negated, bound, bound, enclosing) {
				shared := slices.DeleteFunc(listVariables(alternative), func(v syntax.Var) bool { return !bound[v.Name] })
				negations = append(negations, bodyItem{offset: negated.Offset, shared: shared})
				resolved = t.distributeConjunction(negated.Offset, resolved, t.negateBody(t.At(negated.Offset), alternative, bound, enclosing))
			}
		}
		t.analyseBody(b.Body, negations, maps.Clone(inputs))
		for _, r := range resolved {
			bodies = append(bodies, r.Body)
		}
	}
	return bodies
}

// listVariables returns each named variable of body once.
func listVariables(body syntax.Body) []syntax.Var {
	seen := nameSet{"_": true}
	return slices.DeleteFunc(listOccurrences(body), func(v syntax.Var) bool {
		repeated := seen[v.Name]
		seen[v.Name] = true
		return repeated
	})
}

func listOccurrences(body syntax.Body) []syntax.Var {
	var all []syntax.Expr
	for _, goal := range body.Goals {
		all = append(all, goal.Args...)
	}
	return syntax.ListVars(append(all, body.Tests...)...)
}

// mergeAlternatives defines a predicate for the disjunction of bodies, because ProbLog makes one random choice for all
// disjuncts.
func (t *translator) mergeAlternatives(pos syntax.Pos, bodies []syntax.Body) syntax.Body {
	vars := listVariables(bodies[0])
	shared := newNameSet(vars)
	for _, body := range bodies {
		bodyVariables := listVariables(body)
		isBound := newNameSet(bodyVariables)
		for _, v := range append(bodyVariables, vars...) {
			if !shared[v.Name] || !isBound[v.Name] {
				t.fail(v.Pos.Offset, "only some alternatives of this probabilistic clause bind this variable; give its goal a predicate of its own")
			}
		}
	}
	return syntax.Body{Goals: []syntax.Goal{t.addHelperPredicate(pos, "body", vars, bodies...)}}
}
