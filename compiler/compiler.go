// Package compiler translates a program to SQL. Each stage is a package: a front end builds a syntax tree,
// check resolves it, lower and logic build the plan, and dialect prints the plan.
package compiler

import (
	"errors"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/lower"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
)

// Program is a compiled program. It plans predicates lazily, so it is not safe for concurrent use.
type Program struct {
	*check.Program
	*lower.Layer
	// Source is the program with its includes expanded.
	Source *syntax.Program
	// Model is set if the source is a relational model.
	Model *prm.Model

	plans map[*check.Predicate]*plan.Node
}

// Compile checks a program against the tables of catalog, which may be nil.
func Compile(source *syntax.Program, catalog check.Catalog) (*Program, error) {
	if source.Model != nil {
		return compileModel(source, catalog)
	}
	checked, err := check.Check(source, catalog)
	if err != nil {
		return nil, err
	}
	layer := lower.Lower(checked, Parameters{})
	for _, evidence := range layer.Evidence {
		if err := evidence.Relation.CheckObservable(); err != nil {
			return nil, syntax.Errorf(evidence.Pos, "%v", err)
		}
	}
	return &Program{Program: checked, Layer: layer, Source: source, plans: map[*check.Predicate]*plan.Node{}}, nil
}

func compileModel(source *syntax.Program, catalog check.Catalog) (*Program, error) {
	if len(source.Observations)+len(source.Queries) > 0 {
		return nil, errors.New("a relational model takes its evidence from the observed cells, and answers through its views; run it with --db, and use SQL")
	}
	model, err := prm.Resolve(source.Model, catalog)
	if err != nil {
		return nil, err
	}
	program, err := Compile(model.Program, model.Catalog())
	if err != nil {
		return nil, err
	}
	program.Source, program.Model = source, model
	for _, predicate := range program.Predicates {
		pos, isVisible := model.Views[prm.Predicate(predicate.Name)]
		predicate.Hidden = !isVisible
		if isVisible {
			predicate.Pos = pos
		}
	}
	return program, nil
}

// FindPredicate returns the predicate of that name, or nil.
func (p *Program) FindPredicate(name string) *check.Predicate {
	for _, predicate := range p.Predicates {
		if predicate.Name == name {
			return predicate
		}
	}
	return nil
}

// Plan returns the plan of predicate's view: each nonzero atom, with its value conditioned on the evidence.
func (p *Program) Plan(predicate *check.Predicate) *plan.Node {
	if p.plans[predicate] == nil {
		p.plans[predicate] = plan.DropZeroRows(p.Relations[predicate].ConditionedOn(p.Evidence))
	}
	return p.plans[predicate]
}

// NeedsSolver reports whether node is a leaf that the solver computes.
func NeedsSolver(node *plan.Node) bool {
	_, isSolve := node.Op.(logic.Solve)
	return isSolve
}
