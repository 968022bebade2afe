package training

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/tensor"
)

// newRandom returns a generator with a fixed seed, so that results are reproducible.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) } //nolint:gosec // not a secret

// fold is one cross-validation fold. heldOut and training are indexes into the labels.
type fold struct {
	heldOut, training []int
	svm               SVM    // trained on the training labels; its weights are released after their last use
	scores            Scores // of svm for all pages, or empty
	sampled           bool   // whether the heldOut labels are examples for the CPDs
}

// newFolds returns count folds, stratified by class. Duplicates share a fold. Each label is held out exactly once,
// except the only label of a class, which no model could predict.
func newFolds(labels Labels, count int, random *rand.Rand) []*fold {
	classes, classSizes := make([]int32, len(labels.Pages)), map[int32]int{}
	for i, label := range labels.Probs.Rows {
		classes[i] = -1
		if len(label) > 0 {
			classes[i] = slices.MaxFunc(label, func(a, b tensor.Entry) int { return cmp.Compare(a.Value, b.Value) }).Index
		}
		classSizes[classes[i]]++
	}
	order := random.Perm(len(classes))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(classes[a], classes[b]) })
	foldIndexes, foldByGroup := slices.Repeat([]int{-1}, len(classes)), map[int]int{}
	for _, i := range order {
		if classSizes[classes[i]] == 1 {
			continue
		}
		group := labels.Groups.GetRepresentative(labels.Pages[i])
		foldIndex, isAssigned := foldByGroup[group]
		if !isAssigned {
			foldIndex = len(foldByGroup) % count
		}
		foldIndexes[i], foldByGroup[group] = foldIndex, foldIndex
	}
	folds := make([]*fold, count)
	for foldIndex := range folds {
		f := &fold{}
		for _, i := range order {
			if foldIndexes[i] == foldIndex {
				f.heldOut = append(f.heldOut, i)
			} else {
				f.training = append(f.training, i)
			}
		}
		slices.Sort(f.training)
		random.Shuffle(len(f.heldOut), func(i, j int) { f.heldOut[i], f.heldOut[j] = f.heldOut[j], f.heldOut[i] })
		folds[foldIndex] = f
	}
	return folds
}

// chooseFoldCount returns 10 if the label count and the cost of a pass over the crawl are below their limits, and 5
// otherwise.
func (c Crawl) chooseFoldCount(labels Labels) int {
	const maxTenFoldLabels, maxTenFoldWork, passesOverLinks = 500, 10e6, 40
	work := int64(passesOverLinks * c.Links.Size())
	for _, field := range c.Text {
		work += int64(field.Size())
	}
	if len(labels.Pages) > maxTenFoldLabels || work*int64(labels.Probs.Cols) > maxTenFoldWork {
		return 5
	}
	return 10
}

// computeVisibleFraction returns the fraction of a fold's training labels to expose to the neighbour features, so that
// held-out pages have no more labelled neighbours than the unlabelled pages do. It is near 0 if the unlabelled pages
// are a separate site.
func (c Crawl) computeVisibleFraction(labels Labels, foldCount int) float64 {
	labelled := labels.buildMask(c.Pages)
	links, toLabelled := make([]float64, c.Pages), make([]float64, c.Pages)
	countNeighbour := func(page, neighbour int) {
		links[page]++
		if labelled[neighbour] {
			toLabelled[page]++
		}
	}
	for origin, row := range c.Links.Rows {
		for _, link := range row {
			countNeighbour(origin, int(link.Index))
			countNeighbour(int(link.Index), origin)
		}
	}
	var labelledStats, unlabelledStats struct{ fractionSum, pageCount float64 }
	for page, count := range links {
		stats := &unlabelledStats
		if labelled[page] {
			stats = &labelledStats
		}
		if count > 0 {
			stats.fractionSum, stats.pageCount = stats.fractionSum+toLabelled[page]/count, stats.pageCount+1
		}
	}
	if labelledStats.fractionSum == 0 || unlabelledStats.pageCount == 0 {
		return 1
	}
	trainingFraction := 1 - 1/float64(foldCount)
	return min(1, (unlabelledStats.fractionSum/unlabelledStats.pageCount)/(trainingFraction*labelledStats.fractionSum/labelledStats.pageCount))
}
