// Package novelty scores how probable it is that a page belongs to none of the labelled classes. It runs no SQL, and
// its time is linear in the size of the pages, whatever the number of classes.
//
// A page's score adds two standardised parts. The first finds a missing class, which consists of similar pages: the model's uncertainty plus
// how much rarer the page's terms are among the labelled pages than in the corpus, for the page and for the others with its terms.
// The second, with half the weight, finds isolated pages: the rank of the uncertainty, plus how many terms the predicted class lacks.
package novelty

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/tensor"
)

// Threshold is exceeded by the score of exactly the pages that resemble no labelled page.
const Threshold = 0.5

const isolationWeight = 0.5

// Prediction is a page's most probable class and its probability. Weight is the number of pages that the page represents.
type Prediction struct {
	Class              int
	Confidence, Weight float64
}

// scorer is the state of Compute. A signal has an element for each of unlabelled.
type scorer struct {
	pages       tensor.RowStore
	predictions []Prediction
	labels      []model.Label

	// unlabelled omits emptyPages, the unlabelled pages without terms, and so does pageCount.
	unlabelled, emptyPages []int
	pageCount              int
	weights                []float64 // of unlabelled
	squaredNorms           []float32
	// These count the pages that have each term.
	labelledCounts, unlabelledCounts []float32
}

// Compute returns a score from 0 to 1 for each page, which is 0 for those in labels. pages has their tf-idf vectors.
// If duplicates is nil, only identical vectors are duplicates.
func Compute(pages tensor.RowStore, predictions []Prediction, labels []model.Label, duplicates duplicate.Groups, classCount int) []float64 {
	s := newScorer(pages, predictions, labels)
	scores := make([]float64, len(predictions))
	// A page without terms is no evidence of a missing class.
	for _, page := range s.emptyPages {
		scores[page] = Threshold * (1 - predictions[page].Confidence)
	}
	if len(s.unlabelled) == 0 {
		return scores
	}
	classes := s.compareWithClasses(s.groupLabelledPages(duplicates, classCount))
	uncertainties, unseenFractions := make([]float64, len(s.unlabelled)), make([]float64, len(s.unlabelled))
	for i, page := range s.unlabelled {
		uncertainties[i], unseenFractions[i] = 1-predictions[page].Confidence, float64(classes.unseenFractions[page])
	}
	signal := s.addStandardised(uncertainties, s.measureTermRarity())
	signal = s.addStandardised(signal, s.averageOverSimilarPages(signal))
	floats.AddScaled(signal, isolationWeight, s.addStandardised(s.rankUncertainty(), unseenFractions))
	for i, z := range s.standardise(signal) {
		page := s.unlabelled[i]
		scores[page] = Threshold / (1 + math.Exp(-z))
		if z >= 0 && classes.lifts[page] < classes.liftLimit {
			scores[page] += Threshold
		}
	}
	return scores
}

func newScorer(pages tensor.RowStore, predictions []Prediction, labels []model.Label) *scorer {
	s := &scorer{pages: pages, predictions: predictions, labels: labels, squaredNorms: make([]float32, len(predictions))}
	isLabelled := make([]bool, len(predictions))
	for _, label := range labels {
		isLabelled[label.Page] = true
	}
	for page := range isLabelled {
		switch {
		case isLabelled[page]:
		case pages.RowSize(page) == 0:
			s.emptyPages = append(s.emptyPages, page)
		default:
			s.unlabelled, s.weights = append(s.unlabelled, page), append(s.weights, predictions[page].Weight)
		}
	}
	s.pageCount = len(predictions) - len(s.emptyPages)
	s.labelledCounts, s.unlabelledCounts = make([]float32, pages.Cols), make([]float32, pages.Cols)
	pages.ForEachRow(func(page int, row tensor.Vector) {
		counts := s.unlabelledCounts
		if isLabelled[page] {
			counts = s.labelledCounts
		}
		for _, e := range row {
			counts[e.Index]++
		}
		s.squaredNorms[page] = max(1e-12, row.SquaredNorm())
	})
	return s
}

