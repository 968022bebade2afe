// Package training fits the weights of the models svm and auto. It runs no SQL and computes no features: the program's
// rules do that.
//
// A linear SVM scores each page's text. One CPD converts its scores to probabilities, and a second combines the
// features that the rules derive from them. Both CPDs are fitted to out-of-fold predictions.
package training

import (
	"context"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/training/svm"
	"github.com/probrel/probrel/internal/tensor"
)

// Text has a matrix for each field, with a row for each page and a column for each term.
type Text []tensor.RowStore

// SVM scores a class as its bias plus one dot product per field.
type SVM struct {
	Weights []tensor.Sparse // by field, with a row for each class
	Bias    []float32
}

// column is a term in a field.
type column struct{ field, term int32 }

// examples is a subset of the pages with their fields concatenated, restricted to the columns that occur in them.
type examples struct {
	tensor.Sparse
	text    Text
	columns []column
}

func (t Text) gatherExamples(pages []int) examples {
	e := examples{Rows: make([]tensor.Vector, len(pages)), text: t}
	columnNumbers, size := make([][]int32, len(t)), 0
	var buffer tensor.Vector
	for field, matrix := range t {
		for _, page := range pages {
			row := matrix.ReadRow(page, &buffer)
			if columnNumbers[field] == nil && len(row) > 0 {
				columnNumbers[field] = make([]int32, matrix.Cols)
			}
			for _, cell := range row {
				if number := &columnNumbers[field][cell.Index]; *number == 0 {
					e.columns = append(e.columns, column{int32(field), cell.Index})
					*number = int32(len(e.columns))
				}
			}
			size += len(row)
		}
	}
	cells := make(tensor.Vector, 0, size)
	for i, page := range pages {
		start := len(cells)
		for field, matrix := range t {
			for _, cell := range matrix.ReadRow(page, &buffer) {
				cells = append(cells, tensor.Entry{Index: columnNumbers[field][cell.Index] - 1, Value: cell.Value})
			}
		}
		e.Rows[i] = cells[start:]
	}
	e.Cols = len(e.columns)
	return e
}

// computeColumnMeans returns each column's mean over all pages of e.text, counting each of groups once.
func (e examples) computeColumnMeans(groups duplicate.Groups) []float32 {
	mean, weights := make([]float32, e.Cols), groups.ComputeWeights()
	for field, matrix := range e.text {
		if matrix.Size() == 0 {
			continue
		}
		sums, totalWeight := make([]float64, matrix.Cols), 0.0
		matrix.ForEachRow(func(page int, row tensor.Vector) {
			weight := 1.0
			if groups != nil {
				weight = float64(weights[page])
			}
			row.Accumulate(sums, weight)
			totalWeight += weight
		})
		for i, c := range e.columns {
			if int(c.field) == field {
				mean[i] = float32(sums[c.term] / totalWeight)
			}
		}
	}
	return mean
}

// splitByField maps the columns of model.Weights back to fields and terms, in place.
func (e examples) splitByField(model svm.Model) SVM {
	weights := make([]tensor.Sparse, len(e.text))
	for field, matrix := range e.text {
		weights[field] = tensor.Sparse{Rows: make([]tensor.Vector, len(model.Bias)), Cols: matrix.Cols}
	}
	for class, row := range model.Weights.Rows {
		// The columns are ordered by field, and so is row.
		for len(row) > 0 {
			field, size := e.columns[row[0].Index].field, 0
			for ; size < len(row) && e.columns[row[size].Index].field == field; size++ {
				row[size].Index = e.columns[row[size].Index].term
			}
			weights[field].Rows[class], row = row[:size:size], row[size:]
		}
	}
	return SVM{weights, model.Bias}
}

// TrainSVM fits an SVM without CPDs, with LIBLINEAR's default cost.
func TrainSVM(ctx context.Context, text Text, labels Labels) (SVM, error) {
	labels, _ = labels.deduplicate()
	e := text.gatherExamples(labels.Pages)
	model, err := svm.Train(ctx, e.Sparse, labels.Probs, svm.Options{Cost: 1, Multilabel: labels.Multilabel})
	return e.splitByField(model), err
}
