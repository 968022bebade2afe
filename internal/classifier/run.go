package classifier

import (
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Run updates the index, stores the settings of request, and replaces the task's results. With fewer than two
// classes it keeps the previous results, and sets Result.Hint. Call it inside host.Atomically, with a request
// from MergeStoredSettings.
func Run(db *schema.DB, request Request) (Result, error) {
	if request.SkipTraining {
		return applyStoredModel(db, request.Task)
	}
	indexed, isPurged, err := updateIndex(db, request.Task)
	if err != nil {
		return Result{}, err
	}
	crawl, err := loadCrawl(db, request.Among, indexed)
	if err != nil {
		return Result{}, err
	}
	labels, err := crawl.ReadSeededLabels(db, request)
	if err != nil {
		return Result{}, err
	}
	if len(labels.Classes) < 2 {
		return crawl.runWithoutClasses(request, labels, isPurged)
	}
	r, err := loadRefit(crawl, request, labels)
	if err != nil {
		return Result{}, err
	}
	for _, step := range []func() error{r.storeInputs, r.compute, r.storeOutputs} {
		if err := step(); err != nil {
			return Result{}, err
		}
	}
	return r.result, nil
}

// runWithoutClasses is the rest of Run if labels has fewer than two classes. hasChanges reports whether Run has removed a page.
func (c *Crawl) runWithoutClasses(request Request, labels Labels, hasChanges bool) (Result, error) {
	if err := request.storeSettings(c.DB); err != nil {
		return Result{}, err
	}
	if request.Reset {
		previous, err := c.DB.QueryRow("SELECT 1 FROM {probrel_task} WHERE task = ?", value.Text(request.Task))
		if err != nil {
			return Result{}, err
		}
		hasChanges = hasChanges || previous != nil
		if err := deleteResults(c.DB, request); err != nil {
			return Result{}, err
		}
	}
	result := c.newResult(request, labels, len(c.Docs))
	result.IsEmptyRun = len(c.addresses.Docs) == 0 && !hasChanges
	err := c.addHint(&result)
	return result, err
}

// updateIndex indexes the changed pages, and then calls purgeDeletedPages.
func updateIndex(db *schema.DB, task string) (indexed index.Summary, isPurged bool, err error) {
	indexed, err = index.Update(db)
	if err == nil {
		isPurged, err = purgeDeletedPages(db, task)
	}
	return indexed, isPurged, err
}

// purgeDeletedPages removes deleted pages from the index, and from the results and evaluations of the tasks other than task.
// It reports whether any page was deleted or edited since its last call.
func purgeDeletedPages(db *schema.DB, task string) (bool, error) {
	if isPurged, err := index.Purge(db); err != nil || !isPurged {
		return false, err
	}
	const isDeleted = " url NOT IN (SELECT url FROM {document})"
	for _, rows := range []string{"{probrel_belief} WHERE task != ?1", "{probrel_belief_row} WHERE NOT " + isInTask, "{probrel_decision} WHERE task != ?1",
		"{probrel_novelty} WHERE task != ?1"} {
		if err := db.Exec("DELETE FROM "+rows+" AND"+isDeleted, value.Text(task)); err != nil {
			return false, err
		}
	}
	return true, db.Exec("DELETE FROM {probrel_evaluation_page} WHERE task IN (SELECT task FROM {label}) AND" + isDeleted)
}

// deleteResults removes the results and the stored model of the task of request.
func deleteResults(db *schema.DB, request Request) error {
	if err := rules.DeleteModel(request.NewTask(db, nil)); err != nil {
		return err
	}
	if err := deleteDistributions(db, request.Task); err != nil {
		return err
	}
	return deleteTaskRows(db, request.Task, "{probrel_task}", "{probrel_training}", "{probrel_training_page}",
		"{probrel_outdated_result}", "{probrel_class}", "{probrel_decision}", "{probrel_novelty}", "{probrel_ranking}")
}
