package page

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// The prefixes of the terms of Markup.Declarations.
const (
	metaPrefix      = "meta:"
	openGraphPrefix = "og:type="
	schemaPrefix    = "schema:"
	bodyClassPrefix = "body-class:"
	// StylesheetPrefix precedes the file name of the first style sheet, and a semicolon that protects it from stemming.
	StylesheetPrefix = "stylesheet:"
)

// The limits on the declarations of one page.
const (
	maxDeclarations     = 512
	maxDeclarationBytes = 40
)

// Markup is the evidence in the tags of a page. Classes and Structure omit navigation and hidden elements.
type Markup struct {
	// Declarations has a term for each meta tag, Open Graph type, schema.org type and word in the classes of the body,
	// and for the first style sheet.
	Declarations []string
	// Classes contains the words of the class, id, itemprop and role attributes.
	Classes string
	// Structure has a term for each threshold that a count of the page reaches, such as "<p>:16".
	Structure []string
}

// markupCollector accumulates Markup in buffers that are reused between pages.
type markupCollector struct {
	// declarations contains the terms, each followed by a line break.
	declarations            []byte
	declarationCount        int
	classes                 []byte
	counts                  structureCounts
	inJSONLD, hasStylesheet bool
}

func (m *markupCollector) reset() {
	*m = markupCollector{declarations: m.declarations[:0], classes: m.classes[:0], counts: m.counts}
	m.counts.reset()
}

func (m *markupCollector) finish(text string) Markup {
	markup := Markup{Classes: string(m.classes), Structure: m.counts.listTerms(text)}
	if end := len(m.declarations) - 1; end > 0 {
		markup.Declarations = strings.Split(string(m.declarations[:end]), "\n")
	}
	return markup
}

// addTag records a start tag. isContent is false for an element that is hidden or part of the navigation.
func (m *markupCollector) addTag(name atom.Atom, tag *attributes, isContent bool) {
	m.inJSONLD = name == atom.Script && bytes.EqualFold(bytes.TrimSpace(tag.mediaType), []byte("application/ld+json"))
	for itemType := range bytes.FieldsSeq(tag.itemType) {
		m.declareSchemaType(itemType)
	}
	switch {
	case name == atom.Meta:
		m.declare(metaPrefix, tag.name)
		m.declare(metaPrefix, tag.property)
		if bytes.EqualFold(tag.property, []byte("og:type")) || bytes.EqualFold(tag.name, []byte("og:type")) {
			m.declare(openGraphPrefix, tag.content)
		}
	case name == atom.Link && !m.hasStylesheet && bytes.EqualFold(tag.relation, []byte("stylesheet")):
		path, _, _ := bytes.Cut(tag.href, []byte("?"))
		m.declare(StylesheetPrefix, slices.Concat(path[bytes.LastIndexByte(path, '/')+1:], []byte(";")))
		m.hasStylesheet = true
	case name == atom.Body || name == atom.Html:
		start := len(m.classes)
		m.classes = appendWords(appendWords(m.classes, tag.class), tag.id)
		for word := range bytes.FieldsSeq(m.classes[start:]) {
			m.declare(bodyClassPrefix, word)
		}
		m.classes = m.classes[:start]
	case isContent && name != atom.Head && name != atom.Link:
		m.counts.addElement(name)
		for _, names := range [...][]byte{tag.class, tag.id, tag.itemProperty, tag.role} {
			m.classes = appendWords(m.classes, names)
		}
	}
}

// declare adds name, in lower case, unless it is empty, too long or not printable ASCII.
func (m *markupCollector) declare(prefix string, name []byte) {
	name = bytes.TrimSpace(name)
	if len(name) == 0 || len(name) > maxDeclarationBytes || m.declarationCount == maxDeclarations {
		return
	}
	declarations := append(m.declarations, prefix...)
	for _, b := range name {
		if b < ' ' || b > '~' {
			return
		}
		declarations = append(declarations, toLowerASCII(b))
	}
	m.declarations = append(declarations, '\n')
	m.declarationCount++
}

// declareSchemaType adds the last segment of a type such as https://schema.org/Product.
func (m *markupCollector) declareSchemaType(name []byte) {
	name = bytes.TrimRight(name, "/")
	m.declare(schemaPrefix, name[bytes.LastIndexAny(name, "/#:")+1:])
}

// addJSONLD adds the values of the @type keys in script. It scans for them, since JSON-LD is often invalid JSON.
func (m *markupCollector) addJSONLD(script []byte) {
	const space = " \t\r\n"
	for {
		_, rest, found := bytes.Cut(script, []byte(`"@type"`))
		if !found {
			return
		}
		script = bytes.TrimLeft(rest, space+":")
		isArray := bytes.HasPrefix(script, []byte("["))
		for hasMore := true; hasMore; hasMore = isArray {
			quoted, isString := bytes.CutPrefix(bytes.TrimLeft(script, space+"[,"), []byte(`"`))
			if !isString {
				break
			}
			var name []byte
			name, script, _ = bytes.Cut(quoted, []byte(`"`))
			m.declareSchemaType(name)
		}
	}
}

// appendWords appends the runs of two or more ASCII letters in names, each followed by a space. It splits camel case.
func appendWords(words, names []byte) []byte {
	for start := 0; start < len(names); {
		end := start
		for end < len(names) && isUpperASCII(names[end]) {
			end++
		}
		for end < len(names) && names[end]-'a' < 26 {
			end++
		}
		if end-start > 1 {
			words = append(append(words, names[start:end]...), ' ')
		}
		start = max(end, start+1)
	}
	return words
}

func isUpperASCII(b byte) bool { return b-'A' < 26 }

func toLowerASCII(b byte) byte {
	if isUpperASCII(b) {
		return b + 'a' - 'A'
	}
	return b
}

// isNavigation reports whether the element name starts a menu, a sidebar, or the header or footer of the site.
func (p *parser) isNavigation(name atom.Atom, tag *attributes) bool {
	switch string(tag.role) {
	case "navigation", "banner", "contentinfo", "complementary":
		return true
	}
	if name == atom.Header || name == atom.Footer {
		return !p.stack.contains(atom.Article) && !p.stack.contains(atom.Main)
	}
	return name == atom.Nav || name == atom.Aside
}
