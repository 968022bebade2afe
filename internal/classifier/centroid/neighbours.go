package centroid

import (
	"slices"

	"github.com/probrel/probrel/internal/tensor"
)

// maxPostingCount omits the terms that occur in more labelled pages. They cost the most time, and have the least weight.
const maxPostingCount = 200

// neighbour is the labelled page that is most similar to another page.
type neighbour struct {
	classes []int
	cosine  float32
}

// neighbourIndex is an inverted index of the labelled pages.
type neighbourIndex struct {
	corpus Corpus
	// postings has a row for each term, and a column for each element of classes.
	postings tensor.Sparse
	classes  [][]int
	cache    map[int32]neighbour
	cosines  []float32
}

// newNeighbourIndex indexes the pages of labels, which has a row for each class.
func newNeighbourIndex(corpus Corpus, labels tensor.Sparse) *neighbourIndex {
	n := &neighbourIndex{corpus: corpus, cache: map[int32]neighbour{}}
	var pages []int
	for page, row := range labels.Transposed().Rows {
		var classes []int
		for _, label := range row {
			classes = append(classes, int(label.Index))
		}
		if classes != nil {
			pages, n.classes = append(pages, page), append(n.classes, classes)
		}
	}
	n.postings, n.cosines = corpus.Gather(pages).Transposed(), make([]float32, len(pages))
	return n
}

func (n *neighbourIndex) isEmpty() bool { return len(n.classes) == 0 }

func (n *neighbourIndex) findNearest(page int32) neighbour {
	if nearest, isCached := n.cache[page]; isCached {
		return nearest
	}
	clear(n.cosines)
	for _, e := range n.corpus.Rows[page] {
		if postings := n.postings.Rows[e.Index]; len(postings) <= maxPostingCount {
			postings.AddTo(n.cosines, e.Value)
		}
	}
	cosine := slices.Max(n.cosines)
	n.cache[page] = neighbour{n.classes[slices.Index(n.cosines, cosine)], cosine}
	return n.cache[page]
}
