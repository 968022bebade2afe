package spark

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/spark/submit"
)

const scoredSQL = `SELECT to_json(struct(url, labels, scores, logits)) FROM document
	LEFT JOIN correction USING (url)
	LEFT JOIN labelled ON labelled.doc = id
	LEFT JOIN (SELECT doc, collect_list(struct(round, class, log_prob)) AS scores FROM (%s) GROUP BY doc) AS scored ON scored.doc = id`

// classifyPages runs the model's program, and stores posterior and classification.
func (r *run) classifyPages() error {
	scores, err := r.runProgram()
	if err != nil {
		return err
	}
	r.settings.Plans = len(scores)
	const decidedType = "url STRING, labelled BOOLEAN, posterior " + classProbabilitiesType + ", classification " + classProbabilitiesType
	if err := r.runWorkerStep("decided", "decide", fmt.Sprintf(scoredSQL, strings.Join(scores, " UNION ALL ")), decidedType); err != nil {
		return err
	}
	task := quoteLiteral(r.task.Name) + " AS task"
	if err := r.StoreResult("posterior", "SELECT url, inline(posterior), "+task+" FROM decided"); err != nil {
		return err
	}
	r.appendReport(classifier.NewResult(r.classify, r.labels, r.indexed.Pages, strings.TrimRight(r.OutputDirectory, "/")+"/classification").String())
	return r.StoreResult("classification", "SELECT url, inline(classification), labelled, "+task+" FROM decided")
}

// classProbability is an element of classProbabilitiesType.
type classProbability struct {
	Class string  `json:"class"`
	Prob  float64 `json:"prob"`
}

// scoredPage is a row of scoredSQL. Its labels are sorted by class.
type scoredPage struct {
	URL    string
	Labels []classProbability
	// Logits is the correction by the other columns, if there is one.
	Logits []float64
	Scores []struct {
		Round int
		Class string
		// LogScore is nil for a negative score.
		LogScore *float64 `json:"log_prob"`
	}
}

func (w *worker) decidePages() error {
	decider := classifier.NewDecider(w.Classes, w.Multilabel)
	return submit.ReadJSON(w.in, func(page scoredPage) error {
		beliefs, err := w.computeBeliefs(page)
		if err != nil {
			return err
		}
		if page.Logits != nil {
			columns.AddLogits(beliefs, page.Logits, w.Multilabel)
		}
		labels := make([]model.Label, len(page.Labels))
		for i, label := range page.Labels {
			class, _ := slices.BinarySearch(w.Classes, label.Class)
			labels[i] = model.Label{Class: int32(class), Prob: label.Prob}
		}
		probs, classes := decider.DecidePage(beliefs, labels, nil)
		var posterior, classification []classProbability
		for i, name := range decider.PosteriorClasses() {
			posterior = append(posterior, classProbability{name, probs[i]})
		}
		for _, class := range classes {
			classification = append(classification, classProbability{w.Classes[class], min(1, beliefs[class])})
		}
		return w.out.Encode(map[string]any{"url": page.URL, "labelled": len(labels) > 0, "posterior": posterior, "classification": classification})
	})
}

func (w *worker) computeBeliefs(page scoredPage) ([]float64, error) {
	scores := make([]rules.Score, len(page.Scores))
	for i, score := range page.Scores {
		scores[i] = rules.Score{Round: score.Round, Class: score.Class, LogScore: math.NaN()}
		if score.LogScore != nil {
			scores[i].LogScore = *score.LogScore
		}
	}
	return rules.NormaliseScores(model.Task{Classes: w.Classes, Multilabel: w.Multilabel}, w.Plans, scores, w.Frequencies)
}
