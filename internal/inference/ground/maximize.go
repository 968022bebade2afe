package ground

import (
	"errors"
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Query selects the atoms of Relation that match Keys.
type Query struct {
	Relation *logic.Relation
	Keys     []plan.Keys
}

// Assignment is the truth value of one atom.
type Assignment struct {
	Args   []value.Value
	IsTrue bool
}

// Maximize returns, for each of queries, the atoms that can be derived, with their truth values in the most probable
// world that agrees with evidence. relations are all those of the program.
func Maximize(e *executor.Evaluation, relations []*logic.Relation, queries []Query, evidence []logic.Evidence) ([][]Assignment, error) {
	g := newGrounder(e)
	g.maximizes = true
	for _, query := range queries {
		g.targets = append(g.targets, &target{table: g.getTable(query.Relation, false), keys: query.Keys})
	}
	// Outcomes that are omitted from a block would act as one outcome with their total probability. The rows of a
	// conditional table matter even if nothing depends on them, since their largest entries differ.
	for _, r := range relations {
		if slices.ContainsFunc(r.Clauses, hasAlternatives) {
			g.targets = append(g.targets, &target{table: g.getTable(r, false)})
		}
	}
	if err := g.buildProgram(evidence); err != nil {
		return nil, err
	}
	for _, t := range g.leaves {
		if opaque := t.relation.Opaque; opaque != nil && !t.certain {
			return nil, fmt.Errorf("the most probable world is undefined: the joint distribution of %s is unknown, because %s", t.relation.Name, opaque.Reason)
		}
	}
	truths, err := g.program.Maximize(e.Conn.Context(), budget.Limits{Time: e.SolverTimeout})
	if errors.Is(err, budget.ErrExceeded) {
		return nil, fmt.Errorf("the most probable world: exact %w; remove evidence", err)
	} else if err != nil {
		return nil, err
	}
	assignments := make([][]Assignment, len(queries))
	for i, t := range g.targets[:len(queries)] {
		for j, row := range t.answers {
			assignments[i] = append(assignments[i], Assignment{g.decodeTuple(t.row(row)), t.certain || truths[t.firstQuery+j]})
		}
	}
	return assignments, nil
}

// hasAlternatives reports whether c is an alternative of an annotated disjunction, or reads a conditional table.
func hasAlternatives(c *logic.Clause) bool {
	return c.Choice != nil || slices.ContainsFunc(c.Positive, func(a logic.Atom) bool { return isConditionalTable(a.Relation) })
}

// isConditionalTable reports whether r is the estimate in a Bayes subgoal.
func isConditionalTable(r *logic.Relation) bool { return r.Disjoint && r.IsSubgoal }

// completeBlocks adds every outcome of the leaf table t that no rule has read to its block.
func (g *grounder) completeBlocks(t *table) error {
	if !t.leaf.fullyLoaded {
		if err := g.loadRows(t, nil); err != nil {
			return err
		}
	}
	for row := range t.count {
		if _, err := g.getLiteral(t, row); err != nil {
			return err
		}
	}
	return nil
}
