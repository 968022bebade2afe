package index

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Posting is the count of a term in the Body of a page.
type Posting struct {
	Doc int64
	N   uint32
}

// segment is a row of probrel_segment.
type segment struct {
	id          int64
	pages, size int64
	deletedDocs map[int64]bool
}

func loadSegments(db *schema.DB) ([]segment, error) {
	var segments []segment
	err := db.Query("SELECT segment, pages, size, dead FROM {probrel_segment} ORDER BY segment", nil, func(row []value.Value) error {
		s := segment{id: row[0].Int(), pages: row[1].Int(), size: row[2].Int(), deletedDocs: map[int64]bool{}}
		in := packed.Open(row[3])
		for in.HasMore() {
			s.deletedDocs[in.ReadInt()] = true
		}
		segments = append(segments, s)
		return in.Err()
	})
	return segments, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// hashTerm returns the sort key of term in a segment, so that a block is found by an integer search.
func hashTerm(term string) uint32 { return crc32.Checksum([]byte(term), castagnoli) }

func encodeBlockKey(segment int64, hash uint32) value.Value {
	return value.Int(segment<<32 | int64(hash))
}

// ReadPostings returns the pages whose Body contains term, by ascending id, and the id of term if there are any. It reads
// only the blocks that contain term.
func (r *Reader) ReadPostings(term string) (int32, []Posting, error) {
	if r.stems == nil {
		return r.readPostings(term)
	}
	stem, found := r.stems.vocabulary.Lookup([]byte(term))
	if !found {
		return 0, nil, nil
	}
	var all []Posting
	for _, form := range r.stems.listForms(stem) {
		_, postings, err := r.readPostings(r.vocabulary.Terms()[form])
		if err != nil {
			return 0, nil, err
		}
		all = append(all, postings...)
	}
	return int32(stem), mergePostings(all), nil
}

func (r *Reader) readPostings(term string) (id int32, all []Posting, err error) {
	if r.segments == nil {
		r.segments, err = loadSegments(r.db)
		if err != nil {
			r.segments = nil
			return 0, nil, err
		}
	}
	for _, s := range r.segments {
		stored, err := r.db.QueryValue("SELECT block FROM {probrel_posting} WHERE key BETWEEN ? AND ? ORDER BY key LIMIT 1",
			encodeBlockKey(s.id, hashTerm(term)), encodeBlockKey(s.id, math.MaxUint32))
		if err != nil {
			return 0, nil, err
		}
		in := packed.Open(stored)
		for in.HasMore() {
			text, found, pages, list := in.ReadText(), in.ReadIntBelow(r.storedTermCount), in.ReadLen(), in.ReadSection()
			if text == term {
				id, all = int32(found), r.appendLive(slices.Grow(all, pages), &list, s)
				err = list.Err()
				break
			}
		}
		if err := cmp.Or(err, in.Err()); err != nil {
			return 0, nil, err
		}
	}
	if len(r.unindexed) > 0 {
		id, all = r.appendUnindexed(all, term)
	}
	return id, mergePostings(all), nil
}

func (r *Reader) appendLive(all []Posting, in *packed.Reader, s segment) []Posting {
	allLive := len(s.deletedDocs) == 0 && len(r.outdated) == 0
	doc := int64(0)
	for in.HasMore() {
		doc += in.ReadInt()
		if n := uint32(in.ReadInt()); allLive || !s.deletedDocs[doc] && !r.outdated[doc] {
			all = append(all, Posting{doc, n})
		}
	}
	return all
}

func (r *Reader) appendUnindexed(all []Posting, term string) (int32, []Posting) {
	id, inVocabulary := r.vocabulary.Lookup([]byte(term))
	for doc, counts := range r.unindexed {
		index, found := slices.BinarySearchFunc(counts[Body], id, func(c terms.Count, id uint32) int { return cmp.Compare(c.Term, id) })
		if inVocabulary && found {
			all = append(all, Posting{doc, counts[Body][index].N})
		}
	}
	return int32(id), all
}

// mergePostings sorts postings by page and sums the counts of equal pages, in place.
func mergePostings(postings []Posting) []Posting {
	ascending := true
	for i := 1; i < len(postings) && ascending; i++ {
		ascending = postings[i-1].Doc < postings[i].Doc
	}
	if ascending {
		return postings
	}
	slices.SortFunc(postings, func(a, b Posting) int { return cmp.Compare(a.Doc, b.Doc) })
	distinct := postings[:1]
	for _, posting := range postings[1:] {
		if last := &distinct[len(distinct)-1]; last.Doc == posting.Doc {
			last.N += posting.N
		} else {
			distinct = append(distinct, posting)
		}
	}
	return distinct
}
