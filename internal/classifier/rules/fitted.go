package rules

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// A fitted program reads weights that package fitted learns. It computes all classes in one run, even for a multilabel task.

// isFitted reports whether source, whose inputs are defined, is a fitted program.
func isFitted(source *syntax.Program) bool {
	return slices.ContainsFunc(source.Uses, func(use syntax.Use) bool { return use.Predicate == "probrel_cpd" })
}

// NeedsFit reports whether the program reads weights that Fit must store first.
func (m Model) NeedsFit(task model.Task) (bool, error) {
	source, err := m.buildSource(task)
	return err == nil && isFitted(source), err
}

// Fit stores the weights of a program for which NeedsFit is true, for another engine to apply.
func (m Model) Fit(job *model.Job) error {
	run, err := m.Load(job)
	if err != nil {
		return err
	}
	if _, err := run.Compute(); err != nil {
		return err
	}
	return run.storeWeights()
}

func compileFitted(source *syntax.Program, task model.Task) (*fitted.Model, error) {
	program, err := locateProgram(task).Compile(source)
	if err != nil {
		return nil, err
	}
	return fitted.New(program, task)
}

// CompileDefault returns the default model for job. It does not write.
func CompileDefault(job *model.Job) (*fitted.Model, error) {
	source, err := Model{Name: model.Default}.buildSource(job.Task)
	if err != nil {
		return nil, err
	}
	if err := reserveMemory(job, true); err != nil {
		return nil, err
	}
	return compileFitted(source, job.Task)
}

// LoadFitted returns the model that last classified task, or nil if that is not a fitted program.
func LoadFitted(task model.Task) (*fitted.Model, error) {
	program, err := loadProgram(task)
	if err != nil || !isFitted(program.Source) {
		return nil, err
	}
	return fitted.New(program, task)
}

// storeDuplicateWeights fills probrel_duplicate, from which the input page_weight is computed in SQL and on Spark.
func storeDuplicateWeights(job *model.Job) error {
	inserter := job.DB.NewInserter("INSERT INTO {probrel_duplicate}", 3)
	for page, weight := range job.Duplicates.ComputeWeights() {
		if weight == 1 {
			continue
		}
		if err := inserter.Add(value.Text(job.Name), value.Int(job.Docs[page]), value.Real(float64(weight))); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

func applyFitted(stored *catalog.Program, job *model.Job, pages []int) ([]float64, error) {
	compiled, err := fitted.New(stored, job.Task)
	if err != nil {
		return nil, err
	}
	return compiled.ApplyToPages(job, pages)
}

func loadFittedPredictor(stored *catalog.Program, task model.Task) (model.Predictor, error) {
	compiled, err := fitted.New(stored, task)
	if err != nil {
		return nil, err
	}
	predict, err := compiled.Predictor()
	return func(page index.Source) ([]float64, error) {
		beliefs, err := predict(page)
		if err != nil {
			return nil, err
		}
		return beliefs, fillWithClassFrequencies(task, beliefs)
	}, err
}
