package index

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// transposer converts per-page term counts to per-term postings. It is a counting sort: add measures each posting list,
// and transpose writes the lists in packed form.
type transposer struct {
	docs    []int64
	bodies  []value.Value
	size    int64
	lists   []postingList // indexed by term id, and zero beyond its length
	termIDs []uint32      // of the lists that are not empty
}

// postingList describes the postings of one term. Each posting is the delta from the previous page id, and a count.
type postingList struct {
	last int64
	// end is the length of the list in bytes until transpose, and then its write offset.
	end   uint32
	pages uint32
}

func varintLen(n uint64) uint32 { return uint32(bits.Len64(n|1)+6) / 7 }

// add adds the Body of the page doc, which is passed both as counts and packed.
func (t *transposer) add(doc int64, counts []terms.Count, body value.Value) {
	t.docs, t.bodies, t.size = append(t.docs, doc), append(t.bodies, body), t.size+int64(len(counts))
	if len(counts) == 0 {
		return
	}
	// Only the lists of these terms are written, so a small update touches few memory pages of a large vocabulary.
	if addedCount := int(counts[len(counts)-1].Term) + 1 - len(t.lists); addedCount > 0 {
		t.lists = slices.Grow(t.lists, addedCount)[:len(t.lists)+addedCount]
	}
	for _, count := range counts {
		l := &t.lists[count.Term]
		if l.pages == 0 {
			t.termIDs = append(t.termIDs, count.Term)
		}
		l.end += varintLen(uint64(doc-l.last)) + varintLen(uint64(count.N))
		l.last = doc
		l.pages++
	}
}

// transpose returns the (hash, id) pair of each term that occurs, sorted by hash, and the concatenated posting lists in
// that order. Afterwards postingList.end is the end offset of each list.
func (t *transposer) transpose(vocabulary *terms.Vocabulary) (byHash []terms.Count, postings []byte, err error) {
	byHash = make([]terms.Count, len(t.termIDs))
	for i, id := range t.termIDs {
		byHash[i] = terms.Count{Term: hashTerm(vocabulary.Term(int(id))), N: id}
	}
	terms.Sort(byHash)
	total := uint32(0)
	for _, hashed := range byHash {
		l := &t.lists[hashed.N]
		l.last, l.end, total = 0, total, total+l.end
	}
	postings = make([]byte, total)
	var counts []terms.Count
	for i, doc := range t.docs {
		counts, err = unpackVector(t.bodies[i], counts[:0], len(t.lists))
		if err != nil {
			return nil, nil, err
		}
		for _, count := range counts {
			l := &t.lists[count.Term]
			l.end += uint32(binary.PutUvarint(postings[l.end:], uint64(doc-l.last)))
			l.end += uint32(binary.PutUvarint(postings[l.end:], uint64(count.N)))
			l.last = doc
		}
	}
	return byHash, postings, nil
}

func (t *transposer) reset() {
	for _, id := range t.termIDs {
		t.lists[id] = postingList{}
	}
	*t = transposer{lists: t.lists}
}
