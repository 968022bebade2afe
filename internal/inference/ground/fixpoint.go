package ground

import "slices"

// sink receives the matches of a rule body: the frame, and the row that each goal matched.
type sink interface {
	emit(frame, rows []int32) error
	flush() error
}

type sinkFunc func(frame, rows []int32) error

func (f sinkFunc) emit(frame, rows []int32) error { return f(frame, rows) }
func (sinkFunc) flush() error                     { return nil }

// trigger joins the new rows of one goal with the current rows of the other goals.
type trigger struct {
	goals       []goal // the demand goal, then the body
	steps       []step
	frame, rows []int32
	out         sink
}

// step matches one goal.
type step struct {
	goal
	bodyIndex int
	index     *index // on the bound columns
	// assigns marks the columns that assign their slot. The other columns are compared with theirs.
	assigns []bool
	key     []int32
	limit   int32
}

func (g *grounder) addTriggers(r *rule, goals []goal, out sink) {
	for bodyIndex, first := range goals {
		if first.leaf != nil {
			continue
		}
		t := &trigger{goals: goals, frame: append([]int32(nil), r.initialFrame...), rows: make([]int32, len(goals)), out: out}
		assigned := append([]bool(nil), r.isConstant...)
		order, _ := r.orderGoals(first, goals, bodyIndex)
		for _, i := range append([]int{bodyIndex}, order...) {
			s := step{goal: goals[i], bodyIndex: i, index: goals[i].getIndex(goals[i].findBoundColumns(assigned))}
			for _, slot := range s.args {
				s.assigns, assigned[slot] = append(s.assigns, !assigned[slot]), true
			}
			t.steps = append(t.steps, s)
		}
		first.triggers = append(first.triggers, t)
	}
}

// runFixpoint performs semi-naive evaluation: each match of a body is found once, when the last of its rows is new.
func (g *grounder) runFixpoint() error {
	for len(g.queue) > 0 {
		t := g.queue[0]
		g.queue, t.queued = g.queue[1:], false
		end := t.count
		for _, trigger := range t.triggers {
			if err := g.fireTrigger(trigger, end); err != nil {
				return err
			}
		}
		t.joinedCount = end
	}
	return nil
}

func (g *grounder) fireTrigger(t *trigger, end int32) error {
	first := &t.steps[0]
	for i := 1; i < len(t.steps); i++ {
		s := &t.steps[i]
		s.limit = s.joinedCount
		if s.table == first.table && s.bodyIndex > first.bodyIndex {
			s.limit = end
		}
		if s.leaf == nil && s.limit == 0 {
			return nil
		}
	}
	for row := first.joinedCount; row < end; row++ {
		if err := g.matchRow(t, 0, row); err != nil {
			return err
		}
	}
	return t.out.flush()
}

// matchRow unifies row with the step at depth, and recurses into the matching rows of the next step.
func (g *grounder) matchRow(t *trigger, depth int, row int32) error {
	s := &t.steps[depth]
	if err := g.meter.AddSteps(1); err != nil {
		return err
	}
	for column, symbol := range s.row(row) {
		if s.assigns[column] {
			t.frame[s.args[column]] = symbol
		} else if !areEqual(t.frame[s.args[column]], symbol) {
			return nil
		}
	}
	t.rows[s.bodyIndex] = row
	if depth+1 == len(t.steps) {
		if g.hasIntegralReals {
			t.restoreStorageClasses()
		}
		return t.out.emit(t.frame, t.rows)
	}
	s = &t.steps[depth+1]
	s.key = s.key[:0]
	for _, column := range s.index.columns {
		s.key = append(s.key, t.frame[s.args[column]])
	}
	row, err := g.lookupRow(s.table, s.index, s.key)
	for ; row != none && err == nil; row = s.index.next[row] {
		if s.leaf != nil || row < s.limit {
			err = g.matchRow(t, depth+1, row)
		}
		if len(s.key) == s.width {
			break
		}
	}
	return err
}

// restoreStorageClasses gives each variable the symbol of its first occurrence in the body. Otherwise the order of the
// joins, or a query's key, would decide whether it is INTEGER 2 or REAL 2.0.
func (t *trigger) restoreStorageClasses() {
	for i := len(t.goals) - 1; i > 0; i-- {
		for column, slot := range slices.Backward(t.goals[i].args) {
			t.frame[slot] = t.goals[i].row(t.rows[i])[column]
		}
	}
}

// lookupRow returns the first row in the chain of key, or the only row if key is a full tuple.
func (g *grounder) lookupRow(t *table, x *index, key []int32) (int32, error) {
	if t.leaf != nil && !t.leaf.fullyLoaded {
		if err := g.fetchKey(t, x, key); err != nil {
			return none, err
		}
	}
	if len(key) == t.width {
		return t.find(key), nil
	}
	return x.findChain(&t.tuples, key), nil
}
