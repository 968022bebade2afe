package model

import (
	"hash/maphash"
	"slices"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// A text with fewer than minIdentifyingTerms distinct terms may equal an unrelated text, so its duplicates must also
// have the same outgoing links.
const minIdentifyingTerms = 8

// FindDuplicates groups the job's pages, and stores the result in j.Duplicates. counts has the body term counts of each page.
func (j *Job) FindDuplicates(counts tensor.RowStore) (duplicate.Groups, error) {
	if err := j.ReadShortTextLinks(counts); err != nil {
		return nil, err
	}
	groups, err := duplicate.Find(j.DB.Conn.Context(), counts)
	if err != nil {
		return nil, err
	}
	err = groups.SplitByKey(func(page int) (uint64, error) {
		if counts.RowSize(int(groups[page])) < minIdentifyingTerms {
			return j.linkHashes[page], nil
		}
		return 0, nil
	})
	if err != nil {
		return nil, err
	}
	seed := maphash.MakeSeed()
	labelHashes := map[int]uint64{}
	for _, label := range j.Labels {
		labelHashes[int(label.Page)] += maphash.Comparable(seed, label.Class)
	}
	groups.SplitGenericTexts(labelHashes)
	j.Duplicates = groups
	return groups, nil
}

// ReadShortTextLinks reads the links that FindDuplicates needs, after which that accesses no table. A second call does nothing.
func (j *Job) ReadShortTextLinks(counts tensor.RowStore) error {
	if j.linkHashes != nil {
		return nil
	}
	j.linkHashes = map[int]uint64{}
	if firstLink, err := j.DB.QueryRow("SELECT 1 FROM {link} LIMIT 1"); firstLink == nil {
		return err
	}
	statement, err := j.DB.Conn.Prepare(j.DB.ExpandSQL("SELECT destination FROM {link} WHERE origin = ?"))
	if err != nil {
		return err
	}
	defer statement.Close()
	seed := maphash.MakeSeed()
	for page := range counts.RowCount() {
		// An empty text has no duplicates, and the duplicate of a short text may have one more term.
		if size := counts.RowSize(page); size == 0 || size > minIdentifyingTerms {
			continue
		}
		err := host.RunStatement(statement, []value.Value{value.Int(j.Docs[page])}, func(link []value.Value) error {
			j.linkHashes[page] += maphash.Comparable(seed, link[0].Int())
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadCounts returns the term counts of field, with a row for each page.
func (j *Job) ReadCounts(field index.Field) (tensor.RowStore, error) {
	// Batches keep only one copy of the crawl in memory. Anchors are read at once, since that scans all links.
	batchSize := 2048
	if field == index.Anchor {
		batchSize = len(j.Docs) + 1
	}
	counts := tensor.RowStore{Cols: j.Index.Size()}
	for batch := range slices.Chunk(j.Docs, batchSize) {
		stored, err := j.Index.ReadRows(field, batch)
		if err != nil {
			return tensor.RowStore{}, err
		}
		entries, rows := make(tensor.Vector, len(stored.Term)), make([]tensor.Vector, len(batch))
		for i, term := range stored.Term {
			entries[i] = tensor.Entry{Index: term, Value: stored.N[i]}
		}
		for page := range rows {
			rows[page] = entries[stored.Start[page]:stored.Start[page+1]]
		}
		counts.Append(rows)
	}
	return counts, nil
}
