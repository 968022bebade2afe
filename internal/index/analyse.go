package index

import (
	"slices"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// batchBytes is the approximate amount of text in one task of a worker.
const batchBytes = 128 << 10

// analysedPage is a row of document with its analysis.
type analysedPage struct {
	analysis
	doc     int64
	source  Source
	address string
}

// ListChangedPages lists, ascending, the ids that were added, edited or removed since the last indexing.
func ListChangedPages(db *schema.DB) ([]int64, error) {
	changed, err := db.QueryInts("SELECT doc FROM {probrel_changed_page} ORDER BY doc")
	if err != nil {
		return nil, err
	}
	// REPLACE fires no delete trigger, so its deletions are detected by comparing row counts.
	countDifference, err := db.QueryValue(`SELECT (SELECT count(*) FROM {probrel_length}) - (SELECT count(*) FROM {document})
		+ (SELECT count(*) FROM {probrel_changed_page} WHERE EXISTS (SELECT 1 FROM {document} WHERE id = doc))
		- (SELECT count(*) FROM {probrel_changed_page} AS c WHERE EXISTS (SELECT 1 FROM {probrel_length} WHERE doc = c.doc))`)
	if err != nil || countDifference.Int() == 0 {
		return changed, err
	}
	differing, err := db.QueryInts(`SELECT doc FROM {probrel_length} WHERE NOT EXISTS (SELECT 1 FROM {document} WHERE id = doc)
		UNION ALL SELECT id FROM {document} WHERE NOT EXISTS (SELECT 1 FROM {probrel_length} WHERE doc = id)`)
	return unionSortedIDs(changed, differing), err
}

func unionSortedIDs(lists ...[]int64) []int64 {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// analyser extracts the terms and links of a page.
type analyser func(Source, *terms.Counter) analysis

// analyseAll analyses the existing pages among docs in parallel, and calls each with the results in the order of docs.
func analyseAll(db *schema.DB, docs []int64, analyse analyser, each func(*analysedPage) error) error {
	counters := make([]terms.Counter, parallel.WorkerCount())
	read := func(emit func([]analysedPage) error) error { return readSources(db, docs, emit) }
	work := func(worker int, batch []analysedPage) ([]analysedPage, error) {
		for i := range batch {
			p := &batch[i]
			p.analysis, p.address = analyse(p.source, &counters[worker]), weburl.ComputeKey(p.source.URL)
		}
		return batch, nil
	}
	return parallel.Stream(db.Conn.Context(), read, work, func(batch []analysedPage) error { return forEachAnalysis(batch, each) })
}

func forEachAnalysis(pages []analysedPage, each func(*analysedPage) error) error {
	for i := range pages {
		if err := each(&pages[i]); err != nil {
			return err
		}
	}
	return nil
}

func readSources(db *schema.DB, docs []int64, emit func([]analysedPage) error) error {
	const rowBytes = 256 // overhead per row, which limits a batch of empty pages
	var batch []analysedPage
	size := 0
	err := runForEachDoc(db, "SELECT "+sourceColumns+" FROM {document} WHERE id = ?", docs, func(i int, row []value.Value) error {
		source := parseSourceRow(row)
		batch = append(batch, analysedPage{doc: docs[i], source: source})
		size += rowBytes + len(source.HTML) + len(source.Text)
		if size < batchBytes {
			return nil
		}
		full := batch
		batch, size = make([]analysedPage, 0, len(full)), 0
		return emit(full)
	})
	if err != nil {
		return err
	}
	return emit(batch)
}
