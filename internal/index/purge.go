package index

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// tombstonePrefix starts the placeholder of a purged term, which keeps the ids of later terms stable.
// No term contains a control character.
const tombstonePrefix = "\x00"

// Purge removes the text of deleted and edited pages that Update leaves in the vocabulary, the postings and
// the anchors of imported links. It reads the entire index, so it is separate from Update. It returns false,
// and does nothing, if no page was deleted or edited since the last Purge. Call it after Update, inside host.Atomically.
func Purge(db *schema.DB) (bool, error) {
	if pending, err := db.QueryRow("SELECT 1 FROM {probrel_pending_purge} LIMIT 1"); err != nil || pending == nil {
		return false, err
	}
	err := db.Exec(`UPDATE {probrel_file_link} SET anchor = NULL WHERE anchor NOT NULL
		AND origin IN (SELECT url FROM {probrel_pending_purge} WHERE url NOT IN (SELECT url FROM {document}))`)
	if err != nil {
		return false, err
	}
	// An origin that redirects to another page has links whose anchors have just changed.
	if _, err := Update(db); err != nil {
		return false, err
	}
	vocabulary, err := loadVocabulary(db)
	if err != nil {
		return false, err
	}
	if err := purgePostings(db, vocabulary); err != nil {
		return false, err
	}
	if err := purgeVocabulary(db, vocabulary.Terms()); err != nil {
		return false, err
	}
	if err := recordRenumbering(db, renumberedStems); err != nil {
		return false, err
	}
	return true, db.Conn.ExecScript(db.ExpandSQL("DELETE FROM {probrel_pending_purge}; UPDATE {probrel_format} SET stamp = random();"))
}

// schedulePurge records the previous URLs of the changed pages for Purge.
func (u *update) schedulePurge() error {
	rows := u.db.NewInserter("INSERT OR IGNORE INTO {probrel_pending_purge}", 1)
	for _, doc := range u.changed {
		if url, wasIndexed := u.previousURLs[doc]; wasIndexed {
			if err := rows.Add(value.Text(url)); err != nil {
				return err
			}
		}
	}
	return rows.Flush()
}

// purgePostings rewrites the segments that contain deleted pages.
func purgePostings(db *schema.DB, vocabulary *terms.Vocabulary) error {
	inverted, err := newInverter(db, vocabulary)
	if err != nil {
		return err
	}
	for _, s := range inverted.older {
		if len(s.deletedDocs) > 0 {
			if err := inverted.mergeSegment(s); err != nil {
				return err
			}
		}
	}
	return inverted.flush()
}

// purgeVocabulary replaces each of termTexts that the index does not refer to with a tombstone.
func purgeVocabulary(db *schema.DB, termTexts []string) error {
	isUsed, err := findUsedTerms(db, len(termTexts))
	if err != nil {
		return err
	}
	purged, firstPurged := slices.Clone(termTexts), len(termTexts)
	for id, text := range termTexts {
		if !isUsed[id] && !strings.HasPrefix(text, tombstonePrefix) {
			purged[id], firstPurged = tombstonePrefix+strconv.FormatInt(int64(id), 36), min(firstPurged, id)
		}
	}
	return saveVocabulary(db, func(id int) string { return purged[id] }, firstPurged, len(purged))
}

// termSet is a set of term ids.
type termSet []bool

func (s termSet) addCounts(counts []terms.Count) {
	for _, count := range counts {
		s[count.Term] = true
	}
}

// findUsedTerms returns the ids that occur in a vector, in a block with a link, or in an anchor.
func findUsedTerms(db *schema.DB, termCount int) (termSet, error) {
	used := make(termSet, termCount)
	var counts []terms.Count
	columns := strings.Join(FieldNames[:Anchor], ", ") + ", " + extraColumns
	err := db.Query("SELECT "+columns+" FROM {probrel_vector} LEFT JOIN {probrel_extra_vector} USING (doc)", nil, func(row []value.Value) (err error) {
		for i := 0; i < len(row) && err == nil; i++ {
			counts, err = unpackVector(row[i], counts[:0], termCount)
			used.addCounts(counts)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = db.Query("SELECT links FROM {probrel_html_link}", nil, func(row []value.Value) error {
		html, err := unpackHTMLLinks(row[0], termCount)
		for _, b := range html.blocks {
			used.addCounts(b.terms)
		}
		for _, link := range html.links {
			used.addCounts(link.anchor)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return used, db.Query("SELECT written FROM {probrel_outlink}", nil, func(row []value.Value) error {
		records, err := unpackLinkRecords(row[0], termCount)
		for _, record := range records {
			used.addCounts(record.anchor)
		}
		return err
	})
}
