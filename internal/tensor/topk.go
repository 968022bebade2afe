package tensor

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/logspace"
)

// rowAccumulator is one row of a product, in dense layout.
type rowAccumulator struct {
	sums       []float64
	weights    []logspace.Weight
	isOccupied []bool
	columns    []int32 // the occupied columns
}

// tieTolerance is a relative difference well above the one within which ranks tie.
const tieTolerance = 1e-11

// truncateToLargest clears all but the n largest sums, and those within tieTolerance of the nth.
func (row *rowAccumulator) truncateToLargest(n int) {
	if len(row.columns) <= n {
		return
	}
	// Sorting each time the candidates double keeps this linear in the row.
	threshold, candidates := math.Inf(-1), make([]float64, 0, 2*n)
	pruneCandidates := func() {
		slices.Sort(candidates)
		candidates = slices.Delete(candidates, 0, len(candidates)-n)
		threshold = candidates[0]
	}
	for _, column := range row.columns {
		if sum := row.sums[column]; sum >= threshold {
			candidates = append(candidates, sum)
			if len(candidates) == 2*n {
				pruneCandidates()
			}
		}
	}
	pruneCandidates()
	threshold -= tieTolerance * math.Abs(threshold)
	row.columns = slices.DeleteFunc(row.columns, func(column int32) bool {
		isBelowThreshold := row.sums[column] < threshold
		if isBelowThreshold {
			row.sums[column], row.isOccupied[column] = 0, false
		}
		return isBelowThreshold
	})
}
