// Package model defines the inputs of a classification model.
package model

import (
	"cmp"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/schema"
)

// Default is the model of a task that has never named one.
const Default = "auto"

// Predictor returns the probability of each of a task's classes for a page that is not in the
// database. A connection caches it until the task is classified again.
type Predictor func(page index.Source) ([]float64, error)

// Task is one classification of the pages.
type Task struct {
	DB   *schema.DB
	Name string
	// Classes are sorted.
	Classes []string
	// Multilabel makes each class an independent binary decision, so a page's probabilities need not sum to 1.
	Multilabel bool
	// Stem makes the model read stems instead of terms.
	Stem bool
	// Exclude names the columns of document that are excluded from the evidence, as TABLE.COLUMN.
	Exclude []string
}

// Job is one run of a model.
type Job struct {
	Task
	Index *index.Reader
	// Docs is the id of every page, ascending. A page is an index into Docs.
	Docs []int64
	// Labels are ordered by page, then class. A model that is not fitted reads them from probrel_training.
	Labels []Label
	// SeedFraction is the fraction of Labels that are seeds from keywords.
	SeedFraction float64
	// DryRun makes the model return its probabilities without storing its weights or its program.
	DryRun bool
	// Duplicates is nil until FindDuplicates is called.
	Duplicates duplicate.Groups
	// BodyTFIDF receives the tf-idf vector of each page's body from a fitted model.
	BodyTFIDF tensor.RowStore
	// EmptyPages receives the pages whose body has no term from a fitted model.
	EmptyPages []int
	// Warnings receives the model's warnings for the report.
	Warnings []string

	// linkHashes has a hash of the outgoing links of each short text. It is nil until ReadShortTextLinks is called.
	linkHashes map[int]uint64
}

// Label assigns a class to a page. Prob is above 0.
type Label struct {
	Page, Class int32
	Prob        float64
}

// CompareLabels orders labels by page, then class.
func CompareLabels(a, b Label) int {
	return cmp.Or(cmp.Compare(a.Page, b.Page), cmp.Compare(a.Class, b.Class))
}
