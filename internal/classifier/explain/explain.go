// Package explain lists the contributions of terms and links to a page's class, and the page's blocks.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// ErrPageNotFound indicates that no page has the requested URL.
var ErrPageNotFound = errors.New("there is no page")

// Request is the parameters of explain.
type Request struct {
	task, class string
	top         int
}

// ParseRequest reads the options task, class and top.
func ParseRequest(options *option.Set) Request {
	return Request{
		task:  cmp.Or(options.String("task", ""), schema.DefaultTask),
		class: options.String("class", ""),
		top:   options.Int("top", 0),
	}
}

// Result decomposes the log odds of Class against RunnerUp. For a multilabel task, RunnerUp is NULL.
type Result struct {
	Class, RunnerUp value.Value
	Prob            float64
	Rows            []Row
}

// Row is a contribution to the log odds, or a block or link of the page, whose Contribution is NULL.
type Row struct {
	Kind, Item   string
	Detail       value.Value
	Contribution value.Value
	// Coherence is a link's internal coherence, external coherence and prob_rel.
	Coherence [3]value.Value
}

// pageContext is the page being explained, with its database and task.
type pageContext struct {
	db    *schema.DB
	pages *classifier.PageSet
	page  int32
	task  string
	job   *model.Job
}

// Explain explains the class of the page url with the task's stored model. It does not write.
func (r Request) Explain(db *schema.DB, url string) (Result, error) {
	if r.top < 0 {
		return Result{}, option.Errorf("top must be a number of rows, or 0 for all")
	}
	trained, err := classifier.LoadTrained(db, r.task)
	if err != nil {
		return Result{}, err
	}
	job, pages, err := trained.LoadJobForPage(url)
	if err != nil {
		return Result{}, err
	}
	page, found := pages.Find(url)
	if !found {
		return Result{}, fmt.Errorf("%w %q; pass a complete url from the table %s", ErrPageNotFound, url, cmp.Or(trained.Request.Among, db.Name("document")))
	}
	s := &pageContext{db: db, pages: pages, page: page, task: r.task, job: job}
	explanation, classes, err := r.computeContributions(s, trained)
	if err != nil {
		return Result{}, err
	}
	result := Result{Class: value.Text(classes[explanation.Class]), Prob: explanation.Prob}
	if explanation.RunnerUp >= 0 {
		result.RunnerUp = value.Text(classes[explanation.RunnerUp])
	}
	result.Rows, err = s.buildContributionRows(explanation, r.top)
	if err != nil {
		return Result{}, err
	}
	blocks, err := s.buildBlockRows()
	result.Rows = append(result.Rows, blocks...)
	return result, cmp.Or(err, pages.Err())
}

func (r Request) computeContributions(s *pageContext, trained classifier.Trained) (_ fitted.Explanation, classes []string, err error) {
	fittedModel, err := rules.LoadFitted(trained.Task)
	if err != nil {
		return fitted.Explanation{}, nil, err
	}
	if fittedModel == nil {
		return fitted.Explanation{}, nil, fmt.Errorf("the task %q was classified by %s, and only auto and svm explain a page; classify it with one of those, or read the model's cpd_* rows", r.task, trained.Request.Model.Name)
	}
	classes = trained.Task.Classes
	class := slices.Index(classes, r.class)
	if class < 0 && r.class != "" {
		return fitted.Explanation{}, nil, fmt.Errorf("the task %q has no class %q; choose one that its labels have", r.task, r.class)
	}
	explanation, err := fittedModel.Explain(s.job, int(s.page), class)
	return explanation, classes, err
}
