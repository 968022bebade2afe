package index

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// origin is a page whose outgoing links are being updated.
type origin struct {
	doc int64
	// The stored state.
	html, record, storedInexactTargets value.Value
	files                              []fileLink
	rows                               []linkRow
	// The computed state.
	blocks          []block
	text            []terms.Count
	pairs           []*pair
	inexactTargets  value.Value
	unresolvedCount int64
}

type fileLink struct {
	target, anchor string
	strength       value.Value
}

type linkRow struct {
	destination                  int64
	internal, external, strength value.Value
}

// pair contains the declarations and the stored state of the link from one page to another.
type pair struct {
	origin *origin
	linkRow
	// The declarations in the HTML of the origin and in imported files.
	declared          bool
	blocks            []int
	anchor            []terms.Count
	fileAnchors       []string
	fileAnchor        terms.Bag
	explicitStrengths []float64
	// The stored state.
	row    *linkRow
	record *linkRecord

	action linkAction
}

// linkAction is the change to apply to the row of link for a pair.
type linkAction uint8

const (
	actionNone         linkAction = iota // the row, or its absence, is unchanged
	actionKeepExternal                   // another tool set the strength
	actionCompute
	actionDelete
)

// collectPairs groups the links of o by destination, and selects the action for each pair. It is safe for concurrent
// use.
func (l *linker) collectPairs(o *origin, counter *terms.Counter) error {
	counter.Trim()
	limit := l.vocabulary.Len()
	html, err := unpackHTMLLinks(o.html, limit)
	if err != nil {
		return err
	}
	records, err := unpackLinkRecords(o.record, limit)
	if err != nil {
		return err
	}
	g := pairCollector{origin: o, addresses: l.addresses, byDestination: map[int64]*pair{}}
	o.blocks = html.blocks
	g.addDeclaredLinks(html.links)
	for i := range o.rows {
		g.ensurePair(o.rows[i].destination).row = &o.rows[i]
	}
	for i := range records {
		if replacement, moved := l.moved[records[i].destination]; moved {
			records[i].destination = replacement
		}
		if p := g.byDestination[records[i].destination]; p != nil {
			p.record = &records[i]
		}
	}
	slices.SortFunc(o.pairs, func(a, b *pair) int { return cmp.Compare(a.destination, b.destination) })
	for _, p := range o.pairs {
		p.action = l.selectAction(p)
		if len(p.blocks) == 0 && p.action != actionNone {
			p.fileAnchor = counter.Count(p.fileAnchors...)
		}
	}
	return nil
}

// pairCollector collects the pairs of one origin.
type pairCollector struct {
	*origin
	addresses     *Addresses
	byDestination map[int64]*pair
	out           packed.Writer
}

func (g *pairCollector) addDeclaredLinks(links []htmlLink) {
	for _, link := range links {
		if p := g.resolvePair(link.target); p != nil {
			p.blocks, p.anchor = append(p.blocks, link.blocks...), append(p.anchor, link.anchor...)
		}
	}
	for _, link := range g.files {
		if p := g.resolvePair(link.target); p != nil {
			p.fileAnchors = append(p.fileAnchors, link.anchor)
			if !link.strength.IsNull() {
				p.explicitStrengths = append(p.explicitStrengths, link.strength.Real())
			}
		}
	}
	g.inexactTargets = g.out.Finish()
}

// resolvePair returns the pair for the link target url, or nil if url does not resolve to another page.
func (g *pairCollector) resolvePair(url string) *pair {
	resolved := g.addresses.resolveDoc(url)
	if !resolved.exact {
		g.out.WriteText(url)
		g.out.WriteInt(value.Bool(resolved.found).Int())
		g.out.WriteInt(resolved.doc)
	}
	if !resolved.found {
		g.unresolvedCount++
		return nil
	}
	if resolved.doc == g.doc {
		return nil
	}
	p := g.ensurePair(resolved.doc)
	p.declared = true
	return p
}

func (g *pairCollector) ensurePair(destination int64) *pair {
	p := g.byDestination[destination]
	if p == nil {
		p = &pair{origin: g.origin, destination: destination}
		g.byDestination[destination], g.pairs = p, append(g.pairs, p)
	}
	return p
}

// isExternal reports whether another tool inserted the row.
func (p *pair) isExternal() bool {
	return p.row != nil && (p.record == nil || p.record.isExternal)
}

// isStale reports whether the inputs of p may have changed since it was recorded.
func (l *linker) isStale(p *pair) bool {
	return p.record == nil || l.restated[p.origin.doc] || l.reresolved[p.origin.doc] ||
		l.changedPages[p.destination] || p.row != nil && p.row.strength.IsNull()
}

func (l *linker) selectAction(p *pair) linkAction {
	_, exists := l.position(p.destination)
	switch {
	case !exists: // The destination of an external link may be inserted later.
		return actionNone
	case !p.declared && !p.isExternal():
		return actionDelete
	case p.row == nil && p.record != nil && !l.restated[p.origin.doc]: // Another tool deleted it.
		return actionNone
	case p.row != nil && !p.row.strength.IsNull() && (p.record == nil || p.record.strength != p.row.strength.Real()):
		return actionKeepExternal
	case l.isStale(p):
		return actionCompute
	}
	return actionNone
}
