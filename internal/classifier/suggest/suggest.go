// Package suggest selects the pages to label next, by active learning.
package suggest

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/schema"
)

// The default and the maximum of the option count.
const (
	DefaultCount = 50
	maxCount     = 5000
)

// Request is the parameters of suggest.
type Request struct {
	taskOptions classifier.Request
	count       int
	amongTable  string
}

// Suggestion is a page to label.
type Suggestion struct {
	URL string
	// Predicted is the page's most probable class, or "" if the labels have fewer than two classes.
	Predicted string
}

// ParseRequest reads the options task, multilabel, stem, count and among.
func ParseRequest(options *option.Set) Request {
	return Request{classifier.ParseTaskOptions(options), options.Int("count", DefaultCount), options.String("among", "")}
}

// CheckCount fails if count is not a valid number of suggestions.
func CheckCount(count int) error {
	if count < 1 || count > maxCount {
		return option.Errorf("count must be from 1 to %d, not %d; label one batch, then request the next", maxCount, count)
	}
	return nil
}

// SelectPages returns unlabelled pages, most informative first. It does not write.
func (r Request) SelectPages(db *schema.DB) ([]Suggestion, error) {
	if err := CheckCount(r.count); err != nil {
		return nil, err
	}
	settings, err := r.taskOptions.MergeStoredSettings(db)
	if err != nil {
		return nil, err
	}
	pages, err := classifier.LoadPageSet(db, settings.Among)
	if err != nil {
		return nil, err
	}
	labels, err := pages.ReadSeededLabels(db, settings)
	if err != nil {
		return nil, err
	}
	candidates, err := pages.ListUnlabelled(db, labels.Rows, r.amongTable)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	reader, err := index.Open(db.Conn, db.Schema, settings.Stem)
	if err != nil {
		return nil, err
	}
	job := &model.Job{Task: settings.NewTask(db, labels.Classes), Index: reader, Docs: pages.Docs, Labels: labels.ListTrainingRows(),
		SeedFraction: labels.ComputeSeedFraction()}
	pool, ranking, err := loadPool(settings, job)
	if err != nil {
		return nil, err
	}
	labelled := make([]int, len(labels.Rows))
	for i, label := range labels.Rows {
		labelled[i] = int(label.Page)
	}
	selected, err := selectPages(job, pool, ranking, pages.URLs, slices.Compact(labelled), candidates, r.count)
	suggestions := make([]Suggestion, len(selected))
	for i, page := range selected {
		suggestions[i].URL = pages.URLs[page]
		if ranking != nil {
			suggestions[i].Predicted = labels.Classes[ranking.Predicted[page]]
		}
	}
	return suggestions, err
}

// loadPool returns the pages of job, and their ranking by the default model, which is nil with fewer than two classes.
// It fits that model unless classify has done so with the same inputs.
func loadPool(settings classifier.Request, job *model.Job) (training.Pool, *classifier.Ranking, error) {
	settings.Model = rules.Model{Name: model.Default}
	defaultModel, err := rules.CompileDefault(job)
	if err != nil {
		return training.Pool{}, nil, err
	}
	hasStatistics, err := fitted.HasStatistics(job.Task)
	if err != nil {
		return training.Pool{}, nil, err
	}
	if hasStatistics {
		if ranking, err := settings.LoadRanking(job); err != nil || ranking != nil {
			return defaultModel.OpenPool(job), ranking, err
		}
	}
	pool, beliefs, err := defaultModel.FitPool(job)
	if err != nil || beliefs == nil {
		return pool, nil, err
	}
	noveltyScores, err := classifier.ComputeNovelty(job, beliefs)
	ranking := classifier.NewRanking(job, beliefs)
	ranking.SetNovelty(noveltyScores)
	return pool, ranking, err
}
