package index

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// The extra fields are those after Anchor. Each is stored in the column of probrel_extra_vector that has its name.
const firstExtraField = Anchor + 1

var extraColumns = strings.Join(FieldNames[firstExtraField:], ", ")

func newExtraVectorInserter(db *schema.DB) *host.Inserter {
	return db.NewInserter("INSERT OR REPLACE INTO {probrel_extra_vector} (doc, "+extraColumns+")", 1+int(Fields-firstExtraField))
}

// storeExtraVectors adds the extra fields of counts to rows, unless all are empty.
func storeExtraVectors(rows *host.Inserter, doc int64, counts *Counts, out *packed.Writer) error {
	row := [1 + Fields - firstExtraField]value.Value{value.Int(doc)}
	for i, fieldCounts := range counts[firstExtraField:] {
		row[1+i] = packVector(out, fieldCounts)
	}
	if !slices.ContainsFunc(row[1:], func(vector value.Value) bool { return !vector.IsNull() }) {
		return nil
	}
	return rows.Add(row[:]...)
}

// backfillExtraVectors stores the extra fields of the pages that format 1 indexed. Their links and results do not change,
// so neither does the generation.
func (u *update) backfillExtraVectors() error {
	docs, err := u.db.QueryInts("SELECT doc FROM {probrel_pending_extra_vector} ORDER BY doc")
	if err != nil || len(docs) == 0 {
		return err
	}
	if err := u.ensureVocabulary(); err != nil {
		return err
	}
	rows := newExtraVectorInserter(u.db)
	err = analyseAll(u.db, docs, u.analyse, func(p *analysedPage) error {
		var counts Counts
		for field := firstExtraField; field < Fields; field++ {
			counts[field] = u.vocabulary.Intern(p.fields[field])
		}
		return storeExtraVectors(rows, p.doc, &counts, &u.out)
	})
	if err != nil {
		return err
	}
	if err := rows.Flush(); err != nil {
		return err
	}
	if err := saveVocabulary(u.db, u.vocabulary.Term, u.storedTermCount, u.vocabulary.Len()); err != nil {
		return err
	}
	u.storedTermCount = u.vocabulary.Len()
	return u.db.Exec("DELETE FROM {probrel_pending_extra_vector}")
}

// isBackfillPending reports whether backfillExtraVectors has yet to run on db.
func isBackfillPending(db *schema.DB) (bool, error) {
	row, err := db.QueryRow("SELECT 1 FROM {probrel_format} WHERE version < 2")
	if row == nil && err == nil {
		row, err = db.QueryRow("SELECT 1 FROM {probrel_pending_extra_vector} LIMIT 1")
	}
	return row != nil, err
}

// findVectorTable returns the table that stores field, or "" if the database has format 1.
func (r *Reader) findVectorTable(field Field) string {
	switch {
	case field < firstExtraField:
		return "{probrel_vector}"
	case r.db.HasTable("probrel_extra_vector"):
		return "{probrel_extra_vector}"
	}
	return ""
}
