package propositional

import (
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/logspace"
)

// Simplify returns a smaller program with the same answers and the same probability of its
// evidence. No body repeats an atom, or reads its own head.
func (p *Program) Simplify(meter *budget.Meter) (*Ordered, error) {
	return p.simplify(meter, logspace.Probability.And)
}

// SimplifyForMaximum is Simplified for weights from logspace.ScaleToMaximum. It preserves the most probable worlds.
func (p *Program) SimplifyForMaximum(meter *budget.Meter) (*Ordered, error) {
	return p.simplify(meter, logspace.Probability.MaxAnd)
}

// conjunction combines the weights of two independent events into those of the event that both occur.
type conjunction func(a, b logspace.Probability) logspace.Probability

func (p *Program) simplify(meter *budget.Meter, and conjunction) (*Ordered, error) {
	// Another round runs only if this one removed at least 1/minGainDivisor of the program.
	const minGainDivisor = 8
	for before := p.Prune(); ; {
		rewritten, err := rewriteProgram(meter, before, and)
		if err != nil {
			return nil, err
		}
		after := rewritten.Prune()
		if after.Size() >= before.Size()-before.Size()/minGainDivisor || len(after.literals) == 0 {
			return after, nil
		}
		before = after
	}
}

// bounds is a three-valued Algebra: a set contains no world, some worlds or all worlds.
type bounds struct{}

const (
	inNone uint8 = 0
	inSome uint8 = 1
	inAll  uint8 = 3
)

func (bounds) And(a, b uint8) uint8             { return a & b }
func (bounds) Not(a uint8) uint8                { return [...]uint8{inNone: inAll, inSome: inSome, inAll: inNone}[a] }
func (bounds) Event(logspace.Probability) uint8 { return inSome }

// rewriter makes one round of simplification, atom by atom in order.
type rewriter struct {
	and         conjunction
	in          *Ordered
	out         Program
	replacement []Literal // by atom: the literal that replaces it in rule bodies
	observed    []Literal // by atom: the evidence on it, or 0
	reads       []int32
	// private stores, for a fact that only one rule reads, the index of its rule in out plus one.
	private []int32
}

func rewriteProgram(meter *budget.Meter, p *Ordered, and conjunction) (*Program, error) {
	n := p.Atoms()
	w := rewriter{and: and, in: p, replacement: make([]Literal, n), observed: make([]Literal, n), reads: make([]int32, n), private: make([]int32, n)}
	w.out = Program{lastAtom: p.lastAtom, Rules: make([]Rule, 0, len(p.Rules)), literals: make([]Literal, 0, len(p.literals))}
	if err := w.findConstants(meter); err != nil {
		return nil, err
	}
	for _, l := range p.literals {
		w.reads[l.Atom()]++
	}
	for _, l := range p.Queries {
		w.reads[l.Atom()] += 2
	}
	for atom := int32(1); atom <= p.lastAtom; atom++ {
		if w.replacement[atom].Atom() != 0 || w.observed[atom] != 0 {
			w.rewriteAtom(atom)
		}
	}
	w.out.Queries = make([]Literal, len(p.Queries))
	for i, l := range p.Queries {
		w.out.Queries[i] = l.Substitute(w.replacement[l.Atom()])
	}
	return &w.out, nil
}

// findConstants replaces the atoms that are true in every world or in none, and then the observed atoms, by constants.
func (w *rewriter) findConstants(meter *budget.Meter) error {
	evaluator := Evaluator[uint8]{Algebra: bounds{}}
	evaluator.Load(w.in)
	if err := evaluator.Run(meter); err != nil {
		return err
	}
	for atom, value := range evaluator.values {
		w.replacement[atom] = [...]Literal{inNone: False, inSome: Positive(int32(atom)), inAll: True}[value]
	}
	for _, l := range w.in.Evidence {
		switch l.Substitute(w.replacement[l.Atom()]) {
		case False:
			return logspace.ErrImpossible
		case l:
			if l != True {
				w.replacement[l.Atom()], w.observed[l.Atom()] = l.Substitute(True), l
			}
		}
	}
	return nil
}

