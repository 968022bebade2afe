package logic

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// unconstrained is the top of the affinity lattice: no value has reached the column yet.
const unconstrained = ^check.Affinity(0)

// inferAffinities returns the affinity common to all sources of each column, as a safe plan would have.
// A WHERE clause then matches the same rows whether or not the solver computes the relation.
func (r *Relation) inferAffinities() []check.Affinity {
	if r.affinity != nil {
		return r.affinity
	}
	members := r.Cycle
	if members == nil {
		members = []*Relation{r}
	}
	for _, member := range members {
		member.affinity = slices.Repeat([]check.Affinity{unconstrained}, len(member.Columns))
	}
	// A cycle that does not converge within maxRounds gets no affinity.
	const maxRounds = 8
	changed := true
	for round := 0; changed && round < maxRounds; round++ {
		changed = false
		for _, member := range members {
			changed = member.meetAffinities() || changed
		}
	}
	for _, member := range members {
		for column, affinity := range member.affinity {
			if changed || affinity == unconstrained {
				member.affinity[column] = check.AnyAffinity
			}
		}
	}
	return r.affinity
}

func (r *Relation) meetAffinities() (changed bool) {
	meet := func(column int, affinity check.Affinity) {
		switch current := &r.affinity[column]; {
		case affinity == unconstrained, affinity == *current, *current == check.AnyAffinity:
		case *current == unconstrained:
			*current, changed = affinity, true
		default:
			*current, changed = check.AnyAffinity, true
		}
	}
	for column := range r.affinity {
		if r.Events != nil {
			meet(column, r.Events.Columns[column].Affinity)
		}
		for _, clause := range r.Clauses {
			meet(column, clause.inferAffinity(clause.Head[column]))
		}
	}
	return changed
}

func (c *Clause) inferAffinity(term syntax.Expr) check.Affinity {
	if variable, ok := term.(syntax.Var); ok {
		for _, atom := range c.Positive {
			if column := plan.FindPosition(atom.Args, variable.Name); column >= 0 {
				return atom.Relation.inferAffinities()[column]
			}
		}
	}
	return check.AnyAffinity
}
