package ground

import (
	"slices"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	formula "github.com/probrel/probrel/internal/inference/solver/propositional"
)

// table stores the possible atoms of one relation, or the demanded keys of one.
type table struct {
	tuples
	relation *logic.Relation // nil for a table of keys
	indexes  []*index
	// atoms maps each row to its atom in the ground program. It is unused if the table is certain.
	atoms   []formula.Literal
	certain bool
	// leaf is set if SQL supplies the rows.
	leaf *leaf

	// bound lists the columns that are bound in every reader, and demand stores their values.
	bound  []int
	demand *table
	// Every trigger has joined the rows below joinedCount.
	joinedCount int32
	triggers    []*trigger
	queued      bool
}

func newKeyTable(width int) *table { return &table{width: width, certain: true} }

func (t *table) getIndex(columns []int) *index {
	for _, x := range t.indexes {
		if slices.Equal(x.columns, columns) {
			return x
		}
	}
	t.indexes = append(t.indexes, &index{columns: columns, keys: tuples{width: len(columns)}})
	return t.indexes[len(t.indexes)-1]
}

// tableKey identifies a table by its relation and by whether SQL supplies it.
type tableKey struct {
	relation *logic.Relation
	fromSQL  bool
}

// getTable returns the table of r. SQL supplies input relations and certain non-recursive ones. It also supplies any
// negated certain relation, which must be complete before it is read.
func (g *grounder) getTable(r *logic.Relation, negated bool) *table {
	certain := r.IsCertain()
	id := tableKey{r, r.Events != nil || certain && (negated || r.Cycle == nil)}
	if g.tables[id] == nil {
		t := &table{width: len(r.Columns), relation: r, certain: certain && g.labels == nil}
		g.tables[id] = t
		if id.fromSQL {
			t.leaf, g.leaves = newLeaf(r), append(g.leaves, t)
		} else {
			t.bound, g.derived = plan.MakeSequence(t.width), append(g.derived, t)
		}
	}
	return g.tables[id]
}

// bytesPerRow is the overhead of a row in its table and one index, excluding its cells.
const bytesPerRow = 32

// insertRow adds tuple to the non-leaf table t, and queues t so that its triggers fire.
func (g *grounder) insertRow(t *table, tuple []int32) (int32, error) {
	row, added := t.add(tuple)
	if !added {
		return row, nil
	}
	if !t.certain {
		t.atoms = append(t.atoms, g.program.NewAtom())
	}
	if !t.queued {
		t.queued, g.queue = true, append(g.queue, t)
	}
	return row, g.meter.Reserve(int64(bytesPerRow + 4*t.width))
}

// getLiteral returns the literal of a row in the ground program.
func (g *grounder) getLiteral(t *table, row int32) (formula.Literal, error) {
	switch {
	case t.certain:
		return formula.True, nil
	case t.atoms[row] == unused:
		return g.addEvent(t, row)
	}
	return t.atoms[row], nil
}
