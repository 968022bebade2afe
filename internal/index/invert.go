package index

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

const (
	// segmentPostings is the maximum number of postings in a segment, which limits the memory for inversion.
	segmentPostings = 32 << 20
	// blockBytes is the target size of a block. A term with larger postings has a block of its own.
	blockBytes = 1900
)

// inverter writes the term counts of pages as segments of postings.
type inverter struct {
	db         *schema.DB
	vocabulary *terms.Vocabulary
	older      []segment
	modified   map[int64]bool // ids of older segments with newly deleted pages

	segment int64 // id of the segment that is being written
	transposer
}

func newInverter(db *schema.DB, vocabulary *terms.Vocabulary) (*inverter, error) {
	older, err := loadSegments(db)
	v := &inverter{db: db, vocabulary: vocabulary, older: older, modified: map[int64]bool{}, segment: 1}
	v.lists = make([]postingList, 0, vocabulary.Len()+vocabulary.Len()/8)
	if len(older) > 0 {
		v.segment = older[len(older)-1].id + 1
	}
	return v, err
}

func (v *inverter) markDeleted(doc, segmentID int64) {
	for _, s := range v.older {
		if s.id == segmentID {
			s.deletedDocs[doc], v.modified[s.id] = true, true
		}
	}
}

func (v *inverter) add(doc int64, counts []terms.Count, body value.Value) error {
	v.transposer.add(doc, counts, body)
	if v.size < segmentPostings {
		return nil
	}
	return v.flush()
}

// segmentsPerMerge is the number of segments of similar size that are merged into one. A larger number makes small
// updates faster, and the lookup of a term slower.
const segmentsPerMerge = 8

// findFirstMerged returns the index in v.older from which on the segments are merged into the new one. A merge takes
// segmentsPerMerge segments, or a single much smaller one, so that each page is inverted a logarithmic number of times.
func (v *inverter) findFirstMerged() int {
	first, size := len(v.older), v.size
	candidateSize := size
	for i, s := range slices.Backward(v.older) {
		candidateSize += s.size
		if s.size > 3*size || candidateSize >= segmentPostings {
			break
		}
		if first-i == segmentsPerMerge-1 || segmentsPerMerge*(candidateSize-size) <= size {
			first, size = i, candidateSize
		}
	}
	return first
}

// finish writes the last segment. It also merges the older segments that are at least half deleted.
func (v *inverter) finish() error {
	firstMerged := v.findFirstMerged()
	for i, s := range slices.Backward(v.older) {
		var err error
		switch {
		case i >= firstMerged, 2*int64(len(s.deletedDocs)) >= s.pages:
			err = v.mergeSegment(s)
		case v.modified[s.id]:
			err = v.saveDeletedDocs(s)
		}
		if err != nil {
			return err
		}
	}
	return v.flush()
}

func (v *inverter) saveDeletedDocs(s segment) error {
	var out packed.Writer
	for _, doc := range slices.Sorted(maps.Keys(s.deletedDocs)) {
		out.WriteInt(doc)
	}
	return v.db.Exec("UPDATE {probrel_segment} SET dead = ? WHERE segment = ?", out.Finish(), value.Int(s.id))
}

func (v *inverter) mergeSegment(s segment) error {
	id := value.Int(s.id)
	live, err := v.db.QueryInts("SELECT doc FROM {probrel_page} WHERE segment = ? ORDER BY doc", id)
	if err != nil {
		return err
	}
	if err := v.db.Exec("DELETE FROM {probrel_segment} WHERE segment = ?", id); err != nil {
		return err
	}
	if err := v.db.Exec("DELETE FROM {probrel_posting} WHERE key BETWEEN ? AND ?", encodeBlockKey(s.id, 0), encodeBlockKey(s.id, 1<<32-1)); err != nil {
		return err
	}
	return runForEachDoc(v.db, "SELECT body FROM {probrel_vector} WHERE doc = ?", live, func(i int, row []value.Value) error {
		counts, err := unpackVector(row[0], nil, v.vocabulary.Len())
		if err != nil {
			return err
		}
		if err := v.db.Exec("UPDATE {probrel_page} SET segment = ? WHERE doc = ?", value.Int(v.segment), value.Int(live[i])); err != nil {
			return err
		}
		return v.add(live[i], counts, row[0])
	})
}

func (v *inverter) flush() error {
	if len(v.docs) == 0 {
		return nil
	}
	if err := v.writeBlocks(); err != nil {
		return err
	}
	err := v.db.Exec("INSERT INTO {probrel_segment} VALUES (?, ?, ?, NULL)", value.Int(v.segment), value.Int(int64(len(v.docs))), value.Int(v.size))
	v.segment++
	v.reset()
	return err
}

func (v *inverter) writeBlocks() error {
	byHash, postings, err := v.transpose(v.vocabulary)
	if err != nil {
		return err
	}
	rows := v.db.NewInserter("INSERT INTO {probrel_posting}", 2)
	var out packed.Writer
	start := uint32(0)
	for i, hashed := range byHash {
		l := v.lists[hashed.N]
		out.WriteText(v.vocabulary.Term(int(hashed.N)))
		out.WriteInt(int64(hashed.N))
		out.WriteInt(int64(l.pages))
		out.WriteSection(postings[start:l.end])
		start = l.end
		if i+1 < len(byHash) {
			// Terms with the same hash must be in the same block.
			if next := byHash[i+1]; next.Term == hashed.Term || out.Len()+int(v.lists[next.N].end-start) < blockBytes {
				continue
			}
		}
		if err := rows.Add(encodeBlockKey(v.segment, hashed.Term), out.Finish()); err != nil {
			return err
		}
	}
	return rows.Flush()
}
