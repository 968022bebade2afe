package index

import (
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ForEachAnchor calls visit with each link that the indexer recorded between two of docs, by their indexes in docs, and
// ordered by origin. anchor is sorted by term, and is valid only during the call.
func (r *Reader) ForEachAnchor(docs []int64, visit func(origin, destination int32, anchor []terms.Count)) error {
	findPage := NewIndexLookup(docs)
	var link linkRecord
	return forEachValue(r.db, "{probrel_outlink}", "written", docs, func(origin int, records value.Value) error {
		in := packed.Open(records)
		for in.HasMore() {
			link = readLinkRecord(&in, link.anchor[:0], r.storedTermCount)
			if destination, found := findPage(link.destination); found && in.Err() == nil {
				visit(int32(origin), destination, r.stems.apply(link.anchor))
			}
		}
		return in.Err()
	})
}
