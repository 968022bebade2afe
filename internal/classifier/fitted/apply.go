package fitted

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/tensor"
)

// application is the result of applying the stored model to the pages of a job.
type application struct {
	crawl      *crawl
	scope      *executor.Scope
	correction *columns.Correction
	beliefs    tensor.Dense
}

// storedModel is the parameters of a task, for the terms and the pages of a job.
type storedModel struct {
	weights
	// statistics is nil unless the job's index is restricted.
	statistics *statisticValues
}

// applyStored applies the stored model to job. If its index is restricted, the beliefs are valid for the pages of that restriction.
func (m *Model) applyStored(job *model.Job) (*application, error) {
	stored, err := loadStoredModel(job)
	if err != nil {
		return nil, err
	}
	applied, err := m.bindStored(job, stored, isReadByPosterior)
	if err != nil {
		return nil, err
	}
	return applied, applied.computeBeliefs(job)
}

// isReadByPosterior reports whether the posterior of a restricted job needs the stored value of s.
func isReadByPosterior(s statistic) bool { return s.kind != propagationInput }

func loadStoredModel(job *model.Job) (stored storedModel, err error) {
	var header *statisticsHeader
	stored.weights, header, err = loadJobWeights(job)
	if header == nil {
		return stored, err
	}
	stored.statistics, err = header.readPages(job, func(statistic) bool { return true })
	if err != nil {
		return stored, err
	}
	return stored, stored.statistics.readTerms(job)
}

// loadJobWeights returns the stored weights of the terms of job and, if its index is restricted, the header of the statistics.
func loadJobWeights(job *model.Job) (w weights, header *statisticsHeader, err error) {
	vocabulary, err := job.Index.Vocabulary()
	if err != nil {
		return w, nil, err
	}
	w, err = loadWeights(job.Task, job.Index.Restriction(), vocabulary.Lookup)
	if err != nil {
		return w, nil, err
	}
	if job.Index.Restriction() != nil {
		header, err = readHeader(job.Task)
		if header == nil {
			return w, nil, cmp.Or(err, errCorruptStatistics)
		}
		for field := range w.idf {
			// The field has idfs, even if none of its terms in job has.
			if header.fieldMask>>field&1 == 1 && w.idf[field] == nil {
				w.idf[field] = []float32{}
			}
		}
	}
	w.setTermCount(vocabulary.Len())
	return w, header, nil
}

// bindStored reads the pages of job, and binds stored. Of its statistics, if it has any, it binds those that isInput accepts.
func (m *Model) bindStored(job *model.Job, stored storedModel, isInput func(statistic) bool) (*application, error) {
	if stored.statistics != nil {
		m = m.withInputs(isInput)
	}
	c, err := m.openCrawl(job, &stored.weights)
	if err != nil {
		return nil, err
	}
	bindings := c.bindModel(stored.Model, c.labels)
	if stored.statistics != nil {
		bindings = append(bindings, stored.statistics.bind(c.domains, isInput)...)
	}
	return &application{crawl: c, scope: c.scope.Bind(bindings...)}, nil
}

// withInputs returns m with the statistics that isInput accepts as inputs, in place of their rules.
func (m *Model) withInputs(isInput func(statistic) bool) *Model {
	extended := parameters
	extended.Inputs = slices.Clone(parameters.Inputs)
	for _, statistic := range statistics {
		if isInput(statistic) {
			extended.Inputs = append(extended.Inputs, statistic.name)
		}
	}
	variant := *m
	variant.rules = m.program.WithParameters(extended)
	return &variant
}

// computeBeliefs sets a.beliefs and a.correction.
func (a *application) computeBeliefs(job *model.Job) (err error) {
	a.beliefs, err = a.crawl.evaluateMatrix(a.scope, posterior)
	if err != nil {
		return err
	}
	a.crawl.normalizeBeliefs(a.beliefs)
	a.correction, err = columns.Load(job)
	if err != nil {
		return err
	}
	return a.correction.Apply(a.beliefs)
}
