package features

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/tensor"
)

// A chain is evaluated from its far end, one step at a time. The cost is then the number of rows along it, and not the
// number of paths, which is quadratic through a hub.

// maxTermsPerRow bounds the distinct terms that an inverse step gathers for one row.
const maxTermsPerRow = 2000

// denseRows returns the values of a row, led by the number of cells behind them, or nil. A later call may reuse the slice.
type denseRows func(row int32) []float64

// SparseRows returns the counts of a row's terms or classes. The caller must not modify them.
type SparseRows func(row int32) tensor.Vector

// followForward reads rows through references, without copying.
func followForward[Row any](references []int32, getRow func(int32) Row) func(int32) Row {
	return func(row int32) (empty Row) {
		if references[row] < 0 {
			return empty
		}
		return getRow(references[row])
	}
}

// aggregateDense moves rows, which have width values, from the end of the parent's chain to its start. Mean and Mode sum them.
func aggregateDense(db *dataset.Database, parent Parent, width int, rows denseRows) denseRows {
	for i, step := range slices.Backward(parent.Chain) {
		references := db.GetReferences(step.Slot)
		if !step.Inverse {
			rows = followForward(references, rows)
			continue
		}
		cells := make([]float64, db.GetTable(step.Target).RowCount*width)
		for row, referenced := range references {
			if referenced >= 0 {
				combineValues(parent.Aggregate, cells[int(referenced)*width:][:width], rows(int32(row)))
			}
		}
		if parent.AveragesEachStep {
			collapseTotals(cells, width, parent.Aggregate == Count && i == len(parent.Chain)-1)
		}
		rows = func(row int32) []float64 {
			if values := cells[int(row)*width:][:width]; values[0] > 0 {
				return values
			}
			return nil
		}
	}
	return rows
}

// collapseTotals makes each row of cells count as one cell, whose values are the row's means, or its sums if keepsSums is set.
func collapseTotals(cells []float64, width int, keepsSums bool) {
	for values := range slices.Chunk(cells, width) {
		if values[0] > 0 && !keepsSums {
			floats.Scale(1/values[0], values[1:])
		}
		values[0] = min(values[0], 1)
	}
}

func combineValues(aggregate Aggregate, total, values []float64) {
	switch {
	case values == nil:
	case aggregate == Min && total[0] > 0:
		total[1] = min(total[1], values[1])
	case aggregate == Max && total[0] > 0:
		total[1] = max(total[1], values[1])
	default:
		for i, x := range values {
			total[i] += x
		}
	}
}

// aggregateSparse sums rows, whose indexes are below width, from the end of chain to its start.
func aggregateSparse(db *dataset.Database, chain chains.Chain, width int, rows SparseRows) SparseRows {
	for _, step := range slices.Backward(chain) {
		references := db.GetReferences(step.Slot)
		if step.Inverse {
			rows = sumByReference(references, db.GetTable(step.Target).RowCount, width, rows)
		} else {
			rows = followForward(references, rows)
		}
	}
	return rows
}

func sumByReference(references []int32, referencedCount, width int, rows SparseRows) SparseRows {
	groups := graph.GroupBy(referencedCount, func(add func(key, item int32)) {
		for row, referenced := range references {
			if referenced >= 0 {
				add(referenced, int32(row))
			}
		}
	})
	var entries tensor.Vector
	starts, positions := make([]int, referencedCount+1), slices.Repeat([]int{-1}, width)
	for referenced := range int32(referencedCount) {
		start := len(entries)
		for _, row := range groups.Items(referenced) {
			for _, entry := range rows(row) {
				if position := positions[entry.Index]; position >= start {
					entries[position].Value += entry.Value
				} else if len(entries)-start < maxTermsPerRow {
					positions[entry.Index], entries = len(entries), append(entries, entry)
				}
			}
		}
		starts[referenced+1] = len(entries)
	}
	return func(row int32) tensor.Vector { return entries[starts[row]:starts[row+1]] }
}

// encodeOneHot returns rows with the count 1 at each row's code, which is below width, and none for a negative code.
func encodeOneHot(codes []int32, width int) SparseRows {
	entries := make(tensor.Vector, width)
	for code := range entries {
		entries[code] = tensor.Entry{Index: int32(code), Value: 1}
	}
	return func(row int32) tensor.Vector {
		if int(row) >= len(codes) || codes[row] < 0 {
			return nil
		}
		return entries[codes[row]:][:1]
	}
}
