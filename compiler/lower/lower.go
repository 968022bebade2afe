// Package lower eliminates the assumptions of a checked program. Each becomes a plan
// whose rows are new events, which leaves only logical rules over events.
package lower

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// Layer is the logical layer of a program: the relation of each predicate, and the evidence.
type Layer struct {
	Relations map[*check.Predicate]*logic.Relation
	Evidence  []logic.Evidence

	tables      tableReaders
	parameters  Parameters
	conditioner logic.Conditioner
}

// Lower lowers a whole program.
func Lower(checked *check.Program, parameters Parameters) *Layer {
	l := &Layer{Relations: map[*check.Predicate]*logic.Relation{}, tables: findTableReaders(checked), parameters: parameters}
	for _, predicate := range checked.Predicates {
		l.Relations[predicate] = &logic.Relation{Name: predicate.Name, Columns: predicate.Columns, Origin: predicate.Origin}
	}
	// Assumptions and P:: are conditioned on the evidence, except in the rules that the evidence depends on.
	isEvidenceAncestor := findEvidenceAncestors(checked)
	for _, predicate := range checked.Predicates {
		if isEvidenceAncestor[predicate] {
			l.defineRelation(predicate, l.Relations[predicate])
		}
	}
	for _, observation := range checked.Observations {
		l.Evidence = append(l.Evidence, logic.Evidence{
			Pos: observation.Pos, Relation: l.Relations[observation.Target],
			Truth: observation.Truth, Rows: plan.DropZeroRows(l.Relations[observation.Rows].Exact()),
		})
	}
	l.conditioner = logic.NewConditioner(l.Evidence)
	for _, predicate := range checked.Predicates {
		if !isEvidenceAncestor[predicate] {
			l.defineRelation(predicate, l.Relations[predicate])
		}
	}
	return l
}

// findEvidenceAncestors returns the predicates that the observations depend on.
func findEvidenceAncestors(checked *check.Program) map[*check.Predicate]bool {
	var stack []*check.Predicate
	for _, observation := range checked.Observations {
		stack = append(stack, observation.Target, observation.Rows)
	}
	isAncestor := map[*check.Predicate]bool{}
	for len(stack) > 0 {
		predicate := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if isAncestor[predicate] {
			continue
		}
		isAncestor[predicate] = true
		for _, rule := range predicate.Rules {
			for _, goal := range slices.Concat(rule.Positive, rule.Negative) {
				stack = append(stack, goal.Target)
			}
		}
	}
	return isAncestor
}

func (l *Layer) defineRelation(predicate *check.Predicate, relation *logic.Relation) {
	defer l.parameters.replaceByParameter(predicate, relation)
	if external := predicate.External; external != nil {
		relation.MarkExternal(external.Certain)
		return
	}
	relation.OncePerAtom = predicate.Aggregation == syntax.Exact
	relation.Cycle = l.getCycle(predicate)
	if predicate.Marginals != nil {
		relation.Marginals = plan.NewScan(predicate.Marginals.Table.Name+"_rows", plan.Scan{Source: *predicate.Marginals})
		relation.Marginals.Unique = true
	}
	stored := l.lowerStoredRows(predicate)
	if len(stored) == 1 && len(predicate.Rules) == 0 {
		relation.Events, relation.Clauses = stored[0].Events, stored[0].Clauses
		relation.Disjoint, relation.Block = stored[0].Disjoint, stored[0].Block
		return
	}
	for _, rows := range stored {
		args := plan.NewVariables(predicate.Columns...)
		relation.Clauses = append(relation.Clauses, &logic.Clause{Head: args, Positive: []logic.Atom{{Relation: rows, Args: args}}})
	}
	for _, rule := range predicate.Rules {
		relation.Clauses = append(relation.Clauses, l.lowerRule(predicate, rule))
	}
	assumptions := assumptionSet{conditioner: l.conditioner, name: predicate.Name, estimation: predicate.Estimation, key: predicate.Key, aggregation: predicate.Aggregation}
	if assumptions.isPresent() {
		assumptions.defineEvents(relation, relation.Clauses, len(predicate.Columns))
		relation.Clauses = nil
		propagateDisjointness(predicate, relation)
	}
}

// getCycle returns a slice that all members of predicate's cycle share, since a copy for each would take quadratic
// memory.
func (l *Layer) getCycle(predicate *check.Predicate) []*logic.Relation {
	if predicate.Cycle == nil {
		return nil
	}
	first := l.Relations[predicate.Cycle[0]]
	if first.Cycle == nil {
		for _, member := range predicate.Cycle {
			first.Cycle = append(first.Cycle, l.Relations[member])
		}
	}
	return first.Cycle
}

// lowerStoredRows returns the relations of predicate's facts and tables.
func (l *Layer) lowerStoredRows(predicate *check.Predicate) []*logic.Relation {
	var stored []*logic.Relation
	if len(predicate.Facts) > 0 {
		facts := plan.NewFacts(predicate.Name+"_facts", predicate.Columns, predicate.Facts)
		stored = append(stored, &logic.Relation{Name: predicate.Name, Columns: predicate.Columns, Events: facts})
	}
	for _, source := range predicate.Sources {
		stored = append(stored, l.tables.lowerSource(predicate, source))
	}
	return stored
}

// propagateDisjointness handles the one rule form whose head keeps a subgoal's disjoint blocks: p SUM(...) :- q(...) |
// (Key).
func propagateDisjointness(predicate *check.Predicate, relation *logic.Relation) {
	if predicate.Aggregation != syntax.Sum || predicate.Estimation != syntax.None ||
		len(predicate.Rules) != 1 || len(predicate.Facts)+len(predicate.Sources) > 0 {
		return
	}
	rule := predicate.Rules[0]
	if len(rule.Positive) != 1 || len(rule.Negative)+len(rule.Tests)+len(rule.Bindings) > 0 || rule.Weight != nil {
		return
	}
	goal := rule.Positive[0]
	if goal.Estimate == nil || goal.Value != nil || !isDisjoint(goal.Estimate.Assumption, goal.Aggregation) {
		return
	}
	if block := plan.FindPositions(rule.Head, listKeyNames(goal)); !slices.Contains(block, -1) {
		relation.Disjoint, relation.Block = true, block
	}
}
