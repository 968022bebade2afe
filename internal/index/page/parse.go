package page

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Parse parses source as UTF-8 HTML, which may be malformed, without recursion. It takes a second pass only if
// the content of the page is inside a hidden element.
func Parse(source string) Page {
	p, _ := parsers.Get().(*parser)
	defer parsers.Put(p)
	parsed := p.parse(source, 0)
	if tagNumber := p.hidden.findContent(len(parsed.Text)); tagNumber > 0 {
		return p.parse(source, tagNumber)
	}
	return parsed
}

// parse treats the element of the start tag at revealedTagNumber as visible. Tags are numbered from 1.
func (p *parser) parse(source string, revealedTagNumber int) Page {
	p.reset()
	p.hidden.revealedTagNumber = revealedTagNumber
	if len(source) > MaxBytes {
		source, p.page.ExceededLimit = source[:MaxBytes], fmt.Sprintf("only the first %d MiB of HTML were read", MaxBytes>>20)
	}
	p.tokens = newTokenizer(source)
	for {
		switch token := p.tokens.next(); token {
		case html.TextToken:
			p.handleText()
		case html.StartTagToken, html.SelfClosingTagToken:
			p.handleStartTag(token == html.SelfClosingTagToken)
		case html.EndTagToken:
			p.handleEndTag()
		case html.ErrorToken:
			return p.finish()
		case html.CommentToken, html.DoctypeToken:
		}
	}
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

type parser struct {
	tokens tokenizer
	page   Page
	layout layout
	stack  stack
	anchor anchor
	hidden hiddenContent
	markup markupCollector
	// headingStart is the offset of the open heading in layout.text, or -1.
	headingStart int
	headings     []byte
	// lastBreak is the length of layout.text at the last br element.
	lastBreak int
	inTitle   bool
}

func (p *parser) reset() {
	*p = parser{layout: p.layout, stack: p.stack, markup: p.markup, headingStart: -1, headings: p.headings[:0]}
	p.layout.reset()
	p.stack.reset()
	p.markup.reset()
}

func (p *parser) finish() Page {
	p.endAnchor()
	p.endHeading()
	p.layout.finish(&p.page)
	p.page.Headings = string(bytes.TrimSpace(p.headings))
	p.page.Markup = p.markup.finish(p.page.Text)
	parsed := p.page
	p.page, p.tokens = Page{}, tokenizer{}
	return parsed
}

func (p *parser) handleText() {
	switch {
	case p.inTitle:
		p.page.Title = collapseSpace(p.tokens.Text())
	case p.markup.inJSONLD:
		p.markup.addJSONLD(p.tokens.Raw())
	case !p.stack.isHidden():
		text := p.tokens.Raw()
		if bytes.IndexByte(text, '&') >= 0 {
			text = p.tokens.Text()
		}
		start := len(p.layout.text)
		p.layout.isInNavigation = p.stack.isInNavigation()
		p.layout.writeText(text)
		if !p.layout.isInNavigation {
			p.markup.counts.addText(len(p.layout.text)-start, p.anchor.open)
		}
		p.assignAnchorSegment()
	default:
		p.countHiddenText()
	}
}

func (p *parser) handleStartTag(selfClosing bool) {
	name := p.tokens.readTagName()
	kind := lookupTraits(name)
	if kind.withCloses != nil {
		p.layout.addBoundary(p.stack.closeImplied(kind.withCloses))
	}
	tag := attributes{appearance: appearance{kind.boundary, kind.invisible}}
	tag.parse(p.tokens.Tokenizer, name)
	p.readMetadata(name, &tag)
	p.trackHiddenContent(name, &tag)
	isVisible, isInNavigation := !tag.hidden && !p.stack.isHidden(), p.stack.isInNavigation() || p.isNavigation(name, &tag)
	p.markup.addTag(name, &tag, isVisible && !isInNavigation)
	if isVisible {
		p.layout.isInNavigation = isInNavigation
		p.startVisibleElement(name, kind, &tag)
	}
	// Browsers treat <svg/> and the elements inside svg as self-closing, but not <div/>.
	empty := kind.void || selfClosing && (kind.invisible || kind == defaultTraits && name != atom.A || name == atom.Svg)
	if empty || name == atom.Noscript {
		p.tokens.NextIsNotRawText()
		p.inTitle, p.markup.inJSONLD = false, false
	}
	if !empty && name != atom.Html && name != atom.Head && name != atom.Body {
		p.stack.push(element{tag.appearance, name, isInNavigation, kind})
	}
}

// readMetadata handles the title, base and meta elements.
func (p *parser) readMetadata(name atom.Atom, tag *attributes) {
	p.inTitle = name == atom.Title && p.page.Title == "" && !p.stack.contains(atom.Svg)
	switch {
	case name == atom.Base && p.page.Base == "":
		p.page.Base = string(tag.href)
	case name == atom.Meta && bytes.EqualFold(tag.name, []byte("description")):
		p.page.Description = collapseSpace(tag.content)
	}
}

// startVisibleElement handles the start tag of a visible element.
func (p *parser) startVisibleElement(name atom.Atom, kind *traits, tag *attributes) {
	if name == atom.Br && p.recordLineBreak() {
		tag.boundary = paragraph
	}
	p.layout.addBoundary(tag.boundary)
	if name == atom.H1 || name == atom.Main {
		p.layout.markHeadline(name == atom.H1)
	}
	switch {
	case kind.heading:
		p.endHeading()
		p.layout.addBoundary(section)
		p.headingStart = len(p.layout.text)
	case name == atom.A:
		p.startAnchor(tag)
	case name == atom.Area || name == atom.Frame:
		p.startAnchor(tag)
		p.appendAnchorAlt(tag.alt)
		p.endAnchor()
	case name == atom.Img:
		p.appendAnchorAlt(tag.alt)
	}
}

// recordLineBreak records a br element, and reports whether it directly follows another one.
func (p *parser) recordLineBreak() bool {
	isRepeated := p.lastBreak == len(p.layout.text)
	p.lastBreak = len(p.layout.text)
	return isRepeated
}

func (p *parser) handleEndTag() {
	p.inTitle, p.markup.inJSONLD = false, false
	name := p.tokens.readTagName()
	kind := lookupTraits(name)
	names := []atom.Atom{name}
	if kind.heading {
		names = headings
	}
	endBoundary, found := p.stack.closeNamed(names...)
	if p.stack.isHidden() {
		return
	}
	if !found {
		endBoundary = kind.boundary
	}
	p.layout.addBoundary(endBoundary)
	if kind.heading {
		p.endHeading()
	} else if name == atom.A {
		p.endAnchor()
	}
}

func (p *parser) endHeading() {
	if p.headingStart >= 0 {
		p.headings = append(append(p.headings, bytes.TrimSpace(p.layout.text[p.headingStart:])...), '\n')
		p.headingStart = -1
	}
}

// collapseSpace trims text and replaces each run of white space with one space.
func collapseSpace(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }
