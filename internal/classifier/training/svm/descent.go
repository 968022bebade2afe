package svm

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/tensor"
)

// Dual coordinate descent with shrinking, for the squared hinge loss (Hsieh et al., 2008).

const (
	maxPasses = 200
	// shrinkGradient is low, which is safe because convergence requires a pass over all variables.
	shrinkGradient = 0.02
)

// computeTolerance returns the stopping threshold on the range of the projected gradient. With a small dualCount,
// LIBLINEAR's 0.1 would visibly change the probabilities.
func computeTolerance(dualCount int) float32 { return min(0.1, float32(dualCount)/2000) }

// dual is the dual variable of one example with one sign.
type dual struct {
	row                           int32
	sign, slack, curvature, alpha float32
}

func newDual(row int, squaredNorm, sign, cost float32) dual {
	slack := 1 / (2 * cost)
	return dual{row: int32(row), sign: sign, slack: slack, curvature: squaredNorm + 1 + slack}
}

// listSupports returns the duals that are not 0, as in Model.supports.
func listSupports(duals []dual) (supports tensor.Vector) {
	for _, d := range duals {
		if d.alpha > 0 {
			supports = append(supports, tensor.Entry{Index: d.row, Value: d.sign * d.alpha})
		}
	}
	return supports
}

// hyperplane treats its bias as the weight of a feature that is always 1.
type hyperplane struct {
	examples []tensor.Vector
	weights  []float32
	bias     float32
}

// setDuals sets duals, which are 0 and ordered by row, to supports. It moves those to the front, and returns their number.
func (h *hyperplane) setDuals(duals []dual, supports tensor.Vector) (count int) {
	for _, support := range supports {
		i, _ := slices.BinarySearchFunc(duals, support.Index, func(d dual, row int32) int { return cmp.Compare(d.row, row) })
		for ; i < len(duals) && duals[i].row == support.Index; i++ {
			if d := &duals[i]; d.sign*support.Value > 0 {
				h.setAlpha(d, d.sign*support.Value)
			}
		}
	}
	for i := range duals {
		if duals[i].alpha > 0 {
			duals[i], duals[count] = duals[count], duals[i]
			count++
		}
	}
	return count
}

func (h *hyperplane) setAlpha(d *dual, alpha float32) {
	step := (alpha - d.alpha) * d.sign
	d.alpha = alpha
	h.examples[d.row].AddTo(h.weights, step)
	h.bias += step
}

// runCoordinateDescent optimizes duals, and reorders them. Its first passes visit only the first activeCount.
func (h *hyperplane) runCoordinateDescent(ctx context.Context, duals []dual, activeCount int) error {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // a fixed seed makes results reproducible
	active, tolerance := duals[:activeCount], computeTolerance(len(duals))
	for pass := 0; pass < maxPasses && ctx.Err() == nil; pass++ {
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		allActive := len(active) == len(duals)
		var low, high float32
		active, low, high = h.runPass(active)
		switch {
		case high-low > tolerance:
		case allActive:
			return nil
		default:
			active = duals
		}
	}
	return context.Cause(ctx)
}

// runPass updates each variable in active once. It returns the variables that remain active and the range of the
// projected gradient. A zero variable whose gradient exceeds shrinkGradient is moved past the end of the returned slice.
func (h *hyperplane) runPass(active []dual) (_ []dual, low, high float32) {
	for i := 0; i < len(active); {
		d := &active[i]
		gradient := d.sign*(h.examples[d.row].Dot(h.weights)+h.bias) - 1 + d.slack*d.alpha
		if d.alpha == 0 && gradient > shrinkGradient {
			last := len(active) - 1
			active[i], active[last] = active[last], active[i]
			active = active[:last]
			continue
		}
		i++
		if d.alpha == 0 && gradient >= 0 {
			continue
		}
		low, high = min(low, gradient), max(high, gradient)
		h.setAlpha(d, max(d.alpha-gradient/d.curvature, 0))
	}
	return active, low, high
}
