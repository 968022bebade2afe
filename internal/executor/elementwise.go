package executor

import (
	"context"
	"sync"

	"github.com/probrel/probrel/internal/executor/vector"
	"github.com/probrel/probrel/internal/tensor"
)

// pass multiplies goals entry by entry over at most two axes, and applies a formula.
type pass struct {
	axes       []string
	rows, cols int
	goals      []*blockGoal
	// goalIndexes has the index of each goal in the join.
	goalIndexes []int
	// diagonalTests has true for a test that the two axes are equal, and false for one that they differ.
	diagonalTests []bool
	formula       *vector.Formula // or nil
	operands      []operandSource // by input of formula
	// isExists gives every match the weight 1.
	isExists bool
	// scaling is nil unless the pass has that form.
	scaling *scaling
}

// operandSource is the goal of the pass or, if that is -1, the label slot that binds a variable.
type operandSource struct{ goal, label int }

// passRun is a pass over the matrices of one instance.
type passRun struct {
	*pass
	*instance
	// oriented has each goal's matrix, with two axes in the order of the pass.
	oriented []*tensor.Matrix
	// driver is the first positive goal with compressed rows, whose entries are the only cells to visit. It is -1 if the pass is dense.
	driver int

	// The weights go to compressed if it is not nil, and otherwise to cells, the dense result of sum, which has outputAxisCount axes.
	compressed      *tensor.Matrix
	sum             *tensor.Accumulator
	cells           []float64
	outputAxisCount int
	// keepsRows is set if the rows of the pass are those of the output, so that batches may run concurrently.
	keepsRows bool
	// isOutputEmpty is set if sum had no entries before the pass.
	isOutputEmpty bool
}

// passRuns avoids two allocations for each pass, which are much of the cost of a small one.
var passRuns = sync.Pool{New: func() any { return new(passRun) }}

func (r *passRun) release() {
	clear(r.oriented)
	*r = passRun{oriented: r.oriented[:0]}
	passRuns.Put(r)
}

// computeMatrix returns the matches of the pass for in, with the axes of the pass.
func (p *pass) computeMatrix(ctx context.Context, in *instance) (*tensor.Matrix, error) {
	sum := tensor.Accumulator{By: tensor.Sum, Rows: p.rows, Cols: p.cols}
	err := p.accumulate(ctx, &sum, p.axes, in)
	return sum.Result(), err
}

// accumulate adds the matches of the pass for in to sum, whose axes are outputAxes.
func (p *pass) accumulate(ctx context.Context, sum *tensor.Accumulator, outputAxes []string, in *instance) error {
	r := passRuns.Get().(*passRun)
	defer r.release()
	r.pass, r.instance, r.driver, r.sum, r.outputAxisCount = p, in, -1, sum, len(outputAxes)
	r.keepsRows = len(outputAxes) > 0 && outputAxes[0] == p.axes[0]
	isRounded := false
	for i, g := range p.goals {
		matrix := in.matrices[p.goalIndexes[i]]
		if matrix != nil && len(g.axes) == 2 {
			if g.axes[0] != p.axes[0] {
				matrix = matrix.Transposed()
			}
			if r.driver < 0 && !g.isNegated && !matrix.IsDense() {
				r.driver = i
			}
			isRounded = isRounded || matrix.Rounded
		}
		r.oriented = append(r.oriented, matrix)
	}
	if copied := r.findCopiedMatrix(); copied != nil && len(outputAxes) == len(p.axes) {
		return sum.Add(ctx, copied)
	}
	if r.driver < 0 && r.isSparseOuterProduct() {
		return errUnsupported
	}
	if r.driver < 0 || len(outputAxes) < 2 {
		return r.accumulateDense(ctx)
	}
	matrix, err := tensor.BuildCompressed(p.rows, p.cols, isRounded, func(output *tensor.Matrix) error {
		r.compressed = output
		return r.processAllRows(ctx)
	})
	if err != nil {
		return err
	}
	return sum.Add(ctx, matrix)
}

