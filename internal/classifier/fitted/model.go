// Package fitted fits and applies the programs that read weight tables: auto, svm, and a user's variants of them.
// Package training finds the weights, and the executor computes every feature from the program's rules.
package fitted

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/tensor"
)

// Model is a compiled program for one task.
type Model struct {
	task    model.Task
	program *catalog.Program
	// rules is the program with its inputs as parameters.
	rules *compiler.Program
}

// New returns the model of a program that was compiled with Inputs.
func New(program *catalog.Program, task model.Task) (*Model, error) {
	m := &Model{task, program, program.WithParameters(parameters)}
	if !m.defines(tfidf) || !m.defines(score) || !m.defines(posterior) {
		return nil, errors.New(`a fitted model needs the predicates tfidf, score and p_c_d; include "linear", and define p_c_d(Class, Doc)`)
	}
	for _, predicate := range program.Predicates {
		if columns, isReserved := signatures[predicate.Name]; isReserved && len(columns) != len(predicate.Columns) {
			return nil, syntax.Errorf(predicate.Pos, "in a fitted model, %s has %d arguments; rename this one", predicate.Name, len(columns))
		}
		if predicate.Cycle != nil && (predicate.Name == tfidf || predicate.Name == score) {
			return nil, syntax.Errorf(predicate.Pos, "fitting substitutes its own values for %s, so it cannot be recursive; use another name for the recursion", predicate.Name)
		}
	}
	return m, nil
}

func (m *Model) defines(predicate string) bool { return m.rules.FindPredicate(predicate) != nil }

// hasCPDs reports whether the program has features to combine, and not only an SVM.
func (m *Model) hasCPDs() bool { return m.defines(feature) || m.defines(textFeature) }

// trainWithColumns reads the other columns of document, and calls trainAndCorrect.
func (c *crawl) trainWithColumns(job *model.Job) (learned training.Model, correction *columns.Correction, beliefs tensor.Dense, err error) {
	inputs, err := c.readColumns(job)
	if err != nil {
		return learned, nil, beliefs, err
	}
	return c.trainAndCorrect(inputs)
}

// readColumns returns the other columns of document, or nil if there are none or the program has no CPDs.
func (c *crawl) readColumns(job *model.Job) (*columns.Inputs, error) {
	if !c.hasCPDs() {
		return nil, nil
	}
	return columns.Read(job, func() (bool, error) {
		links, err := c.evaluate(c.scope.Bind(c.bindPagesAndClasses(slices.Repeat([]float32{1}, c.pages.Size))...), edge)
		return len(links) > 0, err
	})
}

// trainAndCorrect fits the program's weights, and then a correction of its beliefs by inputs.
func (c *crawl) trainAndCorrect(inputs *columns.Inputs) (learned training.Model, correction *columns.Correction, beliefs tensor.Dense, err error) {
	learned, beliefs, err = c.train()
	if err != nil {
		return learned, nil, beliefs, err
	}
	correction, err = inputs.Fit(learned.HeldOutLogits)
	if err != nil {
		return learned, nil, beliefs, err
	}
	return learned, correction, beliefs, correction.Apply(beliefs)
}

// seedDiscount is the fraction of the logits that a model loses if it has only seeds, on which its CPDs are overconfident.
const seedDiscount = 0.4

func (c *crawl) train() (learned training.Model, beliefs tensor.Dense, err error) {
	ctx := c.task.DB.Conn.Context()
	if !c.hasCPDs() {
		learned.SVM, err = training.TrainSVM(ctx, c.text, c.labels)
		learned.Fields = c.fieldWeights
		if err == nil {
			beliefs, err = c.evaluateMatrix(c.scope.Bind(c.bindModel(learned, c.labels)...), posterior)
		}
		return learned, beliefs, err
	}
	learned, err = c.trainOnSample()
	learned.Fields = c.fieldWeights
	if err == nil {
		factor := float32(1 - seedDiscount*c.seedFraction)
		learned.Text.ScaleLogits(factor, learned.Fallback.Bias)
		learned.Full.ScaleLogits(factor, learned.Fallback.Bias)
		beliefs, err = c.adaptBias(learned)
	}
	return learned, beliefs, err
}

// findMaxIDF returns the idf of the rarest term, or 0 if there is none.
func (c *crawl) findMaxIDF() (maxIDF float32) {
	for _, idfs := range c.idf {
		if len(idfs) > 0 {
			maxIDF = max(maxIDF, slices.Max(idfs))
		}
	}
	return maxIDF
}

// adaptBias moves the biases of learned towards the class frequencies of the crawl, and returns the resulting beliefs.
// It computes the features only once.
func (c *crawl) adaptBias(learned training.Model) (tensor.Dense, error) {
	support, err := c.evaluate(c.scope.Bind(c.bindModel(learned, c.labels)...), textSupport)
	if err != nil {
		return tensor.Dense{}, err
	}
	// One scope has all bindings, since an outer one would cache the scores.
	bindAll := func(others ...executor.Binding) *executor.Scope {
		return c.scope.Bind(slices.Concat(c.bindModel(learned, c.labels), others, []executor.Binding{c.bindBlocks(textSupport, support...)})...)
	}
	scope := bindAll()
	c.statistics.requestCaching(scope)
	weightedFeatures, err := c.computeEvidence(scope)
	if err != nil {
		return tensor.Dense{}, err
	}
	if err := c.statistics.capture(c, scope); err != nil {
		return tensor.Dense{}, err
	}
	beliefs, err := c.evaluateMatrix(bindAll(weightedFeatures), posterior)
	if err != nil || c.labels.Multilabel {
		return beliefs, err
	}
	training.AdaptBias(learned.Full, beliefs, c.labels)
	return c.evaluateMatrix(bindAll(weightedFeatures), posterior)
}

// normalizeBeliefs scales each row of beliefs in place to sum to 1, unless the task is multilabel, and returns the cells.
func (m *Model) normalizeBeliefs(beliefs tensor.Dense) []float64 {
	for page := 0; page < beliefs.Rows && !m.task.Multilabel; page++ {
		floats.Scale(1/floats.Sum(beliefs.Row(page)), beliefs.Row(page))
	}
	floats.AddConst(0, beliefs.Cells) // This turns tensor.PresentZero into 0.
	return beliefs.Cells
}

// groupLabels groups the labels of job by page.
func groupLabels(job *model.Job) training.Labels {
	labels := training.Labels{Probs: tensor.Sparse{Cols: len(job.Classes)}, Multilabel: job.Multilabel}
	for i, label := range job.Labels {
		if i == 0 || label.Page != job.Labels[i-1].Page {
			labels.Pages, labels.Probs.Rows = append(labels.Pages, int(label.Page)), append(labels.Probs.Rows, nil)
		}
		row := &labels.Probs.Rows[len(labels.Pages)-1]
		*row = append(*row, tensor.Entry{Index: label.Class, Value: float32(max(label.Prob, minLabelProb))})
	}
	return labels
}

// minLabelProb keeps a label's probability above 0 in single precision.
const minLabelProb = 1e-9
