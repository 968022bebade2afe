package page

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// A count is encoded as one term for each power of 2 that it reaches, so that a linear model can learn any
// threshold, and pages with similar counts share most terms. A fraction has a term for each side of each threshold.

// A text node of at least minPassageBytes is a passage.
const minPassageBytes = 120

// minTextLevel is the base 2 logarithm of the first threshold on a number of bytes.
const minTextLevel = 7

// The names of the measures other than the counts of elements.
const (
	textMeasure     = "text-bytes"
	passageMeasure  = "passages"
	currencyMeasure = "currency-signs"
	questionMeasure = "question-marks"
	linkTextMeasure = "link-text"
	proseMeasure    = "passage-text"
)

var fractionThresholds = [...]int{10, 20, 40, 60, 80}

// structureCounts measures the main content of a page.
type structureCounts struct {
	// elements has the counts of each element type that the parser has met, and present those of the current page.
	elements                                     map[atom.Atom]*elementCount
	present                                      []*elementCount
	textBytes, linkBytes, passageBytes, passages int
	// termsByMeasure caches the terms of the thresholds of each measure.
	termsByMeasure map[string][]string
}

type elementCount struct {
	measure string
	count   int
}

func (s *structureCounts) reset() {
	for _, element := range s.present {
		element.count = 0
	}
	*s = structureCounts{elements: s.elements, present: s.present[:0], termsByMeasure: s.termsByMeasure}
	if s.elements == nil {
		s.elements, s.termsByMeasure = map[atom.Atom]*elementCount{}, map[string][]string{}
	}
}

func (s *structureCounts) addElement(name atom.Atom) {
	if name&customElementBit != 0 {
		return
	}
	element := s.elements[name]
	if element == nil {
		element = &elementCount{measure: "<" + name.String() + ">"}
		s.elements[name] = element
	}
	if element.count == 0 {
		s.present = append(s.present, element)
	}
	element.count++
}

// addText records a text node of size bytes.
func (s *structureCounts) addText(size int, isInLink bool) {
	s.textBytes += size
	if isInLink {
		s.linkBytes += size
	}
	if size >= minPassageBytes {
		s.passageBytes += size
		s.passages++
	}
}

// listTerms returns the terms of the counts. text is the visible text of the page.
func (s *structureCounts) listTerms(text string) []string {
	terms := make([]string, 0, 4*len(s.present)+32)
	for _, element := range s.present {
		terms = s.appendCount(terms, element.measure, element.count, 0)
	}
	terms = s.appendCount(terms, textMeasure, s.textBytes, minTextLevel)
	terms = s.appendCount(terms, passageMeasure, s.passages, 0)
	terms = s.appendCount(terms, questionMeasure, strings.Count(text, "?"), 0)
	currencyCount := 0
	for _, sign := range [...]string{"$", "€", "£", "¥", "₹"} {
		currencyCount += strings.Count(text, sign)
	}
	terms = s.appendCount(terms, currencyMeasure, currencyCount, 0)
	return s.appendFraction(s.appendFraction(terms, linkTextMeasure, s.linkBytes), proseMeasure, s.passageBytes)
}

// appendCount appends the terms of measure for the powers of 2 from 2^minLevel to count.
func (s *structureCounts) appendCount(terms []string, measure string, count, minLevel int) []string {
	levelCount, cached := bits.Len(uint(count)), s.termsByMeasure[measure]
	for len(cached) < levelCount {
		cached = append(cached, measure+":"+strconv.Itoa(1<<len(cached)))
		s.termsByMeasure[measure] = cached
	}
	return append(terms, cached[min(minLevel, levelCount):levelCount]...)
}

// appendFraction appends the terms of measure for size bytes, as a fraction of the text.
func (s *structureCounts) appendFraction(terms []string, measure string, size int) []string {
	cached := s.termsByMeasure[measure]
	if cached == nil {
		for _, percent := range fractionThresholds {
			cached = append(cached, fmt.Sprintf("%s:under-%d%%", measure, percent), fmt.Sprintf("%s:%d%%", measure, percent))
		}
		s.termsByMeasure[measure] = cached
	}
	for i, percent := range fractionThresholds {
		if size > 0 && int64(size)*100 >= int64(percent)*int64(s.textBytes) {
			terms = append(terms, cached[2*i+1])
		} else {
			terms = append(terms, cached[2*i])
		}
	}
	return terms
}

// DescribeStructure returns the meaning of a term of Markup.Structure in English.
func DescribeStructure(term string) string {
	measure, threshold, _ := strings.Cut(term, ":")
	bound := "at least " + threshold
	if limit, isUpperBound := strings.CutPrefix(threshold, "under-"); isUpperBound {
		bound = "under " + limit
	}
	switch {
	case measure == linkTextMeasure:
		return bound + " of the text is in links"
	case measure == proseMeasure:
		return bound + " of the text is in long passages"
	case measure == textMeasure:
		return bound + " bytes of text"
	case slices.Contains([]string{passageMeasure, currencyMeasure, questionMeasure}, measure):
		measure = strings.NewReplacer("-", " ", passageMeasure, "long passages").Replace(measure)
	default:
		measure += " elements"
	}
	if threshold == "1" {
		measure = strings.TrimSuffix(measure, "s")
	}
	return bound + " " + measure
}

// DescribeDeclaration returns the meaning of a term of Markup.Declarations in English.
func DescribeDeclaration(term string) string {
	for _, kind := range [...][2]string{
		{metaPrefix, "meta tag "}, {openGraphPrefix, "Open Graph type "}, {schemaPrefix, "schema.org type "}, {bodyClassPrefix, "body class "},
		{StylesheetPrefix, "style sheet "},
	} {
		if name, found := strings.CutPrefix(term, kind[0]); found {
			return kind[1] + strings.TrimSuffix(name, ";")
		}
	}
	return term
}
