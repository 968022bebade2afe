package tabular

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/probrel/probrel/internal/classifier/training/lbfgs"
	"github.com/probrel/probrel/internal/parallel"
)

// Logistic is a multinomial logistic regression on standardised attributes. Its logits are relative to the offsets.
type Logistic struct {
	Means  []float32 `json:"means"`
	Scales []float32 `json:"scales"`
	// Weights has a row for each class: a weight for each attribute, then the bias. It is empty if no attribute helped.
	Weights []float32 `json:"weights"`
}

const (
	// maxStandardScore limits the influence of an outlier.
	maxStandardScore = 5
	// The penalty starts at the number of examples, and is divided by penaltyRatio while the held-out loss falls.
	penaltyRatio = 6
	minPenalty   = 0.01
	// The penalty also stays above minPenaltyProduct over the number of examples, since a few are often separable by chance.
	minPenaltyProduct = 10
	// minHeldOutCount is the number of held-out examples that suffices to compare penalties.
	minHeldOutCount = 500
)

// Standardize returns the input of the regression for the value x of an attribute. A missing value gives 0.
func (m Logistic) Standardize(attribute int, x float32) float32 {
	if isMissing(x) {
		return 0
	}
	return max(-maxStandardScore, min(maxStandardScore, (x-m.Means[attribute])*m.Scales[attribute]))
}

// ClassWeights returns the weights of one class, with the bias last.
func (m Logistic) ClassWeights(class int) []float32 {
	return m.Weights[class*(len(m.Means)+1):][:len(m.Means)+1]
}

// AddLogits adds scale times the logits of the rows from start to end to logits, which has a row for each of them.
func (m Logistic) AddLogits(attributes Attributes, start, end int, scale float32, logits []float32) {
	if len(m.Weights) > 0 {
		inputs := m.buildInputs(attributes, start, end)
		blas32.Gemm(blas.NoTrans, blas.Trans, scale, inputs, asMatrix(m.Weights, inputs.Cols), 1, asMatrix(logits, len(m.Weights)/inputs.Cols))
	}
}

// buildInputs returns the standardised rows from start to end, each followed by a 1 for the bias.
func (m Logistic) buildInputs(attributes Attributes, start, end int) blas32.General {
	width := len(attributes) + 1
	cells := slices.Repeat([]float32{1}, (end-start)*width)
	for attribute, column := range attributes {
		for i, x := range column[start:end] {
			cells[i*width+attribute] = m.Standardize(attribute, x)
		}
	}
	return asMatrix(cells, width)
}

func asMatrix(cells []float32, width int) blas32.General {
	return blas32.General{Rows: len(cells) / width, Cols: width, Stride: width, Data: cells}
}

// FitLogistic returns the regression, with a penalty chosen by cross-validation, and each example's out-of-fold logits.
func FitLogistic(ctx context.Context, examples Examples) (Logistic, []float32, error) {
	var model Logistic
	for _, column := range examples.Attributes {
		mean, scale := computeStandardization(column)
		model.Means, model.Scales = append(model.Means, mean), append(model.Scales, scale)
	}
	for _, embedding := range examples.Embeddings {
		poolScales(model.Scales[embedding[0]:][:embedding[1]])
	}
	problem := logisticProblem{examples, model.buildInputs(examples.Attributes, 0, len(examples.Folds))}
	outOfFold := make([]float32, len(examples.Targets))
	penalty, fits, err := problem.choosePenalty(ctx)
	if err != nil || fits == nil {
		return model, outOfFold, err
	}
	// The last fit holds out no fold. All start from zero or from their own fold, so that none has seen its held-out labels.
	final := examples.ValidatedFoldCount
	fits = append(fits, make([][]float64, final+1-len(fits))...)
	fits[final] = fits[0]
	err = parallel.For(ctx, final+1, func(_, fold int) (err error) {
		if fold == final || fits[fold] == nil {
			fits[fold], err = problem.fitWeights(ctx, fold, penalty, fits[fold])
		}
		return err
	})
	if err != nil {
		return model, nil, err
	}
	for fold, params := range fits[:final] {
		problem.computeHeldOutLoss(fold, params, outOfFold)
	}
	model.Weights = toFloat32(fits[final])
	return model, outOfFold, nil
}

// computeStandardization returns the mean of column and the inverse of its standard deviation, or 0 if it is constant.
func computeStandardization(column []float32) (mean, scale float32) {
	var count, sum, squares float64
	for _, x := range column {
		if !isMissing(x) {
			count, sum = count+1, sum+float64(x)
		}
	}
	average := sum / max(count, 1)
	for _, x := range column {
		if !isMissing(x) {
			squares += (float64(x) - average) * (float64(x) - average)
		}
	}
	if squares < 1e-60 {
		return float32(average), 0
	}
	return float32(average), float32(math.Sqrt(count / squares))
}

