// Package svm fits one-vs-rest linear support vector machines.
package svm

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/tensor"
)

// Options determines the misclassification cost of each example.
type Options struct {
	// Cost is the weight of the squared hinge loss, LIBLINEAR's C.
	Cost float64
	// Balance scales the cost of positive examples inversely to the size of their class.
	Balance bool
	// Multilabel weights a negative example by 1 minus its probability for the class, instead of by its total
	// probability for the other classes.
	Multilabel bool
}

// Model scores a class by a dot product and a bias.
type Model struct {
	Weights tensor.Sparse // a row for each class
	Bias    []float32
	// supports has the duals of each class that are not 0, by row: positive for the sign +1, and negative for -1.
	supports []tensor.Vector
}

// Train fits a Model to examples. Row i of labels has the class probabilities of row i of examples.
func Train(ctx context.Context, examples, labels tensor.Sparse, options Options) (Model, error) {
	return trainClasses(ctx, examples, labels, options, nil)
}

// TrainOnSubset fits a Model to the given rows of the examples and labels from which Train fitted m. It starts from the
// duals of m, which saves about half of the work.
func (m Model) TrainOnSubset(ctx context.Context, examples, labels tensor.Sparse, rows []int, options Options) (Model, error) {
	subsetRows := slices.Repeat([]int32{-1}, len(examples.Rows))
	for i, row := range rows {
		subsetRows[row] = int32(i)
	}
	starts := make([]tensor.Vector, len(m.supports))
	for class, supports := range m.supports {
		for _, support := range supports {
			if row := subsetRows[support.Index]; row >= 0 {
				starts[class] = append(starts[class], tensor.Entry{Index: row, Value: support.Value})
			}
		}
	}
	return trainClasses(ctx, examples.Gather(rows), labels.Gather(rows), options, starts)
}

// trainClasses starts from the duals in starts, which is nil or like Model.supports.
func trainClasses(ctx context.Context, examples, labels tensor.Sparse, options Options, starts []tensor.Vector) (Model, error) {
	model := Model{
		Weights: tensor.Sparse{Rows: make([]tensor.Vector, labels.Cols), Cols: examples.Cols},
		Bias:    make([]float32, labels.Cols), supports: make([]tensor.Vector, labels.Cols),
	}
	p := dualInputs{Options: options, labels: labels, norms: make([]float32, len(examples.Rows)), classWeights: computeClassWeights(labels, options.Balance)}
	tensor.ForEachRow(len(p.norms), func(row int) { p.norms[row] = examples.Rows[row].SquaredNorm() })
	scratch, dualsByWorker := tensor.NewScratch[float32](examples.Cols), make([][]dual, parallel.WorkerCount())
	err := parallel.For(ctx, labels.Cols, func(worker, class int) error {
		duals := p.appendDuals(dualsByWorker[worker][:0], class)
		dualsByWorker[worker] = duals
		plane := hyperplane{examples: examples.Rows, weights: scratch.ForWorker(worker)}
		activeCount := len(duals)
		if starts != nil {
			activeCount = plane.setDuals(duals, starts[class])
		}
		if err := plane.runCoordinateDescent(ctx, duals, activeCount); err != nil {
			return err
		}
		model.Weights.Rows[class], model.Bias[class], model.supports[class] = tensor.Drain(plane.weights), plane.bias, listSupports(duals)
		// The number of non-zero weights is known only now, and the next class needs about as many.
		const bytesPerWeight = 8
		return memory.ReserveWithHint(bytesPerWeight*len(model.Weights.Rows[class]), "raise the limit, or use fewer classes")
	})
	return model, err
}

// dualInputs has what the duals of every class depend on.
type dualInputs struct {
	Options
	labels tensor.Sparse
	// norms has the squared norm of each example.
	norms, classWeights []float32
}

// appendDuals appends the duals of class, ordered by row. An example with a soft label has one for each sign.
func (p *dualInputs) appendDuals(duals []dual, class int) []dual {
	add := func(row int, sign, weight float32) {
		if weight > 1e-6 {
			duals = append(duals, newDual(row, p.norms[row], sign, weight*float32(p.Cost)))
		}
	}
	for row, label := range p.labels.Rows {
		prob, totalProb := label.At(class), float32(1)
		if !p.Multilabel {
			totalProb = label.Sum()
		}
		add(row, 1, prob*p.classWeights[class])
		add(row, -1, totalProb-prob)
	}
	return duals
}

func computeClassWeights(labels tensor.Sparse, balance bool) []float32 {
	sizes, total := make([]float32, labels.Cols), float32(0)
	for _, label := range labels.Rows {
		label.AddTo(sizes, 1)
		total += label.Sum()
	}
	for class, size := range sizes {
		sizes[class] = 1
		if balance {
			sizes[class] = total / float32(labels.Cols) / max(size, 1)
		}
	}
	return sizes
}
