package labelling

import (
	"cmp"
	"context"
	"slices"

	"github.com/probrel/probrel"
)

// estimate is the accuracy to expect on the unlabelled items, from LabelledCount labelled ones.
type estimate struct {
	LabelledCount int     `json:"labelledCount"`
	Accuracy      float64 `json:"accuracy"`
	LowerBound    float64 `json:"lowerBound"`
	UpperBound    float64 `json:"upperBound"`
}

// labelError is a label that a model which had not seen it disagrees with.
type labelError struct {
	ID        string  `db:"url"`
	Label     string  `db:"label"`
	Predicted string  `db:"predicted"`
	Prob      float64 `db:"prob"`
}

// describeTrend compares the last estimate with the last one from at most two thirds of its labels.
func describeTrend(estimates []estimate) string {
	const minGain = 0.02
	for _, earlier := range slices.Backward(estimates) {
		last := estimates[len(estimates)-1]
		if 3*earlier.LabelledCount > 2*last.LabelledCount {
			continue
		}
		if last.Accuracy-earlier.Accuracy >= minGain {
			return "rising"
		}
		return "flat"
	}
	return ""
}

// estimateAccuracy cross-validates the model, for the expected accuracy and the likely label errors.
func (r *refitter) estimateAccuracy(ctx context.Context) error {
	r.needsEstimate, r.estimatedCount = false, r.labelledCount
	common, task, target := r.task.getOptions()
	result, err := probrel.Evaluate(ctx, r.snapshot, probrel.EvaluateOptions{CommonOptions: common, TaskOptions: task, TargetOptions: target})
	if err != nil {
		return err
	}
	var labelErrors []labelError
	err = r.snapshot.SelectContext(ctx, &labelErrors, `SELECT url, max(iif(is_label AND NOT chosen, class, NULL)) AS label,
			max(iif(chosen AND NOT is_label, class, NULL)) AS predicted, max(iif(chosen AND NOT is_label, prob, 0)) AS prob
		FROM probrel_evaluation_page WHERE task = ? GROUP BY url HAVING label NOT NULL AND predicted NOT NULL ORDER BY 4 DESC LIMIT ?`,
		r.task.describe().Name, maxListLength)
	r.updateProgress(func(p *progress) {
		p.labelErrors = labelErrors
		for _, e := range result.Estimates {
			earlier := slices.DeleteFunc(slices.Clone(p.Estimates), func(old estimate) bool { return old.LabelledCount >= r.labelledCount })
			p.Estimates = append(earlier, estimate{r.labelledCount, e.Accuracy, e.LowerBound, e.UpperBound})
		}
	})
	return err
}

// estimateEarlierAccuracy adds an estimate from a random two thirds of the labels, so that a resumed session has a trend.
func (r *refitter) estimateEarlierAccuracy(ctx context.Context) error {
	r.needsEarlierEstimate = false
	labels, err := r.task.readLabels(ctx, r.snapshot.DB)
	keptCount := 2 * len(labels) / 3
	if err != nil || keptCount < minEstimateLabelCount || r.readProgress().Trend != "" {
		return err
	}
	const table = "probrel_label_subset"
	if err := r.createSubset(ctx, table, labels, len(labels)-keptCount); err != nil {
		return err
	}
	common, task, target := r.task.getOptions()
	// The subset may have only one class, and then gives no estimate.
	result, _ := probrel.Evaluate(ctx, r.snapshot, probrel.EvaluateOptions{CommonOptions: common, TaskOptions: task, TargetOptions: target, Among: table})
	r.updateProgress(func(p *progress) {
		for _, e := range result.Estimates {
			later := slices.DeleteFunc(slices.Clone(p.Estimates), func(old estimate) bool { return old.LabelledCount <= keptCount })
			p.Estimates = slices.Insert(later, 0, estimate{keptCount, e.Accuracy, e.LowerBound, e.UpperBound})
		}
	})
	return nil
}

// createSubset creates table in the snapshot, with all items but omittedCount random ones of labels, as the option among reads it.
func (r *refitter) createSubset(ctx context.Context, table string, labels map[string][]label, omittedCount int) error {
	tx, err := r.snapshot.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after the commit.
	_, err = tx.ExecContext(ctx, "CREATE TABLE "+table+" (id, url)")
	for _, id := range r.ids {
		if labels[id] != nil && omittedCount > 0 {
			omittedCount--
		} else if err == nil {
			_, err = tx.ExecContext(ctx, "INSERT INTO "+table+" VALUES (?1, ?1)", r.task.findID(id))
		}
	}
	return cmp.Or(err, tx.Commit())
}
