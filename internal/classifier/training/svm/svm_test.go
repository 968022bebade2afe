package svm_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/probrel/probrel/internal/classifier/training/svm"
	"github.com/probrel/probrel/internal/tensor"
)

const exampleCount, columnCount, classCount = 44, 30, 11

// generateProblem returns seeded examples. With isSoft, each label is divided between two classes.
func generateProblem(isSoft bool) (examples, labels tensor.Sparse) {
	random := rand.New(rand.NewPCG(1, 1))
	examples.Cols, labels.Cols = columnCount, classCount
	for i := range exampleCount {
		var example tensor.Vector
		for _, column := range random.Perm(columnCount)[:1+i%7] {
			example = append(example, tensor.Entry{Index: int32(column), Value: random.Float32()})
		}
		label := tensor.Vector{{Index: int32(i % classCount), Value: 1}}
		if isSoft {
			label = tensor.Vector{{Index: int32(i % classCount), Value: 0.6}, {Index: int32((i + 1 + i%5) % classCount), Value: 0.4}}
		}
		examples.Rows, labels.Rows = append(examples.Rows, example), append(labels.Rows, label)
	}
	return examples, labels
}

// At the minimum of (|w|² + b²) / 2 + Σ p max(0, 1 - s)² + (1 - p) max(0, 1 + s)², its gradient is 0. At w = 0 it exceeds 50 for b.
func TestSoftLabelsMinimiseThePrimalObjective(t *testing.T) {
	examples, labels := generateProblem(true)
	model, err := svm.Train(t.Context(), examples, labels, svm.Options{Cost: 1})
	if err != nil {
		t.Fatal(err)
	}
	for class, row := range model.Weights.Rows {
		weights, gradient := make([]float32, columnCount), make([]float32, columnCount+1)
		row.AddTo(weights, 1)
		row.AddTo(gradient, 1)
		gradient[columnCount] = model.Bias[class]
		for i, example := range examples.Rows {
			score, prob := example.Dot(weights)+model.Bias[class], labels.Rows[i].At(class)
			slope := 2 * ((1-prob)*max(0, 1+score) - prob*max(0, 1-score))
			example.AddTo(gradient, slope)
			gradient[columnCount] += slope
		}
		for column, x := range gradient {
			if math.Abs(float64(x)) > 0.5 {
				t.Errorf("class %d has the gradient %g in column %d, expected about 0", class, x, column)
			}
		}
	}
}

func TestSubsetFromFullModelScoresLikeSubsetAlone(t *testing.T) {
	for _, isSoft := range []bool{false, true} {
		examples, labels := generateProblem(isSoft)
		options, rows := svm.Options{Cost: 1, Balance: true}, rand.New(rand.NewPCG(1, 2)).Perm(exampleCount)[:35]
		full, fullErr := svm.Train(t.Context(), examples, labels, options)
		actual, actualErr := full.TrainOnSubset(t.Context(), examples, labels, rows, options)
		expected, expectedErr := svm.Train(t.Context(), examples.Gather(rows), labels.Gather(rows), options)
		if err := errors.Join(fullErr, actualErr, expectedErr); err != nil {
			t.Fatal(err)
		}
		for class := range classCount {
			differences := make([]float32, columnCount)
			actual.Weights.Rows[class].AddTo(differences, 1)
			expected.Weights.Rows[class].AddTo(differences, -1)
			for i, example := range examples.Rows {
				if difference := example.Dot(differences) + actual.Bias[class] - expected.Bias[class]; math.Abs(float64(difference)) > 0.03 {
					t.Errorf("the score of example %d for class %d differs by %g, expected about 0", i, class, difference)
				}
			}
		}
	}
}
