package rules

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Apply is Run.Compute with the stored model of job, whose labels must be the stored training labels. Only the values of
// pages are specified. pages is ascending, and includes every new or edited page. Call it inside a write transaction.
func (m Model) Apply(job *model.Job, pages []int) ([]float64, error) {
	stored, err := loadProgram(job.Task)
	if err != nil {
		return nil, err
	}
	if err := reserveMemory(job, isFitted(stored.Source)); err != nil {
		return nil, err
	}
	var beliefs []float64
	if isFitted(stored.Source) {
		beliefs, err = applyFitted(stored, job, pages)
	} else {
		beliefs, err = m.applyCounting(stored.Source, job)
	}
	if err != nil {
		return nil, err
	}
	return beliefs, fillWithClassFrequencies(job.Task, beliefs)
}

// applyCounting runs source, which is not fitted, on the current pages and the stored training pages.
func (m Model) applyCounting(source *syntax.Program, job *model.Job) (beliefs []float64, err error) {
	err = index.WithTrainingSnapshot(job.DB, job.Name, job.Stem, func(*index.Reader) (err error) {
		beliefs, err = m.runRounds(source, job)
		return err
	})
	if err != nil {
		return nil, err
	}
	return beliefs, m.predictUnlabelledTrainingPages(job, beliefs)
}

// predictUnlabelledTrainingPages fills the rows of beliefs for the training pages whose label has been removed, which the program omits.
func (m Model) predictUnlabelledTrainingPages(job *model.Job, beliefs []float64) error {
	const sql = `SELECT id, url, title, html, text FROM {document} WHERE id IN (SELECT doc FROM {probrel_training} WHERE task = ?1)
		AND url NOT IN (SELECT url FROM {label} WHERE task = ?1 AND prob > 0)`
	var predict model.Predictor
	return job.DB.Query(sql, []value.Value{value.Text(job.Name)}, func(row []value.Value) (err error) {
		page, isInJob := slices.BinarySearch(job.Docs, row[0].Int())
		if isInJob && predict == nil {
			predict, err = m.LoadPredictor(job.Task)
		}
		if err != nil || !isInJob {
			return err
		}
		probs, err := predict(index.Source{URL: row[1].String(), Title: row[2].String(), HTML: row[3].String(), Text: row[4].String()})
		copy(beliefs[page*len(job.Classes):], probs)
		return err
	})
}
