package training

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/probrel/probrel/internal/tensor"
)

// ridgePenalty equals the term that the squared hinge loss with cost 1 adds to the diagonal of the SVM's dual problem.
const ridgePenalty = 0.5

// heldOutRidge computes the held-out predictions of a kernel ridge regression whose kernel is a weighted sum over fields.
type heldOutRidge struct {
	// grams has the dot products of the sample's pages in each field, or nil for a field that none has.
	grams []*mat.SymDense
	// targets has the centred class probabilities of the sample.
	targets *mat.Dense
	// pageFolds and siteFolds partition the rows of targets.
	pageFolds, siteFolds [][]int
	newSiteFraction      float64
}

func newHeldOutRidge(text []tensor.Sparse, sample Labels, search FieldSearch) heldOutRidge {
	size := len(sample.Pages)
	r := heldOutRidge{grams: make([]*mat.SymDense, len(text)), targets: mat.NewDense(size, sample.Probs.Cols, nil), newSiteFraction: search.NewSiteFraction}
	for field, matrix := range text {
		r.grams[field] = computeGram(matrix)
	}
	means, foldBySite := make([]float64, sample.Probs.Cols), map[int32]int{}
	for _, label := range sample.Probs.Rows {
		label.Accumulate(means, 1/float64(size))
	}
	for i, page := range sample.Pages {
		sample.Probs.Rows[i].Accumulate(r.targets.RawRowView(i), 1)
		floats.Sub(r.targets.RawRowView(i), means)
		site := search.Sites[page]
		if _, exists := foldBySite[site]; !exists || site < 0 {
			foldBySite[site], r.siteFolds = len(r.siteFolds), append(r.siteFolds, nil)
		}
		r.pageFolds, r.siteFolds[foldBySite[site]] = append(r.pageFolds, []int{i}), append(r.siteFolds[foldBySite[site]], i)
	}
	return r
}

// computeGram returns the dot products of the rows of matrix, or nil if all are empty.
func computeGram(matrix tensor.Sparse) *mat.SymDense {
	if matrix.Size() == 0 {
		return nil
	}
	gram, dense := mat.NewSymDense(len(matrix.Rows), nil), make([]float32, matrix.Cols)
	for i, row := range matrix.Rows {
		row.AddTo(dense, 1)
		for j, other := range matrix.Rows[:i+1] {
			gram.SetSym(j, i, float64(other.Dot(dense)))
		}
		row.AddTo(dense, -1)
	}
	return gram
}

// computeLoss returns the held-out loss with each field's kernel multiplied by its element of squares. It is at most 0.
func (r heldOutRidge) computeLoss(squares []float64) float64 {
	size, _ := r.targets.Dims()
	kernel := mat.NewSymDense(size, nil)
	cells := kernel.RawSymmetric().Data
	floats.AddConst(1, cells) // the bias
	for i := range size {
		cells[i*size+i] += ridgePenalty
	}
	for field, gram := range r.grams {
		if gram != nil {
			floats.AddScaled(cells, squares[field], gram.RawSymmetric().Data)
		}
	}
	var factor mat.Cholesky
	var inverse mat.SymDense
	if !factor.Factorize(kernel) || factor.InverseTo(&inverse) != nil {
		return 0
	}
	var duals mat.Dense
	duals.Mul(&inverse, r.targets)
	loss := 0.0
	if r.newSiteFraction < 1 {
		loss += (1 - r.newSiteFraction) * r.scoreFolds(r.pageFolds, &inverse, &duals)
	}
	if r.newSiteFraction > 0 && len(r.siteFolds) > 1 {
		loss += r.newSiteFraction * r.scoreFolds(r.siteFolds, &inverse, &duals)
	}
	return loss
}

// scoreFolds returns n ln(1 - c²), where c is the correlation of the n targets with their held-out predictions. Unlike
// the squared error, it ignores the scale of the predictions, which the CPDs calibrate. The residuals of a held-out fold
// are its duals, divided by its block of the inverse kernel.
func (r heldOutRidge) scoreFolds(folds [][]int, inverse *mat.SymDense, duals *mat.Dense) float64 {
	size, classCount := r.targets.Dims()
	var product, predictionSquares, targetSquares float64
	for _, fold := range folds {
		var block mat.SymDense
		block.SubsetSym(inverse, fold)
		foldDuals := mat.NewDense(len(fold), classCount, nil)
		for i, row := range fold {
			foldDuals.SetRow(i, duals.RawRowView(row))
		}
		var residuals mat.Dense
		if len(fold) == 1 {
			residuals.Scale(1/block.At(0, 0), foldDuals)
		} else if residuals.Solve(&block, foldDuals) != nil {
			return 0
		}
		for i, row := range fold {
			for class, target := range r.targets.RawRowView(row) {
				prediction := target - residuals.At(i, class)
				product, predictionSquares, targetSquares = product+prediction*target, predictionSquares+prediction*prediction, targetSquares+target*target
			}
		}
	}
	if product <= 0 {
		return 0
	}
	// The cap keeps the loss finite, and stops the search from optimizing a fit that is already near perfect.
	const maxSquaredCorrelation = 0.99
	return float64(size) * math.Log1p(-min(maxSquaredCorrelation, product*product/(predictionSquares*targetSquares)))
}
