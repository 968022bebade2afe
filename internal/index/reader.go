package index

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Reader reads one generation of the index. It never writes: pages that changed since the last Update are analysed in
// memory. It must be used on the goroutine of its connection.
type Reader struct {
	db                *schema.DB
	generation        value.Value
	isBackfillPending bool
	validation        host.Validation

	storedTermCount int               // terms in the database
	chunks          map[int][]string  // the vocabulary rows that have been read
	packedChunks    []value.Value     // all vocabulary rows, or nil; see PreloadTermTexts
	vocabulary      *terms.Vocabulary // loaded on first use
	stems           *stemming         // nil unless terms are stemmed

	outdated  map[int64]bool   // pages whose stored terms are out of date
	unindexed map[int64]Counts // current terms of the outdated pages that still exist

	segments []segment // loaded on first use
	counter  terms.Counter

	restriction *Restriction // nil unless the Reader is a result of Restrict
}

type readerKey struct {
	schema string
	stem   bool
}

type readerCache struct{ open map[readerKey]*Reader }

// Open returns a Reader of the attached database schemaName. If stem is true, its terms are stems. The connection
// caches the Reader until the pages change, so call Open for each scan.
func Open(conn host.Conn, schemaName string, stem bool) (*Reader, error) {
	cache, key := host.GetCache[readerCache](conn), readerKey{schemaName, stem}
	if r := cache.open[key]; r != nil && r.validation.Check(conn, schemaName, r.isCurrent) {
		return r, nil
	}
	db, err := schema.Open(conn, schema.Location{Schema: schemaName})
	if err != nil {
		return nil, err
	}
	r := &Reader{db: db, chunks: map[int][]string{}}
	if err := r.load(stem); err != nil {
		return nil, err
	}
	if cache.open == nil {
		cache.open = map[readerKey]*Reader{}
	}
	cache.open[key] = r
	return r, nil
}

func (r *Reader) isCurrent() bool {
	generation, err := ReadGeneration(r.db)
	if err != nil || generation != r.generation || !r.isBackfillPending {
		return err == nil && generation == r.generation
	}
	isPending, err := isBackfillPending(r.db)
	return err == nil && isPending
}

// ReadGeneration returns a value that changes whenever the pages or the index change. Unlike SQLite's data version, it
// is restored by a rollback.
func ReadGeneration(db *schema.DB) (value.Value, error) {
	return db.QueryValue("SELECT stamp FROM {probrel_format}")
}

func (r *Reader) load(stem bool) (err error) {
	r.generation, err = ReadGeneration(r.db)
	if err != nil {
		return err
	}
	r.isBackfillPending, err = isBackfillPending(r.db)
	if err != nil {
		return err
	}
	r.storedTermCount, err = countStoredTerms(r.db)
	if err != nil {
		return err
	}
	if err := r.analyseChanged(); err != nil || !stem {
		return err
	}
	if err := r.ensureVocabulary(); err != nil {
		return err
	}
	r.stems, err = stemAll(r.db.Conn.Context(), r.vocabulary.Terms())
	return err
}

func (r *Reader) analyseChanged() error {
	changed, err := r.db.QueryInts("SELECT doc FROM {probrel_changed_page}")
	if err != nil || len(changed) == 0 {
		return err
	}
	changed, err = ListChangedPages(r.db)
	if err != nil {
		return err
	}
	if err := r.ensureVocabulary(); err != nil {
		return err
	}
	r.outdated, r.unindexed = newDocSet(changed), map[int64]Counts{}
	return analyseAll(r.db, changed, analyseSource, func(p *analysedPage) error {
		r.unindexed[p.doc] = p.internTerms(r.vocabulary)
		return nil
	})
}

func newDocSet(docs []int64) map[int64]bool {
	set := make(map[int64]bool, len(docs))
	for _, doc := range docs {
		set[doc] = true
	}
	return set
}

// DB returns the tables that r reads.
func (r *Reader) DB() *schema.DB { return r.db }

// Docs returns the id of every page, ascending.
func (r *Reader) Docs() ([]int64, error) {
	docs, err := r.db.QueryInts("SELECT doc FROM {probrel_length} ORDER BY doc")
	if len(r.outdated) > 0 {
		docs = slices.DeleteFunc(docs, func(doc int64) bool { return r.outdated[doc] })
		docs = slices.AppendSeq(docs, maps.Keys(r.unindexed))
		slices.Sort(docs)
	}
	return docs, err
}
