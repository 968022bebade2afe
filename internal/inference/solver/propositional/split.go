package propositional

import (
	"cmp"
	"iter"
	"slices"

	"github.com/probrel/probrel/internal/graph"
)

// Subprogram is a program that answers a subset of its source's queries. It is valid until the next is yielded.
type Subprogram struct {
	*Ordered
	Slots []int32 // for each of Queries, its index in the source's Queries
}

// Parts yields the programs that share no atom. The probability of the evidence is the product of theirs.
func (p *Ordered) Parts() iter.Seq[Subprogram] {
	partition := graph.NewPartition(p.Atoms())
	for _, r := range p.Rules {
		for _, l := range p.Body(r) {
			partition.Union(r.Head, l.Atom())
		}
	}
	queries, evidence := p.groupLiterals(p.Queries, partition.Find), p.groupLiterals(p.Evidence, partition.Find)
	return func(yield func(Subprogram) bool) {
		extractor := NewExtractor(&p.Program)
		var partEvidence, partQueries []Literal
		for root := range int32(p.Atoms()) {
			partEvidence, partQueries = gatherLiterals(partEvidence[:0], p.Evidence, evidence.Items(root)), gatherLiterals(partQueries[:0], p.Queries, queries.Items(root))
			if len(partEvidence)+len(partQueries) > 0 && !yield(Subprogram{extractor.Extract(partEvidence, partQueries), queries.Items(root)}) {
				return
			}
		}
	}
}

// groupLiterals groups the indexes of literals by key, which maps an atom to an atom.
func (p *Ordered) groupLiterals(literals []Literal, key func(atom int32) int32) graph.Groups {
	return graph.GroupBy(p.Atoms(), func(add func(key, item int32)) {
		for i, l := range literals {
			add(key(l.Atom()), int32(i))
		}
	})
}

func gatherLiterals(out, literals []Literal, indexes []int32) []Literal {
	for _, i := range indexes {
		out = append(out, literals[i])
	}
	return out
}

// Cones yields programs that each contain all the evidence, one query, and the queries that it depends on. They
// overlap, but each may have a far lower treewidth than p.
func (p *Ordered) Cones() iter.Seq[Subprogram] {
	return func(yield func(Subprogram) bool) {
		slots := p.groupLiterals(p.Queries, func(atom int32) int32 { return atom })
		extractor, answered := NewExtractor(&p.Program), make([]bool, p.Atoms())
		descending := slices.SortedFunc(slices.Values(p.Queries), func(a, b Literal) int { return cmp.Compare(b, a) })
		var cone Subprogram
		for i, query := range descending {
			if answered[query.Atom()] {
				continue
			}
			cone = Subprogram{extractor.Extract(p.Evidence, descending[i:i+1]), cone.Slots[:0]}
			cone.Queries = cone.Queries[:0]
			for _, atom := range extractor.Origins {
				if answered[atom] {
					continue
				}
				answered[atom] = true
				for _, slot := range slots.Items(atom) {
					cone.Slots, cone.Queries = append(cone.Slots, slot), append(cone.Queries, extractor.Local(p.Queries[slot]))
				}
			}
			if !yield(cone) {
				return
			}
		}
	}
}

// AsEvidence converts a program with one query and no evidence into one whose evidence is that query. This prunes the
// worlds where the query is false, and the rules that read it.
func (p *Ordered) AsEvidence() *Program {
	goal := p.CloneForAppend()
	goal.Evidence, goal.Queries = p.Queries, nil
	goal.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(r Rule) bool {
		return slices.Contains(p.Body(r), Positive(p.Queries[0].Atom()))
	})
	return goal
}
