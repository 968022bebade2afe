package page

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// attributes contains the attributes of a start tag that the parser uses. Its slices are valid until the next token.
type attributes struct {
	appearance
	href, alt, name, content                                               []byte
	class, id, role, property, itemType, itemProperty, mediaType, relation []byte
	hasHref                                                                bool
	// isDeferredContent is true if the browser displays the element in place, although it is hidden or a template.
	isDeferredContent bool
}

func (a *attributes) parse(tokens *html.Tokenizer, element atom.Atom) {
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		if string(key) == "src" && element == atom.Frame {
			key = []byte("href")
		}
		switch string(key) {
		case "href":
			a.href, a.hasHref = value, true
		case "alt":
			a.alt = value
		case "name":
			a.name = value
		case "content":
			a.content = value
		case "hidden":
			a.hidden = a.hidden || !bytes.EqualFold(value, []byte("until-found"))
		case "class":
			a.class = value
		case "rel":
			a.relation = value
		case "role":
			a.role = value
		case "property":
			a.property = value
		case "itemtype":
			a.itemType = value
		case "itemprop":
			a.itemProperty = value
		case "type":
			a.mediaType = value
		case "id":
			a.id = value
			a.isDeferredContent = a.isDeferredContent || isStreamedSegmentID(value)
		case "shadowrootmode":
			a.isDeferredContent = element == atom.Template
		case "bgcolor":
			a.isolateIf(true)
		case "style":
			a.applyStyle(value)
		}
	}
	// Scripts often unhide the html or body element after loading, so their hidden state is ignored.
	a.hidden = a.hidden && element != atom.Html && element != atom.Body
}

// anchor is the state of the link element that is being parsed.
type anchor struct {
	open, hasSegment bool
	href             string
	start            int
	alt              []byte
	segmentIndex     int
}

func (p *parser) startAnchor(tag *attributes) {
	p.endAnchor()
	switch {
	case !tag.hasHref:
	case len(p.page.Links) == MaxLinks:
		p.page.ExceededLimit = fmt.Sprintf("only the first %d links were read", MaxLinks)
	default:
		p.anchor = anchor{open: true, href: string(tag.href), start: len(p.layout.text)}
	}
}

// assignAnchorSegment assigns the open anchor to the segment of its first text, which may be in a nested block.
func (p *parser) assignAnchorSegment() {
	if p.anchor.open && !p.anchor.hasSegment && len(p.layout.text) > p.anchor.start {
		p.anchor.segmentIndex, p.anchor.hasSegment = len(p.layout.segments)-1, true
	}
}

func (p *parser) appendAnchorAlt(alt []byte) {
	if p.anchor.open && len(alt) > 0 && len(p.anchor.alt) < maxAnchorBytes {
		p.anchor.alt = append(append(p.anchor.alt, ' '), alt...)
	}
}

func (p *parser) endAnchor() {
	if !p.anchor.open {
		return
	}
	if !p.anchor.hasSegment {
		p.anchor.segmentIndex = p.layout.flushBoundary()
	}
	text := p.layout.text[p.anchor.start:]
	anchorText := string(bytes.TrimSpace(text[:min(len(text), maxAnchorBytes)]))
	if p.anchor.alt != nil || strings.Contains(anchorText, "\n") {
		anchorText = collapseSpace(append([]byte(anchorText), p.anchor.alt...))
	}
	// Link.Block is a segment index until layout.finish converts it to a block index.
	p.page.Links = append(p.page.Links, Link{p.anchor.href, strings.ToValidUTF8(anchorText, ""), p.anchor.segmentIndex})
	p.anchor = anchor{}
}
