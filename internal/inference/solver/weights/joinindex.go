package weights

import (
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/logspace"
)

// The three tables of a join.
const (
	Left = iota
	Right
	Result
)

// ProductsPerStep is the number of linear multiplications that take as long as one budget step.
const ProductsPerStep = 16

// JoinIndex lists the row pairs of a join. For every i and j, the left table's row Outer[Left][i] + Inner[Left][j]
// times the corresponding right row is added to the result's. Dense tables have two short lists of offsets; sparse
// tables list every product in Inner.
type JoinIndex struct {
	Outer, Inner [3][]int32
	Rows         int // of the result
}

// Origin is the list of offsets that has only row 0 of each table.
var Origin = [3][]int32{{0}, {0}, {0}}

func (w *JoinIndex) countBytes() int64 { return 12 * int64(len(w.Outer[Left])+len(w.Inner[Left])) }

// multiply computes the table on side to, which has the given number of rows, from the tables on the other two sides.
func (w *JoinIndex) multiply(meter *budget.Meter, to, rows int, sides [3]Vector) (Vector, error) {
	a, b := (to+1)%3, (to+2)%3
	x, y := sides[a].values, sides[b].values
	out := Vector{scale: sides[a].scale + sides[b].scale, logs: sides[a].logs || sides[b].logs}
	if err := meter.Reserve(8 * int64(rows)); err != nil {
		return out, err
	}
	out.values = make([]float64, rows)
	kernel, steps := addProducts, 1+len(w.Inner[to])/ProductsPerStep
	if out.logs {
		kernel, steps = addLogProducts, len(w.Inner[to])
		x, y = sides[a].unscaledLogs(), sides[b].unscaledLogs()
		for i := range out.values {
			out.values[i] = logspace.Zero
		}
	}
	for i, base := range w.Outer[to] {
		kernel(out.values[base:], x[w.Outer[a][i]:], y[w.Outer[b][i]:], w.Inner[to], w.Inner[a], w.Inner[b])
		if err := meter.AddSteps(steps); err != nil {
			return out, err
		}
	}
	return out.rescale(), nil
}

func addProducts(out, x, y []float64, outRows, xRows, yRows []int32) {
	xRows, yRows = xRows[:len(outRows)], yRows[:len(outRows)]
	for i, row := range outRows {
		out[row] += x[xRows[i]] * y[yRows[i]]
	}
}

func addLogProducts(out, x, y []float64, outRows, xRows, yRows []int32) {
	for i, row := range outRows {
		out[row] = logspace.Add(out[row], x[xRows[i]]+y[yRows[i]])
	}
}
