package evaluation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/evaluation/estimate"
	"github.com/probrel/probrel/internal/evaluation/metrics"
	"github.com/probrel/probrel/internal/evaluation/split"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/schema"
)

// evaluation is one call of Evaluate. A class is an index into classes, and the elements of a fold are indexes into examples.
type evaluation struct {
	Request
	corpus     Corpus
	candidates []Candidate
	classes    []string
	// examples has the task's taskExampleCount examples, followed by the test file's.
	examples         []Example
	taskExampleCount int
	duplicates       duplicate.Groups
	warnings         []string
}

// outcome is the result of one candidate on one plan.
type outcome struct {
	plan        plan
	candidate   Candidate
	scores      metrics.Scores
	testResults []testResult
}

// testResult is a model's output for one test example.
type testResult struct {
	run, fold, example int
	// classes has the classes that are labels of the example or were predicted for it.
	classes []classResult
}

type classResult struct {
	class                int
	prob                 float64
	isLabel, isPredicted bool
}

// Result summarises an evaluation. The metrics are in the tables probrel_evaluation*.
type Result struct {
	Task                   string
	ModelCount, SplitCount int
	// Estimates has an element for each model, unless every item is labelled.
	Estimates []Estimate
	Warnings  []string
	// ReportPath is the HTML report, or "" if none was requested.
	ReportPath string

	noun string
}

// Estimate is the accuracy to expect from Model on the unlabelled items.
type Estimate struct {
	Model string
	estimate.Interval
}

// String returns the report of the command evaluate.
func (r Result) String() string {
	lines := slices.Clone(r.Warnings)
	for _, e := range r.Estimates {
		lines = append(lines, fmt.Sprintf("expected accuracy of %s on the unlabelled %ss: %.0f%% (90%% interval: %.0f%% to %.0f%%)",
			e.Model, r.noun, 100*e.Accuracy, 100*e.LowerBound, 100*e.UpperBound))
	}
	if len(r.Estimates) > 0 {
		lines = append(lines, fmt.Sprintf("the metrics of a split describe the labelled %ss, which may be harder or easier than the others", r.noun))
	}
	lines = append(lines, fmt.Sprintf("evaluated %s on %s; the rows are in probrel_evaluation",
		plural.Count(r.ModelCount, "model"), plural.Count(r.SplitCount, "split")))
	if r.ReportPath != "" {
		lines = append(lines, "wrote "+r.ReportPath)
	}
	return strings.Join(lines, "\n")
}

// Evaluate tests candidates on corpus, and replaces the task's rows in the tables probrel_evaluation* of db.
// It does not change labels or results. Call it inside host.Atomically.
func Evaluate(db *schema.DB, corpus Corpus, request Request, candidates []Candidate) (Result, error) {
	e := &evaluation{Request: request, corpus: corpus, candidates: candidates}
	if err := e.loadExamples(); err != nil {
		return Result{}, err
	}
	plans, err := e.buildPlans()
	if err != nil {
		return Result{}, err
	}
	outcomes, estimates, err := e.runPlans(plans)
	if err != nil {
		return Result{}, err
	}
	if err := e.storeOutcomes(db, outcomes, estimates); err != nil {
		return Result{}, err
	}
	if e.reportPath != "" {
		err = e.writeReport(db.Conn.Context(), outcomes, estimates)
	}
	return Result{e.Shared.Task, len(candidates), len(plans), estimates, e.warnings, e.reportPath, corpus.Noun()}, err
}

func (e *evaluation) addWarning(format string, args ...any) {
	e.warnings = append(e.warnings, fmt.Sprintf(format, args...))
}

// runPlans returns an outcome for each plan and, within it, each candidate. The estimates come from the k-fold
// plan if there is one, because it tests every label, and otherwise from the first.
func (e *evaluation) runPlans(plans []plan) (outcomes []outcome, estimates []Estimate, err error) {
	estimatedPlan := max(0, slices.IndexFunc(plans, func(p plan) bool { return p.name == kFold }))
	items := e.describePopulation()
	for i, p := range plans {
		for _, candidate := range e.candidates {
			var folds []estimate.Fold
			o, err := e.runPlan(p, candidate, func(fold split.Fold, beliefs []float64) {
				if i == estimatedPlan && len(items.unlabelled) > 0 {
					folds = append(folds, e.summariseFold(fold, beliefs, items, len(p.runs)))
				}
			})
			if err != nil {
				return nil, nil, err
			}
			outcomes = append(outcomes, o)
			if folds != nil {
				estimates = append(estimates, Estimate{candidate.Name, estimate.Compute(folds, items.audit.ResponseRate)})
			}
		}
	}
	return outcomes, estimates, nil
}

// runPlan trains and tests candidate on each fold of p, and passes the probabilities of all items to observeFold.
func (e *evaluation) runPlan(p plan, candidate Candidate, observeFold func(split.Fold, []float64)) (outcome, error) {
	o := outcome{plan: p, candidate: candidate}
	var runScores []metrics.Scores
	for run, folds := range p.runs {
		accumulator := metrics.NewAccumulator(len(e.classes), e.Shared.Multilabel)
		for i, fold := range folds {
			beliefs, err := e.corpus.DryRun(candidate.Request, e.classes, e.collectTrainingLabels(fold))
			if err != nil {
				return o, fmt.Errorf("%s on %s: %w", candidate.Name, p.name, err)
			}
			for _, example := range fold.Test {
				prediction := e.newPrediction(e.examples[example], beliefs)
				accumulator.Add(prediction)
				o.testResults = append(o.testResults, testResult{run, i, example, listClassResults(prediction)})
			}
			observeFold(fold, beliefs)
		}
		runScores = append(runScores, accumulator.Scores())
	}
	o.scores = metrics.AverageScores(runScores)
	return o, nil
}

func (e *evaluation) newPrediction(example Example, beliefs []float64) metrics.Prediction {
	probs := beliefs[int(example.Item)*len(e.classes):][:len(e.classes)]
	return metrics.Prediction{Labelled: example.Classes, Predicted: classifier.Decide(probs, e.Shared.Multilabel), Probs: probs}
}

func (e *evaluation) collectTrainingLabels(fold split.Fold) (labels []model.Label) {
	for _, i := range fold.Train {
		labels = append(labels, e.examples[i].labels...)
	}
	return labels
}

func listClassResults(p metrics.Prediction) []classResult {
	var results []classResult
	for _, class := range p.Labelled {
		results = append(results, classResult{class, p.Probs[class], true, slices.Contains(p.Predicted, class)})
	}
	for _, class := range p.Predicted {
		if !slices.Contains(p.Labelled, class) {
			results = append(results, classResult{class, p.Probs[class], false, true})
		}
	}
	return results
}
