package ground

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
)

// This file restricts grounding to the query by the magic-sets rewriting. Each table has one pattern of bound columns,
// the intersection over all its readers, so no instance is derived twice.

// demandGoal returns the goal that reads the demand table of r into the bound slots of its head.
func (r *rule) demandGoal() goal { return goal{r.head.demand, plan.Gather(r.head.args, r.head.bound)} }

// narrowBindings removes the bound columns that r cannot accept or propagate, and reports whether it removed any.
func (r *rule) narrowBindings() (changed bool) {
	restrict := func(t *table, columns []int) {
		if !plan.IsSubset(t.bound, columns) {
			t.bound, changed = plan.SetIntersection(t.bound, columns), true
		}
	}
	matched := slices.Clone(r.isConstant)
	for _, o := range r.positive {
		for _, slot := range o.args {
			matched[slot] = true
		}
	}
	restrict(r.head.table, r.head.findBoundColumns(matched))
	order, boundColumns := r.orderGoals(r.demandGoal(), r.positive, none)
	for i, goalIndex := range order {
		restrict(r.positive[goalIndex].table, boundColumns[i])
	}
	return changed
}

func narrowAllBindings(rules []*rule) {
	for changed := true; changed; {
		changed = false
		for _, r := range rules {
			changed = r.narrowBindings() || changed
		}
	}
}

// buildTriggers creates the rules and triggers of every table that the query reads.
func (g *grounder) buildTriggers() error {
	for i := 0; i < len(g.derived); i++ { //nolint:intrange // the list grows
		if t, first := g.derived[i], len(g.rules); t.relation != nil {
			for _, clause := range linearizeClauses(t.relation, t.bound) {
				g.rules = append(g.rules, g.newRule(t, clause))
			}
			narrowAllBindings(g.rules[first:]) // The clauses of the tables that they read depend on the bound columns.
		}
	}
	narrowAllBindings(g.rules)
	for _, t := range g.derived {
		t.demand = newKeyTable(len(t.bound))
		if len(t.bound) == 0 {
			if _, err := g.insertRow(t.demand, nil); err != nil {
				return err
			}
		}
	}
	for _, r := range g.rules {
		if err := g.buildRuleTriggers(r); err != nil {
			return err
		}
	}
	return nil
}

// buildRuleTriggers joins the full body of r to derive the head, and each prefix of the body to demand the next goal.
func (g *grounder) buildRuleTriggers(r *rule) error {
	goals := []goal{r.demandGoal()}
	order, _ := r.orderGoals(goals[0], r.positive, none)
	for _, o := range plan.Gather(r.positive, order) {
		if len(o.bound) > 0 {
			slots := plan.Gather(o.args, o.bound)
			key := make([]int32, len(slots))
			g.addTriggers(r, slices.Clone(goals), sinkFunc(func(frame, _ []int32) error {
				_, err := g.insertRow(o.demand, gatherSlots(key, frame, slots))
				return err
			}))
		}
		goals = append(goals, o)
	}
	out, err := g.wrapExpressions(r, g.newDeriver(r, order))
	g.addTriggers(r, goals, out)
	return err
}

// gatherSlots fills tuple with the symbols in the given slots of frame.
func gatherSlots(tuple, frame []int32, slots []int) []int32 {
	tuple = tuple[:0]
	for _, slot := range slots {
		tuple = append(tuple, frame[slot])
	}
	return tuple
}
