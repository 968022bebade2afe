package executor

import (
	"context"
	"slices"
	"sync"

	"github.com/probrel/probrel/internal/executor/vector"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/internal/tolerance"
)

// minParallelCells is the number of cells that amortizes starting goroutines.
const minParallelCells = 16 * batchSize

// cellBatch is the cells that a pass visits in the rows [from, to).
type cellBatch struct {
	vector.Batch
	from, to int
	// cells are the driver's entries. A dense pass visits all cells instead.
	cells  tensor.Cells
	values [][]float64 // by goal

	otherRow tensor.Cells
	denseRow []float64 // all 0 between uses
}

var cellBatches = sync.Pool{New: func() any { return new(cellBatch) }}

// processAllRows writes the weights of all cells to the output, in order unless keepsRows is set.
func (r *passRun) processAllRows(ctx context.Context) error {
	cellCount := r.rows * r.cols
	if r.driver >= 0 {
		cellCount = r.oriented[r.driver].StoredCount()
	}
	rowsPerBatch := max(1, batchSize*r.rows/(cellCount+1))
	if r.keepsRows && cellCount > minParallelCells {
		return parallel.ForRanges(ctx, r.rows, rowsPerBatch, func(_, from, to int) error { return r.processRows(from, to) })
	}
	for from := 0; from < r.rows; from += rowsPerBatch {
		if err := r.processRows(from, min(r.rows, from+rowsPerBatch)); err != nil {
			return err
		}
	}
	if cellCount > minParallelCells {
		return ctx.Err()
	}
	return nil
}

// processRows writes the weights of the rows in [from, to) to the output.
func (r *passRun) processRows(from, to int) error {
	b := cellBatches.Get().(*cellBatch)
	defer func() {
		b.Reset(0)
		clear(b.values) // The pool would keep the matrices alive.
		cellBatches.Put(b)
	}()
	b.from, b.to = from, to
	weights, ok := r.computeWeights(b)
	if !ok {
		return errUnsupported
	}
	return r.writeWeights(b, weights)
}

// computeWeights returns the weight of each cell of b in the dense representation, or false if another kernel must compute it.
func (r *passRun) computeWeights(b *cellBatch) ([]float64, bool) {
	if r.driver >= 0 {
		r.oriented[r.driver].ReadRows(b.from, b.to, &b.cells)
		b.Reset(len(b.cells.Values))
	} else {
		b.Reset((b.to - b.from) * r.cols)
	}
	b.values = slices.Grow(b.values[:0], len(r.goals))[:len(r.goals)]
	var weights []float64
	isFirst := true
	for i, g := range r.goals {
		if r.isNeutral(i) {
			continue
		}
		b.values[i] = r.gatherValues(b, i)
		v := r.getView(i)
		isCopy := isFirst && !g.isNegated && !v.isCertain
		if isCopy {
			weights = b.NewBuffer()
			copy(weights, b.values[i])
			if v.dropsZeros {
				clearDroppedWeights(weights, b.values[i], v)
			}
		} else if isFirst {
			weights = b.NewConstant(1)
		}
		if !isCopy && !applyGoal(b, weights, b.values[i], v, g) {
			return nil, false
		}
		isFirst = false
	}
	if isFirst {
		weights = b.NewConstant(1)
	}
	for _, isEqual := range r.diagonalTests {
		for i := range weights {
			if row, col := r.locateCell(b, i); (row == col) != isEqual {
				weights[i] = 0
			}
		}
	}
	if r.formula != nil && !(r.bindOperands(b) && r.formula.Apply(&b.Batch, weights)) {
		return nil, false
	}
	for i := 0; r.isExists && i < len(weights); i++ {
		if tensor.IsPresent(weights[i]) {
			weights[i] = 1
		}
	}
	return weights, true
}

func (r *passRun) locateCell(b *cellBatch, index int) (row, col int) {
	if r.driver >= 0 {
		return int(b.cells.Rows[index]), int(b.cells.Cols[index])
	}
	return b.from + index/r.cols, index % r.cols
}

