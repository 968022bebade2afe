package page

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/index/weburl"
)

// Counted contains the term counts and links of one page. The external coherence of the links also requires the counts
// of their destinations.
type Counted struct {
	// Body counts Page.Text.
	Body terms.Bag
	// Blocks has an entry for each of Page.Blocks. Only the entries that an Outlink refers to are set.
	Blocks []CountedBlock
	// Outlinks has one entry for each destination, in order of first occurrence.
	Outlinks []Outlink
}

// CountedBlock contains the term counts and internal coherence of a block that contains a link.
type CountedBlock struct {
	Terms    terms.Bag
	Internal float64
}

// Outlink aggregates the links of a page to one destination.
type Outlink struct {
	// Destination is a weburl.ComputeKey.
	Destination string
	// Anchor contains the anchor texts of the links, one per line.
	Anchor string
	// Blocks lists the indexes of the distinct blocks that contain the links.
	Blocks []int
	// Internal is the mean internal coherence of those blocks.
	Internal float64
}

// Count counts the terms of the page and resolves its links against url. Links to url itself are omitted.
func (p *Page) Count(url string, counter *terms.Counter) Counted {
	ids := make([]uint32, 0, len(p.Text)/5)
	starts := make([]int, len(p.Blocks)+1)
	for i, block := range p.Blocks {
		ids = counter.AppendIDs(ids, block)
		starts[i+1] = len(ids)
	}
	counted := Counted{Body: counter.CountIDs(ids), Outlinks: p.resolveOutlinks(url)}
	if len(counted.Outlinks) == 0 {
		return counted
	}
	sorted := slices.Clone(counted.Body.Counts)
	terms.Sort(sorted)
	profile := NewProfile(sorted)
	counted.Blocks = make([]CountedBlock, len(p.Blocks))
	for i := range counted.Outlinks {
		link := &counted.Outlinks[i]
		for _, b := range link.Blocks {
			block := &counted.Blocks[b]
			if block.Terms.Counts == nil {
				block.Terms = counter.CountIDs(ids[starts[b]:starts[b+1]])
				block.Internal = InternalCoherence(block.Terms.Counts, profile)
			}
			link.Internal += block.Internal
		}
		link.Internal /= float64(len(link.Blocks))
	}
	return counted
}

func (p *Page) resolveOutlinks(url string) []Outlink {
	base, self := weburl.NewBase(url, p.Base), weburl.ComputeKey(url)
	outlinks := make([]Outlink, 0, len(p.Links))
	anchors := make([][]string, 0, len(p.Links))
	indexByDestination := make(map[string]int, len(p.Links))
	for _, link := range p.Links {
		destination, ok := base.Resolve(link.Href)
		if !ok || destination == self {
			continue
		}
		i, seen := indexByDestination[destination]
		if !seen {
			i, indexByDestination[destination] = len(outlinks), len(outlinks)
			outlinks, anchors = append(outlinks, Outlink{Destination: destination}), append(anchors, nil)
		}
		if blocks := outlinks[i].Blocks; !seen || blocks[len(blocks)-1] != link.Block {
			outlinks[i].Blocks = append(blocks, link.Block)
		}
		if link.Anchor != "" {
			anchors[i] = append(anchors[i], link.Anchor)
		}
	}
	for i := range outlinks {
		outlinks[i].Anchor = strings.Join(anchors[i], "\n")
	}
	return outlinks
}