func (r *passRun) getView(goal int) view { return r.inputs[r.goalIndexes[goal]].view }

// isNeutral reports whether the given goal has no effect on the weights.
func (r *passRun) isNeutral(goal int) bool {
	g, matrix := r.goals[goal], r.oriented[goal]
	return matrix == nil || len(g.axes) == 0 && !g.isNegated && g.valueVariable == "" && matrix.Dense().Cells[0] == 1
}

// findCopiedMatrix returns the matrix of a goal if the pass would reproduce it, and otherwise nil.
func (r *passRun) findCopiedMatrix() *tensor.Matrix {
	var copied *tensor.Matrix
	for i, g := range r.goals {
		switch {
		case r.isNeutral(i):
		case copied != nil || g.isNegated || len(g.axes) < len(r.axes) || r.getView(i) != view{}:
			return nil
		default:
			copied = r.oriented[i]
		}
	}
	if r.formula != nil || r.diagonalTests != nil || r.isExists {
		return nil
	}
	return copied
}

// isSparseOuterProduct reports whether a dense pass would multiply two vectors into a large matrix that is mostly empty.
func (r *passRun) isSparseOuterProduct() bool {
	const maxSmallCells, minDensity = 1 << 20, 1.0 / 8
	if r.rows*r.cols <= maxSmallCells || len(r.axes) < 2 {
		return false
	}
	density := 1.0
	for i, g := range r.goals {
		switch {
		case g.isNegated:
		case len(g.axes) == 2:
			return false
		case len(g.axes) == 1:
			entryCount := 0
			r.oriented[i].ForEachEntry(func(_, _ int32, _ float64) { entryCount++ })
			density *= float64(entryCount) / float64(r.oriented[i].Rows)
		}
	}
	return density < minDensity
}

func (r *passRun) accumulateDense(ctx context.Context) (err error) {
	if operands, isScaling := r.bindScaling(ctx); isScaling {
		return r.sum.AddScaling(ctx, operands)
	}
	r.isOutputEmpty = r.sum.Result() == nil
	r.cells, err = r.sum.DenseCells()
	if err != nil {
		return err
	}
	err = r.processAllRows(ctx)
	if err == nil && r.isOutputEmpty && r.outputAxisCount == 2 && r.formula.HasTests() {
		r.sum.CompressIfSparse()
	}
	return err
}

// writeWeights adds weights, those of the cells of b, to the output.
func (r *passRun) writeWeights(b *cellBatch, weights []float64) error {
	switch sum, cells := r.sum, r.cells; {
	case r.compressed != nil:
		return r.compressed.WriteRows(&tensor.Cells{Rows: b.cells.Rows, Cols: b.cells.Cols, Values: weights})
	case r.outputAxisCount == len(r.axes) && r.isOutputEmpty:
		copy(cells[b.from*r.cols:], weights)
	case r.outputAxisCount == len(r.axes):
		sum.AddRun(cells[b.from*r.cols:], weights)
	case r.outputAxisCount == 0:
		sum.AddAll(&cells[0], weights)
	case r.driver >= 0 && r.keepsRows:
		for start, end, rows := 0, 0, b.cells.Rows; start < len(rows); start = end {
			for end < len(rows) && rows[end] == rows[start] {
				end++
			}
			sum.AddAll(&cells[rows[start]], weights[start:end])
		}
	case r.driver >= 0:
		sum.AddCells(cells, b.cells.Cols, weights)
	case r.keepsRows:
		for row := b.from; row < b.to; row++ {
			sum.AddAll(&cells[row], weights[(row-b.from)*r.cols:][:r.cols])
		}
	default:
		for row := range b.to - b.from {
			sum.AddRun(cells, weights[row*r.cols:][:r.cols])
		}
	}
	return nil
}
