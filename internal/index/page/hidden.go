package page

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// A page with under maxPlaceholderBytes of visible text is a loading screen if it hides minContentBytes in one element.
const (
	maxPlaceholderBytes = 100
	minContentBytes     = 200
)

// hiddenContent finds the hidden element, if any, that a script would display as the content of the page.
type hiddenContent struct {
	// tagCount is the number of start tags so far.
	tagCount          int
	revealedTagNumber int
	// current is the latest outermost hidden element, and largest the one with the most text.
	current, largest hiddenElement
	// hasVisibleContent is true if an h1 or article element is visible.
	hasVisibleContent bool
}

type hiddenElement struct {
	tagNumber, textBytes int
	// hasLandmark is true if the element is or contains a main, article or h1 element.
	hasLandmark bool
	isTemplate  bool
}

// isStreamedSegmentID reports whether id has the form that React gives a streamed segment: any prefix, S: and a hexadecimal number.
func isStreamedSegmentID(id []byte) bool {
	prefix := bytes.TrimRight(id, "0123456789abcdef")
	return len(prefix) < len(id) && bytes.HasSuffix(prefix, []byte("S:"))
}

// trackHiddenContent makes tag visible if it is known to be content, and otherwise updates p.hidden.
func (p *parser) trackHiddenContent(name atom.Atom, tag *attributes) {
	h := &p.hidden
	h.tagCount++
	if tag.isDeferredContent || h.tagCount == h.revealedTagNumber {
		tag.hidden = lookupTraits(name).invisible && name != atom.Template
		// React wraps streamed rows in a hidden table.
		if parent := len(p.stack.open) - 1; parent >= 0 && p.stack.hiddenFrom == parent && p.stack.open[parent].name == atom.Table {
			p.stack.hiddenFrom = -1
		}
	}
	if tag.hidden && !p.stack.isHidden() {
		h.current = hiddenElement{tagNumber: h.tagCount, isTemplate: name == atom.Template}
	}
	if name == atom.H1 || name == atom.Article || name == atom.Main {
		if tag.hidden || p.stack.isHidden() {
			h.current.hasLandmark = true
		} else if name != atom.Main {
			h.hasVisibleContent = true
		}
	}
}

// countHiddenText adds the current text token to the hidden element that contains it, unless it is a script or similar.
func (p *parser) countHiddenText() {
	h := &p.hidden
	if parent := p.stack.open[len(p.stack.open)-1]; parent.name == atom.Template || !parent.traits.invisible {
		h.current.textBytes += len(bytes.TrimSpace(p.tokens.Raw()))
		if h.current.textBytes > h.largest.textBytes {
			h.largest = h.current
		}
	}
}

// findContent returns the tag number of the hidden element that is the content of a page with visibleBytes of text, or 0.
func (h *hiddenContent) findContent(visibleBytes int) int {
	isLoadingScreen := visibleBytes < maxPlaceholderBytes && h.largest.textBytes >= minContentBytes && !h.largest.isTemplate
	if h.hasVisibleContent || h.largest.textBytes <= visibleBytes || !h.largest.hasLandmark && !isLoadingScreen {
		return 0
	}
	return h.largest.tagNumber
}
