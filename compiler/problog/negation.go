package problog

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

var opposites = map[string]string{"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// negateBody returns the disjuncts of the negation of body, whose variables outside outer are existentially quantified.
// enclosing is the conjunction that contains the negation.
func (t *translator) negateBody(pos syntax.Pos, body syntax.Body, outer nameSet, enclosing syntax.Body) []branch {
	var shared, local []syntax.Var
	for _, v := range listVariables(body) {
		if outer[v.Name] {
			shared = append(shared, v)
		} else {
			local = append(local, v)
		}
	}
	all := listOccurrences(body)
	switch {
	case len(local) == 0 && !newNameSet(all)["_"]:
		return applyDeMorgan(body)
	case len(body.Goals) == 1 && len(body.Tests) == 0 && !body.Goals[0].Negated && len(all) == len(shared)+len(local):
		return applyDeMorgan(syntax.Body{Goals: []syntax.Goal{anonymiseLocals(body.Goals[0], outer)}})
	}
	positive := slices.DeleteFunc(slices.Clone(body.Goals), func(goal syntax.Goal) bool { return goal.Negated })
	bound := newNameSet(listVariables(syntax.Body{Goals: positive}))
	if slices.ContainsFunc(shared, func(v syntax.Var) bool { return !bound[v.Name] }) {
		body = syntax.Body{Goals: slices.Concat(enclosing.Goals, body.Goals), Tests: slices.Concat(enclosing.Tests, body.Tests)}
	}
	return applyDeMorgan(syntax.Body{Goals: []syntax.Goal{t.addHelperPredicate(pos, "unless", shared, body)}})
}

// applyDeMorgan returns one branch for the negation of each conjunct of body.
func applyDeMorgan(body syntax.Body) []branch {
	var branches []branch
	for _, goal := range body.Goals {
		goal.Negated = !goal.Negated
		branches = append(branches, branch{Goals: []syntax.Goal{goal}})
	}
	for _, test := range body.Tests {
		comparison, _ := test.(syntax.Operation)
		comparison.Operator = opposites[comparison.Operator]
		branches = append(branches, branch{Tests: []syntax.Expr{comparison}})
	}
	return branches
}

func anonymiseLocals(goal syntax.Goal, bound nameSet) syntax.Goal {
	goal.Args = slices.Clone(goal.Args)
	for i, arg := range goal.Args {
		if v, ok := arg.(syntax.Var); ok && !bound[v.Name] {
			goal.Args[i] = syntax.Var{Pos: v.Pos, Name: "_"}
		}
	}
	return goal
}

// addHelperPredicate defines a predicate for part of a clause, and returns a goal that reads it.
func (t *translator) addHelperPredicate(pos syntax.Pos, role string, vars []syntax.Var, bodies ...syntax.Body) syntax.Goal {
	t.helperCount++
	head := syntax.Goal{Pos: pos, Predicate: fmt.Sprintf("%s/%s%d", t.headName, role, t.helperCount)}
	for _, v := range vars {
		head.Args = append(head.Args, v)
	}
	if len(vars) > syntax.MaxArguments {
		t.fail(pos.Offset, "over the limit of %d variables; split the clause", syntax.MaxArguments)
	}
	for _, body := range bodies {
		t.consumeBudget(pos.Offset, len(body.Goals)+len(body.Tests))
		t.addRule(syntax.Rule{Pos: pos, Head: head, Body: body})
	}
	return head
}
