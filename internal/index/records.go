package index

import (
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// htmlLinks is a row of probrel_html_link. It allows link strengths to be recomputed without parsing the page.
type htmlLinks struct {
	blocks []block
	links  []htmlLink
}

type block struct {
	terms    []terms.Count
	internal float64
}

type htmlLink struct {
	target string
	anchor []terms.Count
	blocks []int
}

// internLinks returns the links of the page with the term ids of vocabulary, and the blocks that contain a link.
func (a *analysis) internLinks(vocabulary *terms.Vocabulary) htmlLinks {
	var found htmlLinks
	blockNumbers := make([]int, len(a.links.Blocks)) // 1-based index of each block in found.blocks
	for i, link := range a.links.Outlinks {
		for j, b := range link.Blocks {
			if counted := a.links.Blocks[b]; blockNumbers[b] == 0 {
				found.blocks = append(found.blocks, block{vocabulary.Intern(counted.Terms), counted.Internal})
				blockNumbers[b] = len(found.blocks)
			}
			link.Blocks[j] = blockNumbers[b] - 1
		}
		found.links = append(found.links, htmlLink{link.Destination, vocabulary.Intern(a.anchors[i]), link.Blocks})
	}
	return found
}

func (h htmlLinks) pack(out *packed.Writer) value.Value {
	out.WriteInt(int64(len(h.blocks)))
	for _, b := range h.blocks {
		out.WriteFloat(b.internal)
		out.WriteCounts(b.terms)
	}
	for _, link := range h.links {
		out.WriteText(link.target)
		out.WriteCounts(link.anchor)
		out.WriteInt(int64(len(link.blocks)))
		for _, b := range link.blocks {
			out.WriteInt(int64(b))
		}
	}
	return out.Finish()
}

func unpackHTMLLinks(stored value.Value, limit int) (htmlLinks, error) {
	var h htmlLinks
	in := packed.Open(stored)
	if in.HasMore() {
		for range in.ReadLen() {
			h.blocks = append(h.blocks, block{internal: in.ReadFloat(), terms: in.ReadCounts(nil, limit)})
		}
	}
	for in.HasMore() {
		link := htmlLink{target: in.ReadText(), anchor: in.ReadCounts(nil, limit)}
		for range in.ReadLen() {
			link.blocks = append(link.blocks, in.ReadIntBelow(len(h.blocks)))
		}
		h.links = append(h.links, link)
	}
	return h, in.Err()
}

// linkRecord is the state in which the indexer left a row of link. If the strength of the row differs, another tool set
// it.
type linkRecord struct {
	destination int64
	strength    float64
	// isExternal is true if another tool inserted the row, which is then retained although no page or file declares it.
	isExternal bool
	anchor     []terms.Count
}

func packLinkRecords(out *packed.Writer, links []linkRecord) value.Value {
	for _, link := range links {
		out.WriteInt(link.destination)
		out.WriteFloat(link.strength)
		out.WriteInt(value.Bool(link.isExternal).Int())
		out.WriteCounts(link.anchor)
	}
	return out.Finish()
}

// readLinkRecord appends the terms of the record's anchor to anchor.
func readLinkRecord(in *packed.Reader, anchor []terms.Count, limit int) linkRecord {
	return linkRecord{in.ReadInt(), in.ReadFloat(), in.ReadIntBelow(2) == 1, in.ReadCounts(anchor, limit)}
}

func unpackLinkRecords(stored value.Value, limit int) ([]linkRecord, error) {
	var links []linkRecord
	in := packed.Open(stored)
	for in.HasMore() {
		links = append(links, readLinkRecord(&in, nil, limit))
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	return links, nil
}
