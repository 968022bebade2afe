package novelty

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/tensor"
)

// A page's lift for a class is its mean cosine to the other labelled pages of the class, divided by its mean cosine to all other pages.
// A dissimilar page has a lower lift than all but liftQuantile of the labelled pages. Its lift is also
// below 1, or below the labelled pages' median lift times medianLiftFraction.
const (
	liftQuantile       = 0.05
	medianLiftFraction = 0.25
)

// classComparison compares each unlabelled page with the labelled pages of its most probable class. Its slices are indexed by page.
type classComparison struct {
	// unseenFractions is the fraction of the page's weight on terms that those pages lack. A term in n of them counts as 1/(n+1) unseen.
	unseenFractions []float32
	lifts           []float32
	// liftLimit is the lift below which a page is dissimilar.
	liftLimit float32
}

// classTerm is a term's total weight in the labelled pages of one class, and the number of those that have it.
type classTerm struct{ weightSum, pageCount float32 }

// groupLabelledPages returns the labelled pages of each class, with one of each group of duplicates. A page's cosine to its
// duplicate would raise the limit on the lift.
func (s *scorer) groupLabelledPages(duplicates duplicate.Groups, classCount int) [][]int {
	labelledByClass, isListed := make([][]int, classCount), map[[2]uint64]bool{}
	var buffer tensor.Vector
	for _, label := range s.labels {
		key := [2]uint64{uint64(label.Class), duplicate.HashRow(s.pages.ReadRow(duplicates.GetRepresentative(int(label.Page)), &buffer))}
		if !isListed[key] {
			isListed[key], labelledByClass[label.Class] = true, append(labelledByClass[label.Class], int(label.Page))
		}
	}
	return labelledByClass
}

func (s *scorer) compareWithClasses(labelledByClass [][]int) classComparison {
	corpusSum, classTerms := make([]float32, s.pages.Cols), make([]classTerm, s.pages.Cols)
	s.pages.ForEachRow(func(page int, row tensor.Vector) { row.AddTo(corpusSum, s.computeScale(page)) })
	unlabelledByClass := make([][]int, len(labelledByClass))
	for _, page := range s.unlabelled {
		unlabelledByClass[s.predictions[page].Class] = append(unlabelledByClass[s.predictions[page].Class], page)
	}
	c := classComparison{unseenFractions: make([]float32, len(s.predictions)), lifts: make([]float32, len(s.predictions))}
	var labelledLifts []float64
	var buffer tensor.Vector
	for class, labelled := range labelledByClass {
		for _, page := range labelled {
			scale := s.computeScale(page)
			for _, e := range s.pages.ReadRow(page, &buffer) {
				classTerms[e.Index].weightSum += e.Value * scale
				classTerms[e.Index].pageCount++
			}
		}
		// ownCount is the number of times that classTerms includes each of pages.
		compare := func(pages []int, ownCount int) (lifts []float64) {
			return s.mapPages(pages, func(_, page int, row tensor.Vector) float32 {
				var classDot, corpusDot, unseen float32
				for _, e := range row {
					term := classTerms[e.Index]
					classDot, corpusDot = classDot+e.Value*term.weightSum, corpusDot+e.Value*corpusSum[e.Index]
					unseen += e.Value * e.Value / (term.pageCount + 1)
				}
				c.unseenFractions[page], c.lifts[page] = unseen/s.squaredNorms[page], 0
				const minCosineSum = 1e-4 // Less is a rounding error.
				if classCosineSum := classDot*s.computeScale(page) - float32(ownCount); classCosineSum > minCosineSum {
					corpusCosineSum := max(minCosineSum, corpusDot*s.computeScale(page)-1)
					c.lifts[page] = classCosineSum / float32(len(labelled)-ownCount) / (corpusCosineSum / float32(s.pageCount-1))
				}
				return c.lifts[page]
			})
		}
		if len(labelled) > 1 {
			labelledLifts = append(labelledLifts, compare(labelled, 1)...)
		}
		compare(unlabelledByClass[class], 0)
		for _, page := range labelled {
			for _, e := range s.pages.ReadRow(page, &buffer) {
				classTerms[e.Index] = classTerm{}
			}
		}
	}
	c.liftLimit = float32(computeLiftLimit(labelledLifts))
	return c
}

// computeScale returns the factor that gives the vector of page unit length.
func (s *scorer) computeScale(page int) float32 {
	return float32(1 / math.Sqrt(float64(s.squaredNorms[page])))
}

// computeLiftLimit returns the lift below which a page is dissimilar. It sorts labelledLifts.
func computeLiftLimit(labelledLifts []float64) float64 {
	if len(labelledLifts) == 0 {
		return math.SmallestNonzeroFloat32 // With one label for each class, only a page that shares no term with it is dissimilar.
	}
	slices.Sort(labelledLifts)
	count := float64(len(labelledLifts))
	return min(labelledLifts[int(liftQuantile*count)], max(1, medianLiftFraction*labelledLifts[len(labelledLifts)/2]))
}
