// Package propositional represents ground stratified programs whose rules each fire with an independent probability,
// and implements their structural transformations: ordering, pruning, simplification and splitting.
package propositional

import (
	"slices"

	"github.com/probrel/probrel/internal/logspace"
)

// Literal is an atom or its negation.
type Literal int32

// Atom 0 is in every program, has no rules, and is always true.
const (
	True  Literal = 0
	False Literal = 1
)

// Positive returns the positive literal of atom.
func Positive(atom int32) Literal { return Literal(atom << 1) }

// Atom returns the number of the literal's atom.
func (l Literal) Atom() int32 { return int32(l >> 1) }

// Negated reports whether l is a negative literal.
func (l Literal) Negated() bool { return l&1 != 0 }

// Not returns the opposite literal.
func (l Literal) Not() Literal { return l ^ 1 }

// Substitute returns other, negated if l is negated.
func (l Literal) Substitute(other Literal) Literal { return other ^ l&1 }

// Rule derives its head with its probability in the worlds where its body is true. A rule with no body is a fact.
type Rule struct {
	logspace.Probability
	Head       int32
	start, end int32
}

// Certain reports whether the rule always fires.
func (r Rule) Certain() bool { return r.No == logspace.Zero }

// Program is a set of rules with evidence and queries. The zero value is empty.
type Program struct {
	Rules    []Rule
	Evidence []Literal
	Queries  []Literal
	literals []Literal
	lastAtom int32
}

// NewAtom adds an atom, which is false until a rule derives it.
func (p *Program) NewAtom() Literal {
	p.lastAtom++
	return Positive(p.lastAtom)
}

// Atoms returns the number of atoms, atom 0 included.
func (p *Program) Atoms() int { return int(p.lastAtom) + 1 }

// Add adds a rule. The head is positive, and the body is copied.
func (p *Program) Add(head Literal, probability logspace.Probability, body ...Literal) {
	start := int32(len(p.literals))
	p.literals = append(p.literals, body...)
	p.Rules = append(p.Rules, Rule{probability, head.Atom(), start, int32(len(p.literals))})
}

// Body returns the literals of one of the program's rules.
func (p *Program) Body(r Rule) []Literal { return p.literals[r.start:r.end] }

// Size is the number of rules and literals.
func (p *Program) Size() int { return len(p.Rules) + len(p.literals) }

// Events returns the number of uncertain rules.
func (p *Program) Events() int {
	events := 0
	for _, r := range p.Rules {
		if !r.Certain() {
			events++
		}
	}
	return events
}

// CloneForAppend returns a shallow copy of p that can be appended to without modifying p.
func (p *Program) CloneForAppend() *Program {
	return &Program{slices.Clip(p.Rules), slices.Clip(p.Evidence), slices.Clip(p.Queries), slices.Clip(p.literals), p.lastAtom}
}

// Ordered is a program whose atoms come after those they read, apart from cycles, whose atoms are
// adjacent. Its rules are sorted by head.
type Ordered struct {
	Program
	firstRule []int32
	cycle     []int32 // by atom: the first atom of its cycle, or 0
}

// GetRules returns the rules that derive an atom.
func (p *Ordered) GetRules(atom int32) []Rule { return p.Rules[p.firstRule[atom]:p.firstRule[atom+1]] }

// IsRecursive reports whether an atom is on a cycle.
func (p *Ordered) IsRecursive(atom int32) bool { return p.cycle[atom] != 0 }

// IsSameCycle reports whether two atoms depend on each other.
func (p *Ordered) IsSameCycle(a, b int32) bool { return p.cycle[a] != 0 && p.cycle[a] == p.cycle[b] }
