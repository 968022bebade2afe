package index

import (
	"errors"
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// A model that counts, such as multinomial, reads its training pages from the index when it is loaded. The indexer
// copies a training page to probrel_training_page before it replaces the page's terms, so that the model does not change.

// preserveTrainingPages copies the indexed body terms of the training pages among changedDocs, once for each task.
// It skips the tasks of fitted models, which store weights.
// It also marks the results of the changed pages as outdated, for classify --skip-training.
func preserveTrainingPages(db *schema.DB, changedDocs []int64) error {
	if err := db.Exec("INSERT OR IGNORE INTO {probrel_outdated_result} SELECT task, doc FROM {probrel_task} CROSS JOIN {probrel_changed_page}"); err != nil {
		return err
	}
	pages, err := readTrainingVectors(db, changedDocs)
	if err != nil || len(pages) == 0 {
		return err
	}
	vocabulary, err := loadVocabulary(db)
	if err != nil {
		return err
	}
	inserter := db.NewInserter("INSERT INTO {probrel_training_page}", 3)
	var writer packed.Writer
	for _, page := range pages {
		counts, err := unpackVector(page[2], nil, vocabulary.Len())
		if err != nil {
			return err
		}
		for _, count := range counts {
			writer.WriteText(vocabulary.Terms()[count.Term])
			writer.WriteInt(int64(count.N))
		}
		if err := inserter.Add(page[0], page[1], writer.Finish()); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// readTrainingVectors returns the task, id and packed body of each of docs that preserveTrainingPages has yet to copy.
func readTrainingVectors(db *schema.DB, docs []int64) (pages [][]value.Value, err error) {
	tasks, err := host.QueryAll(db.Conn, db.ExpandSQL("SELECT task FROM {probrel_task} WHERE task NOT IN (SELECT task FROM {cpd_auto})"))
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	statement, err := db.Conn.Prepare(db.ExpandSQL(`SELECT ?1, doc, body FROM {probrel_vector} WHERE doc = ?2
		AND EXISTS (SELECT 1 FROM {probrel_training} WHERE task = ?1 AND doc = ?2)
		AND NOT EXISTS (SELECT 1 FROM {probrel_training_page} WHERE task = ?1 AND doc = ?2)`))
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	appendPage := func(row []value.Value) error {
		pages = append(pages, slices.Clone(row))
		return nil
	}
	for _, task := range tasks {
		for _, doc := range docs {
			if err := host.RunStatement(statement, []value.Value{task[0], value.Int(doc)}, appendPage); err != nil {
				return nil, err
			}
		}
	}
	return pages, nil
}

// preserveBeforeRebuild calls preserveTrainingPages for the pending changes, unless the index is corrupt.
func preserveBeforeRebuild(db *schema.DB) error {
	changedDocs, err := ListChangedPages(db)
	if err == nil {
		err = preserveTrainingPages(db, changedDocs)
	}
	if errors.Is(err, packed.ErrCorrupt) {
		return nil
	}
	return err
}

// WithTrainingSnapshot calls read with a Reader in which the training pages of task have the Body that they had when it
// was last classified. Until read returns, Open returns that Reader too. With stem, its terms are stems.
func WithTrainingSnapshot(db *schema.DB, task string, stem bool, read func(*Reader) error) error {
	snapshot, err := openTrainingSnapshot(db, task, stem)
	if err != nil {
		return err
	}
	cache, key := host.GetCache[readerCache](db.Conn), readerKey{db.Schema, stem}
	if cache.open == nil {
		cache.open = map[readerKey]*Reader{}
	}
	cache.open[key] = snapshot
	defer delete(cache.open, key)
	return read(snapshot)
}

func openTrainingSnapshot(db *schema.DB, task string, stem bool) (*Reader, error) {
	generation, err := ReadGeneration(db)
	if err != nil {
		return nil, err
	}
	termCount, err := countStoredTerms(db)
	if err != nil {
		return nil, err
	}
	r := &Reader{db: db, generation: generation, storedTermCount: termCount, outdated: map[int64]bool{}, unindexed: map[int64]Counts{}}
	if err := r.ensureVocabulary(); err != nil {
		return nil, err
	}
	if err := r.loadPreservedPages(task); err != nil || !stem {
		return r, err
	}
	r.stems, err = stemAll(db.Conn.Context(), r.vocabulary.Terms())
	return r, err
}

func (r *Reader) loadPreservedPages(task string) error {
	if !r.db.HasTable("probrel_training_page") {
		return nil
	}
	const sql = "SELECT doc, terms FROM {probrel_training_page} WHERE task = ?"
	return r.db.Query(sql, []value.Value{value.Text(task)}, func(row []value.Value) error {
		var counts []terms.Count
		reader := packed.Open(row[1])
		for reader.HasMore() {
			counts = append(counts, terms.Count{Term: r.vocabulary.Add(reader.ReadText()), N: uint32(reader.ReadInt())})
		}
		doc := row[0].Int()
		r.outdated[doc], r.unindexed[doc] = true, Counts{Body: mergeCounts(counts)}
		return reader.Err()
	})
}

// NewTermCounter returns a function that analyses a page without the index, and replaces the terms that are not in
// vocabulary by placeholders or, if that is nil, omits them. With stem, vocabulary has stems.
func NewTermCounter(vocabulary *terms.Vocabulary, stem bool, placeholders *terms.Placeholders) func(Source) Counts {
	var counter terms.Counter
	normalize := func(term string) string { return term }
	if stem {
		normalize = terms.Stem
	}
	return func(source Source) Counts {
		analysis := analyseSource(source, &counter)
		placeholders.Reset()
		return analysis.remapTerms(func(bag terms.Bag) []terms.Count {
			return mergeCounts(vocabulary.LookupOrReplace(bag, normalize, placeholders))
		})
	}
}
