package page

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"
)

// boundary is the strength with which a tag separates the text before it from the text after it.
type boundary uint8

const (
	inline    boundary = iota // a<b>b</b> is one word
	word                      // two words of one block
	item                      // list items and table cells
	paragraph                 // ordinary block-level elements
	section                   // never merged across
)

// traits contains the parsing properties of an element type.
type traits struct {
	boundary boundary
	// void elements have no content and no end tag.
	void bool
	// invisible elements contain no rendered text.
	invisible bool
	heading   bool
	// closes lists the open elements that a start tag of this element closes implicitly.
	withCloses []atom.Atom
	// scope elements stop implicit end tags from closing the elements outside them.
	scope bool
}

var (
	headings        = []atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}
	traitsByElement = buildElementTraits()
	defaultTraits   = new(traits)
)

func lookupTraits(name atom.Atom) *traits {
	if found := traitsByElement[name]; found != nil {
		return found
	}
	return defaultTraits
}

func buildElementTraits() map[atom.Atom]*traits {
	all := map[atom.Atom]*traits{}
	set := func(names string, change func(*traits)) {
		for name := range strings.FieldsSeq(names) {
			key := atom.Lookup([]byte(name))
			if all[key] == nil {
				all[key] = new(traits)
			}
			change(all[key])
		}
	}
	withBoundary := func(b boundary) func(*traits) { return func(t *traits) { t.boundary = b } }
	withCloses := func(open ...atom.Atom) func(*traits) { return func(t *traits) { t.withCloses = open } }

	set("br img input button select option optgroup textarea svg math iframe object embed video audio canvas", withBoundary(word))
	set("li dt dd td th tr thead tbody tfoot", withBoundary(item))
	set("p div pre xmp listing plaintext blockquote address center caption figcaption legend summary hgroup h1 h2 h3 h4 h5 h6",
		withBoundary(paragraph))
	set("hr article aside nav section header footer main form fieldset figure details dialog table ul ol dl dir menu map frame",
		withBoundary(section))

	set("area base basefont bgsound br col embed frame hr img image input keygen link meta param source track wbr",
		func(t *traits) { t.void = true })
	set("script style template title iframe noembed noframes datalist desc rp", func(t *traits) { t.invisible = true })
	set("h1 h2 h3 h4 h5 h6", func(t *traits) { t.heading = true })
	set("table ul ol dl dir menu select template", func(t *traits) { t.scope = true })

	set("p div pre blockquote address center hr article aside nav section header footer main form fieldset figure details "+
		"table ul ol dl dir menu h1 h2 h3 h4 h5 h6", withCloses(atom.P))
	set("li", withCloses(atom.Li))
	set("dt dd", withCloses(atom.Dt, atom.Dd))
	set("td th", withCloses(atom.Td, atom.Th))
	set("tr", withCloses(atom.Tr))
	set("thead tbody tfoot", withCloses(atom.Thead, atom.Tbody, atom.Tfoot))
	set("option", withCloses(atom.Option))
	set("rt rp", withCloses(atom.Rt, atom.Rp))
	return all
}

// appearance contains the rendering properties that the attributes of an element can change.
type appearance struct {
	boundary boundary
	hidden   bool
}

// applyStyle applies the declarations of an inline style attribute.
func (l *appearance) applyStyle(style []byte) {
	for declaration := range bytes.SplitSeq(bytes.ToLower(style), []byte(";")) {
		name, value, _ := bytes.Cut(declaration, []byte(":"))
		value, _, _ = bytes.Cut(value, []byte("!"))
		l.applyDeclaration(string(bytes.TrimSpace(name)), string(bytes.TrimSpace(value)))
	}
}

func (l *appearance) applyDeclaration(name, value string) {
	switch name {
	case "display":
		l.applyDisplay(value)
	case "visibility":
		l.hidden = l.hidden || value == "hidden" || value == "collapse"
	case "float":
		l.isolateIf(value == "left" || value == "right")
	case "position":
		l.isolateIf(value == "absolute" || value == "fixed")
	case "background", "background-color", "border", "border-top", "border-bottom":
		l.isolateIf(l.boundary >= paragraph && value != "none" && value != "0" && value != "transparent")
	}
}

func (l *appearance) applyDisplay(value string) {
	switch value {
	case "none":
		l.hidden = true
	case "inline", "inline-block", "inline-flex":
		l.boundary = min(l.boundary, word)
	case "block", "flex", "grid", "table":
		l.boundary = max(l.boundary, paragraph)
	}
}

// isolateIf raises the boundary of a block-level element to section if condition is true.
func (l *appearance) isolateIf(condition bool) {
	if condition && l.boundary >= item {
		l.boundary = section
	}
}
