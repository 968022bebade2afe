package diagram

import (
	"cmp"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

// Solver reuses its buffers across programs. The zero value is ready to use.
type Solver struct {
	forest
	evaluator propositional.Evaluator[edge]
	logs      []float64 // by edge; positive until it is computed
}

// Solve fills answers with the log-probability of each query of p, and returns that of the evidence.
func (s *Solver) Solve(meter *budget.Meter, p *propositional.Ordered, answers []float64) (float64, error) {
	evidence, err := s.buildEvidence(meter, p)
	if err != nil {
		return 0, err
	}
	logEvidence := s.computeLogWeight(evidence, logspace.Add)
	for i, query := range p.Queries {
		answers[i] = s.computeLogWeight(s.And(evidence, s.evaluator.Value(query)), logspace.Add) - logEvidence
	}
	return logEvidence, s.err
}

// buildEvidence builds the diagram of every atom of p, and returns that of the evidence.
func (s *Solver) buildEvidence(meter *budget.Meter, p *propositional.Ordered) (edge, error) {
	s.reset(meter)
	s.evaluator.Algebra, s.logs = &s.forest, append(s.logs[:0], logspace.Zero, 0)
	s.evaluator.Load(p)
	if err := s.evaluator.Run(meter); err != nil {
		return falseEdge, err
	}
	evidence := s.evaluator.All(p.Evidence)
	if evidence == falseEdge {
		return falseEdge, cmp.Or(s.err, logspace.ErrImpossible)
	}
	return evidence, s.err
}

// computeLogWeight folds the log-weights of the paths of a with combine, which must be the same until the next program.
func (s *Solver) computeLogWeight(a edge, combine func(a, b float64) float64) float64 {
	const notComputed = 1
	for len(s.logs) <= int(a) {
		s.logs = append(s.logs, notComputed)
	}
	if s.logs[a] == notComputed {
		event := s.nodes[a>>1].event
		low, high := s.computeCofactors(a, event)
		s.logs[a] = combine(s.events[event].No+s.computeLogWeight(low, combine), s.events[event].Yes+s.computeLogWeight(high, combine))
	}
	return s.logs[a]
}
