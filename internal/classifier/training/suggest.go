package training

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/tensor"
)

const (
	// maxCandidates bounds the number of pages that are compared pairwise.
	maxCandidates = 1500
	// candidatesPerSelection is the number of uncertain pages that are considered for each page to select.
	candidatesPerSelection = 3
)

// Pool is the pages from which active learning selects.
type Pool struct {
	// ReadVectors returns a new matrix with a row of tf-idf for each of pages, which are distinct.
	ReadVectors func(pages []int) (tensor.Sparse, error)
}

// NewPool returns the Pool of the pages of text.
func NewPool(text Text) Pool {
	return Pool{func(pages []int) (tensor.Sparse, error) { return text.gatherExamples(pages).Sparse, nil }}
}

// RemoveDuplicates returns the first of candidates in each of groups that has no page in covered.
func RemoveDuplicates(groups duplicate.Groups, covered, candidates []int) []int {
	return Labels{Pages: covered, Groups: groups}.filterUnlabelled(candidates, len(groups))
}

// SelectDiverse returns up to n of candidates that best represent the candidates that are dissimilar to the labelled pages.
func (p Pool) SelectDiverse(ctx context.Context, labelled, candidates []int, n int) ([]int, error) {
	return p.selectRepresentatives(ctx, samplePages(labelled, maxCandidates), samplePages(candidates, max(maxCandidates, n)), n)
}

// SelectUncertain returns up to n of the candidates with the smallest margins, avoiding pages that are similar to each other.
// margins has the result of ComputeMargin for each page.
func (p Pool) SelectUncertain(ctx context.Context, margins []float64, candidates []int, n int) ([]int, error) {
	candidates = samplePages(candidates, len(candidates)) // shuffled, so that ties do not favour low page indexes
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(margins[a], margins[b]) })
	return p.selectRepresentatives(ctx, nil, candidates[:min(len(candidates), candidatesPerSelection*n, max(maxCandidates, n))], n)
}

// selectRepresentatives is SelectDiverse without sampling.
func (p Pool) selectRepresentatives(ctx context.Context, labelled, candidates []int, n int) ([]int, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	vectors, err := p.ReadVectors(slices.Concat(candidates, labelled))
	if err != nil {
		return nil, err
	}
	for _, row := range vectors.Rows {
		row.Scale(float32(1 / math.Sqrt(float64(row.SquaredNorm())+1e-12)))
	}
	candidateVectors := tensor.Sparse{Rows: vectors.Rows[:len(candidates)], Cols: vectors.Cols}
	coverage := make([]float64, len(candidates))
	if len(labelled) > 0 {
		similarity := computeDots(ctx, candidateVectors, tensor.Sparse{Rows: vectors.Rows[len(candidates):], Cols: vectors.Cols})
		for i := range coverage {
			coverage[i] = slices.Max(similarity.Row(i))
		}
	}
	return selectByFacilityLocation(ctx, computeDots(ctx, candidateVectors, candidateVectors), candidates, coverage, n)
}

// ComputeMargin returns the distance of probs from the nearest decision boundary.
func ComputeMargin(probs []float64, multilabel bool) float64 {
	best := floats.MaxIdx(probs)
	if !multilabel {
		return probs[best] - probs[tensor.FindRunnerUp(probs, best)]
	}
	smallest := float64(1)
	for _, prob := range probs {
		smallest = min(smallest, max(2*prob-1, 1-2*prob))
	}
	return smallest
}

// samplePages returns up to n of pages, in a reproducible pseudo-random order.
func samplePages(pages []int, n int) []int {
	pages = slices.Clone(pages)
	newRandom().Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
	return pages[:min(n, len(pages))]
}

// computeDots returns the dot product of each row of a with each row of b. The result is incomplete if ctx is cancelled.
func computeDots(ctx context.Context, a, b tensor.Sparse) tensor.Dense {
	products := tensor.NewDense(len(a.Rows), len(b.Rows))
	const rowsPerBlock = 512
	for from := 0; from < len(a.Rows) && ctx.Err() == nil; from += rowsPerBlock {
		to := min(from+rowsPerBlock, len(a.Rows))
		block := tensor.Dense{Rows: to - from, Cols: products.Cols, Cells: products.Cells[from*products.Cols : to*products.Cols]}
		block.AddDots(tensor.Sparse{Rows: a.Rows[from:to], Cols: a.Cols}, b)
	}
	return products
}

// selectByFacilityLocation greedily selects up to n candidates to maximise the sum of each candidate's similarity to
// its nearest selected page. coverage has the initial similarities, and is updated.
func selectByFacilityLocation(ctx context.Context, similarity tensor.Dense, candidates []int, coverage []float64, n int) (selected []int, err error) {
	// Lazy greedy: gains only decrease, so a stale gain is recomputed only when it is the maximum.
	gains, computedAt := slices.Repeat([]float64{math.MaxFloat64}, len(candidates)), make([]int, len(candidates))
	for len(selected) < min(n, len(candidates)) && ctx.Err() == nil {
		best := floats.MaxIdx(gains)
		if computedAt[best] <= len(selected) {
			gains[best], computedAt[best] = 0, len(selected)+1
			for other, cosine := range similarity.Row(best) {
				gains[best] += max(0, cosine-coverage[other])
			}
			continue
		}
		for other, cosine := range similarity.Row(best) {
			coverage[other] = max(coverage[other], cosine)
		}
		selected, gains[best] = append(selected, candidates[best]), -1
	}
	return selected, ctx.Err()
}
