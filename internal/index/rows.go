package index

import (
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Sparse contains term counts in compressed sparse row format. Row i is Term[Start[i]:Start[i+1]], ascending, and the
// same range of N. The caller owns it.
type Sparse struct {
	Start []int
	Term  []int32
	N     []float32
}

const rowsPerTask = 256

// ReadRows returns the term counts of field, with one row for each of docs. The row of a missing page is empty. It reads
// only those pages, except for Anchor, which reads every link.
func (r *Reader) ReadRows(field Field, docs []int64) (Sparse, error) {
	switch {
	case r.restriction != nil:
		return r.restriction.selectRows(field, docs), nil
	case field == Anchor:
		return r.readAnchorRows(docs, nil)
	}
	vectors, err := r.readVectors(field, docs)
	if err != nil {
		return Sparse{}, err
	}
	limit := r.storedTermCount
	if r.vocabulary != nil {
		limit = r.vocabulary.Len()
	}
	length := func(i int) int { return packed.PeekLen(vectors[i]) }
	return r.buildSparse(len(docs), length, func(i int, into []terms.Count) ([]terms.Count, error) {
		return unpackVector(vectors[i], into, limit)
	})
}

func (r *Reader) readVectors(field Field, docs []int64) (_ []value.Value, err error) {
	vectors := make([]value.Value, len(docs))
	if table := r.findVectorTable(field); table != "" {
		err = forEachValue(r.db, table, FieldNames[field], docs, func(i int, vector value.Value) error {
			vectors[i] = vector
			return nil
		})
	}
	var out packed.Writer
	for i, doc := range docs {
		if r.outdated[doc] {
			vectors[i] = packVector(&out, r.unindexed[doc][field])
		}
	}
	return vectors, err
}

// buildSparse reads rows in parallel. length returns an upper bound of the length of a row.
func (r *Reader) buildSparse(rows int, length func(i int) int, read func(i int, into []terms.Count) ([]terms.Count, error)) (Sparse, error) {
	s := Sparse{Start: make([]int, rows+1)}
	for i := range rows {
		s.Start[i+1] = s.Start[i] + length(i)
	}
	s.Term, s.N = make([]int32, s.Start[rows]), make([]float32, s.Start[rows])
	lengths := make([]int, rows)
	err := parallel.ForRanges(r.db.Conn.Context(), rows, rowsPerTask, func(_, from, to int) (err error) {
		var counts []terms.Count
		for i := from; i < to; i++ {
			counts, err = read(i, counts[:0])
			if err != nil {
				return err
			}
			counts = r.stems.apply(counts)
			lengths[i] = len(counts)
			term, n := s.Term[s.Start[i]:s.Start[i+1]], s.N[s.Start[i]:s.Start[i+1]]
			for j, count := range counts {
				term[j], n[j] = int32(count.Term), float32(count.N)
			}
		}
		return nil
	})
	s.compactRows(lengths)
	return s, err
}

// compactRows removes the unused space that merged terms left at the end of each row.
func (s *Sparse) compactRows(lengths []int) {
	end := 0
	for i, length := range lengths {
		if from := s.Start[i]; from != end {
			copy(s.Term[end:], s.Term[from:from+length])
			copy(s.N[end:], s.N[from:from+length])
		}
		s.Start[i], end = end, end+length
	}
	s.Start[len(lengths)], s.Term, s.N = end, s.Term[:end], s.N[:end]
}

// readAnchorRows sums the anchors of the links from origins or, if that is nil, from all pages.
func (r *Reader) readAnchorRows(docs, origins []int64) (_ Sparse, err error) {
	position := NewIndexLookup(docs)
	anchors := make([][]terms.Count, len(docs))
	addAnchors := func(row []value.Value) error {
		records, err := unpackLinkRecords(row[0], r.storedTermCount)
		for _, link := range records {
			if i, isRequested := position(link.destination); isRequested {
				anchors[i] = append(anchors[i], link.anchor...)
			}
		}
		return err
	}
	if origins == nil {
		err = r.db.Query("SELECT written FROM {probrel_outlink}", nil, addAnchors)
	} else {
		err = runForEachDoc(r.db, "SELECT written FROM {probrel_outlink} WHERE doc = ?", origins, func(_ int, row []value.Value) error { return addAnchors(row) })
	}
	if err != nil {
		return Sparse{}, err
	}
	for i := range anchors {
		anchors[i] = mergeCounts(anchors[i])
	}
	length := func(i int) int { return len(anchors[i]) }
	return r.buildSparse(len(docs), length, func(i int, _ []terms.Count) ([]terms.Count, error) { return anchors[i], nil })
}

// NewIndexLookup returns a function that maps a page id to its index in docs.
func NewIndexLookup(docs []int64) func(doc int64) (int32, bool) {
	// Consecutive ids, which are the common case, need no map.
	if n := len(docs); n > 0 && docs[n-1]-docs[0] == int64(n-1) && slices.IsSorted(docs) {
		return func(doc int64) (int32, bool) { return int32(doc - docs[0]), doc >= docs[0] && doc <= docs[n-1] }
	}
	table := make(map[int64]int32, len(docs))
	for i, doc := range docs {
		table[doc] = int32(i)
	}
	return func(doc int64) (int32, bool) {
		i, found := table[doc]
		return i, found
	}
}

// Edge is a link between two indexes in a list of pages.
type Edge struct {
	From, To int32
	Strength float32
}

// ReadLinks returns the links among docs, ordered by origin and destination, without self-links.
func (r *Reader) ReadLinks(docs []int64) ([]Edge, error) {
	position := NewIndexLookup(docs)
	var edges []Edge
	addEdge := func(link storedLink) {
		from, hasOrigin := position(link.origin)
		to, hasDestination := position(link.destination)
		if hasOrigin && hasDestination && from != to {
			edges = append(edges, Edge{from, to, float32(min(1, max(0, link.strength.Real())))})
		}
	}
	if r.restriction != nil {
		for _, link := range r.restriction.links {
			addEdge(link)
		}
		return edges, nil
	}
	const sql = "SELECT origin, destination, prob_rel FROM {link} ORDER BY origin, destination"
	err := r.db.Query(sql, nil, func(row []value.Value) error {
		addEdge(storedLink{row[0].Int(), row[1].Int(), row[2]})
		return nil
	})
	return edges, err
}

func packVector(out *packed.Writer, counts []terms.Count) value.Value {
	if len(counts) > 0 {
		out.WriteCounts(counts)
	}
	return out.Finish()
}

func unpackVector(vector value.Value, into []terms.Count, limit int) ([]terms.Count, error) {
	in := packed.Open(vector)
	if in.HasMore() {
		into = in.ReadCounts(into, limit)
	}
	return into, in.Err()
}
