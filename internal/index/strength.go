package index

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// computeBatch computes the links of the origins in batch. SQL runs only between its two parallel phases.
func (l *linker) computeBatch(batch []*origin, counters []terms.Counter) error {
	collectRange := func(worker, from, to int) error {
		for _, o := range batch[from:to] {
			if err := l.collectPairs(o, &counters[worker]); err != nil {
				return err
			}
		}
		return nil
	}
	var err error
	if l.addresses.loader != nil { // Its lookups run SQL.
		err = collectRange(0, 0, len(batch))
	} else {
		err = parallel.ForRanges(l.db.Conn.Context(), len(batch), 32, collectRange)
	}
	if err != nil {
		return err
	}
	var pairs []*pair
	for _, o := range batch {
		for _, p := range o.pairs {
			if len(p.blocks) == 0 {
				p.anchor = l.vocabulary.Intern(p.fileAnchor)
			}
			if p.action == actionCompute {
				pairs = append(pairs, p)
			}
		}
	}
	if err := l.loadTexts(batch); err != nil {
		return err
	}
	return l.computeStrengths(pairs)
}

// loadTexts reads the terms of the origins that have a link with neither a block nor an anchor.
func (l *linker) loadTexts(batch []*origin) error {
	var origins []*origin
	var docs []int64
	for _, o := range batch {
		if slices.ContainsFunc(o.pairs, (*pair).needsText) {
			origins, docs = append(origins, o), append(docs, o.doc)
		}
	}
	bodies, err := l.bodies.get(l.db, docs)
	if err != nil {
		return err
	}
	return parallel.For(l.db.Conn.Context(), len(origins), func(_, i int) (err error) {
		origins[i].text, err = unpackVector(bodies[i], nil, l.vocabulary.Len())
		return err
	})
}

func (p *pair) needsText() bool {
	return p.action == actionCompute && len(p.blocks) == 0 && len(p.explicitStrengths) == 0 && len(p.anchor) == 0
}

// computeStrengths processes pairs by destination, so that the terms of each destination are unpacked once.
func (l *linker) computeStrengths(pairs []*pair) error {
	type inlink struct {
		destination int64
		*pair
	}
	inlinks := make([]inlink, len(pairs))
	for i, p := range pairs {
		inlinks[i] = inlink{p.destination, p}
	}
	slices.SortFunc(inlinks, func(a, b inlink) int { return cmp.Compare(a.destination, b.destination) })
	docs := make([]int64, len(inlinks))
	for i, link := range inlinks {
		docs[i] = link.destination
	}
	bodies, err := l.bodies.get(l.db, docs)
	if err != nil {
		return err
	}
	return parallel.ForRanges(l.db.Conn.Context(), len(inlinks), 256, func(_, from, to int) (err error) {
		var counts []terms.Count
		var destination page.Profile
		for i := from; i < to; i++ {
			if i == from || docs[i] != docs[i-1] {
				counts, err = unpackVector(bodies[i], counts[:0], l.vocabulary.Len())
				if err != nil {
					return err
				}
				destination = page.NewProfile(counts)
			}
			inlinks[i].computeStrength(destination)
		}
		return nil
	})
}

// computeStrength computes the strength of p from its blocks, or else its anchor text, or else the text of its origin.
// Explicit strengths from files take precedence.
func (p *pair) computeStrength(destination page.Profile) {
	switch {
	case len(p.blocks) > 0:
		slices.Sort(p.blocks)
		p.blocks = slices.Compact(p.blocks)
		var internal, external float64
		for _, b := range p.blocks {
			internal += p.origin.blocks[b].internal
			external += page.ExternalCoherence(p.origin.blocks[b].terms, destination)
		}
		internal, external = internal/float64(len(p.blocks)), external/float64(len(p.blocks))
		p.internal, p.external, p.strength = value.Real(internal), value.Real(external), value.Real(page.ProbRel(internal, external))
	case p.needsText():
		p.external = value.Real(page.ExternalCoherence(p.origin.text, destination))
		p.strength = p.external
	case len(p.anchor) > 0:
		p.external = value.Real(page.ExternalCoherence(p.anchor, destination))
		p.strength = p.external
	}
	if len(p.explicitStrengths) > 0 {
		sum := 0.0
		for _, strength := range p.explicitStrengths {
			sum += strength
		}
		p.strength = value.Real(sum / float64(len(p.explicitStrengths)))
	}
}
