package lower

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tensor"
)

func (l *Layer) lowerRule(head *check.Predicate, rule *check.Rule) *logic.Clause {
	clause := &logic.Clause{
		Text: rule.Text, Head: rule.Head, Bindings: rule.Bindings, Tests: rule.Tests, Weight: rule.Weight, Choice: rule.Choice,
	}
	var binders []logic.Atom
	for _, goal := range rule.Positive {
		atom := l.lowerGoal(rule, goal, binders)
		clause.Positive = append(clause.Positive, atom)
		if goal.CanBindDefault(head) {
			binders = append(binders, atom)
		}
	}
	for _, goal := range rule.Negative {
		clause.Negative = append(clause.Negative, l.lowerGoal(rule, goal, nil))
	}
	return clause
}

// lowerGoal returns the atom for goal. An assumption or a value variable gets a derived relation.
// binders are the earlier atoms that may bind the arguments of a DEFAULT subgoal.
func (l *Layer) lowerGoal(rule *check.Rule, goal check.Goal, binders []logic.Atom) logic.Atom {
	atom := logic.Atom{Relation: l.Relations[goal.Target], Args: goal.Args}
	if goal.Estimate != nil || goal.Aggregation != syntax.None {
		atom = l.applyGoalAssumptions(rule, goal, atom)
	}
	if goal.Value == nil {
		return atom
	}
	rows := atom.Relation.ConditionedOn(l.Evidence)
	if !goal.Default.IsNull() {
		return lowerDefaultValue(goal, atom, rows, binders)
	}
	if countOccurrences(rule, goal.Value.Name) > 1 {
		rows = plan.NewWeightToColumn(plan.WeightToColumn{}, rows)
		atom.Args = append(slices.Clip(atom.Args), *goal.Value)
	} else {
		if rows == atom.Relation.Exact() {
			// An atom is possible if any of its events is, so the events need no aggregation first.
			rows = cmp.Or(atom.Relation.Events, rows)
		}
		rows = plan.DropZeroRows(rows)
		rows = plan.NewAggregate(atom.Relation.Name+"_atoms", plan.Aggregate{By: tensor.Exists, GroupColumns: plan.MakeSequence(len(atom.Args))}, rows)
	}
	atom.Relation = &logic.Relation{Name: atom.Relation.Name, Columns: rows.ColumnNames(), Events: rows}
	return atom
}

// applyGoalAssumptions applies goal's assumptions to the rows that match goal, before the join.
func (l *Layer) applyGoalAssumptions(rule *check.Rule, goal check.Goal, atom logic.Atom) logic.Atom {
	assumptions := assumptionSet{conditioner: l.conditioner, name: goal.Target.Name, aggregation: goal.Aggregation}
	event := plan.ListVariables(goal.Args...)
	if goal.Estimate != nil {
		assumptions.estimation = goal.Estimate.Assumption
		if countsContexts(assumptions.estimation) {
			event = slices.DeleteFunc(event, func(variable string) bool {
				return !slices.Contains(listKeyNames(goal), variable) && countOccurrences(rule, variable) == countVariable(goal.Vars(), variable)
			})
		}
		assumptions.key = plan.FindIndexes(listKeyNames(goal), event)
	}
	args := plan.NewVariables(event...)
	relation := &logic.Relation{Name: goal.Target.Name, Columns: event, IsSubgoal: true, OncePerAtom: goal.Aggregation == syntax.Exact}
	matches := []*logic.Clause{{Text: rule.Text, Head: args, Positive: []logic.Atom{atom}}}
	if assumptions.isPresent() {
		assumptions.defineEvents(relation, matches, len(event))
	} else {
		relation.Clauses = matches
	}
	return logic.Atom{Relation: relation, Args: args}
}

func listKeyNames(goal check.Goal) []string {
	names := make([]string, len(goal.Estimate.Key))
	for i, variable := range goal.Estimate.Key {
		names[i] = variable.Name
	}
	return names
}

// countOccurrences counts the occurrences of variable in rule.
func countOccurrences(rule *check.Rule, variable string) int {
	all := syntax.ListVars(slices.Concat(rule.Head, rule.Tests, []syntax.Expr{rule.Weight})...)
	for _, binding := range rule.Bindings {
		all = append(all, syntax.ListVars(binding.Expr)...)
	}
	for _, goal := range slices.Concat(rule.Positive, rule.Negative) {
		all = append(all, goal.Vars()...)
	}
	return countVariable(all, variable)
}

func countVariable(variables []syntax.Var, name string) int {
	n := 0
	for _, variable := range variables {
		if variable.Name == name {
			n++
		}
	}
	return n
}
