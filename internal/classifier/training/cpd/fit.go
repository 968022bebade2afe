package cpd

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/lbfgs"
)

// penalties are the L2 penalties to try, from strongest to weakest.
var penalties = []float64{1000, 200, 40, 8, 1.6}

// penaltyPair has the penalty on the biases and pair weights, and that on the weights of each Feature.PerClass.
type penaltyPair struct{ pairs, perClass float64 }

// With minValidationSize examples in each group, penalties are compared on one group only.
const minValidationSize = 750

// Fit returns the maximum a posteriori CPD for sample under Gaussian priors. The penalties on all but the shared
// weights are chosen by cross-validation.
func Fit(ctx context.Context, sample Sample) (CPD, error) {
	d := newDesign(sample)
	if len(d.classes) == 0 {
		return d.buildCPD(nil), nil
	}
	if err := d.fillBlocks(ctx); err != nil {
		return CPD{}, err
	}
	start := make([]float64, d.paramCount)
	for f, feature := range d.Features {
		start[f] = feature.Prior * d.getScale(f)
	}
	penalty, start, err := d.choosePenalty(ctx, start)
	if err != nil {
		return CPD{}, err
	}
	params, err := d.minimiseLoss(ctx, d.blocks, start, penalty)
	if err != nil {
		return CPD{}, err
	}
	fitted := d.buildCPD(params)
	fitted.MeanUncertainty = d.computeMeanUncertainty(params)
	return fitted, nil
}

// choosePenalty weakens the penalty on the per-class weights, and then the other, while the held-out loss decreases.
// It returns the best, and parameters fitted with it as a warm start.
func (d *design) choosePenalty(ctx context.Context, start []float64) (penaltyPair, []float64, error) {
	best := trial{penalty: penaltyPair{penalties[0], penalties[0]}, fits: slices.Repeat([][]float64{start}, groupCount)}
	if d.HasSmallClasses {
		return best.penalty, start, nil
	}
	if len(d.Examples) >= groupCount*minValidationSize {
		best.fits = best.fits[:1]
	}
	best, err := d.runTrial(ctx, best)
	if err == nil && d.firstPerClassParam < d.paramCount {
		best, err = d.weakenPenalty(ctx, best, func(p *penaltyPair) *float64 { return &p.perClass })
	}
	if err == nil {
		best, err = d.weakenPenalty(ctx, best, func(p *penaltyPair) *float64 { return &p.pairs })
	}
	return best.penalty, best.fits[0], err
}

// trial is a penalty, with the parameters fitted for each validation group and their total held-out loss.
type trial struct {
	penalty penaltyPair
	fits    [][]float64
	loss    float64
}

// weakenPenalty returns the best trial from best on, over the values of the field that selectField returns.
func (d *design) weakenPenalty(ctx context.Context, best trial, selectField func(*penaltyPair) *float64) (trial, error) {
	last, bestCost := best, best.loss
	for step := 1; step < len(penalties); step++ {
		next := last
		*selectField(&next.penalty) = penalties[step]
		next, err := d.runTrial(ctx, next)
		if err != nil || next.loss >= last.loss {
			return best, err
		}
		last = next
		// Each step must reduce the loss by one nat, because smaller gains on few examples are noise.
		if cost := next.loss + float64(step); cost < bestCost {
			best, bestCost = next, cost
		}
	}
	return best, nil
}

// runTrial fits each validation group at start.penalty, from start.fits.
func (d *design) runTrial(ctx context.Context, start trial) (trial, error) {
	result := trial{penalty: start.penalty, fits: slices.Clone(start.fits)}
	for group, params := range start.fits {
		params, loss, err := d.validateOnGroup(ctx, group, params, start.penalty)
		if err != nil {
			return start, err
		}
		result.fits[group], result.loss = params, result.loss+loss
	}
	return result, nil
}

// validateOnGroup fits the parameters to all blocks outside group, and returns them with the loss on group.
func (d *design) validateOnGroup(ctx context.Context, group int, start []float64, penalty penaltyPair) ([]float64, float64, error) {
	var training, heldOut []*block
	for _, b := range d.blocks {
		if b.group == group {
			heldOut = append(heldOut, b)
		} else {
			training = append(training, b)
		}
	}
	params, err := d.minimiseLoss(ctx, training, start, penalty)
	if err != nil {
		return nil, 0, err
	}
	loss, err := d.computeLoss(ctx, heldOut, params, make([]float64, d.paramCount))
	return params, loss, err
}

// addPriorPenalty returns the negative log prior of params, and adds its gradient to gradient.
func (d *design) addPriorPenalty(params, gradient []float64, penalty penaltyPair) (cost float64) {
	for i, param := range params {
		precision := penalty.pairs
		if i >= d.firstPerClassParam {
			precision = penalty.perClass
		} else if i < len(d.Features) {
			param -= d.Features[i].Prior * d.getScale(i)
			precision = 1 / (d.Features[i].StdDev * d.Features[i].StdDev)
		}
		cost += precision * param * param / 2
		gradient[i] += precision * param
	}
	return cost
}

// minimiseLoss runs L-BFGS from start.
func (d *design) minimiseLoss(ctx context.Context, blocks []*block, start []float64, penalty penaltyPair) ([]float64, error) {
	return lbfgs.Minimize(func(params, gradient []float64) (float64, error) {
		loss, err := d.computeLoss(ctx, blocks, params, gradient)
		return loss + d.addPriorPenalty(params, gradient, penalty), err
	}, start)
}
