package evaluation

import (
	"slices"

	"github.com/probrel/probrel/internal/audit"
	"github.com/probrel/probrel/internal/evaluation/estimate"
	"github.com/probrel/probrel/internal/evaluation/metrics"
	"github.com/probrel/probrel/internal/evaluation/split"
)

// maxUnlabelledSample is the number of unlabelled items that represent all of them in an estimate.
const maxUnlabelledSample = 4000

// population is what an estimate needs besides the folds.
type population struct {
	// unlabelled is up to maxUnlabelledSample random items that have no label in the task.
	unlabelled []int
	audit      audit.Sample
}

func (e *evaluation) describePopulation() population {
	isLabelled := make([]bool, len(e.corpus.Keys()))
	for _, example := range e.getTaskExamples() {
		isLabelled[example.Item] = true
	}
	items := slices.DeleteFunc(split.Permute(len(isLabelled), e.seed, 0), func(item int) bool { return isLabelled[item] })
	return population{slices.Clone(items[:min(len(items), maxUnlabelledSample)]), audit.FindSample(e.Shared.Task, e.corpus.Keys(), isLabelled)}
}

// summariseFold returns the predictions in beliefs for the test examples of fold and for the unlabelled items of p.
// Over runCount runs, each group of duplicates has a total weight of at most 1.
func (e *evaluation) summariseFold(fold split.Fold, beliefs []float64, p population, runCount int) estimate.Fold {
	summary := estimate.Fold{TrainingFraction: float64(len(fold.Train)) / float64(e.taskExampleCount)}
	for _, item := range p.unlabelled {
		summary.Unlabelled = append(summary.Unlabelled, e.summarisePrediction(e.newPrediction(Example{Item: int32(item)}, beliefs)))
	}
	for _, members := range split.CollectGroups(fold.Test, e.getGroup) {
		for _, example := range members {
			prediction := e.newPrediction(e.examples[example], beliefs)
			summary.HeldOut = append(summary.HeldOut, estimate.Outcome{
				Prediction: e.summarisePrediction(prediction),
				IsCorrect:  slices.Equal(prediction.Labelled, prediction.Predicted),
				IsAudited:  p.audit.Contains(int(e.examples[example].Item)),
				Weight:     1 / float64(len(members)*runCount),
			})
		}
	}
	return summary
}

// summarisePrediction returns the most probable class of p, and the model's probability that p is entirely correct.
func (e *evaluation) summarisePrediction(p metrics.Prediction) estimate.Prediction {
	confidence := slices.Max(p.Probs)
	class := slices.Index(p.Probs, confidence)
	if e.Shared.Multilabel {
		for other, prob := range p.Probs {
			if other != class {
				confidence *= max(prob, 1-prob)
			}
		}
	}
	return estimate.Prediction{Class: class, Confidence: confidence}
}
