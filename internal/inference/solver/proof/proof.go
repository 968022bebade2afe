// Package proof searches a ground program for the most probable derivations of an atom.
package proof

import (
	"container/heap"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/tolerance"
)

// partialProof is a search state. Its lists share their tails with those of its predecessor.
type partialProof struct {
	used, pending       *list
	cost, remainingCost float64 // the negative log-probability of used, and a lower bound on that of pending
	length              int
}

// list is a linked list of literals. A pending literal also stores its ancestors in the proof, which it must not use.
type list struct {
	literal         propositional.Literal
	next, ancestors *list
}

func (l *list) contains(literal propositional.Literal) bool {
	for ; l != nil; l = l.next {
		if l.literal == literal {
			return true
		}
	}
	return false
}

type search struct {
	program  *propositional.Program
	premises map[propositional.Literal]float64
	byHead   graph.Groups
	costs    []float64 // by atom: the cost of its cheapest derivation tree
	queue    queue
}

// Search returns up to count proofs of goal, approximately in descending probability. Each is a list of premises, and
// none is a superset of another. premises maps each fact and negated literal to its log-probability. If meter is
// exceeded, Search returns the proofs found so far with the error.
func Search(meter *budget.Meter, p *propositional.Program, premises map[propositional.Literal]float64, goal propositional.Literal, count int) ([][]propositional.Literal, error) {
	s := &search{program: p, premises: premises, byHead: p.RulesByHead()}
	s.computeCosts()
	s.enqueue(partialProof{}, nil, goal)
	var proofs [][]propositional.Literal
	for len(s.queue) > 0 && len(proofs) < count {
		best := heap.Pop(&s.queue).(partialProof)
		if err := meter.AddSteps(1 + best.length); err != nil {
			return proofs, err
		}
		if best.pending != nil {
			s.expand(best)
			continue
		}
		var proof []propositional.Literal
		for l := best.used; l != nil; l = l.next {
			if _, isPremise := premises[l.literal]; isPremise {
				proof = append(proof, l.literal)
			}
		}
		slices.Reverse(proof)
		if !slices.ContainsFunc(proofs, func(other []propositional.Literal) bool { return isSuperset(proof, other) }) {
			proofs = append(slices.DeleteFunc(proofs, func(other []propositional.Literal) bool { return isSuperset(other, proof) }), proof)
		}
	}
	return proofs, nil
}

func isSuperset(proof, subset []propositional.Literal) bool {
	return !slices.ContainsFunc(subset, func(l propositional.Literal) bool { return !slices.Contains(proof, l) })
}

func (s *search) getCost(l propositional.Literal) float64 {
	if log, isPremise := s.premises[l]; isPremise {
		return -log
	}
	return s.costs[l.Atom()]
}

// computeCosts relaxes the rules until no cost decreases. Grounding emits rules in nearly topological order, so few
// passes are needed.
func (s *search) computeCosts() {
	s.costs = slices.Repeat([]float64{math.Inf(1)}, s.program.Atoms())
	for changed := true; changed; {
		changed = false
		for _, r := range s.program.Rules {
			cost := 0.0
			for _, l := range s.program.Body(r) {
				cost += s.getCost(l)
			}
			if cost < s.costs[r.Head] {
				s.costs[r.Head], changed = cost, true
			}
		}
	}
}

// enqueue adds literals to the pending goals of p and queues it, unless one of them is underivable.
func (s *search) enqueue(p partialProof, ancestors *list, literals ...propositional.Literal) {
	for _, l := range slices.Backward(literals) {
		p.pending, p.remainingCost = &list{l, p.pending, ancestors}, p.remainingCost+s.getCost(l)
	}
	if !math.IsInf(p.remainingCost, 1) {
		heap.Push(&s.queue, p)
	}
}

func (s *search) expand(p partialProof) {
	l, ancestors := p.pending.literal, p.pending.ancestors
	p.pending, p.remainingCost = p.pending.next, p.remainingCost-s.getCost(l)
	if ancestors.contains(l) || p.used.contains(l.Not()) {
		return
	}
	if p.used.contains(l) {
		s.enqueue(p, nil)
		return
	}
	p.used, p.length = &list{literal: l, next: p.used}, p.length+1
	if log, isPremise := s.premises[l]; isPremise {
		p.cost -= log
		s.enqueue(p, nil)
		return
	}
	for _, rule := range s.byHead.Items(l.Atom()) {
		s.enqueue(p, &list{literal: l, next: ancestors}, s.program.Body(s.program.Rules[rule])...)
	}
}

// queue is a heap ordered by descending probability, then by descending length.
type queue []partialProof

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(p any)   { *q = append(*q, p.(partialProof)) }

func (q queue) Less(i, j int) bool {
	if gap := q[i].cost + q[i].remainingCost - q[j].cost - q[j].remainingCost; math.Abs(gap) > tolerance.Rounding {
		return gap < 0
	}
	return q[i].length > q[j].length
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
