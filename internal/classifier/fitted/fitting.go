package fitted

import (
	"errors"

	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/tensor"
)

// Fitting is one fit of a model. Model.Load reads the tables, and Store writes them. Fit accesses none, unless a user's
// program names one, so it needs no lock.
type Fitting struct {
	job   *model.Job
	crawl *crawl
	// columns is nil if the program takes no correction by the other columns of document.
	columns *columns.Inputs

	learned    training.Model
	correction *columns.Correction
	termChunks []chunk
	statistics *packedStatistics
	siteRows   site.Rows
}

// Load reads the pages, links and columns of job. With storesStatistics, Store also writes the program's statistics.
func (m *Model) Load(job *model.Job, storesStatistics bool) (f *Fitting, err error) {
	f = &Fitting{job: job}
	f.crawl, err = m.readCrawl(job, nil)
	if err != nil {
		return nil, err
	}
	if !job.DryRun {
		// packWeights looks up the terms.
		if err := job.Index.PreloadTermTexts(); err != nil {
			return nil, err
		}
	}
	if storesStatistics {
		f.statistics, err = newStatistics(job)
		if err != nil {
			return nil, err
		}
		f.crawl.statistics = f.statistics
	}
	f.columns, err = f.crawl.readColumns(job)
	return f, err
}

// Fit fits the weights, and returns the beliefs as rules.Run.Compute does. Those of a page that the program omits are NaN.
func (f *Fitting) Fit() ([]float64, error) {
	c := f.crawl
	f.crawl = nil // Its matrices can be collected before the results are written.
	if err := c.prepare(f.job, nil); err != nil {
		return nil, err
	}
	f.statistics.setFields(c.idf)
	var beliefs tensor.Dense
	var err error
	f.learned, f.correction, beliefs, err = c.trainAndCorrect(f.columns)
	probs := c.normalizeBeliefs(beliefs) // This comes first, so that c can be collected while the weights are packed.
	if err == nil && !f.job.DryRun {
		f.siteRows, err = c.profiles.ToRows(f.job.Index)
	}
	if err == nil && !f.job.DryRun {
		stored := weights{Model: f.learned, idf: c.idf}
		f.statistics.pack()
		f.termChunks, err = packWeights(f.job, stored)
	}
	return probs, err
}

// Store replaces the task's weights by those of Fit. Call it inside a transaction.
func (f *Fitting) Store() error {
	return errors.Join(storeWeights(f.job.Task, f.termChunks, &f.learned), f.statistics.store(f.job.Task),
		f.siteRows.Store(f.job.Task), f.correction.Store(f.job.Task))
}
