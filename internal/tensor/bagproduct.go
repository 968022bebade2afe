package tensor

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/parallel"
)

// Factor is one side of a product.
type Factor struct {
	Side
	OutputAxes []int
}

// entriesPerTask is the number of multiplications that amortizes the scheduling of a task.
const entriesPerTask = 1 << 17

// Multiply is Broadcast then Reduce, without materializing the intermediate result.
// The result has a's output axes, then b's. It is Gustavson's algorithm, with an index of b that b caches.
// If limit is above 0, a row may be truncated to that many entries of highest weight, including ties.
func Multiply(ctx context.Context, by Combiner, limit int, a, b Factor) (*Bag, error) {
	p := product{by: by, limit: limit, a: a, b: b, rows: a.groupBy(a.OutputAxes), columns: b.groupBy(b.OutputAxes), shared: b.groupBy(b.Shared)}
	p.rows.sort()
	p.sharedGroups = p.shared.match(gatherItems(a.Axes, a.Shared), a.Len)
	p.operand = b.getOperand(by, p.shared, p.columns)
	p.linear = p.operand.terms != nil && isLinear(by, a.Bag)

	bounds := p.partitionRows()
	parts, axes := make([]*Bag, len(bounds)-1), len(a.OutputAxes)+len(b.OutputAxes)
	if len(parts) == 1 {
		result := p.computeRows(p.newRowAccumulator(), 0, bounds[1])
		return result, Reserve(result.Len, axes)
	}
	accumulators := make([]*rowAccumulator, parallel.WorkerCount())
	var entries atomic.Int64
	err := parallel.For(ctx, len(parts), func(worker, i int) error {
		if accumulators[worker] == nil {
			accumulators[worker] = p.newRowAccumulator()
		}
		parts[i] = p.computeRows(accumulators[worker], bounds[i], bounds[i+1])
		entries.Add(int64(parts[i].Len))
		return Reserve(parts[i].Len, axes)
	})
	if err == nil {
		err = memory.Reserve(int(entries.Load()) * (8 + 4*axes))
	}
	if err != nil {
		return nil, err
	}
	result := Concat(parts...)
	result.Distinct = true
	if result.Len > math.MaxInt32 {
		return nil, ErrTooLarge
	}
	return result, nil
}

type product struct {
	by                    Combiner
	limit                 int
	a, b                  Factor
	rows, columns, shared *grouping
	sharedGroups          []int32 // the shared group of each entry of a
	operand               *operand
	linear                bool
}

// isLinear reports whether combining m's weights reduces to adding floats: the weights or their logarithms.
func isLinear(by Combiner, m *Bag) bool {
	return by == Sum && m.Weights.scales == nil || by == Product && !m.Weights.Signed()
}

// operand is a bag's entries in the order of their shared groups.
type operand struct {
	by              Combiner
	shared, columns *grouping

	column         []int32
	terms          []float64 // the weight or its logarithm, times the multiplicity; nil unless linear
	multiplicities []float64 // for a linear Product
}

func (m *Bag) getOperand(by Combiner, shared, columns *grouping) *operand {
	for _, o := range m.operands {
		if o.by == by && o.shared == shared && o.columns == columns {
			return o
		}
	}
	shared.sort()
	o := &operand{by: by, shared: shared, columns: columns, column: columns.groups}
	if shared.members != nil {
		o.column = gatherItems(columns.groups, shared.members)
	}
	if isLinear(by, m) {
		o.terms = make([]float64, m.Len)
		if by == Product {
			o.multiplicities = make([]float64, m.Len)
		}
		for position := range o.terms {
			i := int(shared.getMember(int32(position)))
			o.terms[position] = m.MultiplicityAt(i) * by.toTerm(m.Weights.At(i))
			if by == Product {
				o.multiplicities[position] = m.MultiplicityAt(i)
			}
		}
	}
	m.operands = append(m.operands, o)
	return o
}

func (c Combiner) toTerm(w logspace.Weight) float64 {
	switch {
	case c != Product:
		return w.Value
	case w.Value == 1:
		return w.Scale
	}
	return w.Log()
}

