package solver

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

// Confidence is the probability that all the answers of a sampled result are within its bound.
const Confidence = 0.99

// sampler does rejection sampling of possible worlds, 64 for each machine word. The accepted worlds are independent
// draws from the posterior, so Hoeffding's inequality applies under any evidence.
type sampler struct {
	random          *rand.PCG
	requiredSamples float64
}

func newSampler(options Options, queryCount int) *sampler {
	failureProbability := (1 - Confidence) / float64(max(queryCount, 1))
	return &sampler{rand.NewPCG(options.Seed, 0), math.Ceil(math.Log(2/failureProbability) / (2 * options.Epsilon * options.Epsilon))}
}

func (s *sampler) And(a, b uint64) uint64 { return a & b }
func (s *sampler) Not(a uint64) uint64    { return ^a }

// Event compares 64 uniform random numbers with probability, one binary digit at a time, until all comparisons are
// decided.
func (s *sampler) Event(probability logspace.Probability) (worlds uint64) {
	for undecided, p := ^uint64(0), probability.Prob(); undecided != 0 && p > 0; {
		digits := s.random.Uint64()
		p *= 2
		if p >= 1 {
			worlds, undecided, p = worlds|undecided&^digits, undecided&digits, p-1
		} else {
			undecided &^= digits
		}
	}
	return worlds
}

// estimateSteps estimates the cost of solve from the acceptance rate of a pilot sample, capped at a fraction of the
// default budget.
func (s *sampler) estimateSteps(meter *budget.Meter, p *propositional.Ordered) int64 {
	const words, maxSteps = 1 << 10, 1 << 27
	evaluator, accepted := propositional.Evaluator[uint64]{Algebra: s}, 0.0
	evaluator.Load(p)
	for i := 0; i < words && evaluator.Run(meter) == nil; i++ {
		accepted += float64(bits.OnesCount64(evaluator.All(p.Evidence)))
	}
	return int64(min(maxSteps, s.requiredSamples/accepted*words*float64(len(p.Rules))))
}

func (s *sampler) solve(meter *budget.Meter, p *propositional.Ordered, answers []float64) (float64, error) {
	evaluator := propositional.Evaluator[uint64]{Algebra: s}
	evaluator.Load(p)
	clear(answers)
	var drawn, accepted float64
	for ; accepted < s.requiredSamples; drawn += 64 {
		if err := evaluator.Run(meter); errors.Is(err, budget.ErrExceeded) {
			return 0, fmt.Errorf("%w: %.0f samples were drawn, %.0f agree with the evidence, and %.0f are required",
				err, drawn, accepted, s.requiredSamples)
		} else if err != nil {
			return 0, err
		}
		consistent := evaluator.All(p.Evidence)
		accepted += float64(bits.OnesCount64(consistent))
		for i, query := range p.Queries {
			answers[i] += float64(bits.OnesCount64(consistent & evaluator.Value(query)))
		}
	}
	for i, count := range answers {
		answers[i] = math.Log(count / accepted)
	}
	return math.Log(accepted / drawn), nil
}