// mapPages returns the result of compute for each of pages, on all cores. i is the index of page in pages.
func (s *scorer) mapPages(pages []int, compute func(i, page int, row tensor.Vector) float32) []float64 {
	results := make([]float64, len(pages))
	tensor.ForEachRowRange(len(pages), func(from, to int) {
		var buffer tensor.Vector
		for i := from; i < to; i++ {
			results[i] = float64(compute(i, pages[i], s.pages.ReadRow(pages[i], &buffer)))
		}
	})
	return results
}

// rankUncertainty returns the normal score of each page's rank by descending confidence.
func (s *scorer) rankUncertainty() []float64 {
	type pageConfidence struct {
		index      int
		confidence float64
	}
	sorted, ranks := make([]pageConfidence, len(s.unlabelled)), make([]float64, len(s.unlabelled))
	for i, page := range s.unlabelled {
		sorted[i] = pageConfidence{i, s.predictions[page].Confidence}
	}
	slices.SortFunc(sorted, func(a, b pageConfidence) int { return cmp.Compare(b.confidence, a.confidence) })
	rank, totalWeight := 0.0, 0.0
	for i, current := range sorted {
		if i > 0 && current.confidence != sorted[i-1].confidence {
			rank = totalWeight
		}
		ranks[current.index], totalWeight = rank, totalWeight+s.weights[current.index]
	}
	for i, rank := range ranks {
		ranks[i] = mathext.NormalQuantile((rank + 0.5) / totalWeight)
	}
	return ranks
}

// measureTermRarity averages, over each page's terms, the log ratio of the expected to the actual number of labelled pages with the term.
func (s *scorer) measureTermRarity() []float64 {
	labelledFraction, logRatios := 1-float32(len(s.unlabelled))/float32(s.pageCount), make([]float32, s.pages.Cols)
	for term, count := range s.labelledCounts {
		if s.unlabelledCounts[term] > 0 {
			logRatios[term] = float32(math.Log(float64((labelledFraction*(count+s.unlabelledCounts[term]) + 1) / (count + 1))))
		}
	}
	return s.mapPages(s.unlabelled, func(_, page int, row tensor.Vector) (sum float32) {
		for _, e := range row {
			sum += e.Value * e.Value * logRatios[e.Index]
		}
		return sum / s.squaredNorms[page]
	})
}

// averageOverSimilarPages averages, over each page's terms, the mean of signal for the other unlabelled pages with the term.
func (s *scorer) averageOverSimilarPages(signal []float64) []float64 {
	// Each term's mean includes priorPageCount pages with the signal 0.
	const priorPageCount = 5
	type termStatistics struct{ signalSum, inverseCount float32 }
	statistics := make([]termStatistics, s.pages.Cols)
	for term, count := range s.unlabelledCounts {
		statistics[term].inverseCount = 1 / (count - 1 + priorPageCount)
	}
	var buffer tensor.Vector
	for i, page := range s.unlabelled {
		pageSignal := float32(signal[i])
		for _, e := range s.pages.ReadRow(page, &buffer) {
			statistics[e.Index].signalSum += pageSignal
		}
	}
	return s.mapPages(s.unlabelled, func(i, page int, row tensor.Vector) (sum float32) {
		ownSignal := float32(signal[i])
		for _, e := range row {
			term := statistics[e.Index]
			sum += e.Value * e.Value * (term.signalSum - ownSignal) * term.inverseCount
		}
		return sum / s.squaredNorms[page]
	})
}

// addStandardised returns the standardised sum of a and b, after standardising each. It overwrites both.
func (s *scorer) addStandardised(a, b []float64) []float64 {
	floats.Add(s.standardise(a), s.standardise(b))
	return s.standardise(a)
}

// standardise shifts and scales values in place to mean 0 and variance 1, or to 0 if they differ only by rounding.
func (s *scorer) standardise(values []float64) []float64 {
	mean, stdDev := stat.PopMeanStdDev(values, s.weights)
	if !(stdDev > 1e-5) {
		clear(values)
		return values
	}
	floats.AddConst(-mean, values)
	floats.Scale(1/stdDev, values)
	return values
}
