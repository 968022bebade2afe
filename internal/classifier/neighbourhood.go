package classifier

import (
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// hasResultSQL is a condition on a row d of document, for the task ?2.
const hasResultSQL = "EXISTS (SELECT 1 FROM {probrel_decision} WHERE url = d.url AND task = ?2)"

// LoadJobForPage returns a job in which the stored model can be applied to the page url, and that job's pages. These are
// the page and its neighbours if the task has statistics and a current result for it, and otherwise all pages. It does not write.
func (t Trained) LoadJobForPage(url string) (*model.Job, *PageSet, error) {
	job, pages, err := t.loadNeighbourhood(url)
	if err != nil || job != nil {
		return job, pages, err
	}
	pages, err = LoadPageSet(t.Task.DB, t.Request.Among)
	if err != nil {
		return nil, nil, err
	}
	job, err = t.LoadJob(pages)
	return job, pages, err
}

// loadNeighbourhood is LoadJobForPage, but returns nil where that returns all pages.
func (t Trained) loadNeighbourhood(url string) (*model.Job, *PageSet, error) {
	db := t.Task.DB
	if hasStatistics, err := fitted.HasStatistics(t.Task); !hasStatistics {
		return nil, nil, err
	}
	addresses, err := index.OpenAddresses(db)
	if err != nil {
		return nil, nil, err
	}
	page, found := addresses.Find(url)
	if !found {
		return nil, nil, addresses.Err()
	}
	doc := addresses.Docs[page]
	// A page that is not indexed yet may have exactly this URL.
	isCurrent, err := db.QueryRow("SELECT 1 FROM {document} AS d WHERE id = ?1 AND "+hasResultSQL+`
		AND NOT EXISTS (SELECT 1 FROM {document} WHERE url = ?3 AND id != ?1)
		AND NOT EXISTS (SELECT 1 FROM {probrel_changed_page} WHERE doc = ?1)
		AND NOT EXISTS (SELECT 1 FROM {probrel_outdated_result} WHERE task = ?2 AND doc = ?1)`, value.Int(doc), value.Text(t.Task.Name), value.Text(url))
	if isCurrent == nil {
		return nil, nil, err
	}
	reader, err := index.Open(db.Conn, db.Schema, t.Task.Stem)
	if err != nil {
		return nil, nil, err
	}
	reader, err = reader.Restrict([]int64{doc})
	if err != nil {
		return nil, nil, err
	}
	pages := &PageSet{addresses: addresses, isNeighbourhood: true}
	for _, neighbour := range reader.Restriction().ListNeighbourhood() {
		row, err := db.QueryRow("SELECT url FROM {document} AS d WHERE id = ?1 AND "+hasResultSQL, value.Int(neighbour), value.Text(t.Task.Name))
		if err != nil {
			return nil, nil, err
		}
		if row != nil {
			pages.Docs, pages.URLs = append(pages.Docs, neighbour), append(pages.URLs, row[0].String())
		}
	}
	return &model.Job{Task: t.Task, Index: reader, Docs: pages.Docs}, pages, nil
}
