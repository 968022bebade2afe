package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxShortTerms is the length, in terms, of the longest text that has n-grams. A longer text has enough words without them.
const MaxShortTerms = 64

const (
	// NumberPlaceholder replaces, in a bigram or an opening, any term that contains a digit.
	NumberPlaceholder = "#"
	// wordBoundary marks the start and the end of a word in a subword.
	wordBoundary  = "_"
	subwordLength = 3
	leadLength    = 5
)

// NGrams is the n-grams of a short text. Terms with digits are numbers or identifiers, whose spelling and position mean
// little, so they have no subwords, and no n-gram consists only of them.
type NGrams struct {
	// Bigrams is the pairs of adjacent terms, joined by a space.
	Bigrams Bag
	// Subwords is the character trigrams of each term between word boundaries or, in a script without spaces, its characters.
	Subwords Bag
	// Openings is the first term and the first bigram.
	Openings Bag
	// Lead is the first five terms, which usually name the subject of a question or a request.
	Lead Bag
}

// wordForms caches the ids that n-grams derive from one term.
type wordForms struct {
	isCached, isNumber bool
	subwords           []uint32
}

// CountWithNGrams is Count, and also returns the n-grams of the concatenated texts if they have at most MaxShortTerms terms.
func (c *Counter) CountWithNGrams(texts ...string) (words Bag, ngrams NGrams) {
	words = c.Count(texts...)
	if len(c.sequence) == 0 || len(c.sequence) > MaxShortTerms {
		return words, ngrams
	}
	var buffer [16 * MaxShortTerms]uint32
	ids := buffer[:0]
	for _, id := range c.sequence {
		ids = append(ids, c.getWordForms(id).subwords...)
	}
	ngrams.Subwords, ids = c.CountIDs(ids), ids[:0]
	for i := range len(c.sequence) - 1 {
		ids = c.appendBigram(ids, c.sequence[i], c.sequence[i+1])
	}
	ngrams.Bigrams, ids = c.CountIDs(ids), ids[:0]
	if first := c.sequence[0]; !c.forms[first].isNumber {
		ids = append(ids, first)
	}
	if len(c.sequence) > 1 {
		ids = c.appendBigram(ids, c.sequence[0], c.sequence[1])
	}
	ngrams.Openings, ids = c.CountIDs(ids), ids[:0]
	for _, id := range c.sequence[:min(leadLength, len(c.sequence))] {
		if !c.forms[id].isNumber {
			ids = append(ids, id)
		}
	}
	ngrams.Lead = c.CountIDs(ids)
	return words, ngrams
}

// appendBigram appends the id of the bigram of two terms, whose forms must be cached, unless both are numbers.
func (c *Counter) appendBigram(ids []uint32, first, second uint32) []uint32 {
	if c.forms[first].isNumber && c.forms[second].isNumber {
		return ids
	}
	c.bigram = c.bigram[:0]
	for _, id := range [...]uint32{first, second} {
		term := c.vocabulary.terms[id]
		if c.forms[id].isNumber {
			term = NumberPlaceholder
		}
		c.bigram = append(append(c.bigram, term...), ' ')
	}
	return append(ids, c.vocabulary.add(c.bigram[:len(c.bigram)-1]))
}

func (c *Counter) getWordForms(id uint32) *wordForms {
	if missingCount := int(id) + 1 - len(c.forms); missingCount > 0 {
		c.forms = append(c.forms, make([]wordForms, missingCount)...)
	}
	forms := &c.forms[id]
	if forms.isCached {
		return forms
	}
	term := c.vocabulary.terms[id]
	forms.isCached, forms.isNumber = true, containsDigit(term)
	for _, subword := range ListSubwords(term) {
		forms.subwords = append(forms.subwords, c.vocabulary.Add(subword))
	}
	return forms
}

func containsDigit(term string) bool { return strings.ContainsFunc(term, unicode.IsNumber) }

// ListSubwords returns what term adds to NGrams.Subwords.
func ListSubwords(term string) (subwords []string) {
	if containsDigit(term) {
		return nil
	}
	characters, length := []rune(wordBoundary+term+wordBoundary), subwordLength
	if first, _ := utf8.DecodeRuneInString(term); classifyRune(first) == unspacedLetter {
		characters, length = []rune(term), 1
	}
	for start := range len(characters) - length + 1 {
		subwords = append(subwords, string(characters[start:start+length]))
	}
	return subwords
}
