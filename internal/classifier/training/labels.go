package training

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/tensor"
)

// Labels is the training labels of a subset of the pages.
type Labels struct {
	Pages []int
	// Probs has a row for each of Pages, and a column for each class. Unless Multilabel is set, a row
	// sums to more than 0 and at most 1.
	Probs tensor.Sparse
	// Multilabel makes each class an independent binary decision.
	Multilabel bool
	// Groups has the duplicates among all pages, labelled or not. It may be nil.
	Groups duplicate.Groups
}

// gather returns the labels at indexes.
func (l Labels) gather(indexes []int) Labels {
	gathered := Labels{Probs: l.Probs.Gather(indexes), Multilabel: l.Multilabel, Groups: l.Groups}
	for _, i := range indexes {
		gathered.Pages = append(gathered.Pages, l.Pages[i])
	}
	return gathered
}

// deduplicate keeps the first of the equal labels in each group of duplicates. copies has, for each kept label,
// the indexes in l of the labels that it represents, including its own.
func (l Labels) deduplicate() (distinct Labels, copies [][]int) {
	var firstIndexes []int
	distinctByGroup := map[int][]int{}
	for i, page := range l.Pages {
		group := l.Groups.GetRepresentative(page)
		inGroup := distinctByGroup[group]
		match := slices.IndexFunc(inGroup, func(other int) bool { return slices.Equal(l.Probs.Rows[firstIndexes[other]], l.Probs.Rows[i]) })
		if match >= 0 {
			copies[inGroup[match]] = append(copies[inGroup[match]], i)
			continue
		}
		distinctByGroup[group] = append(inGroup, len(firstIndexes))
		firstIndexes, copies = append(firstIndexes, i), append(copies, []int{i})
	}
	return l.gather(firstIndexes), copies
}

// computeClassFractions returns each class's fraction of the distinct labels, with add-one smoothing.
func (l Labels) computeClassFractions() []float64 {
	distinct, _ := l.deduplicate()
	fractions := slices.Repeat([]float64{1}, l.Probs.Cols)
	for _, label := range distinct.Probs.Rows {
		label.Accumulate(fractions, 1)
	}
	floats.Scale(1/floats.Sum(fractions), fractions)
	return fractions
}

// hasManySmallClasses reports whether there are many classes, and none has enough labels to fit CPD weights of its own.
func (l Labels) hasManySmallClasses() bool {
	const minClassCount, maxClassSize = 40, 20
	sizes := make([]float64, l.Probs.Cols)
	for _, label := range l.Probs.Rows {
		label.Accumulate(sizes, 1)
	}
	return !l.Multilabel && len(sizes) > minClassCount && slices.Max(sizes) <= maxClassSize
}

// filterUnlabelled returns the first of pages in each group of duplicates that has no label. All pages are below pageCount.
func (l Labels) filterUnlabelled(pages []int, pageCount int) (unlabelled []int) {
	isCovered := make([]bool, pageCount)
	for _, page := range l.Pages {
		isCovered[l.Groups.GetRepresentative(page)] = true
	}
	for _, page := range pages {
		if group := l.Groups.GetRepresentative(page); !isCovered[group] {
			unlabelled, isCovered[group] = append(unlabelled, page), true
		}
	}
	return unlabelled
}

// buildMask returns whether each page below pageCount has a label.
func (l Labels) buildMask(pageCount int) []bool {
	labelled := make([]bool, pageCount)
	for _, page := range l.Pages {
		labelled[page] = true
	}
	return labelled
}