// poolScales gives the components of a vector one scale, since stretching its small components would amplify their noise.
// A component's standard deviation stays at most maxDeviation, so that maxStandardScore seldom truncates it.
func poolScales(scales []float32) {
	const maxDeviation = 2
	meanVariance := 0.0
	for _, scale := range scales {
		if scale > 0 {
			meanVariance += math.Pow(float64(scale), -2) / float64(len(scales))
		}
	}
	for i, scale := range scales {
		scales[i] = min(maxDeviation*scale, float32(1/math.Sqrt(meanVariance)))
	}
}

type logisticProblem struct {
	Examples
	inputs blas32.General
}

// choosePenalty returns the best penalty and the fits of the first folds at it, or no fits if the offsets do as well.
func (p logisticProblem) choosePenalty(ctx context.Context) (bestPenalty float64, bestFits [][]float64, err error) {
	foldCount, heldOutCount := 0, 0
	for ; foldCount < p.ValidatedFoldCount && heldOutCount < minHeldOutCount; foldCount++ {
		for _, fold := range p.Folds {
			if fold == foldCount {
				heldOutCount++
			}
		}
	}
	fits, scratch := make([][]float64, foldCount), make([]float32, len(p.Targets))
	computeLoss := func() (total float64) {
		for fold, params := range fits {
			total += p.computeHeldOutLoss(fold, params, scratch)
		}
		return total
	}
	previousLoss, bestLoss := math.Inf(1), computeLoss()-p.computeMinLossGain()
	for penalty := float64(max(len(p.Folds), len(p.Attributes))); penalty >= max(minPenalty, minPenaltyProduct/float64(len(p.Folds))); penalty /= penaltyRatio {
		err := parallel.For(ctx, foldCount, func(_, fold int) (err error) {
			fits[fold], err = p.fitWeights(ctx, fold, penalty, fits[fold])
			return err
		})
		loss := computeLoss()
		if err != nil || loss >= previousLoss {
			return bestPenalty, bestFits, err
		}
		previousLoss = loss
		if loss < bestLoss {
			bestPenalty, bestFits, bestLoss = penalty, slices.Clone(fits), loss
		}
	}
	return bestPenalty, bestFits, nil
}

// computeLogits overwrites logits with those of every example, the offsets included.
func (p logisticProblem) computeLogits(params []float64, logits []float32) {
	copy(logits, p.Offsets)
	if params != nil {
		blas32.Gemm(blas.NoTrans, blas.Trans, 1, p.inputs, asMatrix(toFloat32(params), p.inputs.Cols), 1, asMatrix(logits, p.ClassCount))
	}
}

// computeHeldOutLoss returns the loss on fold, and writes the logits of its examples, less the offsets, to outOfFold.
func (p logisticProblem) computeHeldOutLoss(fold int, params []float64, outOfFold []float32) (loss float64) {
	logits, probs := make([]float32, len(p.Targets)), make([]float32, p.ClassCount)
	p.computeLogits(params, logits)
	for example, exampleFold := range p.Folds {
		if exampleFold == fold {
			offset := example * p.ClassCount
			loss += p.computeLogLoss(logits[offset:][:p.ClassCount], p.getTargets(example), probs)
			for i := offset; i < offset+p.ClassCount; i++ {
				outOfFold[i] = logits[i] - p.Offsets[i]
			}
		}
	}
	return loss
}

// fitWeights minimises the penalised loss outside heldOutFold, from start or, if that is nil, from zero.
func (p logisticProblem) fitWeights(ctx context.Context, heldOutFold int, penalty float64, start []float64) ([]float64, error) {
	width := p.inputs.Cols
	if start == nil {
		start = make([]float64, p.ClassCount*width)
	}
	residuals, sums := make([]float32, len(p.Targets)), make([]float32, len(start))
	return lbfgs.Minimize(func(params, gradient []float64) (loss float64, err error) {
		p.computeLogits(params, residuals)
		for example, fold := range p.Folds {
			row, targets := residuals[example*p.ClassCount:][:p.ClassCount], p.getTargets(example)
			if fold == heldOutFold && fold < p.ValidatedFoldCount {
				clear(row)
				continue
			}
			loss += p.computeLogLoss(row, targets, row)
			for class, target := range targets {
				// Gemm skips zeros, and most residuals of a confident model are negligible.
				row[class] -= target
				if row[class] > -1e-6 && row[class] < 1e-6 {
					row[class] = 0
				}
			}
		}
		blas32.Gemm(blas.Trans, blas.NoTrans, 1, asMatrix(residuals, p.ClassCount), p.inputs, 0, asMatrix(sums, width))
		for i, param := range params {
			precision := penalty
			if i%width == width-1 {
				precision = min(penalty, 1)
			}
			loss += precision * param * param / 2
			gradient[i] = float64(sums[i]) + precision*param
		}
		return loss, context.Cause(ctx)
	}, start)
}

func toFloat32(values []float64) []float32 {
	converted := make([]float32, len(values))
	for i, x := range values {
		converted[i] = float32(x)
	}
	return converted
}
