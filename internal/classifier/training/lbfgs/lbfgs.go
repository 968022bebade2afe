// Package lbfgs minimises a smooth function with gonum's L-BFGS.
package lbfgs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/probrel/probrel/internal/parallel"
)

// Objective returns the value at params, and overwrites gradient with the gradient there.
type Objective func(params, gradient []float64) (float64, error)

// Minimize returns the best parameters found from start, or the first error of objective.
func Minimize(objective Objective, start []float64) ([]float64, error) {
	var (
		cachedParams []float64
		value        float64
		gradient     = make([]float64, len(start))
		objectiveErr error
	)
	// The optimiser requests the value and the gradient separately, and from its own goroutine.
	evaluate := func(params []float64) {
		if objectiveErr != nil || slices.Equal(cachedParams, params) {
			return
		}
		cachedParams = append(cachedParams[:0], params...)
		objectiveErr = parallel.CallWithRecover(func() (err error) {
			value, err = objective(params, gradient)
			return err
		})
	}
	result, _ := optimize.Minimize(optimize.Problem{
		Func:   func(params []float64) float64 { evaluate(params); return value },
		Grad:   func(out, params []float64) { evaluate(params); copy(out, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, objectiveErr },
	}, start, &optimize.Settings{
		MajorIterations: 100,
		Converger:       &optimize.FunctionConverge{Absolute: 1e-3, Relative: 1e-4, Iterations: 4},
	}, &optimize.LBFGS{Store: 20})
	// An error of the optimiser only means that the line search made no progress, so its best point is still valid.
	if objectiveErr != nil || result == nil || math.IsInf(result.F, 1) {
		return start, objectiveErr
	}
	return result.X, nil
}
