package index

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Version identifies the state of the index at one time.
type Version struct {
	// Generation is the result of ReadGeneration.
	Generation value.Value
	segments   []segment
}

// ReadVersion returns the current Version.
func ReadVersion(db *schema.DB) (v Version, err error) {
	v.Generation, err = ReadGeneration(db)
	if err == nil {
		v.segments, err = loadSegments(db)
	}
	return v, err
}

// ListReindexedPages returns the pages that were indexed after v, and the other pages of their segments.
func (v Version) ListReindexedPages(db *schema.DB) (docs []int64, err error) {
	current, err := loadSegments(db)
	if err != nil {
		return nil, err
	}
	for _, s := range current {
		// Rebuild reuses the ids of segments, so their sizes are compared too.
		if slices.ContainsFunc(v.segments, func(old segment) bool { return old.id == s.id && old.pages == s.pages && old.size == s.size }) {
			continue
		}
		segmentDocs, err := db.QueryInts("SELECT doc FROM {probrel_page} WHERE segment = ?", value.Int(s.id))
		if err != nil {
			return nil, err
		}
		docs = append(docs, segmentDocs...)
	}
	return docs, nil
}

// The kinds of probrel_renumbering. Rebuild renumbers the terms, and Purge the stems.
const (
	renumberedTerms = "terms"
	renumberedStems = "stems"
)

func recordRenumbering(db *schema.DB, kind string) error {
	return db.Exec("INSERT INTO {probrel_renumbering} VALUES (?, 1) ON CONFLICT (kind) DO UPDATE SET count = count + 1", value.Text(kind))
}

// ReadTermIDVersion returns a number that changes whenever an existing term, or with stem a stem, may have got another id.
func ReadTermIDVersion(db *schema.DB, stem bool) (int64, error) {
	version, err := db.QueryValue("SELECT sum(count) FROM {probrel_renumbering} WHERE ? OR kind = ?", value.Bool(stem), value.Text(renumberedTerms))
	return version.Int(), err
}
