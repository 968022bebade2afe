package index

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Restriction is the terms and the links of a few pages, in memory.
type Restriction struct {
	// Docs lists the pages, and TermIDs has the id in the whole index of each of their terms. Both are ascending.
	Docs    []int64
	TermIDs []int32

	counts [Fields]Sparse // with a row for each of Docs, and indexes into TermIDs
	links  []storedLink   // ordered by origin and destination
}

type storedLink struct {
	origin, destination int64
	strength            value.Value
}

// Restrict returns a Reader in which only docs, which are ascending, have terms, and which has only the links from and to them.
// It numbers those terms from 0, in their order in r. Its time depends on those pages, and not on the size of the index.
func (r *Reader) Restrict(docs []int64) (_ *Reader, err error) {
	subset := &Restriction{Docs: docs}
	if err := subset.readLinks(r); err != nil {
		return nil, err
	}
	origins, err := subset.readOrigins(r)
	if err != nil {
		return nil, err
	}
	for field := range Fields {
		if field == Anchor {
			subset.counts[field], err = r.readAnchorRows(docs, origins)
		} else {
			subset.counts[field], err = r.ReadRows(field, docs)
		}
		if err != nil {
			return nil, err
		}
	}
	subset.renumberTerms()
	texts := make([]string, len(subset.TermIDs))
	for i, id := range subset.TermIDs {
		texts[i], err = r.ReadTermText(id)
		if err != nil {
			return nil, err
		}
	}
	vocabulary, _ := terms.NewVocabulary(texts) // Distinct ids have distinct texts.
	return &Reader{db: r.db, generation: r.generation, storedTermCount: r.storedTermCount, vocabulary: vocabulary, restriction: subset}, nil
}

// Restriction returns the pages of a result of Restrict, and nil for any other Reader.
func (r *Reader) Restriction() *Restriction { return r.restriction }

func (s *Restriction) readLinks(r *Reader) error {
	const sql = "SELECT origin, destination, prob_rel FROM {link} WHERE origin = ?1 UNION ALL SELECT origin, destination, prob_rel FROM {link} WHERE destination = ?1"
	err := runForEachDoc(r.db, sql, s.Docs, func(_ int, row []value.Value) error {
		s.links = append(s.links, storedLink{row[0].Int(), row[1].Int(), row[2]})
		return nil
	})
	slices.SortFunc(s.links, func(a, b storedLink) int {
		return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.destination, b.destination))
	})
	s.links = slices.Compact(s.links)
	return err
}

// readOrigins returns the pages that may have anchor text for one of s.Docs. The result is not nil.
func (s *Restriction) readOrigins(r *Reader) ([]int64, error) {
	origins := []int64{}
	for _, link := range s.links {
		if _, isInbound := slices.BinarySearch(s.Docs, link.destination); isInbound {
			origins = append(origins, link.origin)
		}
	}
	err := runForEachDoc(r.db, "SELECT origin FROM {probrel_deleted_link} WHERE destination = ?", s.Docs, func(_ int, row []value.Value) error {
		origins = append(origins, row[0].Int())
		return nil
	})
	slices.Sort(origins)
	return slices.Compact(origins), err
}

// ListNeighbourhood returns s.Docs and the other ends of their links, ascending.
func (s *Restriction) ListNeighbourhood() []int64 {
	ends := make([]int64, 0, 2*len(s.links))
	for _, link := range s.links {
		ends = append(ends, link.origin, link.destination)
	}
	return unionSortedIDs(s.Docs, ends)
}

func (s *Restriction) renumberTerms() {
	indexes := map[int32]int32{}
	for _, counts := range s.counts {
		for _, id := range counts.Term {
			indexes[id] = 0
		}
	}
	s.TermIDs = make([]int32, 0, len(indexes))
	for id := range indexes {
		s.TermIDs = append(s.TermIDs, id)
	}
	slices.Sort(s.TermIDs)
	for i, id := range s.TermIDs {
		indexes[id] = int32(i)
	}
	for _, counts := range s.counts {
		for i, id := range counts.Term {
			counts.Term[i] = indexes[id]
		}
	}
}

// ListTerms returns the terms of field in all pages of s, as indexes into s.TermIDs. They may repeat, and are read-only.
func (s *Restriction) ListTerms(field Field) []int32 { return s.counts[field].Term }

// selectRows is Reader.ReadRows.
func (s *Restriction) selectRows(field Field, docs []int64) Sparse {
	counts, selected := s.counts[field], Sparse{Start: make([]int, 1, len(docs)+1)}
	for _, doc := range docs {
		if row, found := slices.BinarySearch(s.Docs, doc); found {
			from, to := counts.Start[row], counts.Start[row+1]
			selected.Term, selected.N = append(selected.Term, counts.Term[from:to]...), append(selected.N, counts.N[from:to]...)
		}
		selected.Start = append(selected.Start, len(selected.Term))
	}
	return selected
}