func (w *rewriter) rewriteAtom(atom int32) {
	first := len(w.out.Rules)
	for _, r := range w.in.GetRules(atom) {
		w.rewriteRule(r)
	}
	w.mergeEqualBodies(first)
	rules := w.out.Rules[first:]
	switch {
	case w.observed[atom].Negated():
		w.addNegativeEvidence(rules)
	case w.observed[atom] != 0:
		w.addPositiveEvidence(atom, rules)
	case len(rules) == 0:
		w.replacement[atom] = False
	case len(rules) == 1:
		switch body := w.out.Body(rules[0]); {
		case rules[0].Certain() && len(body) == 0:
			w.replacement[atom] = True
		case rules[0].Certain() && len(body) == 1:
			w.replacement[atom] = body[0]
		case len(body) == 0 && w.reads[atom] == 1 && !w.in.IsRecursive(atom):
			w.private[atom] = int32(first + 1)
		}
	}
}

// rewriteRule copies r if it can fire, with its private facts folded into its probability.
func (w *rewriter) rewriteRule(r Rule) {
	start := len(w.out.literals)
	for _, l := range w.in.Body(r) {
		atom := l.Atom()
		switch fact := w.private[atom] - 1; {
		case fact >= 0 && l.Negated():
			r.Probability = w.and(r.Probability, w.out.Rules[fact].Not())
		case fact >= 0:
			r.Probability = w.and(r.Probability, w.out.Rules[fact].Probability)
		case w.observed[atom] == l && l != True && w.in.IsSameCycle(atom, r.Head):
			// An observed atom must not prove itself.
			w.out.literals = append(w.out.literals, l)
		case l.Substitute(w.replacement[atom]) != True:
			w.out.literals = append(w.out.literals, l.Substitute(w.replacement[atom]))
		}
	}
	slices.Sort(w.out.literals[start:])
	body := slices.Compact(w.out.literals[start:])
	if r.Yes == logspace.Zero || isUnsatisfiable(Positive(r.Head), body) {
		w.out.literals = w.out.literals[:start]
		return
	}
	w.out.literals = w.out.literals[:start+len(body)]
	w.out.Rules = append(w.out.Rules, Rule{r.Probability, r.Head, int32(start), int32(len(w.out.literals))})
}

// isUnsatisfiable reports whether the sorted body can never derive head.
func isUnsatisfiable(head Literal, body []Literal) bool {
	for i, l := range body {
		if l == False || l == head || i > 0 && body[i-1] == l.Not() {
			return true
		}
	}
	return false
}

// mergeEqualBodies combines the rules with equal bodies among those from index first on, which have the same head.
func (w *rewriter) mergeEqualBodies(first int) {
	rules := w.out.Rules[first:]
	if len(rules) < 2 {
		return
	}
	byBody := func(a, b Rule) int { return slices.Compare(w.out.Body(a), w.out.Body(b)) }
	slices.SortFunc(rules, byBody)
	merged := rules[:1]
	for _, r := range rules[1:] {
		if last := &merged[len(merged)-1]; byBody(*last, r) == 0 {
			last.Probability = w.and(last.Not(), r.Not()).Not()
		} else {
			merged = append(merged, r)
		}
	}
	if merged[0].Certain() && len(w.out.Body(merged[0])) == 0 {
		merged = merged[:1]
	}
	w.out.Rules = w.out.Rules[:first+len(merged)]
}

// addNegativeEvidence converts the evidence that an atom is false into separate evidence against each of its rules.
func (w *rewriter) addNegativeEvidence(rules []Rule) {
	for i, r := range rules {
		head := w.out.NewAtom()
		rules[i].Head = head.Atom()
		if body := w.out.Body(r); r.Certain() && len(body) == 1 {
			head = body[0]
		}
		w.out.Evidence = append(w.out.Evidence, head.Not())
	}
}

// addPositiveEvidence adds the evidence that atom is true, and pushes it down to the body if atom has only one rule.
func (w *rewriter) addPositiveEvidence(atom int32, rules []Rule) {
	w.out.Evidence = append(w.out.Evidence, Positive(atom))
	if len(rules) == 1 && !w.in.IsRecursive(atom) {
		w.out.Evidence = append(w.out.Evidence, w.out.Body(rules[0])...)
		rules[0].end = rules[0].start
	}
}
