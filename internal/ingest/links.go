package ingest

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// linkWriter accumulates the links of an import, to merge duplicates and to insert them in key order, which is several
// times faster.
type linkWriter struct {
	db            *schema.DB
	urls, anchors stringInterner
	links         []link
	// hasExplicitLinks is true if the files have links other than mail replies.
	hasExplicitLinks bool
}

// link is a record.Link with interned strings. A strength of NaN represents NULL.
type link struct {
	origin, destination, anchor uint32
	strength                    float64
}

func compareEndpoints(a, b link) int {
	return cmp.Compare(uint64(a.origin)<<32|uint64(a.destination), uint64(b.origin)<<32|uint64(b.destination))
}

func (w *linkWriter) add(links []record.Link) {
	for _, l := range links {
		strength := math.NaN()
		if !l.Strength.IsNull() {
			strength = l.Strength.Real()
		}
		w.links = append(w.links, link{w.urls.intern(l.Origin), w.urls.intern(l.Destination), w.anchors.intern(l.Anchor), strength})
		w.hasExplicitLinks = w.hasExplicitLinks || !strings.HasPrefix(l.Destination, record.MessageScheme)
	}
}

// write stores a row for each pair of pages, and returns the number of pairs.
func (w *linkWriter) write() (pairCount int, err error) {
	ranks := w.urls.sort()
	for i, l := range w.links {
		w.links[i].origin, w.links[i].destination = ranks[l.origin], ranks[l.destination]
	}
	slices.SortFunc(w.links, compareEndpoints)
	rows := host.NewInserter(w.db.Conn, w.db.ExpandSQL("INSERT INTO {probrel_file_link} (origin, destination, anchor, prob_rel)"), 4,
		`ON CONFLICT (origin, destination) DO UPDATE SET anchor = excluded.anchor, prob_rel = excluded.prob_rel
		WHERE (anchor, prob_rel) IS NOT (excluded.anchor, excluded.prob_rel)`)
	for from, to := 0, 0; from < len(w.links); from = to {
		first := w.links[from]
		for to < len(w.links) && compareEndpoints(first, w.links[to]) == 0 {
			to++
		}
		origin, destination, duplicates := w.urls.texts[first.origin], w.urls.texts[first.destination], w.links[from:to]
		if err := rows.Add(value.Text(origin), value.Text(destination), w.joinAnchors(duplicates), computeMeanStrength(duplicates)); err != nil {
			return 0, err
		}
		pairCount++
		if pairCount%10_000 == 0 {
			progress.Report("writing links", int64(to), int64(len(w.links)))
		}
	}
	return pairCount, rows.Flush()
}

// joinAnchors returns the distinct anchors of duplicates, one per line.
func (w *linkWriter) joinAnchors(duplicates []link) value.Value {
	var anchors []string
	for _, l := range duplicates {
		if anchor := w.anchors.texts[l.anchor]; anchor != "" {
			anchors = append(anchors, anchor)
		}
	}
	if anchors == nil {
		return value.Value{}
	}
	slices.Sort(anchors)
	return value.Text(strings.Join(slices.Compact(anchors), "\n"))
}

func computeMeanStrength(duplicates []link) value.Value {
	sum, n := 0.0, 0
	for _, l := range duplicates {
		if !math.IsNaN(l.strength) {
			sum, n = sum+l.strength, n+1
		}
	}
	if n == 0 {
		return value.Value{}
	}
	return value.Real(sum / float64(n))
}

// deleteStaleLinks deletes the stored links that match the clause where and are not in this import.
func (w *linkWriter) deleteStaleLinks(where string, args ...value.Value) error {
	var stale [][]value.Value
	err := w.db.Query("SELECT origin, destination FROM {probrel_file_link} "+where, args, func(row []value.Value) error {
		if !w.containsLink(row[0].String(), row[1].String()) {
			stale = append(stale, slices.Clone(row))
		}
		return nil
	})
	for i := 0; i < len(stale) && err == nil; i++ {
		err = w.db.Exec("DELETE FROM {probrel_file_link} WHERE origin = ? AND destination = ?", stale[i]...)
	}
	return err
}

func (w *linkWriter) containsLink(origin, destination string) bool {
	from, hasOrigin := slices.BinarySearch(w.urls.texts, origin)
	to, hasDestination := slices.BinarySearch(w.urls.texts, destination)
	_, found := slices.BinarySearchFunc(w.links, link{origin: uint32(from), destination: uint32(to)}, compareEndpoints)
	return hasOrigin && hasDestination && found
}

// stringInterner assigns consecutive ids to distinct strings.
type stringInterner struct {
	ids   map[string]uint32
	texts []string
}

func (n *stringInterner) intern(text string) uint32 {
	id, found := n.ids[text]
	if !found {
		if n.ids == nil {
			n.ids = map[string]uint32{}
		}
		text, id = strings.Clone(text), uint32(len(n.texts))
		n.ids[text], n.texts = id, append(n.texts, text)
	}
	return id
}

// sort sorts texts, and returns the new index of each id. The interner must not be used afterwards.
func (n *stringInterner) sort() []uint32 {
	slices.Sort(n.texts)
	ranks := make([]uint32, len(n.texts))
	for rank, text := range n.texts {
		ranks[n.ids[text]] = uint32(rank)
	}
	n.ids = nil
	return ranks
}
