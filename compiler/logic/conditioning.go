package logic

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// Conditioner builds bags whose weights are conditioned on evidence. The zero value has no evidence.
type Conditioner struct {
	evidence []Evidence
	// isAncestor has the relations that the evidence is derived from by logical rules.
	isAncestor map[*Relation]bool
	bags       map[*Relation]*plan.Node
}

// NewConditioner returns a Conditioner for evidence.
func NewConditioner(evidence []Evidence) Conditioner {
	c := Conditioner{evidence, map[*Relation]bool{}, map[*Relation]*plan.Node{}}
	for _, observation := range evidence {
		WalkRelations(observation.Relation, c.isAncestor)
	}
	return c
}

// WalkRelations adds root and the relations that its clauses read, transitively, to visited.
func WalkRelations(root *Relation, visited map[*Relation]bool) {
	if visited[root] {
		return
	}
	visited[root] = true
	for _, clause := range root.Clauses {
		for _, atom := range slices.Concat(clause.Positive, clause.Negative) {
			WalkRelations(atom.Relation, visited)
		}
	}
}

// BuildBag is Clause.BuildBag, with the rows of each subgoal conditioned on the evidence.
func (c Conditioner) BuildBag(clause *Clause, name string, head []syntax.Expr) *plan.Node {
	join := plan.Join{Bindings: clause.Bindings, Tests: clause.Tests, Weight: clause.Weight, Head: head, Rule: clause.Text}
	var inputs []*plan.Node
	for _, atom := range clause.Positive {
		join.Goals = append(join.Goals, plan.Goal{Args: atom.Args})
		inputs = append(inputs, c.getBag(atom.Relation))
	}
	for _, atom := range clause.Negative {
		named := plan.SetIntersection(plan.ListVariables(atom.Args...), clause.Variables())
		join.Goals = append(join.Goals, plan.Goal{Args: plan.NewVariables(named...), Negated: true})
		inputs = append(inputs, atom.Exists(named).ConditionedOn(c.evidence))
	}
	return plan.NewJoin(name, join, inputs...)
}

// BuildExpectedBag returns a row of the terms in head for each ground instance of clause. Its weight is the exact
// probability of the body, conditioned on the evidence, times the clause's weight.
func (c Conditioner) BuildExpectedBag(clause *Clause, name string, head []syntax.Expr) *plan.Node {
	variables := clause.Variables()
	body := *clause
	body.Head, body.Weight = plan.NewVariables(variables...), nil
	instances := &Relation{Name: name, Columns: variables, Clauses: []*Clause{&body}}
	join := plan.Join{Goals: []plan.Goal{{Args: body.Head}}, Weight: clause.Weight, Head: head, Rule: clause.Text}
	return plan.NewJoin(name, join, plan.DropZeroRows(instances.ConditionedOn(c.evidence)))
}

func (c Conditioner) buildDerivations(r *Relation) *plan.Node {
	bags := make([]*plan.Node, len(r.Clauses))
	for i, clause := range r.Clauses {
		bags[i] = c.BuildBag(clause, r.Name+"_rule", clause.Head)
	}
	return plan.NewUnion(r.Name+"_rows", bags...)
}

func (c Conditioner) getBag(r *Relation) *plan.Node {
	if !r.dependsOn(c.evidence) {
		return r.Bag()
	}
	if c.bags[r] == nil {
		switch {
		case r.OncePerAtom || r.Cycle != nil || r.Events != nil && r.Events.Unique:
			c.bags[r] = r.ConditionedOn(c.evidence)
		case c.isAncestor[r]:
			c.bags[r] = c.rescaleBag(r)
		default:
			c.bags[r] = c.buildDerivations(r)
		}
	}
	return c.bags[r]
}

// rescaleBag multiplies each row of r by P(atom | evidence) / P(atom). By Bayes' rule, that conditions the row exactly
// if the evidence depends on it only through its atom, which is always so for an event.
func (c Conditioner) rescaleBag(r *Relation) *plan.Node {
	bag := r.Bag()
	args := plan.NewVariables(bag.ColumnNames()...)
	posterior, prior := syntax.Var{Name: "LogPosterior"}, syntax.Var{Name: "LogPrior"}
	ratio := syntax.Call{Function: "exp", Args: []syntax.Expr{syntax.Operation{Operator: "-", Operands: []syntax.Expr{posterior, prior}}}}
	logarithm := plan.WeightToColumn{Log: true}
	rescaled := plan.NewJoin(r.Name+"_conditioned", plan.Join{
		Goals:    []plan.Goal{{Args: args}, {Args: append(slices.Clip(args), posterior)}, {Args: append(slices.Clip(args), prior)}},
		Bindings: []check.Binding{{Variable: "Ratio", Expr: ratio}}, Weight: syntax.Var{Name: "Ratio"}, Head: args, Rule: r.Name,
	}, bag, plan.NewWeightToColumn(logarithm, r.ConditionedOn(c.evidence)), plan.NewWeightToColumn(logarithm, r.Exact()))
	rescaled.Signed = bag.Signed
	return rescaled
}
