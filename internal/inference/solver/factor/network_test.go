package factor

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/logspace"
)

func generateNetwork(random *rand.Rand) (n *Network, queried []Var) {
	n = &Network{}
	for range 1 + random.IntN(8) {
		v := n.AddVar(1 + random.IntN(3))
		if random.IntN(8) > 0 {
			n.Factors = append(n.Factors, generateFactor(random, n, v))
		}
		if random.IntN(5) == 0 {
			n.Observe(v, random.IntN(n.States[v]))
		}
		if random.IntN(2) == 0 {
			queried = append(queried, v)
		}
	}
	return n, queried
}

func generateFactor(random *rand.Rand, n *Network, v Var) Factor {
	f := Factor{Conditional: v > 0 && random.IntN(4) > 0}
	parents, rows := v+1, 1
	if f.Conditional {
		parents = v
	}
	for range random.IntN(4) {
		f.Vars = append(f.Vars, random.Int32N(parents))
		rows *= n.States[f.Vars[len(f.Vars)-1]]
	}
	f.Vars = append(f.Vars, v)
	for range rows {
		row, total := make([]float64, n.States[v]), 0.0
		for range row {
			weight := random.Float64()
			row[random.IntN(len(row))] += weight
			total += weight
		}
		for _, weight := range row {
			if f.Conditional {
				weight /= total
			}
			f.Table = append(f.Table, weight)
		}
	}
	return f
}

// enumerateStates computes the unnormalized marginals of n by visiting every joint state.
func enumerateStates(n *Network) (marginals [][]float64, total float64) {
	worlds := 1
	for _, states := range n.States {
		marginals, worlds = append(marginals, make([]float64, states)), worlds*states
	}
	state := make([]int, len(n.States))
	for world := range worlds {
		for v, states := range n.States {
			state[v], world = world%states, world/states
		}
		weight := 1.0
		for _, f := range n.Factors {
			row := 0
			for _, v := range f.Vars {
				row = row*n.States[v] + state[v]
			}
			weight *= f.Table[row]
		}
		for _, e := range n.evidence {
			if state[e.variable] != int(e.state) {
				weight = 0
			}
		}
		for v := range marginals {
			marginals[v][state[v]] += weight
		}
		total += weight
	}
	return marginals, total
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func TestMarginalsAgreeWithEnumeration(t *testing.T) {
	for seed := range uint64(3000) {
		n, queried := generateNetwork(rand.New(rand.NewPCG(seed, 0)))
		expected, total := enumerateStates(n)
		actual, err := n.Solve(t.Context(), queried, Options{})
		if total == 0 {
			if !errors.Is(err, logspace.ErrImpossible) {
				t.Fatalf("seed %d: impossible evidence gave %v", seed, err)
			}
			continue
		}
		if err != nil || !isClose(actual.LogEvidence, math.Log(total)) {
			t.Fatalf("seed %d: actual %v, %v; expected the total %v", seed, actual, err, math.Log(total))
		}
		for _, v := range queried {
			for state, weight := range expected[v] {
				if !isClose(actual.Prob(v, state), weight/total) {
					t.Fatalf("seed %d: P(%d=%d) = %v, expected %v", seed, v, state, actual.Prob(v, state), weight/total)
				}
			}
		}
	}
}

func TestThousandsOfObservationsDoNotUnderflow(t *testing.T) {
	const count = 5000
	n := &Network{}
	class := n.AddVar(2)
	n.AddConditional([]Var{class}, []float64{0.5, 0.5})
	for range count {
		hidden, observed := n.AddVar(2), n.AddVar(2)
		n.AddConditional([]Var{class, hidden}, []float64{0.9, 0.1, 0.1, 0.9})
		n.AddConditional([]Var{hidden, observed}, []float64{0.75, 0.25, 0.25, 0.75})
		n.Observe(observed, 0)
	}
	actual, err := n.Solve(t.Context(), []Var{class}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if expected := count * math.Log(0.3/0.7); !isClose(actual.LogMarginal(class)[1], expected) {
		t.Errorf("log P = %v, expected %v", actual.LogMarginal(class)[1], expected)
	}
	if expected := math.Log(0.5) + count*math.Log(0.7); !isClose(actual.LogEvidence, expected) {
		t.Errorf("log P(evidence) = %v, expected %v", actual.LogEvidence, expected)
	}
}

func newCliqueNetwork(size int) *Network {
	n := &Network{}
	for range size {
		v := n.AddVar(2)
		for u := range v {
			n.Factors = append(n.Factors, Factor{Vars: []Var{u, v}, Table: []float64{2, 1, 1, 2}})
		}
	}
	return n
}

func TestHighTreewidthPartFailsOrUsesFallback(t *testing.T) {
	n := newCliqueNetwork(60)
	isolated := n.AddVar(2)
	n.AddConditional([]Var{isolated}, []float64{0.2, 0.8})
	if _, err := n.Solve(t.Context(), []Var{0}, Options{}); !errors.Is(err, budget.ErrExceeded) {
		t.Fatalf("actual %v", err)
	}
	actual, err := n.Solve(t.Context(), []Var{0, isolated}, Options{
		Fallback: func(_ context.Context, part *Network) (marginals [][]float64, _ float64, _ error) {
			for range part.States {
				marginals = append(marginals, []float64{0.4, 0.6})
			}
			return marginals, 0, nil
		}})
	if err != nil || actual.IsExact(0) || !actual.IsExact(isolated) || !isClose(actual.Prob(0, 1), 0.6) || !isClose(actual.Prob(isolated, 1), 0.8) {
		t.Fatalf("actual %v, %v", actual, err)
	}
}
