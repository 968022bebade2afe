// Package status reports a database's contents, and which results are out of date.
package status

import (
	"cmp"
	"errors"

	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/schema"
)

// Report is the status of one database.
type Report struct {
	// HasTables is false until the first import, index or classify.
	HasTables                      bool
	Prefix                         string
	PageCount, UnindexedPageCount  int
	LinkCount, UnresolvedLinkCount int
	Tasks                          []Task
	Targets                        []target.Status
	Programs                       []catalog.ProgramStatus
}

// Task is the status of one task. Model is empty if the task has no results.
type Task struct {
	Name                                            string
	LabelledCount, UnresolvedLabelCount, ClassCount int
	Model                                           string
	IsUpToDate                                      bool
}

// Collect returns a database's status. It does not write.
func Collect(conn host.Conn, location schema.Location) (Report, error) {
	var report Report
	err := schema.Read(conn, location, report.readCrawl)
	if err != nil && !errors.Is(err, schema.ErrAbsent) {
		return Report{}, err
	}
	report.Targets, err = target.ListStatuses(conn, location)
	if err != nil {
		return Report{}, err
	}
	report.Programs, err = catalog.ListPrograms(conn, cmp.Or(location.Schema, "main"))
	return report, err
}

func (r *Report) readCrawl(db *schema.DB) error {
	row, err := db.QueryRow(`SELECT (SELECT count(*) FROM {document}), (SELECT count(*) FROM {link}),
		(SELECT total(waiting) FROM {probrel_outlink})
		+ (SELECT count(*) FROM {probrel_loose_origin} CROSS JOIN {probrel_file_link} ON origin = url WHERE doc IS NULL)`)
	if err != nil {
		return err
	}
	changedPages, err := index.ListChangedPages(db)
	if err != nil {
		return err
	}
	r.HasTables, r.Prefix = true, db.Prefix
	r.PageCount, r.UnindexedPageCount = int(row[0].Int()), len(changedPages)
	r.LinkCount, r.UnresolvedLinkCount = int(row[1].Int()), int(row[2].Int())
	return r.readTasks(db)
}

func (r *Report) readTasks(db *schema.DB) error {
	pages, err := index.LoadCurrentAddresses(db)
	if err != nil {
		return err
	}
	const sql = `SELECT task, model, inputs, options LIKE '%"multilabel=true"%'
		FROM (SELECT task FROM {label} UNION SELECT task FROM {probrel_task}) LEFT JOIN {probrel_task} USING (task) ORDER BY task`
	return db.Query(sql, nil, func(row []value.Value) error {
		name, model, storedDigest, isMultilabel := row[0].String(), row[1], row[2].String(), row[3].Int() == 1
		labels, err := classifier.ReadLabels(db, pages, name, isMultilabel)
		if err != nil {
			return err
		}
		task := Task{Name: name, LabelledCount: labels.Pages, UnresolvedLabelCount: labels.UnresolvedCount, ClassCount: len(labels.Classes)}
		if !model.IsNull() {
			task.Model = model.String()
			task.IsUpToDate, err = classifier.IsUpToDate(db, name, storedDigest, pages, labels)
		}
		r.Tasks = append(r.Tasks, task)
		return err
	})
}
