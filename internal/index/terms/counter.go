package terms

import "slices"

// Count is the number of occurrences of a term.
type Count struct{ Term, N uint32 }

// Bag contains the distinct terms of a text in order of first occurrence, with the ids of its Counter. It may be passed
// to another goroutine.
type Bag struct {
	Counts []Count
	terms  []string
	idMap  *idMapping
}

// Term returns the text of the term id.
func (b Bag) Term(id uint32) string { return b.terms[id] }

// Counter counts terms with private ids. The zero value is ready to use. It is not safe for concurrent use: create one
// per worker, and pass the bags to Intern of one Vocabulary.
type Counter struct {
	scanner    Scanner
	vocabulary Vocabulary
	idMap      *idMapping
	// histogram is indexed by id, and is all zeros between calls.
	histogram []uint32
	sequence  []uint32
	distinct  []uint32
	// ids is the slice that AppendIDs is filling.
	ids []uint32
	// padded is the end of a text, which is shorter than a window and its margin, followed by as many zeros.
	padded [2 * (window + margin)]byte
	// forms is indexed by id, and filled on demand. bigram is a scratch buffer.
	forms  []wordForms
	bigram []byte
}

// Count counts the terms of the texts together.
func (c *Counter) Count(texts ...string) Bag {
	c.sequence = c.sequence[:0]
	for _, text := range texts {
		c.sequence = c.AppendIDs(c.sequence, text)
	}
	return c.CountIDs(c.sequence)
}

// CountTerms counts terms without tokenizing them.
func (c *Counter) CountTerms(terms []string) Bag {
	c.sequence = c.sequence[:0]
	for _, term := range terms {
		c.sequence = c.AppendID(c.sequence, term)
	}
	return c.CountIDs(c.sequence)
}

// CountIDs counts ids that AppendIDs returned.
func (c *Counter) CountIDs(ids []uint32) Bag {
	c.histogram = padWithZeros(c.histogram, c.vocabulary.Len())
	c.distinct = slices.Grow(c.distinct[:0], len(ids))[:len(ids)]
	histogram, distinct, found := c.histogram, c.distinct, 0
	for _, id := range ids {
		// The unconditional store avoids an unpredictable branch.
		distinct[found] = id
		if histogram[id] == 0 {
			found++
		}
		histogram[id]++
	}
	counts := make([]Count, found)
	for i, id := range distinct[:found] {
		counts[i], histogram[id] = Count{id, histogram[id]}, 0
	}
	if c.idMap == nil {
		c.idMap = new(idMapping)
	}
	return Bag{counts, c.vocabulary.Terms(), c.idMap}
}

// Trim resets c if its vocabulary is large, which limits its memory. Call it between pages: it invalidates earlier ids,
// but not earlier bags.
func (c *Counter) Trim() {
	const maxTerms = 250_000
	if c.vocabulary.Len() > maxTerms {
		*c = Counter{}
	}
}

// idMapping maps the ids of a Counter to the ids of target plus one. Only the goroutine that owns target uses it.
type idMapping struct {
	target *Vocabulary
	ids    []uint32
}
