package propositional

import (
	"slices"

	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/logspace"
)

// Algebra is a representation of sets of possible worlds. The zero T is the empty set.
type Algebra[T comparable] interface {
	And(a, b T) T
	Not(a T) T
	// Event returns the worlds where a new independent event happens.
	Event(probability logspace.Probability) T
}

// Evaluator computes the worlds where each atom is true, as a least fixpoint stratum by stratum.
type Evaluator[T comparable] struct {
	Algebra[T]
	program *Ordered
	values  []T
	events  []event[T] // by rule
	readers graph.Groups
	queue   []int32
	queued  []bool
}

// event is created when its rule first applies.
type event[T any] struct {
	worlds  T
	created bool
}

// Load sets the program to p, and reuses the buffers of the previous one.
func (e *Evaluator[T]) Load(p *Ordered) {
	e.program = p
	e.values, e.events = resizeSlice(e.values, p.Atoms()), resizeSlice(e.events, len(p.Rules))
	if slices.Max(p.cycle) == 0 {
		return
	}
	e.queued = resizeSlice(e.queued, p.Atoms())
	e.readers = graph.GroupBy(p.Atoms(), func(add func(key, item int32)) {
		for i, r := range p.Rules {
			for _, l := range p.Body(r) {
				if p.IsSameCycle(r.Head, l.Atom()) {
					add(l.Atom(), int32(i))
				}
			}
		}
	})
}

func resizeSlice[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Run evaluates the program with new events.
func (e *Evaluator[T]) Run(meter *budget.Meter) error {
	p := e.program
	clear(e.values)
	clear(e.events)
	clear(e.queued)
	e.values[0], e.queue = e.Not(e.values[0]), e.queue[:0]
	for atom := int32(1); atom <= p.lastAtom; atom++ {
		for rule := p.firstRule[atom]; rule < p.firstRule[atom+1]; rule++ {
			e.fireRule(rule)
		}
		if err := meter.AddSteps(len(p.GetRules(atom))); err != nil {
			return err
		}
		if p.IsRecursive(atom) && (atom == p.lastAtom || !p.IsSameCycle(atom, atom+1)) {
			if err := e.runFixpoint(meter); err != nil {
				return err
			}
		}
	}
	return nil
}

// Value returns the worlds where l is true.
func (e *Evaluator[T]) Value(l Literal) T {
	if l.Negated() {
		return e.Not(e.values[l.Atom()])
	}
	return e.values[l.Atom()]
}

// All returns the worlds where all the literals are true.
func (e *Evaluator[T]) All(literals []Literal) T {
	worlds := e.values[0]
	for _, l := range literals {
		worlds = e.And(worlds, e.Value(l))
	}
	return worlds
}

func (e *Evaluator[T]) fireRule(rule int32) {
	var empty T
	r := e.program.Rules[rule]
	worlds := e.All(e.program.Body(r))
	if worlds == empty || r.Yes == logspace.Zero {
		return
	}
	if !r.Certain() {
		if !e.events[rule].created {
			e.events[rule] = event[T]{e.Event(r.Probability), true}
		}
		worlds = e.And(worlds, e.events[rule].worlds)
	}
	before := e.values[r.Head]
	e.values[r.Head] = e.Not(e.And(e.Not(before), e.Not(worlds)))
	if e.values[r.Head] != before && e.program.IsRecursive(r.Head) && !e.queued[r.Head] {
		e.queue, e.queued[r.Head] = append(e.queue, r.Head), true
	}
}

// runFixpoint fires the rules of a cycle until no value changes.
func (e *Evaluator[T]) runFixpoint(meter *budget.Meter) error {
	for next := 0; next < len(e.queue); next++ { //nolint:intrange // the queue grows
		atom := e.queue[next]
		e.queued[atom] = false
		for _, rule := range e.readers.Items(atom) {
			e.fireRule(rule)
		}
		if err := meter.AddSteps(len(e.readers.Items(atom))); err != nil {
			return err
		}
	}
	e.queue = e.queue[:0]
	return nil
}
