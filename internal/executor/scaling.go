package executor

import (
	"context"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/tensor"
)

// scaling is a pass of the form  h(I, J) :- rows(I) & matrix(I, J) & columns(J), where matrix or columns may be absent.
// Its expressions run once for each row or column, and one loop over the cells does the rest.
type scaling struct {
	rows, columns *pass
	// matrixGoal is an index into the goals of the pass, or -1.
	matrixGoal int
}

// compileScaling returns the form of k.left, which has two axes and the expressions of join, or nil if it has another.
func (k *blockJoin) compileScaling(join plan.Join) *scaling {
	s, axes := &scaling{matrixGoal: -1}, k.left.axes
	operands := [][]string{k.labelVariables, k.labelVariables}
	goals := make([][]int, len(axes))
	for i, g := range k.goals {
		if len(g.axes) == 2 {
			if s.matrixGoal >= 0 || g.isNegated || g.valueVariable != "" {
				return nil
			}
			s.matrixGoal = i
			continue
		}
		side := 0
		if slices.Contains(g.axes, axes[1]) {
			side = 1
		}
		goals[side], operands[side] = append(goals[side], i), plan.SetUnion(slices.Clip(operands[side]), g.valueVariable)
	}
	parts, unassigned, ok := join.AssignExpressions(operands)
	if !ok || len(unassigned) > 0 {
		return nil
	}
	s.rows = k.compilePass(axes[:1], goals[0], parts[0], false)
	if len(goals[1]) > 0 {
		s.columns = k.compilePass(axes[1:], goals[1], parts[1], false)
	}
	if s.rows == nil || s.columns == nil && (len(goals[1]) > 0 || s.matrixGoal < 0) {
		return nil
	}
	return s
}

// bindScaling returns the operands of r.scaling. It returns false if r must visit each cell instead.
func (r *passRun) bindScaling(ctx context.Context) (bound tensor.Scaling, ok bool) {
	s := r.scaling
	if s == nil || r.rows == 1 {
		return bound, false
	}
	if s.matrixGoal >= 0 {
		if r.getView(s.matrixGoal).isCertain {
			return bound, false
		}
		bound.Matrix, bound.DropsZeros = r.oriented[s.matrixGoal], r.getView(s.matrixGoal).dropsZeros
	}
	// An expression may fail for a row or a column that the other goals exclude.
	var err error
	bound.RowFactors, err = s.rows.computeMatrix(ctx, r.instance)
	if err == nil && s.columns != nil {
		bound.ColumnFactors, err = s.columns.computeMatrix(ctx, r.instance)
	}
	return bound, err == nil
}
