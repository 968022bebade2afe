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

// assumptionSet has the assumptions of one head or subgoal.
type assumptionSet struct {
	conditioner logic.Conditioner
	name        string
	estimation  syntax.Assumption
	key         []int
	aggregation syntax.Assumption
}

var combiners = map[syntax.Assumption]tensor.Combiner{
	syntax.Sum: tensor.Sum, syntax.Disjoint: tensor.Sum, syntax.Independent: tensor.Or,
	syntax.Subsumed: tensor.Max, syntax.Prod: tensor.Product, syntax.Expected: tensor.Sum,
}

func (a assumptionSet) isPresent() bool {
	_, isCombiner := combiners[a.aggregation]
	return isCombiner || a.estimation != syntax.None
}

// countsContexts reports whether estimation yields one row for each event, aggregated over its contexts.
func countsContexts(estimation syntax.Assumption) bool {
	_, isCombiner := combiners[estimation]
	return !isCombiner && estimation != syntax.Rank && estimation != syntax.Softmax
}

// isDisjoint reports whether the result rows that share a key are mutually exclusive.
func isDisjoint(estimation, aggregation syntax.Assumption) bool {
	return (estimation == syntax.Disjoint || estimation == syntax.TF || estimation == syntax.Softmax) &&
		(aggregation == syntax.None || aggregation == syntax.Sum || aggregation == syntax.Exact)
}

// defineEvents sets the events of relation from the derivations of clauses.
func (a assumptionSet) defineEvents(relation *logic.Relation, clauses []*logic.Clause, arity int) {
	rows := a.buildEstimate(a.buildBag(clauses), arity)
	if combiner, isCombiner := combiners[a.aggregation]; isCombiner {
		rows = plan.NewAggregate(a.name, plan.Aggregate{By: combiner, GroupColumns: plan.MakeSequence(arity), Predicate: a.name}, rows)
	}
	relation.Events = rows
	if isDisjoint(a.estimation, a.aggregation) {
		relation.Disjoint, relation.Block = true, a.key
	}
}

// buildBag returns the derivations of clauses. For DF and IDF, the context variables follow the head's columns.
func (a assumptionSet) buildBag(clauses []*logic.Clause) *plan.Node {
	heads, maxWidth := make([][]syntax.Expr, len(clauses)), 0
	for i, clause := range clauses {
		heads[i] = slices.Clip(clause.Head)
		if a.estimation == syntax.DF || a.estimation == syntax.MaxIDF || a.estimation == syntax.SumIDF {
			heads[i] = append(heads[i], plan.NewVariables(plan.SetDifference(clause.Variables(), plan.ListVariables(clause.Head...))...)...)
		}
		maxWidth = max(maxWidth, len(heads[i]))
	}
	buildClauseBag := a.conditioner.BuildBag
	if a.aggregation == syntax.Expected {
		buildClauseBag = a.conditioner.BuildExpectedBag
	}
	bags := make([]*plan.Node, len(clauses))
	for i, clause := range clauses {
		padding := slices.Repeat([]syntax.Expr{syntax.Const{Value: value.Blob("")}}, maxWidth-len(heads[i]))
		bags[i] = buildClauseBag(foldWeight(*clause), a.name+"_rule", append(heads[i], padding...))
	}
	return plan.NewUnion(a.name+"_rows", bags...)
}

// foldWeight turns the binding of a constant score back into the clause's weight.
func foldWeight(clause logic.Clause) *logic.Clause {
	if last := len(clause.Bindings) - 1; last >= 0 && clause.Bindings[last].Variable == "_weight" {
		clause.Weight, clause.Bindings = clause.Bindings[last].Expr, clause.Bindings[:last]
	}
	return &clause
}

