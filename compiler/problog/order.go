package problog

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// ProbLog evaluates a body from left to right, and PDatalog in any order. The two differ where a negation or a term
// comparison is reached with an unbound variable. This file proves that no call does that, and reports an error otherwise.

// parameter is one argument position of a predicate.
type parameter struct {
	predicate
	index int
}

// unboundUse is an occurrence of a variable that no earlier goal of its body binds.
type unboundUse struct {
	variable syntax.Var
	// parameters has the positions of the variable in the heads of the clause. It is empty for a local variable.
	parameters []parameter
}

// orderAnalysis collects the uses that need a bound variable, and the calls that pass an unbound one.
type orderAnalysis struct {
	// isOrderSensitive has the offsets of the term comparisons.
	isOrderSensitive map[int]bool
	heads            []syntax.Goal // of the current clause
	requiredUses     []unboundUse
	unboundArguments map[parameter][]unboundUse
}

// bodyItem is a goal, a test or a negation of a body.
type bodyItem struct {
	offset int
	goal   *syntax.Goal
	test   syntax.Expr
	// shared has the variables that a negation shares with the rest of its clause.
	shared []syntax.Var
}

// analyseBody records the unbound uses in body and negations, given that the variables in bound are bound at the start.
func (a *orderAnalysis) analyseBody(body syntax.Body, negations []bodyItem, bound nameSet) {
	items := slices.Clone(negations)
	for i, goal := range body.Goals {
		items = append(items, bodyItem{offset: goal.Pos.Offset, goal: &body.Goals[i]})
	}
	for _, test := range body.Tests {
		items = append(items, bodyItem{offset: test.Position().Offset, test: test})
	}
	slices.SortStableFunc(items, func(x, y bodyItem) int { return cmp.Compare(x.offset, y.offset) })
	aliases := aliasGraph{}
	for _, item := range items {
		switch {
		case item.goal != nil:
			a.recordCall(*item.goal, bound, aliases)
			item.shared = syntax.ListVars(item.goal.Args...)
		case item.test == nil:
			a.requireBound(item.shared, bound, aliases)
		case a.isOrderSensitive[item.offset]:
			a.requireBound(syntax.ListVars(item.test), bound, aliases)
		case !aliases.addUnification(item.test, bound):
			item.shared = syntax.ListVars(item.test) // Arithmetic binds its result, or else is an error in ProbLog.
		}
		for _, v := range item.shared {
			for _, name := range aliases.listAliases(v.Name) {
				bound[name] = true
			}
		}
	}
}

func (a *orderAnalysis) recordCall(goal syntax.Goal, bound nameSet, aliases aliasGraph) {
	for i, arg := range goal.Args {
		if v, isVariable := arg.(syntax.Var); isVariable && !bound[v.Name] {
			callee := parameter{predicate{goal.Predicate, len(goal.Args)}, i}
			a.unboundArguments[callee] = append(a.unboundArguments[callee], a.newUnboundUse(v, aliases))
		}
	}
}

func (a *orderAnalysis) requireBound(variables []syntax.Var, bound nameSet, aliases aliasGraph) {
	for _, v := range variables {
		if !bound[v.Name] {
			a.requiredUses = append(a.requiredUses, a.newUnboundUse(v, aliases))
		}
	}
}

func (a *orderAnalysis) newUnboundUse(v syntax.Var, aliases aliasGraph) unboundUse {
	use, names := unboundUse{variable: v}, aliases.listAliases(v.Name)
	for _, head := range a.heads {
		index := slices.IndexFunc(head.Args, func(arg syntax.Expr) bool {
			headVariable, _ := arg.(syntax.Var)
			return slices.Contains(names, headVariable.Name)
		})
		if index < 0 {
			return unboundUse{variable: v}
		}
		use.parameters = append(use.parameters, parameter{predicate{head.Predicate, len(head.Args)}, index})
	}
	return use
}

// aliasGraph links the unbound variables that X = Y has unified.
type aliasGraph map[string][]string

// addUnification reports whether test unifies two unbound variables, and if so links them.
func (g aliasGraph) addUnification(test syntax.Expr, bound nameSet) bool {
	operator, sides := syntax.SplitOperation(test)
	if operator != "=" {
		return false
	}
	left, _ := sides[0].(syntax.Var)
	right, _ := sides[1].(syntax.Var)
	if left.Name == "" || right.Name == "" || bound[left.Name] || bound[right.Name] {
		return false
	}
	g[left.Name], g[right.Name] = append(g[left.Name], right.Name), append(g[right.Name], left.Name)
	return true
}

// listAliases returns name and the variables that are unified with it.
func (g aliasGraph) listAliases(name string) []string {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, alias := range g[names[i]] {
			if !slices.Contains(names, alias) {
				names = append(names, alias)
			}
		}
	}
	return names
}

// checkGoalOrder propagates each requirement from a head to its callers, until a caller binds the argument or passes an unbound local variable.
// inputs has the parameters that are required to begin with.
func (t *translator) checkGoalOrder(inputs []parameter) {
	isRequired := map[parameter]bool{}
	pending := slices.Clone(inputs)
	for _, use := range t.requiredUses {
		if use.parameters == nil {
			t.fail(use.variable.Pos.Offset, "this variable is unbound when ProbLog reaches this goal; move the goal after the one that binds the variable")
		}
		pending = append(pending, use.parameters...)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		callee := pending[0]
		if isRequired[callee] {
			continue
		}
		isRequired[callee] = true
		for _, use := range t.unboundArguments[callee] {
			if use.parameters == nil {
				t.fail(use.variable.Pos.Offset, "argument %d of %s/%d must be bound when it is called; pass a constant, or bind it by an earlier goal",
					callee.index+1, callee.name, callee.arity)
			}
			pending = append(pending, use.parameters...)
		}
	}
}
