package target

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/learner"
)

// Explanation is the log odds of Class against RunnerUp for one row, divided among Reasons.
type Explanation struct {
	Class, RunnerUp value.Value
	Prob            float64
	Reasons         []Reason
}

// Reason is a row of probrel_explain. Kind is feature, term, rest or base.
type Reason struct {
	Kind, Item string
	// Detail is a feature's value, or the parent that has a term.
	Detail       value.Value
	Contribution float64
}

// Explainer has a task's stored model and its features in memory.
type Explainer struct {
	task      *task
	labels    learner.Labels
	predictor *learner.Predictor
}

// NewExplainer reads the task. It writes nothing.
func NewExplainer(conn host.Conn, request Request) (*Explainer, error) {
	t, model, err := readTrainedTask(conn, request)
	if err != nil {
		return nil, err
	}
	labels := t.mapLabels(t.stored.Classes)
	return &Explainer{t, labels, model.Bind(t.set, labels)}, nil
}

// Explain applies the model to the row with id, with its own label hidden. An empty class is the likeliest.
// If top is above 0, only that many features and that many terms get a reason of their own.
func (e *Explainer) Explain(id, class string, top int) (Explanation, error) {
	t, predictor := e.task, e.predictor
	row, exists := t.set.Target.FindRow(id)
	if !exists {
		return Explanation{}, fmt.Errorf("%s has no row with the id %q; the column id of the classification view lists them", t.column.Table, id)
	}
	classes := t.stored.Classes
	classIndex := slices.IndexFunc(classes, func(other value.Value) bool { return other.String() == class || other.Key().String() == class })
	if class != "" && classIndex < 0 {
		return Explanation{}, fmt.Errorf("the model of %s has no class %q; choose one of its labels", t.getName(), class)
	}
	if e.labels.ByRow[row] >= 0 {
		predictor = predictor.Bind(t.set, e.labels.Hide([]int{row}))
	}
	explained := predictor.Explain(row, classIndex)
	return Explanation{classes[explained.Class], classes[explained.RunnerUp], explained.Prob, listReasons(explained, top)}, nil
}

// listReasons orders the contributions by size.
func listReasons(explained learner.Explanation, top int) (reasons []Reason) {
	slices.SortStableFunc(explained.Contributions, func(a, b learner.Contribution) int { return cmp.Compare(math.Abs(b.LogOdds), math.Abs(a.LogOdds)) })
	countsByKind, restCount, restSum := map[string]int{}, 0, 0.0
	for _, contribution := range explained.Contributions {
		reason := Reason{Kind: "feature", Item: contribution.Name, Contribution: contribution.LogOdds}
		if contribution.IsTerm {
			reason.Kind, reason.Detail = "term", value.Text(contribution.Parent)
		} else if !math.IsNaN(contribution.Value) {
			reason.Detail = value.Real(contribution.Value).Key()
		}
		countsByKind[reason.Kind]++
		if top > 0 && countsByKind[reason.Kind] > top {
			restCount, restSum = restCount+1, restSum+reason.Contribution
		} else {
			reasons = append(reasons, reason)
		}
	}
	if restCount > 0 {
		reasons = append(reasons, Reason{Kind: "rest", Item: plural.Count(restCount, "more reason"), Contribution: restSum})
	}
	return append(reasons, Reason{Kind: "base", Contribution: explained.Base})
}
