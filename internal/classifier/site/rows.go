package site

import (
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// The scans of this file give a stored program in SQL the inputs that package fitted binds in memory.

// ScanLinks returns the rows (task, origin, destination, prob_rel) of the links that the model of task reads.
func ScanLinks(task model.Task) (host.Rows, error) {
	job, profiles, err := openStored(task)
	if err != nil {
		return nil, err
	}
	edges, err := job.Index.ReadLinks(job.Docs)
	if err != nil {
		return nil, err
	}
	edges, err = profiles.DeleteRepeatedLinks(job.Index, job.Docs, edges)
	return host.NewIndexedRows(len(edges), func(i int, row []value.Value) {
		edge := edges[i]
		row[0], row[1], row[2], row[3] = value.Text(task.Name), value.Int(job.Docs[edge.From]), value.Int(job.Docs[edge.To]), value.Real(float64(edge.Strength))
	}), err
}

// ScanCounts returns the rows (task, field, term, doc, n) of the term counts that the model of task reads.
func ScanCounts(task model.Task) (host.Rows, error) {
	job, profiles, err := openStored(task)
	if err != nil {
		return nil, err
	}
	rows := &countRows{job: job, counts: make([]tensor.RowStore, index.Fields), page: -1}
	for field := range index.Fields {
		rows.counts[field], err = job.ReadCounts(field)
		if err != nil {
			return nil, err
		}
	}
	partition, err := ReadPartition(job, rows.counts)
	profiles.AdjustCounts(rows.counts, job.Docs, partition)
	return rows, err
}

// openStored returns a job over all pages, and the stored profiles of task.
func openStored(task model.Task) (job *model.Job, profiles Profiles, err error) {
	job = &model.Job{Task: task}
	job.Index, err = index.Open(task.DB.Conn, task.DB.Schema, task.Stem)
	if err != nil {
		return nil, profiles, err
	}
	job.Docs, err = job.Index.Docs()
	if err != nil {
		return nil, profiles, err
	}
	vocabulary, err := job.Index.Vocabulary()
	if err != nil {
		return nil, profiles, err
	}
	profiles, err = Load(task, vocabulary.Lookup)
	return job, profiles, err
}

// countRows scans counts by field, and then by page.
type countRows struct {
	job         *model.Job
	counts      []tensor.RowStore
	field, page int
	// unread is the remaining entries of the current page.
	unread tensor.Vector
}

func (r *countRows) Next(row []value.Value) (bool, error) {
	for len(r.unread) == 0 {
		r.page++
		if r.page >= len(r.job.Docs) {
			r.field, r.page = r.field+1, 0
		}
		if r.field >= len(r.counts) || len(r.job.Docs) == 0 {
			return false, nil
		}
		r.unread = r.counts[r.field].ReadRow(r.page, new(tensor.Vector))
	}
	entry := r.unread[0]
	term, err := r.job.Index.ReadTermText(entry.Index)
	row[0], row[1], row[2] = value.Text(r.job.Name), value.Text(index.FieldNames[r.field]), value.Text(term)
	row[3], row[4], r.unread = value.Int(r.job.Docs[r.page]), value.Real(float64(entry.Value)), r.unread[1:]
	return true, err
}

func (*countRows) Close() {}
