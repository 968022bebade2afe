package training

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/classifier/duplicate"
)

// SampleCrawl returns, ascending, the labelled pages and a random sample of the others among pageCount pages, with l
// renumbered to index that list. Without links, the folds read unlabelled pages only for means and centroids, which a
// sample estimates. It returns nil if the sample would not be much smaller than the crawl.
func (l Labels) SampleCrawl(pageCount int) (pages []int, renumbered Labels) {
	const maxSampleCells, minPagesPerClass, maxSampleSize = 250_000, 10, 20_000
	sampleSize := max(minPagesPerClass*l.Probs.Cols, min(maxSampleSize, maxSampleCells/l.Probs.Cols))
	if l.hasManySmallClasses() {
		sampleSize = minPagesPerClass * l.Probs.Cols // The folds then fit little but the shared weights.
	}
	if 4*(len(l.Pages)+sampleSize) > 3*pageCount {
		return nil, l
	}
	isLabelled := l.buildMask(pageCount)
	unlabelled := slices.DeleteFunc(plan.MakeSequence(pageCount), func(page int) bool { return isLabelled[page] })
	pages = slices.Concat(l.Pages, samplePages(unlabelled, sampleSize))
	slices.Sort(pages)
	renumbered = Labels{Probs: l.Probs, Multilabel: l.Multilabel, Groups: make(duplicate.Groups, len(pages))}
	for _, page := range l.Pages {
		index, _ := slices.BinarySearch(pages, page)
		renumbered.Pages = append(renumbered.Pages, index)
	}
	representatives := map[int]int32{}
	for i, page := range slices.Backward(pages) {
		representatives[l.Groups.GetRepresentative(page)] = int32(i)
	}
	for i, page := range pages {
		renumbered.Groups[i] = representatives[l.Groups.GetRepresentative(page)]
	}
	return pages, renumbered
}
