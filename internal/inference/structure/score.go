package structure

import (
	"math"
	"slices"
)

// equivalentSampleSize is the total pseudo-count of the Dirichlet prior.
const equivalentSampleSize = 4

// family is a child with its current parents, as the table cell of each case.
type family struct {
	// cells is, by case, the index of the parent combination times valueCount plus the child's value, or Unobserved.
	cells                 []int32
	valueCount, cellCount int
}

func newFamily(child *Child, parents []int) family {
	f := family{slices.Clone(child.States), child.StateCount, child.StateCount}
	for _, index := range parents {
		parent := child.Candidates[index]
		for i, state := range parent.States {
			if state == Unobserved || f.cells[i] == Unobserved {
				f.cells[i] = Unobserved
			} else {
				f.cells[i] += state * int32(f.cellCount)
			}
		}
		f.cellCount *= parent.StateCount
	}
	return f
}

// scorer computes Bayes factors, and reuses its count buffers.
type scorer struct{ withParent, withoutParent []int32 }

// computeGain returns the log Bayes factor of f with parent against f without it. Both scores use the cases in which
// all of their variables are observed, so that they are comparable. The gain is -Inf if the table would be too large.
func (s *scorer) computeGain(f family, parent Variable) float64 {
	size := f.cellCount
	if size*parent.StateCount > maxTableSize {
		return math.Inf(-1)
	}
	s.withParent = append(s.withParent[:0], make([]int32, size*parent.StateCount)...)
	s.withoutParent = append(s.withoutParent[:0], make([]int32, size)...)
	counts, cells := s.withParent, f.cells[:len(parent.States)]
	for i, state := range parent.States {
		if cell := cells[i]; cell|state >= 0 { // Both values are observed.
			counts[int(state)*size+int(cell)]++
		}
	}
	for block := range slices.Chunk(counts, size) {
		for i, count := range block {
			s.withoutParent[i] += count
		}
	}
	return computeBDs(s.withParent, f.valueCount) - computeBDs(s.withoutParent, f.valueCount)
}

// computeBDs returns the log marginal likelihood of counts, which has valueCount entries for each parent combination.
// The prior is spread over the combinations that occur (BDs). Spread over all of them (BDeu), it would shrink with each
// redundant parent, which raises the score of a deterministic relation.
func computeBDs(counts []int32, valueCount int) (score float64) {
	rowCount := 0
	for row := range slices.Chunk(counts, valueCount) {
		if slices.Max(row) > 0 {
			rowCount++
		}
	}
	cellPrior := equivalentSampleSize / float64(max(1, rowCount)*valueCount)
	rowPrior := cellPrior * float64(valueCount)
	cellBase, rowBase := computeLogGamma(cellPrior), computeLogGamma(rowPrior)
	for row := range slices.Chunk(counts, valueCount) {
		total := 0.0
		for _, count := range row {
			if count > 0 {
				total += float64(count)
				score += computeLogGamma(cellPrior+float64(count)) - cellBase
			}
		}
		if total > 0 {
			score -= computeLogGamma(rowPrior+total) - rowBase
		}
	}
	return score
}

func computeLogGamma(x float64) float64 {
	result, _ := math.Lgamma(x)
	return result
}
