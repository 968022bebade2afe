// Package index maintains the term counts of each page and the strength of each link as the document table changes, and
// reads them.
package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Field is a part of a page whose terms are counted separately. All fields share one vocabulary.
type Field uint8

// The fields. Stored weights contain their numbers, so a new field goes last.
const (
	// Body is the visible text, including the title and the addresses of a message. term_doc contains this field.
	Body Field = iota
	// Title is the title and the headings, or a message's subject.
	Title
	// URL is the words and the structure of a web URL. It is empty for other keys and for messages.
	URL
	// Sender is the name and the email address of the author of a message.
	Sender
	// Recipients is the names and email addresses of the recipients of a message.
	Recipients
	// Anchor is the text of the links to the page. It is stored with the links.
	Anchor
	// Meta is what an HTML page declares about itself: its meta tags, its schema.org types and the classes of its body.
	Meta
	// Markup is the words in the class names and ids of the main content of an HTML page.
	Markup
	// Structure is the counts of the elements and the text of that content. Every HTML page has some of its terms.
	Structure
	// Bigram, Subword, Opening and Lead are the n-grams of a short plain text, as in terms.NGrams.
	Bigram
	Subword
	Opening
	Lead
	// Fields is the number of fields.
	Fields
)

// FieldNames contains the name of each field in SQL rows and rules.
var FieldNames = [Fields]string{"body", "title", "url", "sender", "recipients", "anchor", "meta", "markup", "structure", "bigram", "subword", "opening", "lead"}

// Source is a row of document, or a page that is not in the database.
type Source struct{ URL, Title, HTML, Text string }

const sourceColumns = "url, title, html, text"

func parseSourceRow(row []value.Value) Source {
	return Source{URL: row[0].String(), Title: row[1].String(), HTML: row[2].String(), Text: row[3].String()}
}

// analysis contains the terms and links of a page, with the term ids of its Counter.
type analysis struct {
	fields        [Fields]terms.Bag // Anchor is empty
	title         terms.Bag         // also counted in Body
	links         page.Counted
	anchors       []terms.Bag // one for each of links.Outlinks
	exceededLimit string
}

// Counts is a page's terms by field, each sorted by term.
type Counts [Fields][]terms.Count

// internTerms returns the term counts of the page with the ids of vocabulary. It consumes the bags of a.
func (a *analysis) internTerms(vocabulary *terms.Vocabulary) Counts {
	return a.remapTerms(vocabulary.Intern)
}

func (a *analysis) remapTerms(remap func(terms.Bag) []terms.Count) Counts {
	var counts Counts
	for field, bag := range a.fields {
		counts[field] = remap(bag)
	}
	if title := remap(a.title); len(title) > 0 {
		counts[Body] = mergeCounts(append(counts[Body], title...))
	}
	return counts
}

// addTermsTo adds all terms of the page to vocabulary, without consuming the bags of a.
func (a *analysis) addTermsTo(vocabulary *terms.Vocabulary) {
	for _, bag := range slices.Concat(a.fields[:], a.anchors, []terms.Bag{a.title}) {
		vocabulary.AddBag(bag)
	}
	for _, counted := range a.links.Blocks {
		vocabulary.AddBag(counted.Terms)
	}
}

// mergeCounts sorts counts by term and sums the counts of equal terms, in place.
func mergeCounts(counts []terms.Count) []terms.Count {
	terms.Sort(counts)
	distinct := counts[:0]
	for _, count := range counts {
		if last := len(distinct) - 1; last >= 0 && distinct[last].Term == count.Term {
			distinct[last].N += count.N
		} else {
			distinct = append(distinct, count)
		}
	}
	return distinct
}

func analyseSource(source Source, counter *terms.Counter) analysis {
	counter.Trim()
	if source.HTML != "" {
		return analyseHTML(source, counter)
	}
	if message, ok := mail.Parse(source.Text); ok {
		return analyseMessage(message, counter)
	}
	var a analysis
	var ngrams terms.NGrams
	a.fields[Body], ngrams = counter.CountWithNGrams(source.Title, source.Text)
	a.fields[Bigram], a.fields[Subword], a.fields[Opening], a.fields[Lead] = ngrams.Bigrams, ngrams.Subwords, ngrams.Openings, ngrams.Lead
	a.fields[Title] = counter.Count(source.Title)
	a.fields[URL] = counter.CountTerms(weburl.ExtractFeatures(source.URL))
	return a
}

// analyseHTML takes the links from source.HTML, and the body from source.Text if that is not empty.
func analyseHTML(source Source, counter *terms.Counter) analysis {
	parsed := page.Parse(source.HTML)
	a := analysis{links: parsed.Count(source.URL, counter), exceededLimit: parsed.ExceededLimit}
	for _, link := range a.links.Outlinks {
		a.anchors = append(a.anchors, counter.Count(link.Anchor))
	}
	title := cmp.Or(source.Title, parsed.Title)
	a.fields[Body], a.title = a.links.Body, counter.Count(title)
	if source.Text != "" {
		a.fields[Body] = counter.Count(source.Text)
	}
	a.fields[Title] = counter.Count(title, parsed.Headings, parsed.Description)
	a.fields[Meta] = counter.CountTerms(parsed.Markup.Declarations)
	a.fields[Markup] = counter.Count(parsed.Markup.Classes)
	a.fields[Structure] = counter.CountTerms(parsed.Markup.Structure)
	a.fields[URL] = counter.CountTerms(weburl.ExtractFeatures(source.URL))
	return a
}

func analyseMessage(message mail.Message, counter *terms.Counter) analysis {
	if message.HTML {
		message.Body = page.Parse(message.Body).Text
	}
	var a analysis
	a.fields[Body] = counter.Count(message.Subject, message.From, message.To, message.Body)
	a.fields[Title] = counter.Count(message.Subject)
	a.fields[Sender] = countAddresses(message.From, counter)
	a.fields[Recipients] = countAddresses(message.To, counter)
	return a
}

// countAddresses counts the email addresses in header and the terms of the names.
func countAddresses(header string, counter *terms.Counter) terms.Bag {
	isDelimiter := func(r rune) bool { return r <= ' ' || r <= '>' && strings.ContainsRune(`,;<>()"'`, r) }
	ids := make([]uint32, 0, 16)
	for word := range strings.FieldsFuncSeq(header, isDelimiter) {
		if strings.Contains(word, "@") {
			ids = counter.AppendID(ids, strings.ToLower(word))
		} else {
			ids = counter.AppendIDs(ids, word)
		}
	}
	return counter.CountIDs(ids)
}
