package training

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/tensor"
)

// The reference refits a ridge regression in its primal form for each held-out site.
func TestHeldOutRidgeMatchesRefitting(t *testing.T) {
	const pageCount, termCount, classCount, square = 12, 5, 2, 2.0
	random, design := newRandom(), mat.NewDense(pageCount, termCount+1, nil)
	text, labels := tensor.Sparse{Cols: termCount}, Labels{Pages: plan.MakeSequence(pageCount), Probs: tensor.Sparse{Cols: classCount}}
	sites := make([]int32, pageCount)
	for page := range pageCount {
		row := make(tensor.Vector, termCount)
		for term := range row {
			row[term] = tensor.Entry{Index: int32(term), Value: float32(random.IntN(3) + term%2*(page%2)*3)}
			design.Set(page, term, math.Sqrt(square)*float64(row[term].Value))
		}
		design.Set(page, termCount, 1)
		text.Rows, sites[page] = append(text.Rows, row), int32(min(page/3+page/11, 4))
		labels.Probs.Rows = append(labels.Probs.Rows, tensor.Vector{{Index: int32(page % 2), Value: 1}})
	}
	var product, predictionSquares float64
	for page := range pageCount {
		training, targets := mat.DenseCopyOf(design), mat.NewVecDense(pageCount, nil)
		for other := range pageCount {
			targets.SetVec(other, float64(other%2)-0.5)
			if sites[other] == sites[page] {
				training.SetRow(other, make([]float64, termCount+1))
			}
		}
		var normal mat.Dense
		var moments, weights mat.VecDense
		normal.Mul(training.T(), training)
		for i := range termCount + 1 {
			normal.Set(i, i, normal.At(i, i)+ridgePenalty)
		}
		moments.MulVec(training.T(), targets)
		if err := weights.SolveVec(&normal, &moments); err != nil {
			t.Fatal(err)
		}
		prediction := mat.Dot(design.RowView(page), &weights)
		product, predictionSquares = product+prediction*targets.AtVec(page), predictionSquares+prediction*prediction
	}
	expected := pageCount * math.Log1p(-product*product/(predictionSquares*pageCount/4))
	actual := newHeldOutRidge([]tensor.Sparse{text}, labels, FieldSearch{Sites: sites, NewSiteFraction: 1}).computeLoss([]float64{square})
	if math.Abs(actual-expected) > 1e-6 || expected > -1 {
		t.Errorf("the loss is %v, expected %v", actual, expected)
	}
}
