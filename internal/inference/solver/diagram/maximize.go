package diagram

import (
	"math"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
)

// Maximize fills truths with the value of each query of p in a world of the highest weight that agrees with the
// evidence. The larger log-weight of every event must be 0, so that a path has no cost for the events that it skips.
func (s *Solver) Maximize(meter *budget.Meter, p *propositional.Ordered, truths []bool) error {
	evidence, err := s.buildEvidence(meter, p)
	if err != nil {
		return err
	}
	occurs := make([]bool, len(s.events))
	for event, weight := range s.events {
		occurs[event] = weight.Yes > weight.No
	}
	for a := evidence; a != trueEdge; {
		event := s.nodes[a>>1].event
		low, high := s.computeCofactors(a, event)
		occurs[event] = s.events[event].Yes+s.computeLogWeight(high, math.Max) > s.events[event].No+s.computeLogWeight(low, math.Max)
		a = s.followEvents(a, occurs)
	}
	for i, query := range p.Queries {
		a := s.evaluator.Value(query)
		for a != trueEdge && a != falseEdge {
			a = s.followEvents(a, occurs)
		}
		truths[i] = a == trueEdge
	}
	return nil
}

// followEvents returns the child of a that occurs selects.
func (f *forest) followEvents(a edge, occurs []bool) edge {
	event := f.nodes[a>>1].event
	low, high := f.computeCofactors(a, event)
	if occurs[event] {
		return high
	}
	return low
}
