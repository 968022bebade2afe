// Package solver computes the probabilities of the atoms of a ground stratified program under the possible-worlds
// semantics, conditioned on evidence. It does not depend on SQL.
package solver

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/tolerance"
)

// Program is a ground program with blocks of mutually exclusive atoms. The zero value is empty.
type Program struct {
	propositional.Program
	blocks        [][]Outcome
	isConditional []bool // by block
	variableHints [][]propositional.Literal
}

// Outcome is an atom of a block, which no rule may derive.
type Outcome struct {
	Atom    propositional.Literal
	LogProb float64
}

// AddBlock makes outcomes mutually exclusive. Their probabilities must total at most 1. It retains the slice.
//
// If isConditional is set, the block is a row of a conditional probability table. In Maximize it then contributes to the
// weight of a world only if a rule reads it, as in a Bayesian network.
func (p *Program) AddBlock(outcomes []Outcome, isConditional bool) {
	p.blocks, p.isConditional = append(p.blocks, outcomes), append(p.isConditional, isConditional)
}

// Options configures Solve. The zero value selects exact inference with the default budget.
type Options struct {
	Limits budget.Limits
	// Epsilon, if not 0, enables sampling with at most this absolute error for the parts where exact inference is slow.
	Epsilon float64
	Seed    uint64
}

// Result contains the answers to a program's queries.
type Result struct {
	LogProbs    []float64 // parallel to Queries
	LogEvidence float64
	// Bound is 0 if the result is exact. Otherwise, with probability Confidence, every answer is within Bound of the
	// exact value.
	Bound float64
}

// Solve answers all the queries of p. Its error may wrap logspace.ErrImpossible or budget.ErrExceeded.
func (p *Program) Solve(ctx context.Context, options Options) (*Result, error) {
	meter := budget.Start(ctx, options.Limits)
	exactMeter := meter
	if options.Epsilon > 0 { // Exact inference leaves half the time for sampling.
		exactMeter = budget.Start(ctx, budget.Limits{Time: cmp.Or(options.Limits.Time, budget.DefaultTime) / 2, Memory: options.Limits.Memory})
	}
	if network := p.asNetwork(false); network != nil {
		if result, err := network.solve(exactMeter, factor.LongSteps); !errors.Is(err, budget.ErrExceeded) {
			return result, err
		}
	}
	result := &Result{LogProbs: make([]float64, len(p.Queries))}
	var e exactSolver
	solvePart := e.solvePart
	if options.Epsilon > 0 {
		sampler := newSampler(options, len(p.Queries))
		solvePart = func(meter *budget.Meter, part *propositional.Ordered, answers []float64) (float64, error) {
			steps := stepsPerLiteral * int64(part.Size())
			logEvidence, err := e.solvePart(exactMeter.WithStepLimit(steps), part, answers)
			if errors.Is(err, budget.ErrExceeded) && len(part.Evidence) > 0 {
				// Nearly all samples may be rejected, so exact inference gets as many steps as sampling would take.
				if samplingSteps := sampler.estimateSteps(exactMeter, part); samplingSteps > 2*steps {
					logEvidence, err = e.solvePart(exactMeter.WithStepLimit(samplingSteps), part, answers)
				}
			}
			if errors.Is(err, budget.ErrExceeded) {
				result.Bound = options.Epsilon
				return sampler.solve(meter, part, answers)
			}
			return logEvidence, err
		}
	}
	var err error
	result.LogEvidence, err = solveParts(meter, p.expandBlocks(), result.LogProbs, solvePart)
	if err != nil {
		return nil, err
	}
	for i, log := range result.LogProbs {
		result.LogProbs[i] = min(log, 0)
	}
	return result, nil
}

// stepsPerLiteral is the step limit of the exact attempt that precedes sampling.
const stepsPerLiteral = 1 << 10

// method fills answers with the log-probability of each query of p, and returns that of the evidence.
type method func(meter *budget.Meter, p *propositional.Ordered, answers []float64) (float64, error)

// solveParts simplifies a program and solves each of its independent parts.
func solveParts(meter *budget.Meter, p *propositional.Program, answers []float64, solve method) (float64, error) {
	simplified, err := p.Simplify(meter)
	if err != nil {
		return 0, err
	}
	var total float64
	var local []float64
	for part := range simplified.Parts() {
		local = append(local[:0], make([]float64, len(part.Queries))...)
		logEvidence, err := solve(meter, part.Ordered, local)
		if err != nil {
			return 0, err
		}
		total += logEvidence
		scatterAnswers(answers, part.Slots, local)
	}
	return total, nil
}

func scatterAnswers(answers []float64, slots []int32, values []float64) {
	for i, slot := range slots {
		answers[slot] = values[i]
	}
}

// expandBlocks returns p with each block encoded as a balanced tree of independent binary choices.
func (p *Program) expandBlocks() *propositional.Program {
	out := p.CloneForAppend()
	for _, block := range p.blocks {
		if len(block) > 0 {
			root := mergeBlock(out, block, logspace.Add, logspace.FromOdds)
			out.Add(root.Atom, logspace.FromLog(roundTotal(root.LogProb)))
		}
	}
	return out
}

// roundTotal rounds the log-probability of a block up to 0 if it is within the tolerance.
func roundTotal(log float64) float64 {
	if log > -tolerance.Rounding {
		return 0
	}
	return log
}

// mergeBlock returns an outcome that is true when one of block is, and adds to p the binary choices between them.
// combine gives the log-weight of two merged outcomes, and choose the weights of the choice between them.
func mergeBlock(p *propositional.Program, block []Outcome, combine func(a, b float64) float64, choose func(a, b float64) logspace.Probability) Outcome {
	mergePair := func(a, b Outcome) Outcome {
		merged := Outcome{p.NewAtom(), combine(a.LogProb, b.LogProb)}
		if merged.LogProb != logspace.Zero {
			first := p.NewAtom()
			p.Add(first, choose(a.LogProb, b.LogProb))
			p.Add(a.Atom, logspace.Always, merged.Atom, first)
			p.Add(b.Atom, logspace.Always, merged.Atom, first.Not())
		}
		return merged
	}
	level := slices.Clone(block)
	for len(level) > 1 {
		for i := 0; i < len(level); i += 2 {
			level[i/2] = level[i]
			if i+1 < len(level) {
				level[i/2] = mergePair(level[i], level[i+1])
			}
		}
		level = level[:(len(level)+1)/2]
	}
	return level[0]
}
