package rules

import (
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
)

// Run is one run of a model on a job.
type Run struct {
	model  Model
	source *syntax.Program
	job    *model.Job
	// fitting is nil unless the program is fitted.
	fitting *fitted.Fitting
}

// Load starts a run on an up-to-date index. If the program is fitted, it reads all inputs. It does not write.
func (m Model) Load(job *model.Job) (*Run, error) {
	source, err := m.buildSource(job.Task)
	if err != nil {
		return nil, err
	}
	r := &Run{model: m, source: source, job: job}
	if err := reserveMemory(job, isFitted(source)); err != nil || !isFitted(source) {
		return r, err
	}
	compiled, err := compileFitted(source, job.Task)
	if err != nil {
		return nil, err
	}
	// The list of statistics covers the shipped programs only.
	r.fitting, err = compiled.Load(job, !m.IsFile() && !job.DryRun)
	return r, err
}

// Compute learns from the job's labels, and returns the probability of class c for page p at index p*len(job.Classes)+c.
// The values of labelled pages are unspecified. A program that is not fitted reads its labels from probrel_training.
func (r *Run) Compute() (beliefs []float64, err error) {
	if r.fitting != nil {
		beliefs, err = r.fitting.Fit()
	} else {
		beliefs, err = r.model.runRounds(r.source, r.job)
	}
	if err != nil {
		return nil, err
	}
	fillWithLabelFrequencies(r.job, beliefs)
	return beliefs, nil
}

// Store stores the model that Compute learned, for LoadPredictor. Call it inside a write transaction.
func (r *Run) Store() error {
	if err := r.storeWeights(); err != nil {
		return err
	}
	return r.model.storeModel(r.job.Task, r.source)
}

func (r *Run) storeWeights() error {
	if r.fitting == nil {
		return nil
	}
	if err := r.fitting.Store(); err != nil {
		return err
	}
	return storeDuplicateWeights(r.job)
}
