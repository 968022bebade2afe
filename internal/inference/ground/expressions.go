package ground

import (
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

const batchSize = 4096

// expressionSink evaluates a rule's tests and arithmetic in SQL, on batches of matches.
type expressionSink struct {
	*grounder
	query           dialect.Query
	inputs, outputs []int // frame slots
	// batch stores the frame and then the row indexes of each match.
	batch               []int32
	count, slots, width int
	out                 sink
}

// wrapExpressions returns a sink that evaluates the expressions of r before out, or out itself if r has none.
func (g *grounder) wrapExpressions(r *rule, out sink) (sink, error) {
	join := plan.Join{Bindings: r.Bindings, Tests: r.Tests, Rule: r.Text}
	if !join.HasExpressions() {
		return out, nil
	}
	const matchColumn = "_"
	var matched []string
	for _, atom := range r.Positive {
		matched = plan.SetUnion(matched, plan.ListVariables(atom.Args...)...)
	}
	used := plan.ListVariables(join.Expressions()...)
	inputs, outputs := plan.SetIntersection(used, matched), plan.SetDifference(used, matched)
	c := &expressionSink{grounder: g, slots: len(r.initialFrame), out: out,
		inputs: g.resolveSlots(r, plan.NewVariables(inputs...)), outputs: g.resolveSlots(r, plan.NewVariables(outputs...))}
	inputs = append(inputs, matchColumn)
	join.Goals, join.Head = []plan.Goal{{Args: plan.NewVariables(inputs...)}}, plan.NewVariables(append(outputs, matchColumn)...)
	matches := plan.NewLeaf("matches", inputs, g.e.RegisterSource(c), plan.Traits{Certain: true, Unique: true})
	var err error
	c.query, err = g.e.BuildSQL(plan.NewJoin("computed", join, matches))
	return c, err
}

func (c *expressionSink) emit(frame, rows []int32) error {
	c.batch, c.width = append(append(c.batch, frame...), rows...), len(frame)+len(rows)
	c.count++
	if c.count < batchSize {
		return nil
	}
	return c.flush()
}

// Scan exposes the batch to SQL: the inputs of each match, then its index.
func (c *expressionSink) Scan([]int, []value.Value) (host.Rows, error) {
	return host.NewIndexedRows(c.count, func(match int, row []value.Value) {
		for i, slot := range c.inputs {
			row[i] = c.symbols.Value(c.batch[match*c.width+slot])
		}
		row[len(c.inputs)] = value.Int(int64(match))
	}), nil
}

func (c *expressionSink) flush() error {
	if c.count == 0 {
		return nil
	}
	firstNew := c.symbols.Len()
	err := host.Query(c.e.Conn, c.query.SQL, c.query.Args, func(row []value.Value) error {
		match := c.batch[int(row[len(c.outputs)].Int())*c.width:][:c.width]
		for i, slot := range c.outputs {
			match[slot] = c.internValue(row[i])
		}
		return c.out.emit(match[:c.slots], match[c.slots:])
	})
	c.batch, c.count = c.batch[:0], 0
	if err != nil {
		return err
	}
	return c.reserveSymbols(firstNew)
}

// reserveSymbols charges the memory budget for the symbols from firstNew on, since a recursive rule can create
// unboundedly many.
func (c *expressionSink) reserveSymbols(firstNew int) error {
	const bytesPerSymbol = 96
	bytes := 0
	for key := firstNew; key < c.symbols.Len(); key++ {
		v := c.symbols.Value(int32(key))
		bytes += bytesPerSymbol
		if !v.IsNumber() {
			bytes += len(v.String())
		}
	}
	return c.meter.Reserve(int64(bytes))
}
