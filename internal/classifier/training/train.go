package training

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/classifier/training/svm"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/tensor"
)

// Model is the weights that Train fits.
type Model struct {
	SVM SVM
	// Text predicts a page's class from its text, and Full from its text and its neighbours.
	Text, Full cpd.CPD
	// Fallback is for text that the labels do not cover. Its Bias is the logits of the class priors.
	Fallback cpd.CPD
	// Fields has a shared weight for each field whose length was learned. The caller of Train sets it.
	Fields cpd.CPD
	// HeldOutLogits has the logits of Full for a sample of the labelled pages, each computed with its label hidden.
	HeldOutLogits map[int][]float32
}

// Crawl is the pages' text, their links with a row for each origin, and the rules that compute their features.
type Crawl struct {
	Text  Text
	Links tensor.Sparse
	Pages int
	// Fallback becomes Model.Fallback.
	Fallback cpd.CPD
	Rules
}

// Rules evaluates a program with the supplied weights. A score matrix has a row for every page, and a feature matrix a
// row for each element of pages. Both have a column for every class.
type Rules interface {
	// Scores must compute the rows in pages, or all rows if pages is nil.
	Scores(model Model, pages []int) (Scores, error)
	TextFeatures(pages []int, scores Scores) ([]Feature, error)
	Features(pages []int, scores Scores, model Model, trainingLabels Labels) ([]Feature, error)
}

// Feature is a feature's prior and its values.
type Feature struct {
	cpd.Feature
	Values tensor.Dense
}

type trainer struct {
	Crawl
	// labels is the distinct labels. copies has, for each, the indexes in allLabels of the labels that it represents.
	labels, allLabels Labels
	copies            [][]int
	examples          examples // a row for each label
	mean              []float32
	random            *rand.Rand
	folds             []*fold
	// outOfFold has a row for each label: the scores of its page from the fold that holds it out.
	outOfFold Scores
	// isScored has the folds whose rows of outOfFold are filled.
	isScored map[*fold]bool
	// fullSVM is fitted to all labels. The SVMs of the folds start from it.
	fullSVM svm.Model
	// base is each class's mean score over the crawl, before centring.
	base []float32
}

// Train fits a Model to labels. It is deterministic.
func Train(ctx context.Context, c Crawl, allLabels Labels, reportProgress func(done, total int)) (m Model, err error) {
	groups := allLabels.Groups
	allLabels.Groups = allLabels.dissolveRecurringGroups()
	labels, copies := allLabels.deduplicate()
	t := &trainer{
		Crawl: c, labels: labels, allLabels: allLabels, copies: copies, examples: c.Text.gatherExamples(labels.Pages), random: newRandom(),
		outOfFold: newScores(len(labels.Pages), labels.Probs.Cols), isScored: map[*fold]bool{},
	}
	t.mean, t.folds = t.examples.computeColumnMeans(groups), newFolds(labels, c.chooseFoldCount(labels), t.random)
	m.Fallback = c.Fallback
	sampled := t.sampleHeldOut()
	m.SVM, err = t.trainSVMs(ctx, t.folds[:len(sampled)])
	if err != nil {
		return m, err
	}
	for i := range sampled {
		reportProgress(i, 2*len(sampled))
		t.folds[i].sampled = true
		if err := t.scoreHeldOut(ctx, t.folds[i]); err != nil {
			return m, err
		}
	}
	scores := newScores(c.Pages, labels.Probs.Cols)
	for label, page := range labels.Pages {
		scores.copyRow(page, t.outOfFold, label)
	}
	features, err := t.TextFeatures(t.labels.gather(slices.Concat(sampled...)).Pages, scores)
	if err != nil {
		return m, err
	}
	m.Text, err = t.fitCPD(ctx, t.appendExamples(cpd.Sample{}, slices.Concat(sampled...), features))
	if err != nil {
		return m, err
	}
	sample, visibleFraction := cpd.Sample{}, c.computeVisibleFraction(allLabels, len(t.folds))
	for i, heldOut := range sampled {
		reportProgress(len(sampled)+i, 2*len(sampled))
		features, err := t.computeFoldFeatures(ctx, t.folds[i], heldOut, m.Text, visibleFraction)
		if err != nil {
			return m, err
		}
		sample = t.appendExamples(sample, heldOut, features)
	}
	m.Full, err = t.fitCPD(ctx, sample)
	if err != nil {
		return m, err
	}
	m.HeldOutLogits = computeHeldOutLogits(m.Full, sample, t.labels.gather(slices.Concat(sampled...)).Pages)
	return m, nil
}

