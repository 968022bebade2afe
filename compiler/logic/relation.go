// Package logic is the logical layer of a program: rules over events, without assumptions.
// It plans a relation in two ways: as a bag of derivations, and as exact probabilities.
package logic

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// Relation is either a set of events, or the union of its clauses.
type Relation struct {
	Name    string
	Columns []string

	// Events has one event for each row, and is nil for a derived relation. Exact aggregates them by atom.
	Events *plan.Node
	// Disjoint events are mutually exclusive where they agree on the columns in Block. All others are independent.
	Disjoint bool
	Block    []int

	Clauses []*Clause
	// Cycle lists the relations that are recursive with this one, itself included, or is nil.
	Cycle []*Relation
	// OncePerAtom makes Bag return one row for each atom, with its exact probability.
	OncePerAtom bool
	// IsSubgoal marks the unnamed relation of a subgoal with an assumption.
	IsSubgoal bool
	// External events come from the solver of a relational model.
	External bool
	// Opaque is set if events in different blocks have an unknown dependence.
	Opaque *check.OpaqueDependence
	// Origin names the installed program that the relation is imported from, or is "".
	Origin string
	// Marginals, if set, has the exact probabilities. The clauses then serve only as their lineage.
	Marginals *plan.Node

	bag, exact    *plan.Node
	cachedReadSet *readSet
	affinity      []check.Affinity
}

// Clause is a rule without assumptions.
type Clause struct {
	Text     string
	Head     []syntax.Expr
	Positive []Atom
	Bindings []check.Binding
	Tests    []syntax.Expr
	// Negative atoms may contain unbound variables, which are existentially quantified inside the negation.
	Negative []Atom
	// Weight, if not nil, is the probability of one more event for each ground instance over Variables.
	Weight syntax.Expr
	// Choice is shared by clauses whose events are mutually exclusive for each ground instance.
	Choice *syntax.Choice
}

// Atom applies a relation to variables and constants.
type Atom struct {
	Relation *Relation
	Args     []syntax.Expr
}

// Solve is the plan leaf of a relation that only the solver can compute.
// Its rows are the possible atoms, each with its probability conditioned on Evidence.
type Solve struct {
	Relation *Relation
	Evidence []Evidence
}

// Evidence asserts that the atoms of Relation listed in Rows have the truth value Truth.
type Evidence struct {
	Pos      syntax.Pos
	Relation *Relation
	Truth    bool
	Rows     *plan.Node // a weight other than 1 is an error
}

// Variables lists the variables that the clause binds.
func (c *Clause) Variables() []string {
	var names []string
	for _, atom := range c.Positive {
		names = plan.SetUnion(names, plan.ListVariables(atom.Args...)...)
	}
	for _, binding := range c.Bindings {
		names = plan.SetUnion(names, binding.Variable)
	}
	return names
}

// MarkExternal delegates the relation's events to the solver of a relational model.
func (r *Relation) MarkExternal(certain bool) {
	r.External = true
	r.Events = plan.NewLeaf(r.Name, r.Columns, Solve{Relation: r}, plan.Traits{Unique: true, Certain: certain, LogSpace: !certain})
}

// IsCertain reports whether the relation depends on no uncertain event.
func (r *Relation) IsCertain() bool { return r.getReadSet().isEmpty() }

// Exact returns each atom once, with its prior probability.
// The plan is relational algebra if there is a safe plan, and otherwise a Solve leaf.
func (r *Relation) Exact() *plan.Node {
	if r.exact == nil && r.CheckDependence() == nil {
		r.exact = r.findSafePlan()
	}
	if r.exact == nil { // The solver reports the error of CheckDependence.
		r.exact = r.newSolveNode(nil)
	}
	return r.exact
}

// ConditionedOn returns each atom once, with its probability conditioned on evidence.
func (r *Relation) ConditionedOn(evidence []Evidence) *plan.Node {
	if r.dependsOn(evidence) {
		return r.newSolveNode(evidence)
	}
	return r.Exact()
}

func (r *Relation) dependsOn(evidence []Evidence) bool {
	return slices.ContainsFunc(evidence, func(e Evidence) bool { return r.getReadSet().overlaps(e.Relation.getReadSet()) })
}

// CheckEvidence returns a plan that yields one row, or fails if evidence has probability 0.
func CheckEvidence(evidence []Evidence) *plan.Node {
	truth := &Relation{Name: "the evidence", Events: plan.NewFacts("evidence", nil, []syntax.Fact{{Prob: 1}})}
	return truth.newSolveNode(evidence)
}

func (r *Relation) newSolveNode(evidence []Evidence) *plan.Node {
	certain := r.IsCertain()
	traits := plan.Traits{Unique: true, Certain: certain, LogSpace: !certain}
	leaf := plan.NewLeaf(r.Name, r.Columns, Solve{r, evidence}, traits)
	for column, affinity := range r.inferAffinities() {
		leaf.Columns[column].Affinity = affinity
	}
	return leaf
}
