package solver

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/diagram"
	"github.com/probrel/probrel/internal/inference/solver/frontier"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

const stratumSize = 5

func newProbability(p float64) logspace.Probability { return logspace.FromLog(math.Log(p)) }

// generateProgram returns a random program with one stratum of blocks, followed by strata of rules.
func generateProgram(random *rand.Rand) *Program {
	p := &Program{}
	for range stratumSize {
		p.NewAtom()
	}
	total := []float64{1, 0.8}[random.IntN(2)]
	p.AddBlock([]Outcome{{2, math.Log(0.5 * total)}, {4, math.Log(0.2 * total)}, {6, math.Log(0.3 * total)}}, false)
	p.AddBlock([]Outcome{{8, math.Log(0.4)}}, false)
	p.Add(10, newProbability(0.7))
	events, linear := 9, random.IntN(4) > 0
	for range 1 + random.IntN(3) {
		lower := int32(p.Atoms())
		for range stratumSize {
			p.NewAtom()
		}
		for range 3 + random.IntN(12) {
			var body []propositional.Literal
			for range []int{0, 0, 0, 1, 1, 2, 4}[random.IntN(7)] {
				body = append(body, propositional.Literal(random.Int32N(2*lower)))
			}
			for i := 0; random.IntN(3) > i && (i == 0 || !linear); i++ {
				body = append(body, propositional.Positive(lower+random.Int32N(stratumSize)))
			}
			weight := logspace.Always
			if events > 0 && random.IntN(2) == 0 {
				weight, events = newProbability(random.Float64()), events-1
			}
			p.Add(propositional.Positive(lower+random.Int32N(stratumSize)), weight, body...)
		}
	}
	for range random.IntN(3) {
		p.Evidence = append(p.Evidence, propositional.Literal(2+random.IntN(2*p.Atoms()-2)))
	}
	for range 1 + random.IntN(2)*random.IntN(12) {
		p.Queries = append(p.Queries, propositional.Literal(2*p.Atoms()-1-random.IntN(1+random.IntN(2*p.Atoms()))))
	}
	return p
}

// enumerateWorlds computes the exact answers of p by evaluating every possible world naively.
func enumerateWorlds(p *Program) (answers []float64, evidence float64) {
	answers = make([]float64, len(p.Queries))
	for world := range countWorlds(p) {
		isTrue, weight := computeLeastModel(p, world)
		isFalse := func(l propositional.Literal) bool { return isTrue[l.Atom()] == l.Negated() }
		if weight < 1e-300 || slices.ContainsFunc(p.Evidence, isFalse) {
			continue
		}
		evidence += weight
		for i, query := range p.Queries {
			if !isFalse(query) {
				answers[i] += weight
			}
		}
	}
	for i := range answers {
		answers[i] /= evidence
	}
	return answers, evidence
}

func countWorlds(p *Program) int {
	worlds := 1 << p.Events()
	for _, block := range p.blocks {
		worlds *= len(block) + 1
	}
	return worlds
}

func computeLeastModel(p *Program, world int) (isTrue []bool, weight float64) {
	isTrue, weight = make([]bool, p.Atoms()), 1
	isTrue[0] = true
	for _, block := range p.blocks {
		outcomeIndex, rest := world%(len(block)+1), 1.0
		for _, outcome := range block {
			rest -= math.Exp(outcome.LogProb)
		}
		world /= len(block) + 1
		if outcomeIndex < len(block) {
			isTrue[block[outcomeIndex].Atom.Atom()], rest = true, math.Exp(block[outcomeIndex].LogProb)
		}
		weight *= math.Round(rest*1e9) / 1e9
	}
	strata := make([][]propositional.Rule, p.Atoms())
	for _, r := range p.Rules {
		if !r.Certain() {
			fires := world%2 == 1
			world /= 2
			if !fires {
				weight *= 1 - r.Prob()
				continue
			}
			weight *= r.Prob()
		}
		strata[(r.Head-1)/stratumSize] = append(strata[(r.Head-1)/stratumSize], r)
	}
	for _, rules := range strata {
		for changed := true; changed; {
			changed = false
			for _, r := range rules {
				if !isTrue[r.Head] && !slices.ContainsFunc(p.Body(r), func(l propositional.Literal) bool { return isTrue[l.Atom()] == l.Negated() }) {
					isTrue[r.Head], changed = true, true
				}
			}
		}
	}
	return isTrue, weight
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func solveByFrontier(meter *budget.Meter, p *propositional.Ordered, answers []float64) (float64, error) {
	if len(p.Rules) > 0 {
		if plan, err := frontier.NewPlan(meter, p); err != nil {
			return 0, err
		} else if plan != nil {
			return plan.Solve(meter, answers)
		}
	}
	return new(diagram.Solver).Solve(meter, p, answers)
}

func TestEveryMethodAgreesWithEnumeration(t *testing.T) {
	wrapMethod := func(solve method) func(*Program) (*Result, error) {
		return func(p *Program) (result *Result, err error) {
			result = &Result{LogProbs: make([]float64, len(p.Queries))}
			result.LogEvidence, err = solveParts(budget.Start(t.Context(), budget.Limits{}), p.expandBlocks(), result.LogProbs, solve)
			return result, err
		}
	}
	methods := map[string]func(*Program) (*Result, error){
		"default":  func(p *Program) (*Result, error) { return p.Solve(t.Context(), Options{}) },
		"frontier": wrapMethod(solveByFrontier),
		"diagram":  wrapMethod(new(diagram.Solver).Solve),
		"cones": wrapMethod(func(meter *budget.Meter, p *propositional.Ordered, answers []float64) (float64, error) {
			if len(p.Queries) == 0 {
				return solveByFrontier(meter, p, answers)
			}
			return new(exactSolver).solveCones(meter, p, answers)
		}),
	}
	for seed := range uint64(400) {
		p := generateProgram(rand.New(rand.NewPCG(seed, 1)))
		expected, evidence := enumerateWorlds(p)
		for name, solve := range methods {
			actual, err := solve(p)
			if evidence == 0 {
				if !errors.Is(err, logspace.ErrImpossible) {
					t.Fatalf("seed %d, %s: impossible evidence gave %v, %v", seed, name, actual, err)
				}
			} else if err != nil || !isClose(actual.LogEvidence, math.Log(evidence)) ||
				!slices.EqualFunc(actual.LogProbs, expected, func(log, prob float64) bool { return isClose(math.Exp(log), prob) }) {
				t.Fatalf("seed %d, %s: actual %v, %v; expected %v given %v", seed, name, actual, err, expected, evidence)
			}
		}
	}
}
