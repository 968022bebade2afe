package reference

import (
	"cmp"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tolerance"
)

const maxWorlds = 1 << 14

// variable is a discrete random variable. probs has the probability of each outcome; the remainder is "none of them".
type variable struct{ probs []float64 }

// event is an outcome of a variable. The zero event is certain.
type event struct {
	variable *variable
	outcome  int
}

func (v *variable) add(prob float64) event {
	v.probs = append(v.probs, prob)
	return event{v, len(v.probs) - 1}
}

// listOutcomeProbabilities appends the probability of no outcome.
func (v *variable) listOutcomeProbabilities() []float64 {
	total := 0.0
	for _, p := range v.probs {
		total += p
	}
	if isOne(total) && (len(v.probs) > 1 || total >= 1-tolerance.Complement) {
		return v.probs
	}
	if total > 1 {
		raiseError("exclusive events total %v", total)
	}
	return append(slices.Clone(v.probs), 1-total)
}

// atom is true in a world if one of its proofs is. A score has no proofs.
type atom struct {
	args   []value.Value
	level  int // an atom is negated only at higher levels
	proofs []proof
	score  float64
}

type proof struct {
	event event
	body  []literal
}

type literal struct {
	atom   *atom
	isTrue bool
}

func isOne(x float64) bool { return math.Abs(x-1) <= tolerance.Rounding }

func isScore(x float64) bool { return x < 0 || x > 1 && !isOne(x) }

// computeValue is the atom's score, or its probability given the evidence.
func (a *atom) computeValue(evidence []literal) float64 {
	if a.score != 0 {
		return a.score
	}
	return computeProbability(append([]literal{{a, true}}, evidence...)) / computeProbability(evidence)
}

// computeProbability sums the probabilities of the worlds that satisfy all literals.
func computeProbability(literals []literal) float64 {
	atoms, variables := findAncestors(literals)
	w := world{outcomes: map[*variable]int{}, truth: map[*atom]bool{}}
	var visit func(variables []*variable) float64
	visit = func(variables []*variable) (total float64) {
		if len(variables) == 0 {
			w.derive(atoms)
			if w.satisfies(literals) {
				return 1
			}
			return 0
		}
		for outcome, p := range variables[0].listOutcomeProbabilities() {
			if p > 0 {
				w.outcomes[variables[0]] = outcome
				total += p * visit(variables[1:])
			}
		}
		return total
	}
	return visit(variables)
}

// findAncestors returns the atoms and variables that literals depend on, with the atoms sorted by level.
func findAncestors(literals []literal) (atoms []*atom, variables []*variable) {
	worlds := 1
	for queue := slices.Clone(literals); len(queue) > 0; queue = queue[1:] {
		if slices.Contains(atoms, queue[0].atom) {
			continue
		}
		atoms = append(atoms, queue[0].atom)
		for _, p := range queue[0].atom.proofs {
			queue = append(queue, p.body...)
			if v := p.event.variable; v != nil && !slices.Contains(variables, v) {
				variables = append(variables, v)
				worlds *= len(v.listOutcomeProbabilities())
				if worlds > maxWorlds {
					panic(failure{errTooBig})
				}
			}
		}
	}
	slices.SortStableFunc(atoms, func(a, b *atom) int { return cmp.Compare(a.level, b.level) })
	return atoms, variables
}

type world struct {
	outcomes map[*variable]int
	truth    map[*atom]bool
}

// derive finds the least model, a level at a time.
func (w world) derive(atoms []*atom) {
	clear(w.truth)
	for len(atoms) > 0 {
		n := 0
		for n < len(atoms) && atoms[n].level == atoms[0].level {
			n++
		}
		for trueCount := -1; trueCount != len(w.truth); {
			trueCount = len(w.truth)
			for _, a := range atoms[:n] {
				if !w.truth[a] && slices.ContainsFunc(a.proofs, w.proves) {
					w.truth[a] = true
				}
			}
		}
		atoms = atoms[n:]
	}
}

func (w world) proves(p proof) bool {
	return w.outcomes[p.event.variable] == p.event.outcome && w.satisfies(p.body)
}

func (w world) satisfies(literals []literal) bool {
	return !slices.ContainsFunc(literals, func(l literal) bool { return w.truth[l.atom] != l.isTrue })
}
