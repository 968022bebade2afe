package fitted

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/tensor"
)

// OpenPool returns the pages of job with the tf-idf of the stored model, which must have statistics. The result reads only
// the pages that it compares.
func (m *Model) OpenPool(job *model.Job) training.Pool {
	return training.Pool{ReadVectors: func(pages []int) (tensor.Sparse, error) {
		docs := make([]int64, len(pages))
		for i, page := range pages {
			docs[i] = job.Docs[page]
		}
		slices.Sort(docs)
		reader, err := job.Index.Restrict(docs)
		if err != nil {
			return tensor.Sparse{}, err
		}
		local := &model.Job{Task: job.Task, Index: reader, Docs: docs}
		stored, _, err := loadJobWeights(local)
		if err != nil {
			return tensor.Sparse{}, err
		}
		c, err := m.openCrawl(local, &stored)
		if err != nil {
			return tensor.Sparse{}, err
		}
		localPages := make([]int, len(pages))
		for i, page := range pages {
			localPages[i], _ = slices.BinarySearch(docs, job.Docs[page])
		}
		return training.NewPool(c.text).ReadVectors(localPages)
	}}
}

// FitPool returns the pages of job, and their beliefs as Fitting.Fit does, which are nil with fewer than two classes. It writes nothing.
func (m *Model) FitPool(job *model.Job) (training.Pool, []float64, error) {
	c, err := m.openCrawl(job, nil)
	if err != nil {
		return training.Pool{}, nil, err
	}
	if len(job.Classes) < 2 {
		return training.NewPool(c.text), nil, nil
	}
	_, _, beliefs, err := c.trainWithColumns(job)
	return training.NewPool(c.text), c.normalizeBeliefs(beliefs), err
}