// partitionRows returns the bounds of row ranges of about equal work.
func (p *product) partitionRows() []int32 {
	bounds, work := []int32{0}, 0
	for row := range int32(len(p.rows.first)) {
		if work >= entriesPerTask {
			bounds, work = append(bounds, row), 0
		}
		if int(row) == len(p.rows.first)-1 { // No bound depends on the work of the last row.
			break
		}
		for position := p.rows.start[row]; position < p.rows.start[row+1]; position++ {
			if group := p.sharedGroups[p.rows.getMember(position)]; group != absent {
				work += int(p.shared.start[group+1] - p.shared.start[group])
			}
		}
	}
	return append(bounds, int32(len(p.rows.first)))
}

func (p *product) newRowAccumulator() *rowAccumulator {
	width := len(p.columns.first)
	if p.linear {
		return &rowAccumulator{sums: make([]float64, width), isOccupied: make([]bool, width)}
	}
	return &rowAccumulator{weights: make([]logspace.Weight, width), isOccupied: make([]bool, width)}
}

func (p *product) computeRows(row *rowAccumulator, from, to int32) *Bag {
	var left, right []int32
	result := &Bag{Distinct: true}
	for r := from; r < to; r++ {
		for position := p.rows.start[r]; position < p.rows.start[r+1]; position++ {
			switch entry := int(p.rows.getMember(position)); {
			case p.sharedGroups[entry] == absent:
			case p.linear:
				p.addLinear(row, entry)
			default:
				p.addAny(row, entry)
			}
		}
		if p.linear && p.by == Sum && p.limit > 0 {
			row.truncateToLargest(p.limit)
		}
		left, right = slices.Grow(left, len(row.columns)), slices.Grow(right, len(row.columns))
		for _, column := range row.columns {
			left, right = append(left, p.rows.first[r]), append(right, p.columns.first[column])
			if weight := p.drainWeight(row, column); p.by != Exists {
				result.Weights.Append(weight)
			}
		}
		row.columns = row.columns[:0]
	}
	result.Len = len(left)
	for _, axis := range p.a.OutputAxes {
		result.Axes = append(result.Axes, gatherItems(p.a.Axes[axis], left))
	}
	for _, axis := range p.b.OutputAxes {
		result.Axes = append(result.Axes, gatherItems(p.b.Axes[axis], right))
	}
	return result
}

func (p *product) addLinear(row *rowAccumulator, entry int) {
	from, to := p.shared.start[p.sharedGroups[entry]], p.shared.start[p.sharedGroups[entry]+1]
	columns, terms := p.operand.column[from:to], p.operand.terms[from:to]
	if len(row.columns) < len(row.isOccupied) {
		for _, column := range columns {
			if !row.isOccupied[column] {
				row.isOccupied[column], row.columns = true, append(row.columns, column)
			}
		}
	}
	factor, leftWeight := p.a.MultiplicityAt(entry), p.by.toTerm(p.a.Weights.At(entry))
	switch {
	case p.by == Sum:
		addScaled(row.sums, columns, factor*leftWeight, terms)
	case leftWeight == 0:
		addScaled(row.sums, columns, factor, terms)
	default:
		addScaled(row.sums, columns, factor*leftWeight, p.operand.multiplicities[from:to])
		if !p.b.Weights.Certain() {
			addScaled(row.sums, columns, factor, terms)
		}
	}
}

func addScaled(sums []float64, columns []int32, factor float64, terms []float64) {
	terms = terms[:len(columns)]
	for i, column := range columns {
		sums[column] += factor * terms[i]
	}
}

func (p *product) addAny(row *rowAccumulator, entry int) {
	leftWeight, multiplicities, group := p.a.Weights.At(entry), p.a.MultiplicityAt(entry), p.sharedGroups[entry]
	for position := p.shared.start[group]; position < p.shared.start[group+1]; position++ {
		other, column := int(p.shared.getMember(position)), p.operand.column[position]
		weight := p.by.combineRepeated(leftWeight.Times(p.b.Weights.At(other)), multiplicities*p.b.MultiplicityAt(other))
		if row.isOccupied[column] {
			weight = p.by.combine(row.weights[column], weight)
		} else {
			row.isOccupied[column], row.columns = true, append(row.columns, column)
		}
		row.weights[column] = weight
	}
}

// drainWeight returns one weight of the row, and clears it.
func (p *product) drainWeight(row *rowAccumulator, column int32) logspace.Weight {
	row.isOccupied[column] = false
	if !p.linear {
		return row.weights[column]
	}
	sum := row.sums[column]
	row.sums[column] = 0
	if p.by == Product {
		return logspace.NewWeightFromLog(math.Exp(sum), sum)
	}
	return logspace.NewWeight(sum)
}
