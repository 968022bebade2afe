package classifier

import (
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/novelty"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Result describes one run of classify.
type Result struct {
	Task, Model string
	// ClassifiedCount is the number of unlabelled pages that were classified, and LabelledCount the number of labelled pages.
	ClassifiedCount, LabelledCount int
	// SeedCount is the number of unlabelled pages that keywords made training examples.
	SeedCount int
	// DissimilarCount is the number of classified pages that resemble no labelled page or seed.
	DissimilarCount int
	// Classes are the sorted classes of the labels and seeds.
	Classes  []string
	Warnings []string
	Indexed  index.Summary
	// Hint is empty if the model ran. Otherwise it has the reason and the next step.
	Hint string
	// HasPreviousResults is set if the model did not run, and the results of an earlier run remain.
	HasPreviousResults bool
	// IsEmptyRun is set if the database has no pages, and the run had no pages or results to remove.
	IsEmptyRun bool
	// IsTrainingSkipped is set if the stored model was applied. ClassifiedCount then counts only the new and changed pages.
	IsTrainingSkipped bool

	outputLocation string
}

// NewResult returns the Result of running request on labels and pageCount pages. outputLocation names the results for String.
func NewResult(request Request, labels Labels, pageCount int, outputLocation string) Result {
	return Result{
		Task: request.Task, Model: request.Model.Name, ClassifiedCount: pageCount - labels.Pages, LabelledCount: labels.Pages,
		Classes: labels.Classes, Warnings: labels.ListWarnings(), outputLocation: outputLocation,
		SeedCount: len(splitByPage(labels.Seeds, func(seed model.Label) int32 { return seed.Page })),
	}
}

func (c *Crawl) newResult(request Request, labels Labels, pageCount int) Result {
	result := NewResult(request, labels, pageCount, "the view "+c.DB.Name("classification"))
	result.Indexed = c.Indexed
	return result
}

// String returns the report of the command classify.
func (r Result) String() string {
	var lines []string
	if r.Indexed != (index.Summary{}) {
		lines = append(lines, r.Indexed.String())
	}
	lines = append(lines, r.Warnings...)
	sources, references := plural.Count(r.LabelledCount, "labelled page"), "labelled page"
	if r.SeedCount > 0 {
		sources, references = sources+" and "+plural.Count(r.SeedCount, "seed")+" from keywords", references+" or seed"
	}
	if r.DissimilarCount > 0 {
		verb := "resemble"
		if r.DissimilarCount == 1 {
			verb = "resembles"
		}
		lines = append(lines, fmt.Sprintf("%s %s no %s, and may need a new class; see probrel_novelty WHERE score > %g",
			plural.Count(r.DissimilarCount, "page"), verb, references, novelty.Threshold))
	}
	switch {
	case r.HasPreviousResults:
		lines = append(lines, "kept the previous results, which --reset deletes; cannot classify again: "+r.Hint)
	case r.Hint != "":
		lines = append(lines, "nothing is classified yet: "+r.Hint)
	case r.IsTrainingSkipped:
		lines = append(lines, fmt.Sprintf("classified %s with the stored model %s; see %s", plural.Count(r.ClassifiedCount, "new or changed page"), r.Model, r.outputLocation))
	default:
		lines = append(lines, fmt.Sprintf("classified %s into %s with %s, from %s; see %s", plural.Count(r.ClassifiedCount, "page"),
			plural.Count(len(r.Classes), "class"), r.Model, sources, r.outputLocation))
	}
	return strings.Join(lines, "\n")
}

// addHint updates result for a run that has fewer than two classes.
func (c *Crawl) addHint(result *Result) error {
	const sql = "SELECT EXISTS (SELECT 1 FROM {probrel_task} WHERE task = ?1), (SELECT min(task) FROM {label} WHERE task != ?1)," +
		" EXISTS (SELECT 1 FROM {probrel_keyword} WHERE task = ?1)"
	row, err := c.DB.QueryRow(sql, value.Text(result.Task))
	if err != nil {
		return err
	}
	result.ClassifiedCount, result.HasPreviousResults = 0, row[0].Int() == 1
	labellingSteps := "\n`probrel suggest DB > to-label.csv` lists pages to label; fill it in, and run `probrel classify DB to-label.csv`" +
		"\n(in SQL: INSERT INTO " + c.DB.Name("label") + "(url, class) ...; then SELECT probrel_classify())"
	switch otherTask := row[1]; {
	case len(c.Docs) == 0 && len(c.addresses.Docs) > 0:
		result.Hint = "no page has its url in the table that --among names"
	case len(c.Docs) == 0:
		result.Hint = "there are no pages; import a file with the columns url and html, or url and text"
	case result.LabelledCount == 0 && row[2].Int() == 1:
		result.Hint = "no page has a label, and fewer than two classes have a keyword that singles out a page; add keywords or labels" + labellingSteps
	case len(result.Classes) == 1:
		result.Hint = fmt.Sprintf("every label is %q, so label some pages of another class", result.Classes[0]) + labellingSteps
	case !otherTask.IsNull():
		result.Hint = fmt.Sprintf("the task %q has no labelled page; to use other labels, name their task, as in --task %s", result.Task, otherTask.String())
	default:
		result.Hint = "no page has a label, and at least two classes need one" + labellingSteps
	}
	return nil
}
