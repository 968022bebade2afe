package labelling

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/parallel"
)

const (
	// A refit requests minQueueLength suggestions, and more after skips, since suggest repeats the skipped items.
	minQueueLength, maxQueueLength = 50, 1000
	// maxPredictionCount is the number of classes that are kept for each item.
	maxPredictionCount = 9
	// The accuracy is estimated from minEstimateLabelCount labels, and then when they have grown by estimateGrowth
	// or the user pauses.
	minEstimateLabelCount = 10
	estimateGrowth        = 1.15
	// pollInterval is how often the database is checked for the changes of other connections.
	pollInterval = 2 * time.Second
)

// model is the result of one refit. It is immutable.
type model struct {
	// ids lists all items in random order, and queue those to label next.
	ids, queue []string
	// predictions has the likeliest classes of each unlabelled item, likeliest first.
	predictions map[string][]label
	// novelty is nil if the task has no such score.
	novelty map[string]float64
	explain explainer
	// labelledCount is the number of labelled items that the queue continues from.
	labelledCount int
}

// refitter owns the snapshot, and publishes its results to the session.
type refitter struct {
	*session
	snapshot *snapshot
	ids      []string
	// dataVersion is that of the user's database when the snapshot was taken.
	dataVersion                   int64
	labelledCount, estimatedCount int
	// needsEarlierEstimate is set until the session has tried to estimate the accuracy with fewer labels than it started with.
	needsEstimate, needsEarlierEstimate bool
}

// takeSnapshot replaces the snapshot, and reloads the labels, which another connection may have changed.
func (r *refitter) takeSnapshot(ctx context.Context) (err error) {
	if err := r.db.GetContext(ctx, &r.dataVersion, "PRAGMA data_version"); err != nil {
		return err
	}
	created, err := createSnapshot(ctx, r.open, r.path)
	if err != nil {
		return err
	}
	if err := r.task.prepareSnapshot(ctx, created.DB); err != nil {
		return errors.Join(err, created.close())
	}
	if r.snapshot != nil {
		_ = r.snapshot.close() // The old copy has nothing to save.
	}
	r.snapshot, r.ids = created, r.task.listIDs()
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(r.ids), func(i, j int) { r.ids[i], r.ids[j] = r.ids[j], r.ids[i] })
	return r.reloadLabels(ctx)
}

// run refits after each change until ctx ends.
func (r *refitter) run(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		var step func(context.Context) error
		select {
		case <-ctx.Done():
			return
		case <-r.labelsChanged:
			step = r.refit
		case <-ticker.C:
			step = r.handleIdle
		}
		err := parallel.CallWithRecover(func() error { return step(ctx) })
		r.updateProgress(func(p *progress) {
			p.IsFitting = len(r.labelsChanged) > 0
			if err != nil {
				p.Error = err.Error()
			}
		})
	}
}

// handleIdle follows the changes of other connections, or else brings the estimate up to date.
func (r *refitter) handleIdle(ctx context.Context) error {
	var dataVersion int64
	if err := r.db.GetContext(ctx, &dataVersion, "PRAGMA data_version"); err != nil {
		return err
	}
	switch {
	case dataVersion != r.dataVersion:
		if err := r.takeSnapshot(ctx); err != nil {
			if isBusy(err) {
				r.dataVersion = -1 // The next poll retries.
			}
			return err
		}
		return r.refit(ctx)
	case r.needsEstimate && len(r.labelsChanged) == 0:
		return r.estimateAccuracy(ctx)
	case r.needsEarlierEstimate && r.estimatedCount > 0 && len(r.labelsChanged) == 0:
		return r.estimateEarlierAccuracy(ctx)
	}
	return nil
}

func (r *refitter) refit(ctx context.Context) error {
	r.updateProgress(func(p *progress) { p.IsFitting, p.Error = true, "" })
	tx, err := r.snapshot.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after the commit.
	if err := cmp.Or(r.task.copyLabels(ctx, r.db, tx), tx.Commit()); err != nil {
		return err
	}
	labels, err := r.task.readLabels(ctx, r.snapshot.DB)
	if err != nil {
		return err
	}
	fitted, hasTwoClasses := &model{ids: r.ids, labelledCount: len(labels)}, len(countClasses(labels)) > 1
	if hasTwoClasses || len(r.task.describe().KeywordClasses) > 0 {
		if err := r.classify(ctx, fitted); err != nil {
			return err
		}
	}
	common, task, target := r.task.getOptions()
	target.Exclude = nil // classify has stored the exclusions, and suggest takes none for a crawl.
	suggestions, err := probrel.Suggest(ctx, r.snapshot, probrel.SuggestOptions{CommonOptions: common, TaskOptions: task, TargetOptions: target, Count: r.computeQueueLength()})
	if err != nil {
		return err
	}
	for _, suggestion := range suggestions {
		fitted.queue = append(fitted.queue, suggestion.URL)
	}
	r.model.Store(fitted)
	r.updateProgress(func(p *progress) { p.ModelVersion++ })
	r.labelledCount, r.needsEstimate = len(labels), hasTwoClasses && len(labels) >= minEstimateLabelCount
	if r.needsEstimate && float64(r.labelledCount) >= estimateGrowth*float64(r.estimatedCount) {
		return r.estimateAccuracy(ctx)
	}
	return nil
}

// computeQueueLength adds two positions for each skipped item, since only every second one is for the audit sample.
func (s *session) computeQueueLength() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return min(minQueueLength+2*len(s.skipped), maxQueueLength)
}

// classify fills the predictions, the novelty and the explainer of fitted, unless there are fewer than two classes.
func (r *refitter) classify(ctx context.Context, fitted *model) error {
	common, task, target := r.task.getOptions()
	result, err := probrel.Classify(ctx, r.snapshot, probrel.ClassifyOptions{CommonOptions: common, TaskOptions: task, TargetOptions: target})
	if err != nil || result.Hint != "" {
		return err
	}
	fitted.predictions = map[string][]label{}
	query, args := r.task.formatPosteriorSQL()
	err = forEachLabel(ctx, r.snapshot, query, args, func(id string, prediction label) {
		best := fitted.predictions[id]
		rank, _ := slices.BinarySearchFunc(best, prediction, func(a, b label) int { return cmp.Compare(b.Prob, a.Prob) })
		if rank < maxPredictionCount {
			fitted.predictions[id] = slices.Insert(best[:min(len(best), maxPredictionCount-1)], rank, prediction)
		}
	})
	if err != nil {
		return err
	}
	fitted.novelty, err = r.task.readNovelty(ctx, r.snapshot.DB)
	if err != nil {
		return err
	}
	fitted.explain, err = r.task.loadExplainer(ctx, r.snapshot.DB)
	return err
}
