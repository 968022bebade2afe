package evaluation

import (
	"cmp"
	"context"
	"slices"

	"github.com/probrel/probrel/internal/evaluation/report"
	"github.com/probrel/probrel/internal/evaluation/split"
)

const maxLabelErrors = 20

func (e *evaluation) writeReport(ctx context.Context, outcomes []outcome, estimates []Estimate) (err error) {
	r := &report.Report{
		Task: e.Shared.Task, Noun: e.corpus.Noun(), Pages: len(e.corpus.Keys()), Labelled: e.taskExampleCount, Multilabel: e.Shared.Multilabel,
	}
	for planOutcomes := range slices.Chunk(outcomes, len(e.candidates)) {
		s := report.Split{Name: planOutcomes[0].plan.name, Runs: len(planOutcomes[0].plan.runs)}
		for _, o := range planOutcomes {
			s.Results = append(s.Results, report.Result{Model: o.candidate.Name, Scores: o.scores, Confusion: o.countConfusions()})
		}
		r.Splits = append(r.Splits, s)
	}
	detail := r.Splits[0]
	for i := range detail.Results {
		detail.Results[i].Curve, err = e.computeLearningCurve(outcomes[i])
		if err != nil {
			return err
		}
		if estimates != nil {
			detail.Results[i].Estimate = &estimates[i].Interval
		}
	}
	bestModel := detail.Best().Model
	r.LabelErrors, err = e.listLabelErrors(outcomes[slices.IndexFunc(outcomes, func(o outcome) bool { return o.candidate.Name == bestModel })])
	if err != nil {
		return err
	}
	for class, size := range e.countClassSizes() {
		r.Classes = append(r.Classes, report.Class{Name: e.classes[class], Labelled: size})
	}
	if err := e.corpus.DescribeClasses(r, e.getTaskExamples()); err != nil {
		return err
	}
	return r.Save(ctx, e.reportPath)
}

// countConfusions counts the test examples of all runs by label and prediction.
func (o outcome) countConfusions() report.Counts {
	counts := report.Counts{}
	for _, result := range o.testResults {
		for _, label := range result.classes {
			for _, predicted := range result.classes {
				if label.isLabel && predicted.isPredicted && (label == predicted || !label.isPredicted && !predicted.isLabel) {
					counts[[2]int{label.class, predicted.class}]++
				}
			}
		}
	}
	return counts
}

// computeLearningCurve repeats the plan of full with an eighth, a quarter and half of the training labels.
func (e *evaluation) computeLearningCurve(full outcome) ([]report.Point, error) {
	strata := e.computeStrata()
	var points []report.Point
	for _, divisor := range []int{8, 4, 2} {
		o, err := e.runPlan(full.plan.subsample(strata, divisor, e.seed), full.candidate, func(split.Fold, []float64) {})
		if err != nil {
			return nil, err
		}
		points = append(points, o.computeCurvePoint())
	}
	return slices.Compact(append(points, full.computeCurvePoint())), nil
}

func (o outcome) computeCurvePoint() report.Point {
	folds, labelCount := slices.Concat(o.plan.runs...), 0
	for _, fold := range folds {
		labelCount += len(fold.Train)
	}
	return report.Point{Labels: float64(labelCount) / float64(len(folds)), MicroF1: o.scores.MicroF1}
}

// misclassification is a label that a model did not predict, with a class that it predicted instead.
type misclassification struct {
	example          int
	label, predicted classResult
}

// listMisclassifications returns the errors of o, by descending difference between the probabilities of the prediction and the label.
func (o outcome) listMisclassifications() []misclassification {
	var misclassifications []misclassification
	for _, result := range o.testResults {
		m := misclassification{example: result.example, label: classResult{prob: 1}}
		for _, c := range result.classes {
			if c.isLabel && c.prob <= m.label.prob {
				m.label = c
			} else if !c.isLabel && c.prob > m.predicted.prob {
				m.predicted = c
			}
		}
		if m.predicted.isPredicted && !m.label.isPredicted {
			misclassifications = append(misclassifications, m)
		}
	}
	slices.SortStableFunc(misclassifications, func(a, b misclassification) int {
		return cmp.Or(cmp.Compare(b.predicted.prob-b.label.prob, a.predicted.prob-a.label.prob), cmp.Compare(a.label.prob, b.label.prob))
	})
	return misclassifications
}

// listLabelErrors returns the first maxLabelErrors distinct examples of o.listMisclassifications.
func (e *evaluation) listLabelErrors(o outcome) ([]report.LabelError, error) {
	var labelErrors []report.LabelError
	isListed := map[int]bool{}
	for _, m := range o.listMisclassifications() {
		if isListed[m.example] || len(labelErrors) == maxLabelErrors {
			continue
		}
		isListed[m.example] = true
		item := e.examples[m.example].Item
		title, err := e.corpus.ReadTitle(item)
		if err != nil {
			return nil, err
		}
		labelErrors = append(labelErrors, report.LabelError{
			URL: e.corpus.Keys()[item], Title: title,
			Label: e.classes[m.label.class], LabelProb: m.label.prob, Predicted: e.classes[m.predicted.class], Prob: m.predicted.prob,
		})
	}
	return labelErrors, nil
}
