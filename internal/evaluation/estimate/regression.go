package estimate

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// observation is a held-out Outcome, with the normal score of its confidence among the unlabelled items.
type observation struct {
	rank float64
	Outcome
}

// The indexes of the regression's coefficients.
const (
	intercept = iota
	slope
	auditBias
	otherBias
	coefficientCount
)

// The coefficients have weakly informative Gaussian priors. Those of the biases are scaled by the caller's standard deviations.
var (
	priorMeans   = [coefficientCount]float64{slope: 1}
	priorStdDevs = [coefficientCount]float64{intercept: 2.5, slope: 1, auditBias: 1, otherBias: 1}
)

// regression is the Laplace approximation of the posterior of P(correct) = sigmoid(intercept + slope * rank + bias),
// where bias is 0 for an unlabelled item.
type regression struct {
	coefficients *mat.VecDense
	// precision is the Hessian of the negative log posterior.
	precision mat.Cholesky
}

// fitRegression finds the posterior mode by Newton's method, with the step length limited to 1 for stability.
// The arguments after observations are the prior standard deviations of the two biases.
func fitRegression(observations []observation, auditStdDev, otherStdDev float64) *regression {
	const maxIterations, minStepLength = 100, 1e-9
	r := &regression{coefficients: mat.NewVecDense(coefficientCount, nil)}
	for range maxIterations {
		hessian, gradient := mat.NewSymDense(coefficientCount, nil), mat.NewVecDense(coefficientCount, nil)
		for i, stdDev := range priorStdDevs {
			hessian.SetSym(i, i, 1/(stdDev*stdDev))
			gradient.SetVec(i, (priorMeans[i]-r.coefficients.AtVec(i))/(stdDev*stdDev))
		}
		for _, o := range observations {
			features := newFeatures(o.rank)
			if o.IsAudited {
				features.SetVec(auditBias, auditStdDev)
			} else {
				features.SetVec(otherBias, otherStdDev)
			}
			prob := r.predictCorrect(features)
			residual := -prob
			if o.IsCorrect {
				residual++
			}
			gradient.AddScaledVec(gradient, o.Weight*residual, features)
			hessian.SymRankOne(hessian, o.Weight*prob*(1-prob), features)
		}
		r.precision.Factorize(hessian)
		step := r.multiplyByCovariance(gradient)
		length := step.Norm(2)
		if length < minStepLength {
			break
		}
		r.coefficients.AddScaledVec(r.coefficients, 1/max(1, length), step)
	}
	return r
}

func newFeatures(rank float64) *mat.VecDense {
	return mat.NewVecDense(coefficientCount, []float64{intercept: 1, slope: rank, otherBias: 0})
}

func (r *regression) predictCorrect(features *mat.VecDense) float64 {
	return computeSigmoid(mat.Dot(r.coefficients, features))
}

func (r *regression) multiplyByCovariance(vector *mat.VecDense) *mat.VecDense {
	var product mat.VecDense
	_ = r.precision.SolveVecTo(&product, vector) // The priors keep the precision positive definite and well conditioned.
	return &product
}

// averageOver returns the mean of P(correct) over unlabelled items with ranks, and the variance of its logit by the delta method.
func (r *regression) averageOver(ranks []float64) (mean, logitVariance float64) {
	gradient, weight := mat.NewVecDense(coefficientCount, nil), 1/float64(len(ranks))
	for _, rank := range ranks {
		features := newFeatures(rank)
		prob := r.predictCorrect(features)
		mean += weight * prob
		gradient.AddScaledVec(gradient, weight*prob*(1-prob), features)
	}
	derivative := mean * (1 - mean)
	return mean, mat.Dot(gradient, r.multiplyByCovariance(gradient)) / (derivative * derivative)
}

func computeSigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func computeLogit(prob float64) float64 { return math.Log(prob / (1 - prob)) }
