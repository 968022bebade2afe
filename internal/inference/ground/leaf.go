package ground

import (
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/inference/solver"
	formula "github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tolerance"
)

const (
	// unused is the atom of an event that no rule has read yet.
	unused formula.Literal = -1
	// rowsPerFetch is the number of rows that a scan reads in the time of one fetch by key.
	rowsPerFetch = 64
)

// leaf reads a relation from SQL: by key while that is cheaper, and then in full.
type leaf struct {
	node        *plan.Node
	logs        []float64 // by row; NaN for a score
	fullyLoaded bool
	fetchCount  int
	fetched     map[*index]*tuples
	blocks      blocks
	// duplicateLogs has the further events of a row. They are separate only for Maximize, where they cannot be combined.
	duplicateLogs map[int32][]float64
}

func newLeaf(r *logic.Relation) *leaf {
	node := r.Events
	// Duplicate independent events are combined here, which avoids a sort in SQL.
	if node == nil || node.HasMultiplicity || node.Score || r.Disjoint {
		node = r.Exact()
	}
	return &leaf{node: node, fetched: map[*index]*tuples{}, duplicateLogs: map[int32][]float64{}}
}

// fetchKey loads the rows of t that match key, unless they are already loaded.
func (g *grounder) fetchKey(t *table, x *index, key []int32) error {
	l := t.leaf
	if l.fetched[x] == nil {
		l.fetched[x] = &tuples{width: len(key)}
	}
	if _, added := l.fetched[x].add(key); !added {
		return nil
	}
	l.fetchCount++
	byKey, err := g.shouldFetchByKey(l, x.columns)
	if err != nil {
		return err
	}
	var keys []plan.Keys
	l.fullyLoaded = !byKey
	if byKey {
		for i, column := range x.columns {
			keys = append(keys, plan.Keys{Column: column, Values: []value.Value{g.symbols.Value(key[i])}})
		}
	}
	return g.loadRows(t, keys)
}

// shouldFetchByKey allows minKeyedFetches fetches of any relation. On an indexed column it allows more, until their
// cost equals that of a full scan.
func (g *grounder) shouldFetchByKey(l *leaf, columns []int) (bool, error) {
	const minKeyedFetches = 2
	scan, isTable := l.node.Op.(plan.Scan)
	if _, facts := l.node.Op.(plan.Facts); facts || len(columns) == 0 {
		return false, nil
	}
	if !isTable || !slices.ContainsFunc(columns, func(column int) bool { return scan.Columns[column].Indexed }) {
		return l.fetchCount <= minKeyedFetches, nil
	}
	if l.fetchCount <= minKeyedFetches || l.fetchCount&(l.fetchCount-1) != 0 {
		return true, nil
	}
	more, err := host.QueryRow(g.e.Conn, "SELECT 1 FROM "+host.QuoteIdentifier(g.e.Schema, scan.Table.Name)+" LIMIT 1 OFFSET ?",
		value.Int(int64(rowsPerFetch*l.fetchCount)))
	return more != nil, err
}

// forEachRow calls visit for the rows of node that match keys, each of which has one value.
func (g *grounder) forEachRow(node *plan.Node, keys []plan.Keys, visit func(row []value.Value) error) error {
	restricted, err := g.e.Restrict(node, keys)
	if err != nil {
		return err
	}
	rows, err := g.e.OpenRows(restricted)
	if err != nil {
		return err
	}
	return executor.ForEachRow(rows, dialect.CountColumns(node), func(row []value.Value) error {
		if slices.ContainsFunc(keys, func(k plan.Keys) bool { return row[k.Column].Key() != k.Values[0].Key() }) {
			return nil
		}
		return visit(row)
	})
}

func (g *grounder) internRow(tuple []int32, row []value.Value) []int32 {
	for i := range tuple {
		tuple[i] = g.internValue(row[i])
	}
	return tuple
}

func (g *grounder) loadRows(t *table, keys []plan.Keys) error {
	l, previousCount, tuple := t.leaf, t.count, make([]int32, t.width)
	return g.forEachRow(l.node, keys, func(cells []value.Value) error {
		weight := executor.ReadWeight(l.node, cells)
		if weight.IsZero() {
			return nil
		}
		row, added := t.add(g.internRow(tuple, cells))
		switch {
		case t.certain || row < previousCount:
		case added:
			l.logs, t.atoms = append(l.logs, convertToLogProb(weight, l.node.Score)), append(t.atoms, unused)
		case g.maximizes:
			l.duplicateLogs[row] = append(l.duplicateLogs[row], min(0, weight.Log()))
		default:
			l.logs[row] = logspace.FromLog(l.logs[row]).Or(logspace.FromLog(weight.Log())).Yes
		}
		if !added {
			return nil
		}
		return g.meter.Reserve(int64(bytesPerRow + 4*t.width))
	})
}

// convertToLogProb returns the logarithm of weight, or NaN for a score. A computed weight within the tolerance of 1
// becomes 1.
func convertToLogProb(weight logspace.Weight, computed bool) float64 {
	switch x := weight.Float(); {
	case math.Signbit(x) || x > 1+tolerance.Rounding:
		return math.NaN()
	case x >= 1 || computed && x > 1-tolerance.Rounding:
		return 0
	}
	return weight.Log()
}

func newScoreError(name string) error {
	return fmt.Errorf("%s holds a score outside 0..1, where a probability is needed; "+
		"normalise it with | (Key), or merge it by SUM, SUBSUMED, PROD or INDEPENDENT", name)
}

// addEvent adds a row of the leaf table t to the ground program, and returns its atom.
func (g *grounder) addEvent(t *table, row int32) (formula.Literal, error) {
	log := t.leaf.logs[row]
	if math.IsNaN(log) {
		return 0, newScoreError(t.relation.Name)
	}
	atom := formula.True
	if log < 0 || g.labels != nil {
		atom = g.program.NewAtom()
		if t.relation.Disjoint {
			t.leaf.blocks.add(plan.Gather(t.row(row), t.relation.Block), solver.Outcome{Atom: atom, LogProb: log})
		} else {
			g.program.Add(atom, logspace.FromLog(log))
			for _, duplicate := range t.leaf.duplicateLogs[row] {
				g.program.Add(atom, logspace.FromLog(duplicate))
			}
		}
	}
	t.atoms[row] = atom
	if g.labels != nil {
		g.labels[atom] = label{table: t, row: row}
	}
	return atom, nil
}

// blocks groups mutually exclusive events by key.
type blocks struct {
	keys     tuples
	outcomes [][]solver.Outcome
}

func (b *blocks) add(key []int32, outcome solver.Outcome) {
	b.keys.width = len(key)
	block, added := b.keys.add(key)
	if added {
		b.outcomes = append(b.outcomes, nil)
	}
	b.outcomes[block] = append(b.outcomes[block], outcome)
}

func (b *blocks) addTo(program *solver.Program, name string, isConditional bool) error {
	for _, block := range b.outcomes {
		total := 0.0
		for _, outcome := range block {
			total += math.Exp(outcome.LogProb)
		}
		if total > 1+tolerance.Rounding {
			return fmt.Errorf("alternatives that exclude each other total %.10g, which is over 1; lower them in: %s", total, name)
		}
		program.AddBlock(block, isConditional)
	}
	return nil
}
