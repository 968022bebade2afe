package tensor

import (
	"context"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/parallel"
)

// Accumulator combines matrices of one shape entry by entry.
type Accumulator struct {
	// By is Sum or Max. Exists is treated as Max, so the caller must supply values of 1.
	By         Combiner
	Rows, Cols int

	result *Matrix
	// isMutable is set if result is dense and has no other references.
	isMutable bool
	// buffer is the dense matrix that DenseCells allocated, which it reuses after Reset.
	buffer *Matrix
}

// Reset empties the accumulator. The previous result becomes invalid.
func (a *Accumulator) Reset() { a.result, a.isMutable = nil, false }

// Result returns the combined matrix, or nil if nothing was added.
func (a *Accumulator) Result() *Matrix { return a.result }

// DenseCells converts the result to the dense layout, and returns its cells for AddCells and AddRun.
func (a *Accumulator) DenseCells() ([]float64, error) {
	switch {
	case a.isMutable:
		return a.result.dense, nil
	case a.buffer != nil:
		clear(a.buffer.dense)
		a.buffer.transposed = nil
	default:
		buffer, err := newDenseMatrix(a.Rows, a.Cols)
		if err != nil {
			return nil, err
		}
		a.buffer = buffer
	}
	if a.result != nil && a.result.IsDense() {
		copy(a.buffer.dense, a.result.dense)
	} else if a.result != nil {
		a.addToDense(a.buffer.dense, a.result)
	}
	a.result, a.isMutable = a.buffer, true
	return a.result.dense, nil
}

// CompressIfSparse converts a large dense result to compressed rows if few of its cells are entries.
func (a *Accumulator) CompressIfSparse() {
	const minCellCount, minCellsPerEntry = 1 << 12, 6
	if cells := a.result.dense; len(cells) >= minCellCount && minCellsPerEntry*countPresentCells(cells) < len(cells) {
		a.result, a.isMutable, a.buffer = Operand{Matrix: a.result}.compress(), false, nil
	}
}

// Add combines m with the result. The first matrix is not copied.
func (a *Accumulator) Add(ctx context.Context, m *Matrix) error {
	if a.result == nil {
		a.result = m
		return nil
	}
	if !a.result.IsDense() && !m.IsDense() {
		merged, err := a.mergeCompressed(ctx, a.result, m)
		a.result = merged
		return err
	}
	cells, err := a.DenseCells()
	if err == nil {
		a.addToDense(cells, m)
	}
	return err
}

func (a *Accumulator) addToDense(cells []float64, m *Matrix) {
	if m.IsDense() {
		a.AddRun(cells, m.dense)
		return
	}
	m.ForEachEntry(func(row, col int32, x float64) {
		cell := &cells[int(row)*m.Cols+int(col)]
		*cell = a.combine(*cell, x)
	})
}

// combine returns the dense cell that results from adding the present value x to cell.
func (a *Accumulator) combine(cell, x float64) float64 {
	if a.By == Sum {
		return MarkPresent(cell + x)
	}
	if x > cell || !IsPresent(cell) {
		return x
	}
	return cell
}

// AddRun combines values[i] with cells[i].
func (a *Accumulator) AddRun(cells, values []float64) {
	cells = cells[:len(values)]
	if a.By == Sum {
		for i, x := range values {
			if sum := cells[i] + x; sum != 0 {
				cells[i] = sum
			} else if IsPresent(x) {
				cells[i] = PresentZero
			}
		}
		return
	}
	for i, x := range values {
		if IsPresent(x) {
			cells[i] = a.combine(cells[i], x)
		}
	}
}

// AddCells combines values[i] with cells[indexes[i]].
func (a *Accumulator) AddCells(cells []float64, indexes []int32, values []float64) {
	for i, x := range values {
		if IsPresent(x) {
			cells[indexes[i]] = a.combine(cells[indexes[i]], x)
		}
	}
}

// AddAll combines all of values with cell.
func (a *Accumulator) AddAll(cell *float64, values []float64) {
	result := *cell
	if a.By == Sum {
		for _, x := range values {
			result += x
		}
		if result != 0 {
			*cell = result
		} else if slices.ContainsFunc(values, IsPresent) {
			*cell = PresentZero
		}
		return
	}
	for _, x := range values {
		if IsPresent(x) {
			result = a.combine(result, x)
		}
	}
	*cell = result
}

func (a *Accumulator) mergeCompressed(ctx context.Context, left, right *Matrix) (*Matrix, error) {
	scratch, buffers := NewScratch[float64](a.Cols), make([][3]Cells, parallel.WorkerCount())
	return BuildCompressed(a.Rows, a.Cols, left.Rounded || right.Rounded, func(merged *Matrix) error {
		return forEachRange(ctx, a.Rows, rowsPerTask, func(worker, from, to int) error {
			cells, first, second, output := scratch.ForWorker(worker), &buffers[worker][0], &buffers[worker][1], &buffers[worker][2]
			output.resize(0)
			for row := from; row < to; row++ {
				left.ReadRows(row, row+1, first)
				right.ReadRows(row, row+1, second)
				a.AddCells(cells, first.Cols, first.Values)
				a.AddCells(cells, second.Cols, second.Values)
				for _, cols := range [][]int32{first.Cols, second.Cols} {
					for _, col := range cols {
						if IsPresent(cells[col]) {
							output.Append(int32(row), col, cells[col])
							cells[col] = 0
						}
					}
				}
			}
			if slices.ContainsFunc(output.Values, func(x float64) bool { return math.IsInf(x, 0) }) {
				return ErrRange
			}
			return merged.WriteRows(output)
		})
	})
}

// rowsPerTask is the number of matrix rows that amortizes the scheduling of a task.
const rowsPerTask = 256

// forEachRange is parallel.ForRanges, without goroutines if there is only one range.
func forEachRange(ctx context.Context, count, size int, work func(worker, from, to int) error) error {
	if count <= size {
		return work(0, 0, count)
	}
	return parallel.ForRanges(ctx, count, size, work)
}
