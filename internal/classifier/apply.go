package classifier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// applyStoredModel is Run with SkipTraining. It replaces the results of the pages that are new or edited, or whose labels changed.
func applyStoredModel(db *schema.DB, task string) (Result, error) {
	trained, err := LoadTrained(db, task)
	if err != nil {
		return Result{}, err
	}
	crawl, err := OpenCrawl(db, trained.Request.Among)
	if err != nil {
		return Result{}, err
	}
	labels, err := crawl.readKnownLabels(trained.Task)
	if err != nil {
		return Result{}, err
	}
	hasChangedColumns, err := detectChangedColumns(trained.Task)
	if err != nil {
		return Result{}, err
	}
	outdatedPages, modelPages, outdatedURLs, err := crawl.findOutdatedResults(trained.Task, labels.Rows, hasChangedColumns)
	if err != nil {
		return Result{}, err
	}
	if err := crawl.deleteResultsOfURLs(task, outdatedURLs); err != nil {
		return Result{}, err
	}
	job, err := trained.LoadJob(crawl.PageSet)
	if err != nil {
		return Result{}, err
	}
	beliefs, err := trained.Request.Model.Apply(job, modelPages)
	if err != nil {
		return Result{}, err
	}
	results := crawl.newResultWriter(trained.Task, labels.Rows, beliefs, outdatedPages)
	if err := results.store(); err != nil {
		return Result{}, err
	}
	unlabelledPages := slices.DeleteFunc(modelPages, func(page int) bool { return results.labelsByPage[page] != nil })
	result := crawl.newResult(trained.Request, labels, len(unlabelledPages)+labels.Pages)
	result.IsTrainingSkipped = true
	result.DissimilarCount, err = crawl.updateNovelty(job, labels.Rows, outdatedPages)
	if err != nil {
		return Result{}, err
	}
	if isLearned, err := hasLearnedLabels(job, labels.Rows); err != nil || !isLearned {
		return result, err // The status stays "out of date", because the model has not learned the current labels.
	}
	return result, updateStoredDigest(db, task, len(outdatedPages)+len(outdatedURLs) > 0)
}

// detectChangedColumns reports whether the stored model reads other columns of document, and those changed in a page with results.
func detectChangedColumns(task model.Task) (bool, error) {
	if isStored, err := columns.IsStored(task); err != nil || !isStored {
		return false, err
	}
	settings, err := readDigestSettings(task.DB, task.Name)
	if err != nil {
		return false, err
	}
	suffix, err := computeColumnSuffix(task.DB, settings, nil)
	if err != nil {
		return false, err
	}
	digest, err := task.DB.QueryValue("SELECT inputs FROM {probrel_task} WHERE task = ?", value.Text(task.Name))
	return suffix == "" || !strings.HasSuffix(digest.String(), suffix), err
}

// readKnownLabels returns the current labels of task, with their classes as indexes into task.Classes.
func (c *Crawl) readKnownLabels(task model.Task) (Labels, error) {
	labels, err := c.ReadLabels(task.Name, task.Multilabel)
	for i, label := range labels.Rows {
		class, isKnown := slices.BinarySearch(task.Classes, labels.Classes[label.Class])
		if !isKnown {
			return labels, fmt.Errorf("%s has the label %q, which is not a class of the stored model; classify without --skip-training",
				c.URLs[label.Page], labels.Classes[label.Class])
		}
		labels.Rows[i].Class = int32(class)
	}
	labels.Classes = task.Classes
	return labels, err
}

// resultState is the state of the stored result of a page.
type resultState uint8

const (
	// resultMissing means that the page is new or edited.
	resultMissing resultState = iota
	resultRelabelled
	resultCurrent
)

// findOutdatedResults returns the pages without a current result in task, those of them that the model must read, and the URLs
// of the results to delete. A result is outdated with areAllOutdated, or if its page was edited, removed or possibly relabelled.
// It empties the task's rows of probrel_outdated_result.
func (c *Crawl) findOutdatedResults(task model.Task, labels []model.Label, areAllOutdated bool) (outdatedPages, modelPages []int, outdatedURLs map[string]bool, err error) {
	isEdited, findPage := slices.Repeat([]bool{areAllOutdated}, len(c.Docs)), index.NewIndexLookup(c.Docs)
	editedDocs, err := c.DB.QueryInts("DELETE FROM {probrel_outdated_result} WHERE task = ? RETURNING doc", value.Text(task.Name))
	if err != nil {
		return nil, nil, nil, err
	}
	for _, doc := range editedDocs {
		if page, exists := findPage(doc); exists {
			isEdited[page] = true
		}
	}
	states, labelsByPage, outdatedURLs := make([]resultState, len(c.Docs)), groupLabelsByPage(labels), map[string]bool{}
	// The class is NULL for an unlabelled page, and '' unless it determines the page's distribution.
	const sql = "SELECT url, iif(labelled, iif(prob = 1 AND NOT ?, class, ''), NULL) FROM {probrel_decision} WHERE task = ?"
	err = c.DB.Query(sql, []value.Value{value.Bool(task.Multilabel), value.Text(task.Name)}, func(row []value.Value) error {
		url := row[0].String()
		page, found := c.Find(url)
		switch {
		case !found || c.URLs[page] != url || isEdited[page]:
			outdatedURLs[url] = true
		case hasOnlyLabel(labelsByPage[int(page)], row[1], task.Classes):
			states[page] = resultCurrent
		default:
			states[page], outdatedURLs[url] = resultRelabelled, true
		}
		return nil
	})
	if err != nil {
		return nil, nil, nil, err
	}
	for page, state := range states {
		if state != resultCurrent {
			outdatedPages = append(outdatedPages, page)
		}
		if state == resultMissing || state == resultRelabelled && labelsByPage[page] == nil {
			modelPages = append(modelPages, page)
		}
	}
	return outdatedPages, modelPages, outdatedURLs, nil
}

// hasOnlyLabel reports whether labels is one certain label with the name class or, if that is NULL, is empty.
func hasOnlyLabel(labels []model.Label, class value.Value, classes []string) bool {
	if class.IsNull() {
		return len(labels) == 0
	}
	return len(labels) == 1 && labels[0].Prob == 1 && classes[labels[0].Class] == class.String()
}

func (c *Crawl) deleteResultsOfURLs(task string, urls map[string]bool) error {
	for _, rows := range []string{"{probrel_belief} WHERE task = ?1", "{probrel_belief_row} WHERE " + isInTask, "{probrel_decision} WHERE task = ?1",
		"{probrel_novelty} WHERE task = ?1"} {
		statement, err := c.DB.Conn.Prepare(c.DB.ExpandSQL("DELETE FROM " + rows + " AND url = ?2"))
		if err != nil {
			return err
		}
		defer statement.Close()
		for url := range urls {
			if err := host.RunStatement(statement, []value.Value{value.Text(task), value.Text(url)}, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
