package syntax

import "iter"

// DefinedNames yields the predicate of each use statement, fact and rule, with repetitions.
func (p *Program) DefinedNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, use := range p.Uses {
			if !yield(use.Predicate) {
				return
			}
		}
		for i := range p.Facts {
			if !yield(p.Facts[i].Predicate) {
				return
			}
		}
		for _, rule := range p.Rules {
			if !yield(rule.Head.Predicate) {
				return
			}
		}
	}
}
