// Package factor computes exact marginals in networks of discrete variables.
package factor

import (
	"context"
	"errors"
	"math"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/logspace"
)

// Var is a variable, numbered from 0 in the order of AddVar.
type Var = int32

// Factor assigns a weight to each joint state of some variables.
type Factor struct {
	Vars []Var // may contain duplicates
	// Table has a weight for each joint state, in row-major order. The solver never modifies it, so factors can share a
	// table.
	Table []float64
	// Conditional means that Table sums to 1 over the last variable, so the solver can skip the factor when that
	// variable is neither observed nor queried.
	Conditional bool
}

// Network is a product of factors, with evidence. The zero value is empty.
type Network struct {
	States   []int // the state count of each variable
	Factors  []Factor
	evidence []observation
}

type observation struct {
	variable Var
	state    int32
}

// AddVar adds a variable with the states 0 to states-1.
func (n *Network) AddVar(states int) Var {
	n.States = append(n.States, states)
	return Var(len(n.States) - 1)
}

// AddConditional adds the distribution of the last of vars conditioned on the others. It retains both slices.
func (n *Network) AddConditional(vars []Var, table []float64) {
	n.Factors = append(n.Factors, Factor{Vars: vars, Table: table, Conditional: true})
}

// Observe adds the evidence that v is in state.
func (n *Network) Observe(v Var, state int) {
	n.evidence = append(n.evidence, observation{v, int32(state)})
}

// Options configures Solve. The zero value selects exact inference with the default budget.
type Options struct {
	Limits budget.Limits
	// Fallback, if set, solves each independent part that would take more than a few seconds exactly. The part is
	// connected, and its tables already include the evidence. Fallback returns the distribution of each variable of
	// part, and the logarithm of its total weight.
	Fallback func(ctx context.Context, part *Network) (marginals [][]float64, logTotal float64, err error)
}

// Result contains the marginals of the queried variables.
type Result struct {
	// LogEvidence is the logarithm of the total weight: in a Bayesian network, of P(evidence).
	LogEvidence float64
	// Approximate is true if any part was solved by the fallback.
	Approximate bool
	start       []int
	logs        []float64
	approximate []bool
}

// LogMarginal returns the log-probability of each state of the queried variable v.
func (r *Result) LogMarginal(v Var) []float64 { return r.logs[r.start[v]:r.start[v+1]] }

// Prob returns the probability of one state of the queried variable v.
func (r *Result) Prob(v Var, state int) float64 { return math.Exp(r.LogMarginal(v)[state]) }

// IsExact reports whether the marginal of the queried variable v was computed without the fallback.
func (r *Result) IsExact(v Var) bool { return !r.approximate[v] }

// Solve returns the marginals of the queried variables conditioned on the evidence. Its error may wrap
// logspace.ErrImpossible or budget.ErrExceeded.
func (n *Network) Solve(ctx context.Context, queried []Var, options Options) (*Result, error) {
	meter := budget.Start(ctx, options.Limits)
	return n.solve(queried, func(p *part) (float64, error) {
		if options.Fallback == nil {
			return p.solveExactly(meter.WithStepLimit(budget.Unlimited), budget.Unlimited)
		}
		// Each part gets a full budget, since exceeding it only selects the fallback.
		logTotal, err := p.solveExactly(budget.Start(ctx, options.Limits).WithStepLimit(2*fallbackSteps), fallbackSteps)
		if errors.Is(err, budget.ErrExceeded) {
			return p.solveByFallback(ctx, options)
		}
		return logTotal, err
	})
}

// SolveWithin is an exact Solve on the meter of a larger inference. It rejects a part estimated at more than maxSteps.
func (n *Network) SolveWithin(meter *budget.Meter, queried []Var, maxSteps float64) (*Result, error) {
	return n.solve(queried, func(p *part) (float64, error) {
		return p.solveExactly(meter.WithStepLimit(budget.Unlimited), maxSteps)
	})
}

// LongSteps is a step count that takes a large fraction of the default time limit.
const LongSteps = 1 << 29

// fallbackSteps is a step count that takes a few seconds.
const fallbackSteps = 1 << 25

func (n *Network) solve(queried []Var, solvePart func(*part) (float64, error)) (*Result, error) {
	r := n.reduce(queried)
	if r == nil {
		return nil, logspace.ErrImpossible
	}
	for p := range r.yieldParts {
		logTotal, err := solvePart(p)
		if err != nil {
			return nil, err
		}
		r.result.LogEvidence += logTotal
		if logTotal == logspace.Zero {
			return nil, logspace.ErrImpossible
		}
	}
	return r.result, nil
}
