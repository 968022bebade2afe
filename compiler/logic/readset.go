package logic

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// A readSet is the set of uncertain events that a formula may depend on. Formulas with disjoint read sets are
// independent.
type readSet struct {
	// accesses is keyed by the event source: a relation, a weighted clause or a choice.
	accesses map[any][]access
	// isUnbounded is set above maxSources. Such a read set overlaps every other non-empty one.
	isUnbounded bool
	// opaqueSources lists the relations with an OpaqueDependence, even if isUnbounded is set.
	opaqueSources []*Relation
}

// An access selects events of one source. Each term is a variable, a constant, or nil for any value.
// In a relation's read set, a variable is a column index.
type access []any

// maxAccesses bounds the accesses to one source. Beyond it, all the source's events count as read, which is
// conservative.
const maxAccesses = 64

// maxSources prevents quadratic time and memory on a long chain of weighted rules.
const maxSources = 1000

func (f *readSet) isEmpty() bool { return !f.isUnbounded && len(f.accesses) == 0 }

func (f *readSet) add(source any, terms access) {
	if f.isUnbounded || len(f.accesses) > maxSources {
		f.accesses, f.isUnbounded = nil, true
		return
	}
	if f.accesses == nil {
		f.accesses = map[any][]access{}
	}
	existing := f.accesses[source]
	if len(existing) >= maxAccesses {
		f.accesses[source] = []access{make(access, len(terms))}
	} else if !slices.ContainsFunc(existing, func(other access) bool { return slices.Equal(other, terms) }) {
		f.accesses[source] = append(existing, terms)
	}
}

// include adds other's accesses, with each term that is not a constant renamed.
func (f *readSet) include(other *readSet, rename func(term any) any) {
	f.opaqueSources = plan.SetUnion(f.opaqueSources, other.opaqueSources...)
	if other.isUnbounded {
		f.accesses, f.isUnbounded = nil, true
	}
	for source, accesses := range other.accesses {
		for _, terms := range accesses {
			renamed := slices.Clone(terms)
			for i, term := range terms {
				if _, isConstant := term.(syntax.Const); term != nil && !isConstant {
					renamed[i] = rename(term)
				}
			}
			f.add(source, renamed)
		}
	}
}

func keepTerm(term any) any { return term }

// normalizeTerm removes the source position of expression, so that equal terms compare equal with ==.
func normalizeTerm(expression syntax.Expr) any {
	if constant, ok := expression.(syntax.Const); ok {
		return syntax.Const{Value: constant.Value.Key()}
	}
	return expression.(syntax.Var).Name
}

func normalizeTerms(expressions []syntax.Expr) access {
	terms := make(access, len(expressions))
	for i, expression := range expressions {
		terms[i] = normalizeTerm(expression)
	}
	return terms
}

// unifiesWith reports whether a and b may select the same event.
func (a access) unifiesWith(b access) bool {
	for i := range a {
		_, leftConstant := a[i].(syntax.Const)
		_, rightConstant := b[i].(syntax.Const)
		if leftConstant && rightConstant && a[i] != b[i] {
			return false
		}
	}
	return true
}

// hasUnifyingPair reports whether test is true for some pair of accesses that may select the same event.
func (f *readSet) hasUnifyingPair(other *readSet, test func(a, b access) bool) bool {
	if f.isUnbounded || other.isUnbounded {
		return !f.isEmpty() && !other.isEmpty()
	}
	for source, accesses := range f.accesses {
		for _, a := range accesses {
			if slices.ContainsFunc(other.accesses[source], func(b access) bool { return a.unifiesWith(b) && test(a, b) }) {
				return true
			}
		}
	}
	return false
}

func (f *readSet) overlaps(other *readSet) bool {
	return f.hasUnifyingPair(other, func(_, _ access) bool { return true })
}

// isSeparatedBy reports whether different values of the variable read different events.
func (f *readSet) isSeparatedBy(variable string) bool {
	return !f.hasUnifyingPair(f, func(a, b access) bool {
		for i := range a {
			if a[i] == variable && b[i] == variable {
				return false
			}
		}
		return true
	})
}

func (r *Relation) getReadSet() *readSet {
	if r.cachedReadSet != nil {
		return r.cachedReadSet
	}
	reads := &readSet{}
	switch {
	case r.Cycle != nil:
		computeCycleReadSet(r.Cycle, reads)
	case r.Events == nil:
		for _, clause := range r.Clauses {
			reads.include(clause.computeHeadReadSet(), keepTerm)
		}
	case !r.Events.Certain:
		columns := plan.MakeSequence(len(r.Columns))
		if r.Disjoint {
			columns = r.Block
		}
		terms := make(access, len(columns))
		for i, column := range columns {
			terms[i] = column
		}
		reads.add(r, terms)
		if r.Opaque != nil {
			reads.opaqueSources = []*Relation{r}
		}
	}
	r.cachedReadSet = reads
	return reads
}

// computeCycleReadSet gives all relations of cycle one read set, in which no argument separates events.
func computeCycleReadSet(cycle []*Relation, reads *readSet) {
	for _, relation := range cycle {
		relation.cachedReadSet = &readSet{}
	}
	for _, relation := range cycle {
		for _, clause := range relation.Clauses {
			reads.include(clause.computeHeadReadSet(), func(any) any { return nil })
		}
	}
	for _, relation := range cycle {
		relation.cachedReadSet = reads
	}
}

// computeHeadReadSet returns the clause's read set in terms of the column indexes of its head.
func (c *Clause) computeHeadReadSet() *readSet {
	reads := &readSet{}
	reads.include(computeReadSet(c.listConjuncts()), func(variable any) any {
		if column := plan.FindPosition(c.Head, variable.(string)); column >= 0 {
			return column
		}
		return nil
	})
	return reads
}

func computeReadSet(conjuncts []conjunct) *readSet {
	reads := &readSet{}
	for _, c := range conjuncts {
		switch {
		case c.atom.Relation != nil:
			reads.include(c.atom.Relation.getReadSet(), func(column any) any { return normalizeTerm(c.atom.Args[column.(int)]) })
		case c.weight != nil && c.clause.Choice != nil:
			reads.add(c.clause.Choice, nil)
		case c.weight != nil:
			reads.add(c.clause, normalizeTerms(c.instance))
		}
	}
	return reads
}
