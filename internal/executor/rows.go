package executor

import (
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/internal/tolerance"
)

// Result is all rows of a plan. Its Axes contain symbol keys, which are comparable within one session.
type Result struct {
	*tensor.Bag
	// exactAxes contain the symbols, which also identify the storage class.
	exactAxes [][]int32
	symbols   *symbols
}

func newResult(bag *tensor.Bag, table *symbols) Result {
	axes := slices.Clone(bag.Axes)
	for i := range axes {
		if bag.HasIntegralReals(i) {
			axes[i] = make([]int32, bag.Len)
			for row, coordinate := range bag.Axes[i] {
				axes[i][row] = symbol.Key(coordinate)
			}
		}
	}
	keys := &tensor.Bag{Len: bag.Len, Axes: axes, Weights: bag.Weights, Multiplicities: bag.Multiplicities, Distinct: bag.Distinct}
	return Result{keys, bag.Axes, table}
}

// Arg returns the value in the given row and column.
func (r Result) Arg(row, column int) value.Value { return r.symbols.getValue(r.exactAxes[column][row]) }

// ReadWeight returns the weight of row, which has the row layout of node.
func ReadWeight(node *plan.Node, row []value.Value) logspace.Weight {
	switch cells := row[len(node.Columns):]; {
	case node.Certain:
		return logspace.NewWeight(1)
	case !node.LogSpace:
		return logspace.NewWeight(cells[0].Real())
	case cells[1].IsNull():
		return logspace.NewWeight(0)
	default:
		return logspace.NewWeightFromLog(cells[0].Real(), cells[1].Real())
	}
}

// SetWeight writes weight to row, which has the row layout of node.
func SetWeight(node *plan.Node, row []value.Value, weight logspace.Weight) {
	cells := row[len(node.Columns):]
	if !node.Certain {
		cells[0] = value.Real(weight.Float())
	}
	if node.LogSpace {
		cells[1] = toLogValue(weight)
	}
}

func toLogValue(weight logspace.Weight) value.Value {
	if weight.IsZero() {
		return value.Value{}
	}
	return value.Real(weight.Log())
}

// roundScore returns 1 for a score within the rounding tolerance of 1, as the views do, and otherwise x.
func roundScore(x float64, isScore bool) float64 {
	if isScore && math.Abs(x-1) <= tolerance.Rounding {
		return 1
	}
	return x
}

// ForEachRow calls visit for each of rows, which have width columns, and closes them. It reuses the row slice.
func ForEachRow(rows host.Rows, width int, visit func(row []value.Value) error) error {
	defer rows.Close()
	row := make([]value.Value, width)
	for {
		if hasRow, err := rows.Next(row); !hasRow {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// loadBag reads rows, which have the row layout of node.
func (e *Evaluation) loadBag(node *plan.Node, rows host.Rows) (*tensor.Bag, error) {
	bag := &tensor.Bag{Axes: make([][]int32, len(node.Columns)), Distinct: node.Unique}
	previous, coordinates := make([]value.Value, len(bag.Axes)), make([]int32, len(bag.Axes))
	err := ForEachRow(rows, dialect.CountColumns(node), func(row []value.Value) error {
		if err := reserveRow(bag.Len, row); err != nil {
			return err
		}
		for i, axis := range bag.Axes {
			if row[i] != previous[i] || bag.Len == 0 {
				previous[i], coordinates[i] = row[i], e.symbols.intern(row[i])
			}
			if len(axis) == cap(axis) {
				axis = slices.Grow(axis, len(axis)) // append would grow a long slice by only a quarter.
			}
			bag.Axes[i] = append(axis, coordinates[i])
		}
		if !node.Certain {
			bag.Weights.Append(ReadWeight(node, row))
		}
		if node.HasMultiplicity {
			bag.Multiplicities = append(bag.Multiplicities, row[len(row)-1].Real())
		}
		bag.Len++
		return nil
	})
	if err != nil {
		return nil, err
	}
	return bag, e.symbols.err
}

// reserveRow fails if a bag of rowCount entries cannot grow by row.
func reserveRow(rowCount int, row []value.Value) error {
	const rowsPerCheck, minCountedLength = 1 << 16, 1 << 10
	if rowCount == math.MaxInt32 {
		return tensor.ErrTooLarge
	}
	byteCount := 0
	if rowCount%rowsPerCheck == 0 {
		byteCount = rowCount * 8 * len(row) // Growing a slice copies it.
	}
	for _, cell := range row {
		if !cell.IsNumber() && len(cell.String()) > minCountedLength {
			byteCount += len(cell.String())
		}
	}
	if byteCount == 0 {
		return nil
	}
	return memory.Reserve(byteCount)
}

// bagSource presents a bag in the row layout of node.
type bagSource struct {
	node    *plan.Node
	bag     *tensor.Bag
	symbols *symbols
}

func (s bagSource) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	var axes []int
	var coordinates [][]int32
	for i, column := range bound {
		if column < len(s.bag.Axes) {
			axes, coordinates = append(axes, column), append(coordinates, []int32{s.symbols.find(keys[i])})
		}
	}
	rows := &bagRows{bagSource: s, count: s.bag.Len}
	if axes != nil {
		rows.entries = s.bag.Find(axes, coordinates)
		rows.count = len(rows.entries)
	}
	return rows, s.symbols.err
}

func (s bagSource) readEntry(row []value.Value, entry int) (bool, error) {
	for i, axis := range s.bag.Axes {
		row[i] = s.symbols.getValue(axis[entry])
	}
	SetWeight(s.node, row, s.bag.Weights.At(entry))
	if s.node.HasMultiplicity {
		row[dialect.CountColumns(s.node)-1] = value.Real(s.bag.MultiplicityAt(entry))
	}
	return s.symbols.err == nil, s.symbols.err
}

type bagRows struct {
	bagSource
	entries     []int32 // nil for all
	next, count int
}

func (r *bagRows) Next(row []value.Value) (bool, error) {
	if r.next == r.count {
		return false, nil
	}
	entry := r.next
	r.next++
	if r.entries != nil {
		entry = int(r.entries[entry])
	}
	return r.readEntry(row, entry)
}

func (*bagRows) Close() {}

// factSource scans facts in place, and builds a bag of them only for lookups.
type factSource struct {
	*Evaluation
	node  *plan.Node
	facts plan.Facts
}

func (s *factSource) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	if len(bound) == 0 {
		return newFactRows(s.node, s.facts), nil
	}
	bag, err := s.evaluateBag(s.node)
	if err != nil {
		return nil, err
	}
	return bagSource{s.node, bag, s.symbols}.Scan(bound, keys)
}

func newFactRows(node *plan.Node, facts plan.Facts) host.Rows {
	return host.NewIndexedRows(len(facts), func(i int, row []value.Value) {
		if arity := copy(row, facts[i].Args); !node.Certain {
			row[arity] = value.Real(facts[i].Prob)
		}
	})
}
