package training

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/tensor"
)

// The weights of the fields are selected by the held-out error of a ridge regression on a sample of the labels. It
// behaves like the SVM, and one matrix inverse gives its predictions for every held-out page or site.

// The time of the search is cubic in the size of its sample.
const (
	fieldSampleSize = 200
	// The weights of the n-grams that suit few labels do not suit thousands, so their sample grows with the labels.
	maxNGramSampleSize, labelsPerNGramSample = 400, 10
)

// The search is over the base 2 logarithms of the squared weights, up to maxExponent from their start. The penalties
// are in units of the loss, which is on the scale of a log likelihood.
const (
	maxExponent     = 4
	exponentPenalty = 0.3
	togglePenalty   = 1.0
)

// labelsPerExponent limits the search on a tiny sample, where some field often separates the classes by chance.
const labelsPerExponent = 10

// FieldSearch describes the weights to learn.
type FieldSearch struct {
	// Learned lists the fields that get a weight. Optional is the subset that may be dropped together.
	Learned, Optional []int
	// Priors has, for each field, the factor at which the search starts if it keeps Optional. Otherwise it starts at 1.
	Priors []float64
	// DropsByDefault makes the search drop Optional unless the labels show that it helps.
	DropsByDefault bool
	// Sites has the site of each page, or a negative number.
	Sites []int32
	// NewSiteFraction is the weight of the error with whole sites held out. The rest goes to that with single pages held out.
	NewSiteFraction float64
}

// SampleForFields returns the labels that search reads, with no duplicates, and with classes as equal in size as
// possible, since the SVM balances them too.
func (l Labels) SampleForFields(search FieldSearch) Labels {
	type rankedLabel struct{ label, rank int }
	var ranked []rankedLabel
	classSizes, isSampled := map[int32]int{}, map[int]bool{}
	for _, label := range newRandom().Perm(len(l.Pages)) {
		group, class := l.Groups.GetRepresentative(l.Pages[label]), int32(-1)
		if isSampled[group] {
			continue
		}
		if row := l.Probs.Rows[label]; len(row) > 0 {
			class = slices.MaxFunc(row, func(a, b tensor.Entry) int { return cmp.Compare(a.Value, b.Value) }).Index
		}
		ranked, isSampled[group] = append(ranked, rankedLabel{label, classSizes[class]}), true
		classSizes[class]++
	}
	// With many classes, some are left out, so that each of the others has several labels.
	const minClassSize = 4
	slices.SortStableFunc(ranked, func(a, b rankedLabel) int { return cmp.Compare(a.rank/minClassSize, b.rank/minClassSize) })
	size := fieldSampleSize
	if len(search.Optional) == 0 {
		size = max(size, min(maxNGramSampleSize, len(ranked)/labelsPerNGramSample))
	}
	indexes := make([]int, min(len(ranked), size))
	for i := range indexes {
		indexes[i] = ranked[i].label
	}
	slices.Sort(indexes)
	return l.gather(indexes)
}

// LearnFieldWeights returns a factor for each field of text, which has a row for each page of sample, or none.
func LearnFieldWeights(ctx context.Context, text []tensor.Sparse, sample Labels, search FieldSearch) ([]float32, error) {
	ridge := newHeldOutRidge(text, sample, search)
	complete, reduced := floats.MulTo(make([]float64, len(text)), search.Priors, search.Priors), slices.Repeat([]float64{1}, len(text))
	for _, field := range search.Optional {
		reduced[field] = 0
	}
	best, other := complete, reduced
	if search.DropsByDefault {
		best, other = reduced, complete
	}
	bestLoss := ridge.computeLoss(best)
	if loss := ridge.computeLoss(other); loss+togglePenalty < bestLoss {
		best, bestLoss = other, loss
	}
	for _, field := range search.Learned {
		if best[field] > 0 && ridge.grams[field] != nil && ctx.Err() == nil {
			bestLoss = ridge.searchField(best, field, bestLoss)
		}
	}
	weights := make([]float32, len(best))
	for field, square := range best {
		weights[field] = float32(math.Sqrt(square))
	}
	return weights, context.Cause(ctx)
}

// searchField doubles or halves squares[field] while the penalized loss decreases. loss is the loss of squares, and the
// result is that of the new squares.
func (r heldOutRidge) searchField(squares []float64, field int, loss float64) float64 {
	start, limit := squares[field], min(maxExponent, len(r.pageFolds)/labelsPerExponent)
	for _, factor := range [...]float64{2, 0.5} {
		for exponent := 1; exponent <= limit; exponent++ {
			squares[field] *= factor
			// The penalty is proportional to the square of exponent.
			newLoss := r.computeLoss(squares)
			if newLoss+exponentPenalty*float64(2*exponent-1) >= loss {
				squares[field] /= factor
				break
			}
			loss = newLoss
		}
		if squares[field] != start {
			break
		}
	}
	return loss
}
