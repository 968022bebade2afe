package solver

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

const linkProb = 0.2

// newCliqueProgram queries whether the first of n nodes reaches the last in a complete graph of uncertain edges.
func newCliqueProgram(n int) *Program {
	p, reached := &Program{}, make([]propositional.Literal, n)
	for i := range reached {
		reached[i] = p.NewAtom()
	}
	p.Add(reached[0], logspace.Always)
	for _, from := range reached {
		for _, to := range reached {
			p.Add(to, newProbability(linkProb), from)
		}
	}
	p.Queries = reached[n-1:]
	return p
}

// computeCliqueReachability returns the answer of newCliqueProgram(n), by summing over the size of the reachable set.
func computeCliqueReachability(n int) float64 {
	computeExactSetProbability := func(all []float64, k, n int) float64 {
		combinations := 1.0
		for i := 1; i < k; i++ {
			combinations *= float64(n-i) / float64(i)
		}
		return combinations * all[k] * math.Pow(1-linkProb, float64(k*(n-k)))
	}
	all, total := make([]float64, n+1), 0.0 // all[k] is the probability that all of k nodes are reached
	for size := 1; size <= n; size++ {
		all[size] = 1
		for k := 1; k < size; k++ {
			all[size] -= computeExactSetProbability(all, k, size)
		}
		total += computeExactSetProbability(all, size, n) * float64(size-1) / float64(n-1)
	}
	return total
}

func TestConcurrentShardsAgreeWithCounting(t *testing.T) {
	const nodes = 8
	p := newCliqueProgram(nodes)
	actual := make([]float64, 1)
	_, err := solveParts(budget.Start(t.Context(), budget.Limits{}), p.expandBlocks(), actual, solveByFrontier)
	if expected := computeCliqueReachability(nodes); err != nil || !isClose(math.Exp(actual[0]), expected) {
		t.Errorf("actual %v, %v; expected %v", math.Exp(actual[0]), err, expected)
	}
}

// newScaleFreeProgram returns a diffusion over an undirected preferential-attachment graph with two edges for each new
// node.
func newScaleFreeProgram(nodeCount int, random *rand.Rand) *Program {
	p := &Program{}
	var ends []propositional.Literal
	for i := range nodeCount {
		node := p.NewAtom()
		p.Add(node, newProbability(linkProb))
		p.Queries = append(p.Queries, node)
		if i == 0 {
			ends = append(ends, node)
		}
		for _, other := range []propositional.Literal{ends[random.IntN(len(ends))], ends[random.IntN(len(ends))]} {
			p.Add(node, newProbability(linkProb), other)
			p.Add(other, newProbability(linkProb), node)
			ends = append(ends, node, other)
		}
	}
	return p
}

func TestPlanThatExceedsItsEstimateIsReplanned(t *testing.T) {
	const steps, epsilon = 1 << 22, 0.02
	p, meter := newScaleFreeProgram(30, rand.New(rand.NewPCG(3, 0))), budget.Start(t.Context(), budget.Limits{})
	actual, expected := make([]float64, len(p.Queries)), make([]float64, len(p.Queries))
	_, err := solveParts(meter.WithStepLimit(steps), &p.Program, actual, new(exactSolver).solvePart)
	if err == nil {
		_, err = solveParts(meter, &p.Program, expected, newSampler(Options{Epsilon: epsilon}, len(expected)).solve)
	}
	if err != nil || !slices.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(math.Exp(a)-math.Exp(b)) <= epsilon }) {
		t.Errorf("actual %v, %v; expected about %v", actual, err, expected)
	}
}

func TestIntractableProgramsFailOrAreSampled(t *testing.T) {
	const nodes = 20
	p := newCliqueProgram(nodes)
	for text, limits := range map[string]budget.Limits{"of 20ms": {Time: 20 * time.Millisecond}, "of 1 MiB": {Memory: 1 << 20}} {
		if _, err := p.Solve(t.Context(), Options{Limits: limits}); !errors.Is(err, budget.ErrExceeded) || !strings.Contains(err.Error(), text) {
			t.Errorf("actual %v, expected the budget %s", err, text)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := p.Solve(ctx, Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an interruption gave %v", err)
	}
	var samples [2]float64
	for i := range samples {
		result, err := p.Solve(t.Context(), Options{Epsilon: 0.01})
		if err != nil {
			t.Fatal(err)
		}
		samples[i] = math.Exp(result.LogProbs[0])
		if result.Bound != 0.01 || math.Abs(samples[i]-computeCliqueReachability(nodes)) > result.Bound {
			t.Errorf("actual %v within %v, expected %v", samples[i], result.Bound, computeCliqueReachability(nodes))
		}
	}
	if samples[0] != samples[1] {
		t.Errorf("one seed gave %v", samples)
	}
}
