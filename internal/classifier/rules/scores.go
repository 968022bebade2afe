package rules

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// beliefMatrix collects a program's probabilities, with a row for each page. The row of a page that the program omits is NaN.
type beliefMatrix struct {
	task      model.Task
	pageCount int
	probs     []float64
}

func newBeliefMatrix(task model.Task, pageCount int) beliefMatrix {
	return beliefMatrix{task, pageCount, slices.Repeat([]float64{math.NaN()}, pageCount*len(task.Classes))}
}

// readResult stores the rows of output from round r. findPage maps a document id to its row of b.
func (b beliefMatrix) readResult(r round, output *check.Predicate, result executor.Result, findPage func(doc int64) (int32, bool)) error {
	classes := r.listClasses(b.task)
	logScores := slices.Repeat([]float64{math.Inf(-1)}, b.pageCount*len(classes))
	for row := range result.Len {
		class, doc := result.Arg(row, 0), result.Arg(row, 1)
		if class.IsNumber() {
			class, doc = doc, class
		}
		page, isPage := findPage(doc.Int())
		column, isClass := slices.BinarySearch(classes, class.String())
		if !isClass || doc.Kind() != value.IntKind {
			return fmt.Errorf("%s(%s, %s) is not a class of the labels and a document's id; take them from part_of and termDoc_classify, and name the answer p_c_d if it is not the last rule",
				output.Name, result.Arg(row, 0), result.Arg(row, 1))
		}
		weight := result.Weights.At(row)
		if math.Signbit(weight.Float()) {
			return newNegativeScoreError(output.Name)
		}
		if isPage {
			logScores[int(page)*len(classes)+column] = weight.Log()
		}
	}
	for page := range b.pageCount {
		b.setPage(r, page, logScores[page*len(classes):][:len(classes)])
	}
	return nil
}

func newNegativeScoreError(predicate string) error {
	return fmt.Errorf("%s gives a negative score, which is not a probability; take its exp with W::", predicate)
}

// setPage normalises logScores, the output of round r for page, and stores the probabilities.
func (b beliefMatrix) setPage(r round, page int, logScores []float64) {
	if math.IsInf(floats.Max(logScores), -1) {
		return
	}
	logTotal, probs := floats.LogSumExp(logScores), b.probs[page*len(b.task.Classes):]
	if r.isNormalised {
		logTotal = 0
	}
	if r.oneVsRest {
		probs, logScores = probs[r.class:], logScores[:1]
	}
	for class, logScore := range logScores {
		probs[class] = math.Exp(logScore - logTotal)
	}
}

// Score is a row of the plan at index Round of CompilePlans. LogScore is NaN for a negative score.
type Score struct {
	Round    int
	Class    string
	LogScore float64
}

// NormaliseScores returns one page's class probabilities, given its scores from planCount plans.
// frequencies has the fraction of the labelled pages in each class, for a page with no scores.
func NormaliseScores(task model.Task, planCount int, scores []Score, frequencies []float64) ([]float64, error) {
	matrix, rounds := newBeliefMatrix(task, 1), listRounds(task)
	if planCount < len(rounds) {
		rounds = []round{{isNormalised: true}}
	}
	classes := rounds[0].listClasses(task)
	logScores := slices.Repeat([]float64{math.Inf(-1)}, len(rounds)*len(classes))
	for _, score := range scores {
		column, isClass := slices.BinarySearch(classes, score.Class)
		if !isClass {
			return nil, fmt.Errorf("the model gives %s, which is not a class of the labels; take them from part_of", score.Class)
		}
		if math.IsNaN(score.LogScore) {
			return nil, newNegativeScoreError("the model")
		}
		logScores[score.Round*len(classes)+column] = score.LogScore
	}
	for i, r := range rounds {
		matrix.setPage(r, 0, logScores[i*len(classes):][:len(classes)])
	}
	replaceNaNs(matrix.probs, slices.Clone(frequencies), task.Multilabel)
	return matrix.probs, nil
}

// fillWithLabelFrequencies replaces each NaN in beliefs by its class's frequency in the labels of job.
func fillWithLabelFrequencies(job *model.Job, beliefs []float64) {
	frequencies, pageCount := make([]float64, len(job.Classes)), 0.0
	for i, label := range job.Labels {
		frequencies[label.Class] += label.Prob
		if i == 0 || label.Page != job.Labels[i-1].Page {
			pageCount++
		}
	}
	floats.Scale(1/pageCount, frequencies)
	replaceNaNs(beliefs, frequencies, job.Multilabel)
}

// fillWithClassFrequencies is fillWithLabelFrequencies for the stored training labels of task.
func fillWithClassFrequencies(task model.Task, beliefs []float64) error {
	if !floats.HasNaN(beliefs) {
		return nil
	}
	frequencies := make([]float64, len(task.Classes))
	const sql = `SELECT class, total(prob), (SELECT count(DISTINCT doc) FROM {probrel_training} WHERE task = ?1)
		FROM {probrel_training} WHERE task = ?1 GROUP BY class`
	err := task.DB.Query(sql, []value.Value{value.Text(task.Name)}, func(row []value.Value) error {
		if class, found := slices.BinarySearch(task.Classes, row[0].String()); found {
			frequencies[class] = row[1].Real() / row[2].Real()
		}
		return nil
	})
	replaceNaNs(beliefs, frequencies, task.Multilabel)
	return err
}

// replaceNaNs replaces each NaN in beliefs by its class's element of frequencies, which it first normalises unless multilabel is set.
func replaceNaNs(beliefs, frequencies []float64, multilabel bool) {
	if !multilabel {
		floats.Scale(1/floats.Sum(frequencies), frequencies)
	}
	for i, belief := range beliefs {
		if math.IsNaN(belief) {
			beliefs[i] = frequencies[i%len(frequencies)]
		}
	}
}
