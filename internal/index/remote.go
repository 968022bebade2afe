package index

import (
	"encoding/json"
	"sync/atomic"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/schema"
)

// Page is an analysed page with its terms as text, so that it can be sent between processes that share no vocabulary.
type Page struct {
	// Fields is indexed by Field. The Anchor field is empty, since its terms are in Links.
	Fields []Bag   `json:"fields"`
	Blocks []Block `json:"blocks,omitempty"`
	Links  []Link  `json:"links,omitempty"`
	// ExceededLimit describes the limit that the page exceeded, or is empty.
	ExceededLimit string `json:"cut,omitempty"`
}

// Bag is a text's distinct terms, and the count of each.
type Bag struct {
	Terms []string `json:"terms,omitempty"`
	N     []uint32 `json:"n,omitempty"`
}

// Block is a block of a page that contains a link.
type Block struct {
	Number   int     `json:"number"`
	Internal float64 `json:"internal"`
	Bag      Bag     `json:"bag"`
}

// Link aggregates the links in the HTML of a page to one URL.
type Link struct {
	Target Address `json:"target"`
	Anchor Bag     `json:"anchor"`
	Blocks []int   `json:"blocks"`
}

// Analyse returns the terms and links of source, independently of other pages.
func Analyse(source Source) Page {
	var vocabulary terms.Vocabulary
	a := analyseSource(source, new(terms.Counter))
	counts := a.internTerms(&vocabulary)
	html, p := a.internLinks(&vocabulary), Page{ExceededLimit: a.exceededLimit}
	for field := range Fields {
		p.Fields = append(p.Fields, decodeBag(counts[field], &vocabulary))
	}
	for number, b := range html.blocks {
		p.Blocks = append(p.Blocks, Block{number, b.internal, decodeBag(b.terms, &vocabulary)})
	}
	for _, link := range html.links {
		p.Links = append(p.Links, Link{ParseAddress(link.target), decodeBag(link.anchor, &vocabulary), link.blocks})
	}
	return p
}

func decodeBag(counts []terms.Count, vocabulary *terms.Vocabulary) Bag {
	bag, all := Bag{make([]string, len(counts)), make([]uint32, len(counts))}, vocabulary.Terms()
	for i, count := range counts {
		bag.Terms[i], bag.N[i] = all[count.Term], count.N
	}
	return bag
}

func (b Bag) countWith(counter *terms.Counter) terms.Bag {
	bag := counter.CountTerms(b.Terms)
	for i := range bag.Counts {
		bag.Counts[i].N = b.N[i]
	}
	return bag
}

// UpdateAnalysed is Update for a database in which the html of each page is its Page as JSON. Terms get the same ids as
// from the original pages, so a model is trained identically.
func UpdateAnalysed(db *schema.DB) (Summary, error) {
	var isCorrupt atomic.Bool
	summary, err := updateWithAnalyser(db, func(source Source, counter *terms.Counter) analysis {
		var p Page
		if json.Unmarshal([]byte(source.HTML), &p) != nil {
			isCorrupt.Store(true)
			return analysis{}
		}
		return p.toAnalysis(counter)
	})
	if isCorrupt.Load() {
		return summary, packed.ErrCorrupt
	}
	return summary, err
}

func (p Page) toAnalysis(counter *terms.Counter) (a analysis) {
	counter.Trim()
	for field, bag := range p.Fields {
		a.fields[field] = bag.countWith(counter)
	}
	for _, b := range p.Blocks {
		a.links.Blocks = append(a.links.Blocks, page.CountedBlock{Terms: b.Bag.countWith(counter), Internal: b.Internal})
	}
	for _, link := range p.Links {
		a.links.Outlinks = append(a.links.Outlinks, page.Outlink{Destination: link.Target.URL, Blocks: link.Blocks})
		a.anchors = append(a.anchors, link.Anchor.countWith(counter))
	}
	return a
}
