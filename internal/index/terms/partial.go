package terms

// ChunkLoader appends the terms of the stored chunk at index to terms. All chunks but the last have the same size.
type ChunkLoader func(index int, terms []string) []string

// partialState is the state of a result of NewPartialVocabulary.
type partialState struct {
	expected               *Vocabulary
	storedCount, chunkSize int
	loadChunk              ChunkLoader
}

// NewPartialVocabulary is NewVocabulary for storedCount terms in chunks of chunkSize. It retains only those in expected,
// which is several times faster if they are few, and loads a chunk again if another term is read or added.
// Lookup must not be used, and Term and Terms require exclusive access.
func NewPartialVocabulary(storedCount, chunkSize int, loadChunk ChunkLoader, expected *Vocabulary) (_ *Vocabulary, isDistinct bool) {
	v := &Vocabulary{terms: make([]string, storedCount, storedCount+expected.Len()), partial: &partialState{expected, storedCount, chunkSize, loadChunk}}
	v.resetSlots(expected.Len())
	filter := newTermFilter(expected.terms)
	var chunk []string
	for firstID := 0; firstID < storedCount; firstID += chunkSize {
		chunk = loadChunk(firstID/chunkSize, chunk[:0])
		for i, term := range chunk {
			if !filter.mayContain(term) {
				continue
			}
			if key := encodeKey([]byte(term)); expected.containsKey(key, []byte(term)) {
				v.terms[firstID+i] = term
				if !v.indexTerm(firstID+i, key) {
					return nil, false
				}
			}
		}
	}
	return v, true
}

// Term returns the term with the given id.
func (v *Vocabulary) Term(id int) string {
	if p := v.partial; p != nil && id < p.storedCount && v.terms[id] == "" {
		firstID := id - id%p.chunkSize
		p.loadChunk(id/p.chunkSize, v.terms[firstID:firstID])
	}
	return v.terms[id]
}
