package ground

import (
	"slices"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// rule is a clause whose variables and constants are slots in a frame of symbols.
type rule struct {
	*logic.Clause
	head     goal
	positive []goal
	negative []*negation
	// initialFrame is the frame before any variable is assigned, and isConstant marks the slots of constants.
	initialFrame []int32
	isConstant   []bool
	slots        map[string]int
}

// goal reads a table into slots of the frame.
type goal struct {
	*table
	args []int
}

// negation is a negated goal. Its demanded atoms are stored separately until their table is complete.
type negation struct {
	goal
	demanded  *table
	fullIndex *index // on every column
}

func (g *grounder) newRule(head *table, clause *logic.Clause) *rule {
	r := &rule{Clause: clause, slots: map[string]int{}}
	r.head = goal{head, g.resolveSlots(r, clause.Head)}
	for _, atom := range clause.Positive {
		r.positive = append(r.positive, goal{g.getTable(atom.Relation, false), g.resolveSlots(r, atom.Args)})
	}
	for _, binding := range clause.Bindings {
		g.resolveSlots(r, plan.NewVariables(binding.Variable))
	}
	for _, atom := range clause.Negative {
		named := plan.SetIntersection(plan.ListVariables(atom.Args...), clause.Variables())
		if len(named) < len(plan.ListVariables(atom.Args...)) {
			atom = logic.Atom{Relation: atom.Exists(named), Args: plan.NewVariables(named...)}
		}
		r.negative = append(r.negative, g.newNegation(g.getTable(atom.Relation, true), g.resolveSlots(r, atom.Args)))
	}
	return r
}

func (g *grounder) newNegation(t *table, args []int) *negation {
	n := &negation{goal{t, args}, &table{width: t.width, relation: t.relation}, t.getIndex(plan.MakeSequence(t.width))}
	g.negations = append(g.negations, n)
	return n
}

func (g *grounder) resolveSlots(r *rule, terms []syntax.Expr) []int {
	slots := make([]int, len(terms))
	for i, term := range terms {
		slots[i] = len(r.initialFrame)
		if constant, ok := term.(syntax.Const); ok {
			r.initialFrame, r.isConstant = append(r.initialFrame, g.internValue(constant.Value)), append(r.isConstant, true)
		} else if slot, ok := r.slots[term.(syntax.Var).Name]; ok {
			slots[i] = slot
		} else {
			r.slots[term.(syntax.Var).Name] = slots[i]
			r.initialFrame, r.isConstant = append(r.initialFrame, none), append(r.isConstant, false)
		}
	}
	return slots
}

// findBoundColumns returns the columns of o whose slots are assigned.
func (o goal) findBoundColumns(assigned []bool) []int {
	return slices.DeleteFunc(plan.MakeSequence(len(o.args)), func(column int) bool { return !assigned[o.args[column]] })
}

// orderGoals returns the join order of goals after first, greedily by join priority, and the bound columns of each.
func (r *rule) orderGoals(first goal, goals []goal, skip int) (order []int, boundColumns [][]int) {
	assigned := slices.Clone(r.isConstant)
	remaining := slices.DeleteFunc(plan.MakeSequence(len(goals)), func(i int) bool { return i == skip })
	for last := first; len(remaining) > 0; last = goals[order[len(order)-1]] {
		for _, slot := range last.args {
			assigned[slot] = true
		}
		best := slices.MaxFunc(remaining, func(a, b int) int {
			return r.computeJoinPriority(goals[a], assigned) - r.computeJoinPriority(goals[b], assigned)
		})
		order, boundColumns = append(order, best), append(boundColumns, goals[best].findBoundColumns(assigned))
		remaining = slices.DeleteFunc(remaining, func(i int) bool { return i == best })
	}
	return order, boundColumns
}

// computeJoinPriority ranks fully bound goals first, then joins on a variable, then lookups of a constant. Leaves
// precede derived tables, which reduces the demand on those.
func (r *rule) computeJoinPriority(o goal, assigned []bool) int {
	rank := 0
	switch boundCount := len(o.findBoundColumns(assigned)); {
	case boundCount == len(o.args):
		rank = 6
	case boundCount > len(o.findBoundColumns(r.isConstant)):
		rank = 4
	case boundCount > 0:
		rank = 2
	}
	if o.leaf != nil {
		rank++
	}
	return rank
}
