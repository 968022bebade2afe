package index

import (
	"slices"

	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Address is a URL with the normalized forms that Addresses.Find compares. Key and Directory are nil if they equal the
// preceding field.
type Address struct {
	URL       string  `json:"url"`
	Key       *string `json:"key,omitempty"`
	Directory *string `json:"directory,omitempty"`
}

// ParseAddress returns url with its normalized forms.
func ParseAddress(url string) Address {
	address, key := Address{URL: url}, weburl.ComputeKey(url)
	if key != url {
		address.Key = &key
	}
	if directory := weburl.ComputeDirectory(key); directory != key {
		address.Directory = &directory
	}
	return address
}

// Mention is one declaration of a link, in the HTML of a page or in a file.
type Mention struct {
	Blocks []Block `json:"blocks"`
	Anchor Bag     `json:"anchor"`

	FileAnchor       string   `json:"file_anchor"`
	ExplicitStrength *float64 `json:"given"`
	// Text is the body of the origin, which is required for a file link that has neither a strength nor anchor terms.
	Text Bag `json:"text"`
}

// WeightedLink is a row of link, and its anchor text.
type WeightedLink struct {
	Internal *float64 `json:"internal_coherence"`
	External *float64 `json:"external_coherence"`
	Strength *float64 `json:"prob_rel"`
	Anchor   Bag      `json:"anchor"`
}

// Destination computes the strengths of the links to one page.
type Destination struct {
	counter    terms.Counter
	vocabulary terms.Vocabulary
	profile    page.Profile
}

// NewDestination returns a Destination for the page whose Body is body.
func NewDestination(body Bag) *Destination {
	d := &Destination{}
	d.profile = page.NewProfile(d.internBag(body))
	return d
}

func (d *Destination) internBag(bag Bag) []terms.Count {
	return d.vocabulary.Intern(bag.countWith(&d.counter))
}

// ComputeStrength returns the link for mentions, which must be all the declarations from one origin.
func (d *Destination) ComputeStrength(mentions []Mention) WeightedLink {
	p := pair{origin: &origin{}, action: actionCompute}
	var blocks []Block
	for _, mention := range mentions {
		blocks, p.anchor = append(blocks, mention.Blocks...), append(p.anchor, d.internBag(mention.Anchor)...)
		p.fileAnchors = append(p.fileAnchors, mention.FileAnchor)
		if mention.ExplicitStrength != nil {
			p.explicitStrengths = append(p.explicitStrengths, *mention.ExplicitStrength)
		}
		if p.origin.text == nil {
			p.origin.text = d.internBag(mention.Text)
		}
	}
	slices.SortFunc(blocks, func(a, b Block) int { return a.Number - b.Number })
	for i, b := range slices.CompactFunc(blocks, func(a, b Block) bool { return a.Number == b.Number }) {
		p.blocks, p.origin.blocks = append(p.blocks, i), append(p.origin.blocks, block{d.internBag(b.Bag), b.Internal})
	}
	if len(blocks) == 0 {
		p.anchor = d.vocabulary.Intern(d.counter.Count(p.fileAnchors...))
	}
	p.computeStrength(d.profile)
	return WeightedLink{toOptionalFloat(p.internal), toOptionalFloat(p.external), toOptionalFloat(p.strength), decodeBag(mergeCounts(p.anchor), &d.vocabulary)}
}

func toOptionalFloat(v value.Value) *float64 {
	if v.IsNull() {
		return nil
	}
	return new(v.Real())
}
