package classifier

import (
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/classifier/keyword"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// dryRunTask is the temporary task of DryRun. The control character prevents a collision with a user's task.
const dryRunTask = "\x01dry run"

// Crawl is a database's pages, with an up-to-date index. Use it inside host.Atomically.
type Crawl struct {
	*PageSet
	DB      *schema.DB
	Indexed index.Summary

	// seeder caches the keyword matches between the calls of DryRun.
	seeder *keyword.Seeder
}

// OpenCrawl updates the index, and lists the pages. amongTable is as for NewPageSet.
func OpenCrawl(db *schema.DB, amongTable string) (*Crawl, error) {
	indexed, err := index.Update(db)
	if err != nil {
		return nil, err
	}
	return loadCrawl(db, amongTable, indexed)
}

// loadCrawl is OpenCrawl after the update that indexed describes.
func loadCrawl(db *schema.DB, amongTable string, indexed index.Summary) (*Crawl, error) {
	addresses, err := index.LoadAddresses(db)
	if err != nil {
		return nil, err
	}
	pages, err := NewPageSet(db, addresses, amongTable)
	return &Crawl{PageSet: pages, DB: db, Indexed: indexed}, err
}

// ReadLabels returns the labels of task.
func (c *Crawl) ReadLabels(task string, multilabel bool) (Labels, error) {
	return c.PageSet.ReadLabels(c.DB, task, multilabel)
}

// DryRun runs the model of request on labels, which are ordered by page, then class, and on the task's keywords. It stores nothing.
// The probability of class k for page p is at index p*len(classes)+k. Classes with no label or seed are not passed to the model.
func (c *Crawl) DryRun(request Request, classes []string, labels []model.Label) ([]float64, error) {
	seeds, err := c.selectSeeds(request, classes, labels)
	if err != nil {
		return nil, err
	}
	request.Task = dryRunTask
	examples := Labels{Rows: labels, Seeds: seeds}
	observed, renumbered := compactClasses(examples.ListTrainingRows())
	if len(observed) < 2 {
		return expandClasses(slices.Repeat([]float64{1}, len(observed)*len(c.Docs)), len(c.Docs), observed, len(classes)), nil
	}
	job, err := c.PrepareJob(request.NewTask(c.DB, selectClassNames(classes, observed)), renumbered)
	if err != nil {
		return nil, err
	}
	job.DryRun, job.SeedFraction = true, examples.ComputeSeedFraction()
	run, err := request.Model.Load(job)
	if err != nil {
		return nil, err
	}
	beliefs, err := c.computeBeliefs(run, job)
	if err != nil {
		return nil, err
	}
	beliefs = expandClasses(beliefs, len(c.Docs), observed, len(classes))
	if err := fillSeedBeliefs(request, request.NewTask(c.DB, classes), seeds, beliefs); err != nil {
		return nil, err
	}
	return beliefs, deleteTaskRows(c.DB, dryRunTask, "{probrel_training}")
}

// compactClasses returns the sorted classes that occur in labels, and a copy of labels whose classes are indexes into them.
func compactClasses(labels []model.Label) (observed []int32, renumbered []model.Label) {
	for _, label := range labels {
		observed = append(observed, label.Class)
	}
	slices.Sort(observed)
	observed, renumbered = slices.Compact(observed), slices.Clone(labels)
	for i, label := range labels {
		class, _ := slices.BinarySearch(observed, label.Class)
		renumbered[i].Class = int32(class)
	}
	return observed, renumbered
}

// expandClasses converts beliefs from a column for each of observed to classCount columns, with 0 in the others.
func expandClasses(beliefs []float64, pageCount int, observed []int32, classCount int) []float64 {
	if len(observed) == classCount {
		return beliefs
	}
	expanded := make([]float64, pageCount*classCount)
	for i, belief := range beliefs {
		expanded[i/len(observed)*classCount+int(observed[i%len(observed)])] = belief
	}
	return expanded
}

// computeBeliefs returns the result of run.Compute, after checking that it consists of probabilities.
func (c *Crawl) computeBeliefs(run *rules.Run, job *model.Job) ([]float64, error) {
	beliefs, err := run.Compute()
	if err != nil {
		return nil, err
	}
	classCount := len(job.Classes)
	for i, belief := range beliefs {
		if math.IsNaN(belief) || belief < 0 || belief > 1+sumTolerance {
			return nil, fmt.Errorf("the model gave %s the probability %g of being %s; it must be from 0 to 1", c.URLs[i/classCount], belief, job.Classes[i%classCount])
		}
	}
	return beliefs, nil
}

// PrepareJob returns a job over all pages, and writes labels to probrel_training, where the model's rules read them.
func (c *Crawl) PrepareJob(task model.Task, labels []model.Label) (*model.Job, error) {
	job, err := c.newJob(task, labels)
	if err != nil {
		return nil, err
	}
	return job, storeTrainingLabels(job)
}

func (c *Crawl) newJob(task model.Task, labels []model.Label) (*model.Job, error) {
	progress.Report("learning", 0, 0)
	reader, err := index.Open(c.DB.Conn, c.DB.Schema, task.Stem)
	return &model.Job{Task: task, Index: reader, Docs: c.Docs, Labels: labels}, err
}

func storeTrainingLabels(job *model.Job) error {
	if err := deleteTaskRows(job.DB, job.Name, "{probrel_training}"); err != nil {
		return err
	}
	inserter := job.DB.NewInserter("INSERT INTO {probrel_training}", 4)
	for _, label := range job.Labels {
		err := inserter.Add(value.Text(job.Name), value.Int(job.Docs[label.Page]), value.Text(job.Classes[label.Class]), value.Real(label.Prob))
		if err != nil {
			return err
		}
	}
	return inserter.Flush()
}

func deleteTaskRows(db *schema.DB, task string, tables ...string) error {
	for _, table := range tables {
		if err := db.Exec("DELETE FROM "+table+" WHERE task = ?", value.Text(task)); err != nil {
			return err
		}
	}
	return nil
}
