package unroll

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/inference/solver/propagate"
	"github.com/probrel/probrel/internal/logspace"
)

// meanField contains the estimates that replace variables where an exact factor would connect too many of them. A
// network that uses any is rebuilt and solved until they converge. Variable numbers are stable, since no estimate
// affects the structure.
type meanField struct {
	beliefs map[factor.Var][]float64
	// approximated contains the variables whose factors differ from the model's.
	approximated map[factor.Var]bool
}

const (
	maxMeanFieldRounds = 8
	meanFieldTolerance = 1e-3
)

func (g *meanField) markApproximate(t term) {
	if g.approximated == nil {
		g.approximated = map[factor.Var]bool{}
	}
	g.approximated[t.v] = true
}

// estimateBelief returns the distribution of the variable of t from the previous round.
func (g *meanField) estimateBelief(t term) []float64 {
	g.markApproximate(t)
	if g.beliefs[t.v] == nil {
		g.beliefs[t.v] = slices.Repeat([]float64{1 / float64(len(t.states))}, len(t.states))
	}
	return g.beliefs[t.v]
}

// estimateProb returns the estimated probability that t has the value c.
func (g *meanField) estimateProb(t term, c code) (sum float64) {
	if !t.isVariable() {
		return toIndicator(t.constant == c)
	}
	for state, prob := range g.estimateBelief(t) {
		sum += prob * toIndicator(t.states[state] == c)
	}
	return sum
}

// getNetworks returns B_x and B_y if the model has a support, and otherwise its one network.
func (m *Model) getNetworks() []*network {
	return memoize(m.memos, nil, func() []*network {
		networks := []*network{m.unrollToFixpoint(0)}
		if slices.ContainsFunc(m.program.Model.Attributes, func(a *prm.Attribute) bool { return a.Support != nil }) {
			networks = append(networks, m.unrollToFixpoint(1))
		}
		return networks
	})
}

func (m *Model) unrollToFixpoint(direction int) *network {
	beliefs := map[factor.Var][]float64{}
	n := m.unrollNetwork(direction, beliefs)
	for round, change := 0, 1.0; len(beliefs) > 0 && round < maxMeanFieldRounds && change > meanFieldTolerance; round++ {
		result := n.solveMarginals(slices.Collect(maps.Keys(beliefs)))
		change = updateBeliefs(beliefs, round == 0, result.Prob)
		n = m.unrollNetwork(direction, beliefs)
	}
	return n
}

// updateBeliefs moves beliefs towards getProb, all the way if isFirst is set, and returns the largest difference.
func updateBeliefs(beliefs map[factor.Var][]float64, isFirst bool, getProb func(v factor.Var, state int) float64) (change float64) {
	step := 0.7 // Undamped updates can oscillate.
	if isFirst {
		step = 1
	}
	for v, belief := range beliefs {
		for state := range belief {
			delta := getProb(v, state) - belief[state]
			belief[state], change = belief[state]+step*delta, max(change, math.Abs(delta))
		}
	}
	return change
}

func (n *network) solveMarginals(queried []factor.Var) *factor.Result {
	result, err := n.Network.Solve(n.session.Conn.Context(), queried, factor.Options{Fallback: propagate.Solve})
	checkSolverError(err)
	return result
}

func checkSolverError(err error) {
	if errors.Is(err, logspace.ErrImpossible) {
		raiseError("the known cells have joint probability 0 under the CPD tables; replace a 0 in an edited table by a small number")
	}
	must(0, err)
}

// findApproximateVars reports for each variable whether factors connect it to an approximated one.
func (n *network) findApproximateVars() []bool {
	return memoize(n.cache, nil, func() []bool {
		parts, isApproximate := graph.NewPartition(len(n.States)), make([]bool, len(n.States))
		for _, f := range n.Factors {
			for _, v := range f.Vars {
				parts.Union(f.Vars[0], v)
			}
		}
		for v := range n.approximated {
			isApproximate[parts.Find(v)] = true
		}
		for v := range isApproximate {
			isApproximate[v] = isApproximate[parts.Find(factor.Var(v))]
		}
		return isApproximate
	})
}
