// Package propagate implements loopy belief propagation, which is exact on a tree and approximate otherwise.
package propagate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/logspace"
)

const (
	maxSweeps = 100
	// Messages that have not converged after undampedSweeps are damped, which suppresses oscillation.
	undampedSweeps       = 20
	convergenceTolerance = 1e-7
	// minMessage keeps logarithms finite, so that a message can be divided out of a belief.
	minMessage = 1e-100
)

// Graph stores the messages from each factor to its variables.
type Graph struct {
	*factor.Network
	messages [][]float64 // by factor: one segment for each variable, summing to 1
	beliefs  [][]float64 // by variable: the logarithm of the product of its messages

	// Buffers for the current factor: each variable's belief without it, its outgoing messages, and each segment's
	// offset.
	cavity, sent  []float64
	starts, state []int
	sweepCount    int
}

// Solve is a Fallback for factor.Options. logTotal is the Bethe approximation.
func Solve(ctx context.Context, network *factor.Network) (marginals [][]float64, logTotal float64, err error) {
	g := NewGraph(network)
	for sweep, change := 0, 1.0; sweep < maxSweeps && change > convergenceTolerance; sweep++ {
		if ctx.Err() != nil {
			return nil, 0, context.Cause(ctx)
		}
		change, err = g.runSweep(sweep)
		if err != nil {
			return nil, 0, err
		}
	}
	logTotal = g.estimateBetheLogTotal()
	for _, belief := range g.beliefs {
		logspace.Normalize(belief)
		for state, prob := range belief {
			if prob < 1e10*minMessage {
				belief[state] = 0
			}
		}
	}
	return g.beliefs, logTotal, nil
}

// NewGraph returns the uniform messages for network.
func NewGraph(network *factor.Network) *Graph {
	g := &Graph{Network: network, messages: make([][]float64, len(network.Factors)), beliefs: make([][]float64, len(network.States))}
	for v, states := range network.States {
		g.beliefs[v] = make([]float64, states)
	}
	for f, current := range network.Factors {
		size := 0
		for _, v := range current.Vars {
			size += network.States[v]
		}
		g.messages[f] = slices.Repeat([]float64{1}, size)
	}
	return g
}

// RefinePosteriors replaces the log-weights in tables, one table for each factor, by the approximate posterior of each
// entry, and returns the Bethe estimate of the total. It continues from the messages of the previous call, so it needs
// only a few sweeps when the tables change little.
func (g *Graph) RefinePosteriors(meter *budget.Meter, tables [][]float64) (logTotal float64, err error) {
	const sweepsPerCall = 2
	for f, table := range tables {
		logTotal += logspace.Normalize(table)
		g.Factors[f].Table = table
	}
	if logTotal == logspace.Zero {
		return 0, logspace.ErrImpossible
	}
	for range sweepsPerCall {
		if _, err := g.runSweep(g.sweepCount); err != nil {
			return 0, err
		}
		g.sweepCount++
	}
	logTotal += g.estimateBetheLogTotal()
	for f, table := range tables {
		g.computeCavity(f)
		floats.Scale(1/g.multiplyFactor(g.Factors[f], table), table)
	}
	return logTotal, meter.Err()
}

// runSweep updates every factor. Odd sweeps run backwards, so that evidence crosses a chain in either direction within
// two sweeps.
func (g *Graph) runSweep(sweepIndex int) (change float64, err error) {
	for i := range g.Factors {
		f := i
		if sweepIndex%2 == 1 {
			f = len(g.Factors) - 1 - i
		}
		g.computeCavity(f)
		total := g.multiplyFactor(g.Factors[f], nil)
		if total == 0 {
			return 0, logspace.ErrImpossible
		}
		change = max(change, g.sendMessages(f, sweepIndex >= undampedSweeps))
	}
	return change, nil
}

// exponentiateLogs replaces logs by their exponentials divided by the largest, and returns the logarithm of that divisor.
func exponentiateLogs(logs []float64) float64 {
	peak := floats.Max(logs)
	for i, log := range logs {
		logs[i] = max(minMessage, math.Exp(log-peak))
	}
	return peak
}

// computeCavity fills g.cavity for the factor f, and returns the logarithm of its normalization factor.
func (g *Graph) computeCavity(f int) (logScale float64) {
	g.cavity, g.starts = g.cavity[:0], g.starts[:0]
	for _, v := range g.Factors[f].Vars {
		start := len(g.cavity)
		for state, belief := range g.beliefs[v] {
			g.cavity = append(g.cavity, belief-math.Log(g.messages[f][start+state]))
		}
		g.starts, logScale = append(g.starts, start), logScale+exponentiateLogs(g.cavity[start:])
	}
	return logScale
}

// multiplyFactor multiplies the table of f by g.cavity, stores the marginals in g.sent, and returns the total.
// It stores the product in products unless that is nil.
func (g *Graph) multiplyFactor(f factor.Factor, products []float64) (total float64) {
	g.sent = slices.Grow(g.sent[:0], len(g.cavity))[:len(g.cavity)]
	clear(g.sent)
	g.state = append(g.state[:0], g.starts...)
	for entry, weight := range f.Table {
		if weight != 0 {
			for _, offset := range g.state {
				weight *= g.cavity[offset]
			}
			for _, offset := range g.state {
				g.sent[offset] += weight
			}
			total += weight
		}
		if products != nil {
			products[entry] = weight
		}
		for i := len(g.state) - 1; i >= 0; i-- {
			g.state[i]++
			if g.state[i] < g.starts[i]+g.States[f.Vars[i]] {
				break
			}
			g.state[i] = g.starts[i]
		}
	}
	return total
}

// sendMessages replaces the messages of the factor f, and returns the largest change.
func (g *Graph) sendMessages(f int, damped bool) (change float64) {
	floats.Div(g.sent, g.cavity)
	for i, v := range g.Factors[f].Vars {
		updated, old := g.sent[g.starts[i]:][:g.States[v]], g.messages[f][g.starts[i]:]
		total := floats.Sum(updated)
		for state, weight := range updated {
			message := max(minMessage, weight/total)
			change = max(change, math.Abs(message-old[state]))
			if damped {
				message = (message + old[state]) / 2
			}
			g.beliefs[v][state] += math.Log(message / old[state])
			old[state] = message
		}
	}
	return change
}

// estimateBetheLogTotal multiplies the totals of the factors, and divides by each variable's total once for each of its
// factors after the first.
func (g *Graph) estimateBetheLogTotal() (logTotal float64) {
	totals := make([]float64, len(g.States))
	for v, belief := range g.beliefs {
		totals[v] = logspace.Sum(belief)
	}
	for f, current := range g.Factors {
		logTotal += g.computeCavity(f)
		logTotal += math.Log(g.multiplyFactor(current, nil))
		for _, v := range current.Vars {
			logTotal -= totals[v]
		}
	}
	return logTotal + floats.Sum(totals)
}
