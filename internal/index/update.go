package index

import (
	"fmt"
	"maps"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Summary counts the pages and links that an Update wrote or removed.
type Summary struct {
	Pages, Removed, Links int
	// ExceededLimit counts the pages that exceeded a limit, and FirstTruncated describes the first of them.
	ExceededLimit  int
	FirstTruncated string
}

func (s Summary) String() string {
	text := "indexed " + plural.Count(s.Pages, "page") + " and " + plural.Count(s.Links, "link")
	if s.Removed > 0 {
		text += "; removed " + plural.Count(s.Removed, "page")
	}
	if s.ExceededLimit > 0 {
		text += fmt.Sprintf("\n%s read only up to a limit, such as %s", plural.Count(s.ExceededLimit, "page"), s.FirstTruncated)
	}
	return text
}

// update is the state of one run of the indexer.
type update struct {
	db              *schema.DB
	analyse         analyser
	summary         Summary
	vocabulary      *terms.Vocabulary
	storedTermCount int // the number of terms of vocabulary that are in the database
	// expectedTerms contains the terms of the changed pages. It is nil in a large update.
	expectedTerms *terms.Vocabulary
	out           packed.Writer

	changed []int64
	// previousURLs contains the URL under which each changed page was last indexed, and deletedURLs the subset for
	// pages that no longer exist.
	previousURLs, deletedURLs map[int64]string
	// renamedURLs contains the previous URLs of renamed pages. urlsChanged is true if any URL or redirect was added or
	// removed.
	renamedURLs                   []string
	urlsChanged, redirectsChanged bool
	withLinks                     []int64 // changed pages whose HTML has links
	bodies                        bodyCache
}

// Update indexes the changes since the last Update. It must be called inside host.Atomically.
func Update(db *schema.DB) (Summary, error) { return updateWithAnalyser(db, analyseSource) }

func updateWithAnalyser(db *schema.DB, analyse analyser) (Summary, error) {
	u := &update{db: db, analyse: analyse, previousURLs: map[int64]string{}, expectedTerms: &terms.Vocabulary{}}
	for _, step := range []func() error{u.indexPages, u.backfillExtraVectors, u.indexLinks, u.finish} {
		if err := step(); err != nil {
			return Summary{}, err
		}
	}
	return u.summary, nil
}

// Rebuild discards the index and indexes every page again. It retains the links that another tool wrote.
func Rebuild(db *schema.DB) (Summary, error) {
	if err := preserveBeforeRebuild(db); err != nil {
		return Summary{}, err
	}
	if err := deleteIndexerLinks(db); err != nil {
		return Summary{}, err
	}
	err := db.Conn.ExecScript(db.ExpandSQL(`
		DELETE FROM {probrel_vocabulary}; DELETE FROM {probrel_vector};
		DELETE FROM {probrel_extra_vector}; DELETE FROM {probrel_pending_extra_vector};
		DELETE FROM {probrel_segment}; DELETE FROM {probrel_posting};
		DELETE FROM {probrel_html_link}; DELETE FROM {probrel_outlink}; DELETE FROM {probrel_inexact_target}; DELETE FROM {probrel_recent_target};
		INSERT OR IGNORE INTO {probrel_changed_page} SELECT id FROM {document};`))
	if err != nil {
		return Summary{}, err
	}
	if err := recordRenumbering(db, renumberedTerms); err != nil {
		return Summary{}, err
	}
	return Update(db)
}

func (u *update) ensureVocabulary() (err error) {
	if u.vocabulary != nil {
		return nil
	}
	u.vocabulary, err = loadPartialVocabulary(u.db, u.expectedTerms)
	if err == nil {
		u.storedTermCount = u.vocabulary.Len()
	}
	return err
}

func (u *update) finish() error {
	if u.vocabulary == nil {
		return nil
	}
	if err := saveVocabulary(u.db, u.vocabulary.Term, u.storedTermCount, u.vocabulary.Len()); err != nil {
		return err
	}
	if len(u.changed) == 0 && u.summary.Links == 0 && u.storedTermCount == u.vocabulary.Len() {
		return nil
	}
	return u.db.Conn.ExecScript(u.db.ExpandSQL("DELETE FROM {probrel_changed_page}; UPDATE {probrel_format} SET stamp = random();"))
}

func (u *update) indexPages() (err error) {
	u.changed, err = ListChangedPages(u.db)
	if err != nil || len(u.changed) == 0 {
		return err
	}
	if err := preserveTrainingPages(u.db, u.changed); err != nil {
		return err
	}
	forEachPage, err := u.startAnalysis()
	if err != nil {
		return err
	}
	if err := u.ensureVocabulary(); err != nil {
		return err
	}
	inverted, err := newInverter(u.db, u.vocabulary)
	if err != nil {
		return err
	}
	if err := u.deleteChangedPages(inverted); err != nil {
		return err
	}
	u.deletedURLs = maps.Clone(u.previousURLs) // recordPage removes the pages that still exist.
	tables := newPageTables(u.db)
	err = forEachPage(func(p *analysedPage) error {
		u.recordPage(p)
		return u.storePage(p, tables, inverted)
	})
	if err != nil {
		return err
	}
	u.summary.Removed = len(u.deletedURLs)
	u.urlsChanged = u.urlsChanged || len(u.deletedURLs) > 0
	if err := tables.flush(); err != nil {
		return err
	}
	return inverted.finish()
}

// maxSmallUpdatePages is the maximum number of changed pages whose analyses are all kept in memory.
const maxSmallUpdatePages = 256

// startAnalysis returns a function that calls each with the analysis of every changed page. A small update
// is analysed at once, so that only its terms have to be found in the stored vocabulary.
func (u *update) startAnalysis() (func(each func(*analysedPage) error) error, error) {
	if len(u.changed) > maxSmallUpdatePages {
		u.expectedTerms = nil
		return func(each func(*analysedPage) error) error { return analyseAll(u.db, u.changed, u.analyse, each) }, nil
	}
	var pages []analysedPage
	err := analyseAll(u.db, u.changed, u.analyse, func(p *analysedPage) error {
		p.addTermsTo(u.expectedTerms)
		p.source = Source{URL: p.source.URL}
		pages = append(pages, *p)
		return nil
	})
	return func(each func(*analysedPage) error) error { return forEachAnalysis(pages, each) }, err
}

// deleteChangedPages deletes the index rows of u.changed.
func (u *update) deleteChangedPages(inverted *inverter) error {
	if indexed, err := u.db.QueryRow("SELECT 1 FROM {probrel_length} LIMIT 1"); err != nil || indexed == nil {
		return err
	}
	var indexedDocs []int64
	err := runForEachDoc(u.db, "SELECT url, segment FROM {probrel_page} WHERE doc = ?", u.changed, func(i int, row []value.Value) error {
		doc := u.changed[i]
		indexedDocs, u.previousURLs[doc] = append(indexedDocs, doc), row[0].String()
		inverted.markDeleted(doc, row[1].Int())
		return nil
	})
	if err != nil {
		return err
	}
	for _, table := range []string{"{probrel_page}", "{probrel_length}", "{probrel_vector}", "{probrel_extra_vector}", "{probrel_html_link}"} {
		if err := runForEachDoc(u.db, "DELETE FROM "+table+" WHERE doc = ?", indexedDocs, nil); err != nil {
			return err
		}
	}
	return u.schedulePurge()
}

func (u *update) recordPage(p *analysedPage) {
	url, wasIndexed := u.previousURLs[p.doc]
	delete(u.deletedURLs, p.doc)
	if !wasIndexed || url != p.source.URL {
		u.urlsChanged = true
	}
	if wasIndexed && url != p.source.URL {
		u.renamedURLs = append(u.renamedURLs, url)
	}
	if p.exceededLimit != "" {
		u.summary.ExceededLimit++
		if u.summary.ExceededLimit == 1 {
			u.summary.FirstTruncated = p.source.URL + ": " + p.exceededLimit
		}
	}
	u.summary.Pages++
	if u.summary.Pages%64 == 0 {
		progress.Report("indexing pages", int64(u.summary.Pages), int64(len(u.changed)))
	}
}
