package lower

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// lowerDefaultValue lowers `P::atom DEFAULT x`. Adding a row of weight 0 for each binding that the
// subgoals in binders produce makes the value total, without an outer join.
func lowerDefaultValue(goal check.Goal, atom logic.Atom, rows *plan.Node, binders []logic.Atom) logic.Atom {
	name, zero := atom.Relation.Name, syntax.Const{Value: value.Int(0)}
	zeros := plan.Join{Head: atom.Args, Weight: zero}
	var inputs []*plan.Node
	if variables := plan.ListVariables(atom.Args...); len(variables) > 0 {
		zeros.Goals = []plan.Goal{{Args: plan.NewVariables(variables...)}}
		inputs = append(inputs, buildDomain(name, variables, binders))
	}
	sum := plan.Aggregate{By: tensor.Sum, GroupColumns: plan.MakeSequence(len(atom.Args)), Predicate: name}
	padded := plan.NewUnion(name+"_padded", rows, plan.NewJoin(name+"_zeros", zeros, inputs...))
	values := plan.NewWeightToColumnWithZeros(plan.NewAggregate(name+"_or_zero", sum, padded))
	if goal.Default.Real() != 0 {
		values = replaceZeros(values, goal.Default)
	}
	return logic.Atom{
		Relation: &logic.Relation{Name: name, Columns: values.ColumnNames(), Events: values},
		Args:     append(slices.Clip(atom.Args), *goal.Value),
	}
}

// buildDomain returns a superset of the values that binders give to variables. One subgoal that binds them all suffices.
func buildDomain(name string, variables []string, binders []logic.Atom) *plan.Node {
	bindsAll := func(atom logic.Atom) bool { return plan.IsSubset(variables, plan.ListVariables(atom.Args...)) }
	if index := slices.IndexFunc(binders, bindsAll); index >= 0 {
		binders = binders[index : index+1]
	}
	matches := (&logic.Clause{Positive: binders}).BuildBag(name+"_matches", plan.NewVariables(variables...))
	return plan.NewAggregate(name+"_domain", plan.Aggregate{By: tensor.Exists, GroupColumns: plan.MakeSequence(len(variables))}, matches)
}

// replaceZeros replaces 0 by fallback in the last column of values.
func replaceZeros(values *plan.Node, fallback value.Value) *plan.Node {
	args := plan.NewVariables(values.ColumnNames()...)
	last := len(args) - 1
	isZero := syntax.Operation{Operator: "=", Operands: []syntax.Expr{args[last], syntax.Const{Value: value.Int(0)}}}
	replaced := syntax.Call{Function: "iif", Args: []syntax.Expr{isZero, syntax.Const{Value: value.Real(fallback.Real())}, args[last]}}
	return plan.NewJoin(values.Name+"_or_default", plan.Join{
		Goals:    []plan.Goal{{Args: args}},
		Bindings: []check.Binding{{Variable: "Value", Expr: replaced}},
		Head:     append(slices.Clip(args[:last]), syntax.Var{Name: "Value"}),
	}, values)
}
