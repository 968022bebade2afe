package classifier

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// ErrNotClassified indicates that a task has no results.
var ErrNotClassified = errors.New("nothing is classified")

// Trained is a task, and the request that last classified it.
type Trained struct {
	Task    model.Task
	Request Request
	// generation changes with every run of classify.
	generation value.Value
}

// LoadTrained returns the last classification of task, or an error if there is none.
func LoadTrained(db *schema.DB, task string) (Trained, error) {
	row, err := db.QueryRow("SELECT model, options, stamp FROM {probrel_task} WHERE task = ?", value.Text(task))
	if err != nil {
		return Trained{}, err
	}
	if row == nil {
		return Trained{}, newUnclassifiedError(db, task)
	}
	request, err := decodeRequest(task, row[0].String(), row[1].String())
	if err != nil {
		return Trained{}, err
	}
	var classes []string
	const sql = "SELECT class FROM {probrel_class} WHERE task = ? AND learned ORDER BY position"
	err = db.Query(sql, []value.Value{value.Text(task)}, func(row []value.Value) error {
		classes = append(classes, row[0].String())
		return nil
	})
	return Trained{Task: request.NewTask(db, classes), Request: request, generation: row[2]}, err
}

// LoadJob returns a job over pages, with those of the stored training labels whose pages still exist.
func (t Trained) LoadJob(pages *PageSet) (*model.Job, error) {
	db := t.Task.DB
	reader, err := index.Open(db.Conn, db.Schema, t.Task.Stem)
	if err != nil {
		return nil, err
	}
	job, findPage := &model.Job{Task: t.Task, Index: reader, Docs: pages.Docs}, index.NewIndexLookup(pages.Docs)
	const sql = "SELECT doc, class, prob FROM {probrel_training} WHERE task = ? ORDER BY doc, class"
	return job, db.Query(sql, []value.Value{value.Text(t.Task.Name)}, func(row []value.Value) error {
		page, exists := findPage(row[0].Int())
		if class, isClass := slices.BinarySearch(t.Task.Classes, row[1].String()); exists && isClass {
			job.Labels = append(job.Labels, model.Label{Page: page, Class: int32(class), Prob: row[2].Real()})
		}
		return nil
	})
}

func newUnclassifiedError(db *schema.DB, task string) error {
	otherTask, err := db.QueryValue("SELECT min(task) FROM {probrel_task}")
	switch {
	case err != nil:
		return err
	case otherTask.IsNull():
		return fmt.Errorf("%w yet; run `probrel classify` or probrel_classify() first", ErrNotClassified)
	}
	return fmt.Errorf("%w for the task %q; classify it, or name another, as in 'task=%s'", ErrNotClassified, task, otherTask.String())
}

// Belief is a class, and its probability.
type Belief struct {
	Class string
	Prob  float64
	// IsParent is set if Class is only a prefix of the task's classes.
	IsParent bool
}

// cachedPredictor is a task's model, loaded on one connection.
type cachedPredictor struct {
	Trained
	hierarchy  hierarchy
	predict    model.Predictor
	validation host.Validation
}

func (p *cachedPredictor) isCurrent() bool {
	generation, err := p.Task.DB.QueryValue("SELECT stamp FROM {probrel_task} WHERE task = ?", value.Text(p.Task.Name))
	return err == nil && generation == p.generation
}

type predictorKey struct {
	location schema.Location
	task     string
}

type predictorCache struct {
	predictors map[predictorKey]*cachedPredictor
}

// Predict applies the stored model of task to page, which need not be in the database. The result is sorted by descending probability.
func Predict(conn host.Conn, location schema.Location, task string, page index.Source) ([]Belief, error) {
	predictor, err := host.GetCache[predictorCache](conn).getPredictor(conn, predictorKey{location, task})
	if err != nil {
		return nil, err
	}
	probs, err := predictor.predict(page)
	if err != nil {
		return nil, err
	}
	if len(probs) != len(predictor.Task.Classes) {
		return nil, fmt.Errorf("the stored model of the task %q does not match its classes; classify it again", task)
	}
	beliefs := make([]Belief, len(predictor.hierarchy.names))
	for i, prob := range predictor.hierarchy.computePosterior(probs, nil) {
		name := predictor.hierarchy.names[i]
		_, isClass := slices.BinarySearch(predictor.Task.Classes, name)
		beliefs[i] = Belief{name, prob, !isClass}
	}
	slices.SortStableFunc(beliefs, func(a, b Belief) int { return cmp.Compare(b.Prob, a.Prob) })
	return beliefs, nil
}

func (cache *predictorCache) getPredictor(conn host.Conn, key predictorKey) (*cachedPredictor, error) {
	if cached := cache.predictors[key]; cached != nil && cached.validation.Check(conn, cached.Task.DB.Schema, cached.isCurrent) {
		return cached, nil
	}
	delete(cache.predictors, key)
	predictor := new(cachedPredictor)
	if err := schema.Read(conn, key.location, func(db *schema.DB) error { return predictor.loadModel(db, key.task) }); err != nil {
		return nil, err
	}
	if cache.predictors == nil {
		cache.predictors = map[predictorKey]*cachedPredictor{}
	}
	cache.predictors[key] = predictor
	return predictor, nil
}

func (p *cachedPredictor) loadModel(db *schema.DB, task string) (err error) {
	p.Trained, err = LoadTrained(db, task)
	if err != nil {
		return err
	}
	p.hierarchy = newHierarchy(p.Task.Classes, p.Task.Multilabel)
	p.predict, err = p.Request.Model.LoadPredictor(p.Task)
	return err
}
