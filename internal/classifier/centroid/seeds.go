package centroid

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/tensor"
)

// SufficientLabelCount is the number of labels from which a class has no seeds.
const SufficientLabelCount = 50

const (
	// A class has up to maxSeedCount seeds. That limit falls linearly to 0 as its labels grow to SufficientLabelCount.
	maxSeedCount = 300
	// In a centroid, the total weight of the seeds is that of seedMass labels.
	seedMass   = 8
	roundCount = 4
)

// seeder is the state of SelectSeeds. Each matrix has a row for each class, and a column for each page.
type seeder struct {
	Corpus
	labels, matches tensor.Sparse
	isLabelled      []bool
	neighbours      *neighbourIndex
}

// SelectSeeds returns the unlabelled pages that most probably belong to each class. labels has the probability of each label,
// and matches how well each page matches the class's keywords. All three have a row for each class, and a column for each page.
//
// The best matches form a centroid for each class. Each round then assigns every page to the best centroid, and keeps the more certain half.
func (c Corpus) SelectSeeds(ctx context.Context, labels, matches tensor.Sparse) (tensor.Sparse, error) {
	s := seeder{Corpus: c, labels: labels, matches: matches, isLabelled: make([]bool, len(c.Rows)), neighbours: newNeighbourIndex(c, labels)}
	scores := tensor.NewDense(len(c.Rows), len(labels.Rows))
	for class, row := range labels.Rows {
		for _, label := range row {
			s.isLabelled[label.Index] = true
		}
		for _, match := range matches.Rows[class] {
			scores.Row(int(match.Index))[class] = float64(match.Value)
		}
	}
	initial := s.selectBest(scores, false)
	seeds := initial
	for round := 0; round < roundCount && ctx.Err() == nil; round++ {
		clear(scores.Cells)
		scores.AddDots(c.Sparse, s.computeTermWeights(initial, seeds))
		seeds = s.selectBest(scores, true)
	}
	return seeds, ctx.Err()
}

// computeTermWeights returns the log lift of each class's centroid. The initial seeds keep half of the seeds' mass, which limits drift.
func (s seeder) computeTermWeights(initial, seeds tensor.Sparse) tensor.Sparse {
	weights, sum := tensor.Sparse{Cols: s.Cols}, make([]float32, s.Cols)
	for class, labels := range s.labels.Rows {
		totalMass := float32(0)
		for _, part := range []struct {
			pages tensor.Vector
			mass  float32
		}{{labels, labels.Sum()}, {initial.Rows[class], seedMass / 2}, {seeds.Rows[class], seedMass / 2}} {
			if len(part.pages) > 0 {
				s.addPages(sum, part.pages, part.mass)
				totalMass += part.mass
			}
		}
		row := tensor.Drain(sum)
		for i, e := range row {
			row[i].Value = s.computeLogLift(e.Index, e.Value/totalMass)
		}
		weights.Rows = append(weights.Rows, row)
	}
	return weights
}

// selectBest assigns each unlabelled page to the class with its highest score, and returns the half with the largest margins.
// With keepsMatches, it also returns the assigned pages that match the class's keywords.
func (s seeder) selectBest(scores tensor.Dense, keepsMatches bool) tensor.Sparse {
	seeds := tensor.BuildSparse(scores.Cols, scores.Rows, func(add func(row, col int, value float32)) {
		for page := range scores.Rows {
			row := scores.Row(page)
			best := floats.MaxIdx(row)
			if margin := row[best] - row[tensor.FindRunnerUp(row, best)]; margin > 0 && !s.isLabelled[page] {
				add(best, page, float32(margin))
			}
		}
	})
	// Up to minInitialCount matches are all kept, since each may be the only page with one of the keywords.
	const minInitialCount = 20
	isMatch := make([]float32, scores.Rows)
	for class, assigned := range seeds.Rows {
		slices.SortStableFunc(assigned, func(a, b tensor.Entry) int { return cmp.Compare(b.Value, a.Value) })
		limit := int(maxSeedCount * (1 - s.labels.Rows[class].Sum()/SufficientLabelCount))
		s.matches.Rows[class].AddTo(isMatch, 1)
		var selected tensor.Vector
		for rank, e := range assigned {
			if len(selected) < limit && (2*rank < len(assigned) || isMatch[e.Index] > 0 && (keepsMatches || rank < minInitialCount)) {
				selected = append(selected, tensor.Entry{Index: e.Index, Value: 1})
			}
		}
		clear(isMatch)
		seeds.Rows[class] = s.removeContradicted(class, selected)
	}
	return seeds
}

// removeContradicted removes the seeds of class whose nearest labelled page has another class, and is nearer than the seeds' centroid.
func (s seeder) removeContradicted(class int, seeds tensor.Vector) tensor.Vector {
	if s.neighbours.isEmpty() {
		return seeds
	}
	centroid := make([]float32, s.Cols)
	s.addPages(centroid, seeds, 1)
	norm := computeNorm(tensor.Drain(slices.Clone(centroid)))
	return slices.DeleteFunc(seeds, func(seed tensor.Entry) bool {
		nearest := s.neighbours.findNearest(seed.Index)
		return !slices.Contains(nearest.classes, class) && nearest.cosine*norm > s.Rows[seed.Index].Dot(centroid)
	})
}
