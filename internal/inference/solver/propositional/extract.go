package propositional

import (
	"github.com/probrel/probrel/internal/graph"
)

// Extractor copies the subprogram that some literals depend on, in time proportional to its size. It uses Tarjan's
// algorithm for strongly connected components, with an explicit stack.
type Extractor struct {
	source *Program
	byHead graph.Groups
	low    []int32 // by source atom: 0 until it is visited
	local  []int32 // by source atom: its number in out, or 0
	// Origins gives, for each atom of the last extract, its number in the source.
	Origins []int32
	open    []int32
	frames  []frame
	visits  int32
	out     Ordered
}

type frame struct {
	atom, visit   int32
	rule, literal int32 // the next to visit
	cyclic        bool
}

// NewExtractor indexes a program, which must not change afterwards.
func NewExtractor(p *Program) *Extractor {
	return &Extractor{source: p, byHead: p.RulesByHead(), low: make([]int32, p.Atoms()), local: make([]int32, p.Atoms())}
}

// RulesByHead groups the rule indexes by head atom.
func (p *Program) RulesByHead() graph.Groups {
	return graph.GroupBy(p.Atoms(), func(add func(key, item int32)) {
		for i, r := range p.Rules {
			add(r.Head, int32(i))
		}
	})
}

// Prune returns the subprogram that the evidence and queries of p depend on.
func (p *Program) Prune() *Ordered {
	e := NewExtractor(p)
	e.out.Rules, e.out.literals = make([]Rule, 0, len(p.Rules)), make([]Literal, 0, len(p.literals))
	out := *e.Extract(p.Evidence, p.Queries)
	return &out
}

// Extract returns the subprogram needed to answer queries conditioned on evidence. It is valid until the next call.
func (e *Extractor) Extract(evidence, queries []Literal) *Ordered {
	for _, atom := range e.Origins {
		e.low[atom], e.local[atom] = 0, 0
	}
	out := &e.out
	e.Origins, e.visits = append(e.Origins[:0], 0), 0
	out.Rules, out.literals = out.Rules[:0], out.literals[:0]
	out.firstRule, out.cycle = append(out.firstRule[:0], 0, 0), append(out.cycle[:0], 0)
	out.Evidence, out.Queries = e.extractRoots(out.Evidence[:0], evidence), e.extractRoots(out.Queries[:0], queries)
	out.lastAtom = int32(len(e.Origins) - 1)
	return out
}

// Local translates the source literal l to the last extract, which must contain it.
func (e *Extractor) Local(l Literal) Literal { return l.Substitute(Positive(e.local[l.Atom()])) }

func (e *Extractor) extractRoots(out, roots []Literal) []Literal {
	for _, root := range roots {
		if atom := root.Atom(); atom != 0 && e.low[atom] == 0 {
			e.searchComponents(atom)
		}
		out = append(out, e.Local(root))
	}
	return out
}

func (e *Extractor) pushAtom(atom int32) {
	e.visits++
	e.low[atom] = e.visits
	e.open = append(e.open, atom)
	e.frames = append(e.frames, frame{atom: atom, visit: e.visits})
}

func (e *Extractor) searchComponents(root int32) {
	for e.pushAtom(root); len(e.frames) > 0; {
		f := &e.frames[len(e.frames)-1]
		if next := e.findNextUnvisited(f); next != 0 {
			e.pushAtom(next)
			continue
		}
		if e.low[f.atom] == f.visit {
			e.emitComponent(f.atom, f.cyclic)
		}
		e.frames = e.frames[:len(e.frames)-1]
	}
}

// findNextUnvisited returns the next unvisited atom that f.atom reads, or 0. The next call examines that atom again.
func (e *Extractor) findNextUnvisited(f *frame) int32 {
	for rules := e.byHead.Items(f.atom); int(f.rule) < len(rules); f.rule, f.literal = f.rule+1, 0 {
		for body := e.source.Body(e.source.Rules[rules[f.rule]]); int(f.literal) < len(body); f.literal++ {
			switch atom := body[f.literal].Atom(); {
			case atom == 0 || e.local[atom] != 0:
			case e.low[atom] == 0:
				return atom
			default:
				e.low[f.atom], f.cyclic = min(e.low[f.atom], e.low[atom]), true
			}
		}
	}
	return 0
}

// emitComponent numbers the component whose first visited atom is root, and copies its rules.
func (e *Extractor) emitComponent(root int32, cyclic bool) {
	out, first := &e.out, int32(len(e.Origins))
	cycle := int32(0)
	if cyclic {
		cycle = first
	}
	for e.local[root] == 0 {
		atom := e.open[len(e.open)-1]
		e.open, e.local[atom] = e.open[:len(e.open)-1], int32(len(e.Origins))
		e.Origins, out.cycle = append(e.Origins, atom), append(out.cycle, cycle)
	}
	for _, atom := range e.Origins[first:] {
		for _, i := range e.byHead.Items(atom) {
			r, start := e.source.Rules[i], int32(len(out.literals))
			for _, l := range e.source.Body(r) {
				out.literals = append(out.literals, e.Local(l))
			}
			out.Rules = append(out.Rules, Rule{r.Probability, e.local[atom], start, int32(len(out.literals))})
		}
		out.firstRule = append(out.firstRule, int32(len(out.Rules)))
	}
}