// applyGoal multiplies weights by the goal g with the given values and view. It returns false if another kernel must do so.
func applyGoal(b *cellBatch, weights, values []float64, v view, g *blockGoal) bool {
	weights = weights[:len(values)]
	if g.isNegated {
		factors := b.NewBuffer()
		for i, x := range values {
			if v.isCertain && tensor.IsPresent(x) && (x != 0 || !v.dropsZeros) {
				x = 1
			}
			if x < 0 || x > 1+tolerance.Rounding {
				return false
			}
			factors[i] = 1 - x
			if x >= g.minCertain {
				weights[i] = 0
			}
		}
		return tensor.MultiplyByFactors(weights, factors)
	}
	if !v.isCertain {
		return tensor.MultiplyByEntries(weights, values, v.dropsZeros)
	}
	clearDroppedWeights(weights, values, v)
	return true
}

// clearDroppedWeights sets the weight of each cell that v omits to 0.
func clearDroppedWeights(weights, values []float64, v view) {
	weights = weights[:len(values)]
	for i, x := range values {
		if tensor.IsDropped(x, v.dropsZeros) {
			weights[i] = 0
		}
	}
}

func (r *passRun) bindOperands(b *cellBatch) bool {
	for _, source := range r.operands {
		if source.goal < 0 {
			x, ok := vector.ToFloat(r.labels[source.label])
			if !ok {
				return false
			}
			b.Variables = append(b.Variables, b.NewConstant(x))
			continue
		}
		values := b.values[source.goal]
		if r.getView(source.goal).isScore {
			rounded := b.NewBuffer()
			for i, x := range values {
				rounded[i] = roundScore(x, true)
			}
			values = rounded
		}
		b.Variables = append(b.Variables, values)
	}
	return true
}

// gatherValues returns the value of the given goal in each cell of b. The result is read-only.
func (r *passRun) gatherValues(b *cellBatch, goal int) []float64 {
	matrix, axes := r.oriented[goal], r.goals[goal].axes
	switch {
	case goal == r.driver:
		return b.cells.Values
	case !matrix.IsDense():
		return r.gatherCompressed(b, matrix)
	}
	cells := matrix.Dense().Cells
	switch {
	case len(axes) == 0:
		return b.NewConstant(cells[0])
	case r.driver < 0 && len(axes) == len(r.axes):
		return cells[b.from*r.cols : b.to*r.cols]
	}
	values := b.NewBuffer()
	switch isRowVector := axes[0] == r.axes[0]; {
	case len(axes) == 2:
		for i, row := range b.cells.Rows {
			values[i] = cells[int(row)*r.cols+int(b.cells.Cols[i])]
		}
	case r.driver >= 0:
		indexes := b.cells.Cols
		if isRowVector {
			indexes = b.cells.Rows
		}
		for i, index := range indexes {
			values[i] = cells[index]
		}
	case isRowVector:
		for row, x := range cells[b.from:b.to] {
			run := values[row*r.cols:][:r.cols]
			for col := range run {
				run[col] = x
			}
		}
	default:
		for row := range b.to - b.from {
			copy(values[row*r.cols:], cells)
		}
	}
	return values
}

// gatherCompressed looks up each cell of b in matrix, which has compressed rows.
func (r *passRun) gatherCompressed(b *cellBatch, matrix *tensor.Matrix) []float64 {
	if len(b.denseRow) < r.cols {
		b.denseRow = make([]float64, r.cols)
	}
	values, next := b.NewBuffer(), 0
	for row := b.from; row < b.to; row++ {
		matrix.ReadRows(row, row+1, &b.otherRow)
		for i, col := range b.otherRow.Cols {
			b.denseRow[col] = b.otherRow.Values[i]
		}
		if r.driver < 0 {
			next += copy(values[next:], b.denseRow[:r.cols])
		}
		for ; r.driver >= 0 && next < len(values) && int(b.cells.Rows[next]) == row; next++ {
			values[next] = b.denseRow[b.cells.Cols[next]]
		}
		for _, col := range b.otherRow.Cols {
			b.denseRow[col] = 0
		}
	}
	return values
}