// trainSVMs returns the SVM of all labels, and sets t.base and the SVM of each of folds. With few classes, one SVM
// occupies only one core, so those are trained concurrently.
func (t *trainer) trainSVMs(ctx context.Context, folds []*fold) (full SVM, err error) {
	t.fullSVM, err = svm.Train(ctx, t.examples.Sparse, t.labels.Probs, t.getSVMOptions())
	if err != nil {
		return full, err
	}
	full, t.base = t.centreSVM(t.fullSVM)
	return full, parallel.For(ctx, len(folds), func(_, i int) error { return t.trainFoldSVM(ctx, folds[i]) })
}

func (t *trainer) getSVMOptions() svm.Options {
	return svm.Options{Cost: 1, Balance: true, Multilabel: t.labels.Multilabel}
}

func (t *trainer) trainFoldSVM(ctx context.Context, f *fold) error {
	model, err := t.fullSVM.TrainOnSubset(ctx, t.examples.Sparse, t.labels.Probs, f.training, t.getSVMOptions())
	f.svm, _ = t.centreSVM(model)
	return err
}

// centreSVM centres each class's scores on the crawl, and returns the subtracted means as base. It consumes the weights
// of model. Without centring, holding out a label would lower its class's score on every page, and with few labels the
// CPD would learn a negative weight for the text.
func (t *trainer) centreSVM(model svm.Model) (_ SVM, base []float32) {
	for class, weights := range model.Weights.Rows {
		mean := weights.Dot(t.mean)
		base, model.Bias[class] = append(base, mean+model.Bias[class]), -mean
	}
	return t.examples.splitByField(model), base
}

// scoreHeldOut fills the rows of outOfFold for the held-out labels of f, and first trains its SVM if it has none. A
// second call does nothing.
func (t *trainer) scoreHeldOut(ctx context.Context, f *fold) (err error) {
	if t.isScored[f] || len(f.heldOut) == 0 {
		return nil
	}
	t.isScored[f] = true
	if f.svm.Bias == nil {
		if err := t.trainFoldSVM(ctx, f); err != nil {
			return err
		}
	}
	// computeFoldFeatures needs the scores of all pages. If they are small, they are computed once and retained.
	const maxRetainedCells = 4 << 20
	heldOutPages := t.labels.gather(f.heldOut).Pages
	pages, retainsScores := heldOutPages, f.sampled && len(t.folds)*t.Pages*t.labels.Probs.Cols <= maxRetainedCells
	if retainsScores {
		pages = nil
	}
	scores, err := t.Scores(Model{SVM: f.svm, Fallback: t.Fallback}, pages)
	if err != nil {
		return err
	}
	for i, page := range heldOutPages {
		t.outOfFold.copyRow(f.heldOut[i], scores, page)
	}
	if retainsScores {
		f.scores = scores
	}
	if retainsScores || !f.sampled {
		f.svm.Weights = nil
	}
	return nil
}

// computeFoldFeatures returns the features of the labels in heldOut. Each training label of f is visible to the rules
// with probability visibleFraction.
func (t *trainer) computeFoldFeatures(ctx context.Context, f *fold, heldOut []int, text cpd.CPD, visibleFraction float64) (_ []Feature, err error) {
	scores := f.scores
	if scores.Support == nil {
		scores, err = t.Scores(Model{SVM: f.svm, Fallback: t.Fallback}, nil)
		if err != nil {
			return nil, err
		}
	}
	f.svm.Weights, f.scores = nil, Scores{}
	var visibleLabels []int
	hidden := make([]bool, len(t.labels.Pages))
	for _, label := range f.training {
		hidden[label] = t.random.Float64() >= visibleFraction
		if !hidden[label] {
			visibleLabels = append(visibleLabels, t.copies[label]...)
		}
	}
	// The SVM of f was trained on the hidden labels, so their pages use out-of-fold scores.
	for _, other := range t.folds {
		for _, label := range other.heldOut {
			if hidden[label] {
				if err := t.scoreHeldOut(ctx, other); err != nil {
					return nil, err
				}
				for _, i := range t.copies[label] {
					scores.copyRow(t.allLabels.Pages[i], t.outOfFold, label)
				}
			}
		}
	}
	return t.Features(t.labels.gather(heldOut).Pages, scores, Model{Text: text, Fallback: t.Fallback}, t.allLabels.gather(visibleLabels))
}
