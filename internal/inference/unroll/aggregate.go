package unroll

import (
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

const (
	// An aggregate is exact if its tables have at most maxAggregateEntries, or reducedAggregateEntries once the network
	// has largeNetworkEntries.
	maxAggregateEntries, reducedAggregateEntries, largeNetworkEntries = 1 << 21, 1 << 11, maxEntries / 4
	// sampleCount is the number of samples that approximate a larger aggregate.
	sampleCount = 500
)

// addAggregate returns the aggregate s of cells. It folds in the unobserved cells one at a time, so that no table has a
// column for each. Only the values in listed need to be distinguished.
func (n *network) addAggregate(s *aggregator, cells []term, listed []code) term {
	counts := s.countConstants(nil, cells)
	var unobserved []term
	for _, cell := range cells {
		if cell.isVariable() {
			unobserved = append(unobserved, cell)
		}
	}
	// The unobserved cells belong to one column, so they have the same states.
	var ranks []int
	if len(unobserved) > 0 {
		for _, state := range unobserved[0].states {
			ranks = append(ranks, s.rank[state])
		}
	}
	if result := s.findDeterminedResult(counts, ranks, int32(len(unobserved))); result != unknown {
		return term{constant: result}
	}
	capacity := maxAggregateEntries
	if n.entries > largeNetworkEntries {
		capacity = reducedAggregateEntries
	}
	transitions := s.buildTransitions(counts, ranks, len(unobserved), capacity)
	if transitions == nil {
		return n.addSampledAggregate(s, counts, ranks, unobserved, listed)
	}
	var state term
	for i, next := range transitions {
		state = n.deriveTerm([]term{state, unobserved[i]}, func(codes []code) code {
			return next[int(codes[0])*len(ranks)+slices.Index(ranks, s.rank[codes[1]])]
		})
	}
	return state
}

// partialAggregate is the state of an aggregate after some cells: its result if that is determined, or else a
// histogram.
type partialAggregate struct {
	result code
	counts []int32
}

// buildTransitions returns a table for each of cellCount cells, from a state and an index of ranks to the next state. The
// last table gives the aggregate. It returns nil if the tables, or the work to build them, would exceed capacity.
func (s *aggregator) buildTransitions(counts []int32, ranks []int, cellCount, capacity int) [][]code {
	transitions, layer := make([][]code, cellCount), []partialAggregate{{unknown, counts}}
	for i := range transitions {
		var next []partialAggregate
		stateByKey := map[[2]value.Value]code{}
		for _, from := range layer {
			for _, rank := range ranks {
				to, key := s.addCell(from, rank, ranks, int32(cellCount-1-i))
				if _, seen := stateByKey[key]; !seen {
					stateByKey[key], next = code(len(next)), append(next, to)
				}
				transitions[i] = append(transitions[i], stateByKey[key])
				if len(transitions[i])*max(len(next), len(s.values)) > capacity {
					return nil
				}
			}
		}
		capacity, layer = capacity-len(transitions[i])*len(next), next
	}
	for i, state := range transitions[cellCount-1] {
		transitions[cellCount-1][i] = layer[state].result
	}
	return transitions
}

func (s *aggregator) addCell(from partialAggregate, rank int, ranks []int, remaining int32) (to partialAggregate, key [2]value.Value) {
	to = from
	if from.result == unknown {
		to.counts = slices.Clone(from.counts)
		to.counts[rank]++
		to.result = s.findDeterminedResult(to.counts, ranks, remaining)
		if to.result == unknown {
			key[1] = s.computeStateKey(to.counts)
		}
	}
	key[0] = value.Int(int64(to.result))
	return to, key
}

// addSampledAggregate samples each unobserved cell from its own posterior. No evidence flows from the aggregate back to
// the cells.
func (n *network) addSampledAggregate(s *aggregator, observedCounts []int32, ranks []int, unobserved []term, listed []code) term {
	result := n.addVariable(append(slices.Clip(listed), unknown))
	beliefs := make([][]float64, len(unobserved))
	for i, cell := range unobserved {
		beliefs[i] = n.estimateBelief(cell)
	}
	// pseudoCount gives a nonzero probability to a result that no sample produced.
	const pseudoCount = 0.01
	table := slices.Repeat([]float64{pseudoCount / float64(len(result.states)) / (sampleCount + pseudoCount)}, len(result.states))
	random, counts := rand.New(rand.NewPCG(uint64(result.v), 0)), slices.Clone(observedCounts)
	n.forEachRow(sampleCount, func(int32) {
		copy(counts, observedCounts)
		for _, belief := range beliefs {
			state := 0
			for remainder := random.Float64() - belief[0]; remainder >= 0 && state < len(belief)-1; remainder -= belief[state] {
				state++
			}
			counts[ranks[state]]++
		}
		state, found := slices.BinarySearch(listed, s.evaluate(counts))
		if !found {
			state = len(listed)
		}
		table[state] += 1 / (sampleCount + pseudoCount)
	})
	n.AddConditional([]int32{result.v}, table)
	n.markApproximate(result)
	return result
}