func (a assumptionSet) buildEstimate(rows *plan.Node, arity int) *plan.Node {
	switch a.estimation {
	case syntax.None:
		return rows
	case syntax.Rank:
		return plan.NewRank(a.name+"_rank", a.key, a.buildAggregate("_sum", tensor.Sum, plan.MakeSequence(arity), rows))
	case syntax.Softmax:
		odds := plan.NewExp(a.name+"_exp", a.buildAggregate("_sum", tensor.Sum, plan.MakeSequence(arity), rows))
		return plan.NewNormalise(a.name+"_softmax", plan.Normalise{By: tensor.Sum, Key: a.key, Predicate: a.name}, odds)
	case syntax.TF:
		return a.buildTermFrequency(rows, arity)
	case syntax.DF:
		return a.buildDocumentFrequency(rows, arity)
	case syntax.MaxIDF:
		return a.buildInverseFrequency(tensor.Max, a.buildDocumentFrequency(rows, arity))
	case syntax.SumIDF:
		return a.buildInverseFrequency(tensor.Sum, a.buildDocumentFrequency(rows, arity))
	case syntax.MaxITF:
		return a.buildInverseFrequency(tensor.Max, a.buildTermFrequency(rows, arity))
	case syntax.SumITF:
		return a.buildInverseFrequency(tensor.Sum, a.buildTermFrequency(rows, arity))
	default:
		return plan.NewNormalise(a.name+"_normalised", plan.Normalise{By: combiners[a.estimation], Key: a.key, Predicate: a.name}, rows)
	}
}

func (a assumptionSet) buildAggregate(suffix string, combiner tensor.Combiner, groupColumns []int, rows *plan.Node) *plan.Node {
	return plan.NewAggregate(a.name+suffix, plan.Aggregate{By: combiner, GroupColumns: groupColumns, Predicate: a.name}, rows)
}

func (a assumptionSet) buildTermFrequency(rows *plan.Node, arity int) *plan.Node {
	totals := a.buildAggregate("_sum", tensor.Sum, plan.MakeSequence(arity), plan.DropZeroRows(rows))
	return plan.NewNormalise(a.name+"_tf", plan.Normalise{By: tensor.Sum, Key: a.key, Predicate: a.name}, totals)
}

// buildDocumentFrequency divides the context count of each event by that of its group.
func (a assumptionSet) buildDocumentFrequency(rows *plan.Node, arity int) *plan.Node {
	all := plan.MakeSequence(len(rows.Columns))
	occurrences := a.buildAggregate("_occurs", tensor.Exists, all, plan.DropZeroRows(rows))
	contexts := a.buildAggregate("_contexts", tensor.Exists, slices.Concat(a.key, all[arity:]), occurrences)
	event := plan.NewVariables(rows.ColumnNames()[:arity]...)
	eventCount, groupCount := syntax.Var{Name: "EventCount"}, syntax.Var{Name: "GroupCount"}
	fraction := buildWeightedJoin(a.name+"_df", event, syntax.Operation{Operator: "/", Operands: []syntax.Expr{eventCount, groupCount}},
		[]plan.Goal{{Args: append(slices.Clip(event), eventCount)}, {Args: append(plan.Gather(event, a.key), groupCount)}},
		plan.NewWeightToColumn(plan.WeightToColumn{}, a.buildAggregate("_count", tensor.Sum, all[:arity], occurrences)),
		plan.NewWeightToColumn(plan.WeightToColumn{}, a.buildAggregate("_total", tensor.Sum, plan.MakeSequence(len(a.key)), contexts)))
	fraction.Traits = plan.Traits{Unique: true}
	return fraction
}

// buildInverseFrequency returns -ln of each frequency, divided by the maximum or the sum of those in its group.
func (a assumptionSet) buildInverseFrequency(combiner tensor.Combiner, frequency *plan.Node) *plan.Node {
	event, logarithm := plan.NewVariables(frequency.ColumnNames()...), syntax.Var{Name: "Log"}
	information := buildWeightedJoin(a.name+"_information", event, syntax.Call{Function: "abs", Args: []syntax.Expr{logarithm}},
		[]plan.Goal{{Args: append(slices.Clip(event), logarithm)}}, plan.NewWeightToColumn(plan.WeightToColumn{Log: true}, frequency))
	information.Traits = plan.Traits{Unique: true, Score: true, Zero: true}
	return plan.NewNormalise(a.name+"_inverse", plan.Normalise{By: combiner, Key: a.key, KeepZero: true, Predicate: a.name}, information)
}

// buildWeightedJoin returns the plan of the rule W::head :- goals & W = weight.
func buildWeightedJoin(name string, head []syntax.Expr, weight syntax.Expr, goals []plan.Goal, inputs ...*plan.Node) *plan.Node {
	return plan.NewJoin(name, plan.Join{
		Goals: goals, Head: head, Rule: name,
		Bindings: []check.Binding{{Variable: "Weight", Expr: weight}}, Weight: syntax.Var{Name: "Weight"},
	}, inputs...)
}
