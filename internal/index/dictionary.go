package index

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Size returns the number of terms, which is the upper bound of their ids.
func (r *Reader) Size() int {
	switch {
	case r.stems != nil:
		return r.stems.vocabulary.Len()
	case r.vocabulary != nil:
		return r.vocabulary.Len()
	}
	return r.storedTermCount
}

// ReadTermText returns the term with the given id, which must be less than Size. It reads only one row of the vocabulary.
func (r *Reader) ReadTermText(id int32) (string, error) {
	switch {
	case r.stems != nil:
		return r.stems.vocabulary.Terms()[id], nil
	case r.vocabulary != nil:
		return r.vocabulary.Terms()[id], nil
	}
	chunkNumber, offset := int(id)/termsPerChunk, int(id)%termsPerChunk
	if r.chunks[chunkNumber] == nil {
		stored, err := r.readPackedChunk(chunkNumber)
		if err != nil {
			return "", err
		}
		chunk, err := unpackChunk(stored, nil)
		if err != nil {
			return "", err
		}
		r.chunks[chunkNumber] = chunk
	}
	if offset >= len(r.chunks[chunkNumber]) {
		return "", packed.ErrCorrupt
	}
	return r.chunks[chunkNumber][offset], nil
}

func (r *Reader) readPackedChunk(chunkNumber int) (value.Value, error) {
	if chunkNumber < len(r.packedChunks) {
		return r.packedChunks[chunkNumber], nil
	}
	return r.db.QueryValue("SELECT terms FROM {probrel_vocabulary} WHERE chunk = ?", value.Int(int64(chunkNumber)))
}

// PreloadTermTexts reads the packed vocabulary, after which ReadTermText runs no SQL. That takes a tenth of the memory of Vocabulary.
func (r *Reader) PreloadTermTexts() error {
	if r.vocabulary != nil || r.packedChunks != nil {
		return nil
	}
	var chunks []value.Value
	err := r.db.Query("SELECT terms FROM {probrel_vocabulary} ORDER BY chunk", nil, func(row []value.Value) error {
		chunks = append(chunks, row[0])
		return nil
	})
	if err == nil {
		r.packedChunks = chunks
	}
	return err
}

// Vocabulary loads all terms for lookups by text. The caller must not modify the result. For a few terms, Postings is a
// cheaper way to get their ids.
func (r *Reader) Vocabulary() (*terms.Vocabulary, error) {
	if r.stems != nil {
		return &r.stems.vocabulary, nil
	}
	err := r.ensureVocabulary()
	return r.vocabulary, err
}

func (r *Reader) ensureVocabulary() error {
	if r.vocabulary != nil {
		return nil
	}
	vocabulary, err := loadVocabulary(r.db)
	if err != nil {
		return err
	}
	if vocabulary.Len() != r.storedTermCount {
		return packed.ErrCorrupt
	}
	r.vocabulary = vocabulary
	return nil
}

// Count analyses source, which is not in the database, and omits the terms that are not in the vocabulary. After a call
// to Vocabulary it runs no SQL, so a Predictor may retain the reader.
func (r *Reader) Count(source Source) (Counts, error) {
	vocabulary, err := r.Vocabulary()
	if err != nil {
		return Counts{}, err
	}
	a := analyseSource(source, &r.counter)
	return a.remapTerms(func(bag terms.Bag) []terms.Count { return mergeCounts(vocabulary.LookupCounts(bag, r.normalizeTerm)) }), nil
}

// normalizeTerm returns the stem of term if r stems terms, and otherwise term.
func (r *Reader) normalizeTerm(term string) string {
	if r.stems == nil {
		return term
	}
	if id, found := r.vocabulary.Lookup([]byte(term)); found {
		return r.stems.vocabulary.Terms()[r.stems.stemIDs[id]]
	}
	return terms.Stem(term)
}

// stemming maps term ids to stem ids.
type stemming struct {
	vocabulary terms.Vocabulary
	stemIDs    []uint32   // indexed by term id
	forms      [][]uint32 // term ids, indexed by stem id; built on first use
}

func stemAll(ctx context.Context, all []string) (*stemming, error) {
	stems := slices.Clone(all)
	err := parallel.ForRanges(ctx, len(stems), 4096, func(_, from, to int) error {
		for i := from; i < to; i++ {
			stems[i] = terms.Stem(stems[i])
		}
		return nil
	})
	s := &stemming{stemIDs: make([]uint32, len(stems))}
	for term, stem := range stems {
		s.stemIDs[term] = s.vocabulary.Add(stem)
	}
	return s, err
}

// apply converts term counts to stem counts in place. A nil stemming returns counts unchanged.
func (s *stemming) apply(counts []terms.Count) []terms.Count {
	if s == nil {
		return counts
	}
	for i := range counts {
		counts[i].Term = s.stemIDs[counts[i].Term]
	}
	return mergeCounts(counts)
}

func (s *stemming) listForms(stem uint32) []uint32 {
	if s.forms == nil {
		s.forms = make([][]uint32, s.vocabulary.Len())
		for term, stem := range s.stemIDs {
			s.forms[stem] = append(s.forms[stem], uint32(term))
		}
	}
	return s.forms[stem]
}
