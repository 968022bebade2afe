package tensor

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// MinSoftmaxTerm is the smallest exponential that the matrix kernels accept. A smaller one may have underflowed.
const MinSoftmaxTerm = 1e-300

// ComputeRowSoftmax returns the softmax of the entries of each row of m, which must be dense. It returns ErrRange if an
// exponential is below MinSoftmaxTerm.
func (m *Matrix) ComputeRowSoftmax(ctx context.Context) (*Matrix, error) {
	result, err := newDenseMatrix(m.Rows, m.Cols)
	if err != nil {
		return nil, err
	}
	return result, forEachRange(ctx, m.Rows, rowsPerTask, func(_, from, to int) error {
		for row := from; row < to; row++ {
			if !computeSoftmax(result.Dense().Row(row), m.Dense().Row(row)) {
				return ErrRange
			}
		}
		return nil
	})
}

// computeSoftmax writes the softmax of the present cells to output, which has no entries, and reports whether it is in range.
func computeSoftmax(output, cells []float64) bool {
	maximum, total := math.Inf(-1), 0.0
	for _, x := range cells {
		if x > maximum && IsPresent(x) {
			maximum = x
		}
	}
	for i, x := range cells {
		if !IsPresent(x) {
			continue
		}
		output[i] = math.Exp(x - maximum)
		if !(output[i] >= MinSoftmaxTerm) {
			return false
		}
		total += output[i]
	}
	if total > 0 {
		floats.Scale(1/total, output)
	}
	return true
}
