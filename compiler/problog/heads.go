package problog

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// The suffixes of the predicates that replace p in its heads and in its negated heads.
const positiveSuffix, negativeSuffix = "/positive", "/negative"

// translateHead translates an atom, or a negated atom into a head of the predicate with negativeSuffix.
func (t *translator) translateHead(head term) syntax.Goal {
	if !head.hasFunctor(`\+`, 1) {
		t.checkHead(head)
		return t.translateGoal(head)
	}
	t.checkHead(head.args[0])
	goal := t.translateGoal(head.args[0])
	if !slices.ContainsFunc(t.negatedHeads, func(other syntax.Goal) bool {
		return other.Predicate == goal.Predicate && len(other.Args) == len(goal.Args)
	}) {
		t.negatedHeads = append(t.negatedHeads, goal)
	}
	goal.Predicate += negativeSuffix
	return goal
}

// expandNegatedHeads redefines each predicate p that has a negated head as p/positive, \+ p/negative.
func (t *translator) expandNegatedHeads() {
	for _, negated := range t.negatedHeads {
		isDefined := false
		renameHead := func(name *string, arity int) {
			if *name == negated.Predicate && arity == len(negated.Args) {
				*name, isDefined = negated.Predicate+positiveSuffix, true
			}
		}
		for i := range t.program.Facts {
			renameHead(&t.program.Facts[i].Predicate, len(t.program.Facts[i].Args))
		}
		for i := range t.program.Rules {
			renameHead(&t.program.Rules[i].Head.Predicate, len(t.program.Rules[i].Head.Args))
		}
		if !isDefined {
			t.fail(negated.Pos.Offset, "%s has only negated heads; add a clause that makes it true", negated.Predicate)
		}
		var args []syntax.Expr
		for i := range negated.Args {
			args = append(args, syntax.Var{Pos: negated.Pos, Name: fmt.Sprint("Arg", i+1)})
		}
		newGoal := func(suffix string) syntax.Goal {
			return syntax.Goal{Pos: negated.Pos, Predicate: negated.Predicate + suffix, Args: slices.Clone(args), Negated: suffix == negativeSuffix}
		}
		body := syntax.Body{Goals: []syntax.Goal{newGoal(positiveSuffix), newGoal(negativeSuffix)}}
		t.addRule(syntax.Rule{Pos: negated.Pos, Head: newGoal(""), Body: body})
	}
}
