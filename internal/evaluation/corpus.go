package evaluation

import (
	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/evaluation/report"
)

// Corpus is the items that an evaluation classifies, such as the pages of a crawl. An item is an index into Keys,
// also in model.Label.Page.
type Corpus interface {
	// Noun is the singular noun for an item in messages.
	Noun() string
	// Keys has the value of the column probrel_evaluation_page.url for each item.
	Keys() []string
	// ReadLabels returns the labels of task.
	ReadLabels(task string, multilabel bool) (classifier.Labels, error)
	// ReadTestLabels returns the labels in file, without storing them.
	ReadTestLabels(file TestFile, multilabel bool) (classifier.Labels, error)
	// DryRun trains the model of request on labels alone, and returns the probability of class k for item i at
	// index i*len(classes)+k. It stores nothing.
	DryRun(request classifier.Request, classes []string, labels []model.Label) ([]float64, error)
	// FindDuplicates groups the items. It may return nil.
	FindDuplicates(labels []model.Label) (duplicate.Groups, error)
	// ReadColumn returns the value of column for each of items, with "" for NULL.
	ReadColumn(column string, items []int32) ([]string, error)
	// ReadTitle returns a short description of item, or "".
	ReadTitle(item int32) (string, error)
	// DescribeClasses sets the Words of each of r.Classes, and r.Links, if the corpus has them.
	DescribeClasses(r *report.Report, examples []Example) error
}

// TestFile is a file of labels, with the import options encoding, column and label_separator.
type TestFile struct {
	Path, Encoding           string
	Columns, LabelSeparators []string
}

// Example is a labelled item.
type Example struct {
	Item int32
	// Classes are the classes that count as correct. Of soft labels, that is the most probable.
	Classes []int

	labels []model.Label
}
