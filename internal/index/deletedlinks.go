package index

import (
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// The anchor text of a link is evidence even after another tool has deleted its row of link. Restrict finds the origins of
// such links in probrel_deleted_link, since probrel_outlink is not indexed by destination.

// DeletedLink is a link with anchor text that the indexer recorded, and that is not in the table link.
type DeletedLink struct{ origin, destination int64 }

// ListDeletedLinks reads all links.
func (r *Reader) ListDeletedLinks() (deleted []DeletedLink, err error) {
	const sql = "SELECT doc, written, count(destination), total(destination) FROM {probrel_outlink} LEFT JOIN {link} ON origin = doc GROUP BY doc"
	var link linkRecord
	var anchored []DeletedLink
	err = r.db.Query(sql, nil, func(row []value.Value) error {
		in, linkCount, destinationSum := packed.Open(row[1]), int64(0), 0.0
		for anchored = anchored[:0]; in.HasMore(); linkCount++ {
			link = readLinkRecord(&in, link.anchor[:0], r.storedTermCount)
			destinationSum += float64(link.destination)
			if len(link.anchor) > 0 {
				anchored = append(anchored, DeletedLink{row[0].Int(), link.destination})
			}
		}
		if in.Err() != nil || linkCount == row[2].Int() && destinationSum == row[3].Real() {
			return in.Err()
		}
		for _, candidate := range anchored {
			stored, err := r.db.QueryRow("SELECT 1 FROM {link} WHERE origin = ? AND destination = ?", row[0], value.Int(candidate.destination))
			if err != nil {
				return err
			}
			if stored == nil {
				deleted = append(deleted, candidate)
			}
		}
		return nil
	})
	return deleted, err
}

// StoreDeletedLinks adds links to probrel_deleted_link. An obsolete row only makes Restrict read one more origin.
func StoreDeletedLinks(db *schema.DB, links []DeletedLink) error {
	inserter := db.NewInserter("INSERT OR IGNORE INTO {probrel_deleted_link}", 2)
	for _, link := range links {
		if err := inserter.Add(value.Int(link.destination), value.Int(link.origin)); err != nil {
			return err
		}
	}
	return inserter.Flush()
}
