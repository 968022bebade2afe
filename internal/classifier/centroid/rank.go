package centroid

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/tensor"
)

// exampleWeight is the weight of an example relative to a page from feedback.
const exampleWeight = 3

// feedbackRounds has the number of top pages that each round adds to the examples, in a corpus of at least fullFeedbackPageCount pages.
var feedbackRounds = []int{30, 100}

const fullFeedbackPageCount = 4000

// Rank orders candidates by their similarity to examples, whose entries are pages and their weights, and returns the scores of all pages.
// A score is positive if a page's terms are more typical of the examples than of the corpus and the pages in counterexamples.
func (c Corpus) Rank(examples, counterexamples tensor.Vector, candidates []int) []float32 {
	weighted := slices.Clone(examples)
	weighted.Scale(exampleWeight)
	scores := c.scorePages(weighted, counterexamples, candidates)
	for _, size := range feedbackRounds {
		expanded := slices.Clone(weighted)
		for _, page := range candidates[:min(size, size*len(candidates)/fullFeedbackPageCount)] {
			if scores[page] > 0 {
				expanded = append(expanded, tensor.Entry{Index: int32(page), Value: 1})
			}
		}
		scores = c.scorePages(expanded, counterexamples, candidates)
	}
	return scores
}

// scorePages is one round of Rank.
func (c Corpus) scorePages(examples, counterexamples tensor.Vector, candidates []int) []float32 {
	// The corpus mean counts as priorPageCount counterexamples.
	const priorPageCount = 20
	weights, background := make([]float32, c.Cols), make([]float32, c.Cols)
	counterexampleFraction := counterexamples.Sum() / (counterexamples.Sum() + priorPageCount)
	c.addPages(weights, examples, 1)
	c.addPages(background, counterexamples, counterexampleFraction)
	for term := range int32(c.Cols) {
		weights[term] = c.computeLogLift(term, weights[term]) - c.computeLogLift(term, background[term]+(1-counterexampleFraction)*c.mean[term])
	}
	scores := make([]float32, len(c.Rows))
	tensor.ForEachRow(len(scores), func(page int) { scores[page] = c.Rows[page].Dot(weights) })
	slices.SortFunc(candidates, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return scores
}
