package problog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

// betweenSource numbers the integers like the nodes of a heap, so that the recursion depth is logarithmic.
const betweenSource = `demand between(Low, High, _);
between(Low, High, Low) :- Low + 0 <= High;
between(Low, High, X) :- between(Low, High, Parent) & X = 2 * Parent - Low + 1 & X <= High;
between(Low, High, X) :- between(Low, High, Parent) & X = 2 * Parent - Low + 2 & X <= High;`

var (
	betweenPredicate = predicate{"between", 3}
	// typeTests maps a predicate of arity 1 to the comparison of its argument's SQL type.
	typeTests = map[string][2]string{"integer": {"=", "integer"}, "number": {"!=", "text"}, "atom": {"=", "text"}}
	// unsupportedBuiltIns are the common ones. Any other is reported as a predicate with no definition.
	unsupportedBuiltIns = strings.Fields(`between succ plus findall all all_or_none bagof setof forall call once subquery
		member memberchk append length select sort msort sum_list nth0 nth1 compare functor arg copy_term clause
		var nonvar atom atomic number integer float compound ground callable is_list atom_number
		write writeln writenl print debugprint nl assertz retract consult use_module`)
)

// expandBuiltIns replaces the built-in goals that the program does not define by tests, and defines between/3 if it is
// called. It returns the parameters that must be bound.
func (t *translator) expandBuiltIns() (inputs []parameter) {
	isDefined, callsBetween := t.findDefinedPredicates(), false
	for _, body := range t.listBodies() {
		var goals []syntax.Goal
		for _, goal := range body.Goals {
			callee := predicate{goal.Predicate, len(goal.Args)}
			tests := translateBuiltIn(goal)
			switch {
			case isDefined[callee]:
			case callee == betweenPredicate:
				callsBetween = true
			case tests != nil:
				if callee.arity == 1 {
					inputs = append(inputs, parameter{callee, 0})
				}
				body.Tests = slices.Concat(body.Tests, tests)
				continue
			case slices.Contains(unsupportedBuiltIns, callee.name):
				t.failUnsupported(goal.Pos.Offset, fmt.Sprintf("built-in %s/%d", callee.name, callee.arity), "define it by facts and clauses, or remove it")
			}
			goals = append(goals, goal)
		}
		body.Goals = goals
	}
	if callsBetween {
		between, _ := pdl.Parse(&syntax.File{Name: "between/3", Text: betweenSource}) // The source is a tested constant.
		t.program.Demands, t.program.Rules = append(t.program.Demands, between.Demands...), append(t.program.Rules, between.Rules...)
	}
	return inputs
}

// translateBuiltIn returns the tests that are equivalent to goal, or nil. A relation has an equation for each variable
// that it can bind.
func translateBuiltIn(goal syntax.Goal) []syntax.Expr {
	pos, args := goal.Pos, goal.Args
	equate := func(result syntax.Expr, operator string, a, b syntax.Expr) syntax.Expr {
		return newOperation(pos, "=", result, newOperation(pos, operator, a, b))
	}
	if test, isTypeTest := typeTests[goal.Predicate]; isTypeTest && len(args) == 1 {
		if goal.Negated {
			test[0] = opposites[test[0]]
		}
		return []syntax.Expr{newOperation(pos, test[0], newCall(pos, "typeof", args[0]), syntax.NewText(pos, test[1]))}
	}
	switch one := syntax.NewInteger(pos, 1); {
	case goal.Negated:
	case goal.Predicate == "succ" && len(args) == 2:
		return []syntax.Expr{equate(args[1], "+", args[0], one), equate(args[0], "-", args[1], one), newOperation(pos, ">=", args[1], one)}
	case goal.Predicate == "plus" && len(args) == 3:
		return []syntax.Expr{equate(args[2], "+", args[0], args[1]), equate(args[0], "-", args[2], args[1]), equate(args[1], "-", args[2], args[0])}
	}
	return nil
}
