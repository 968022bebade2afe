// Package centroid compares pages with the mean tf-idf vectors of sets of pages. It grows a set by pseudo-relevance
// feedback, to rank the pages of one class and to turn keyword matches into training examples. It runs no SQL.
package centroid

import (
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/tensor"
)

// smoothing is added to a term's mean weight, so that a term of one or two pages does not dominate a score.
const smoothing = 1e-3

// Corpus has a unit tf-idf vector for each page.
type Corpus struct {
	tensor.Sparse
	mean []float32
}

// NewCorpus consumes counts, which has the term counts of each page.
func NewCorpus(counts tensor.RowStore) Corpus {
	ConvertToTFIDF(counts)
	c := Corpus{counts.Gather(plan.MakeSequence(counts.RowCount())), make([]float32, counts.Cols)}
	for _, row := range c.Rows {
		row.AddTo(c.mean, 1/float32(len(c.Rows)))
	}
	return c
}

// ConvertToTFIDF replaces each row of counts by its unit vector of sublinear term frequency times smoothed idf.
func ConvertToTFIDF(counts tensor.RowStore) {
	idfs := make([]float32, counts.Cols)
	counts.ForEachRow(func(_ int, row tensor.Vector) {
		for _, e := range row {
			idfs[e.Index]++
		}
	})
	for term, pageCount := range idfs {
		if pageCount > 0 {
			idfs[term] = 1 + float32(math.Log(float64(1+counts.RowCount())/float64(1+pageCount)))
		}
	}
	tensor.ForEachRowRange(counts.RowCount(), func(from, to int) {
		rows := make([]tensor.Vector, to-from)
		var buffer tensor.Vector
		for i := range rows {
			row := slices.Clone(counts.ReadRow(from+i, &buffer))
			for j, e := range row {
				row[j].Value = idfs[e.Index]
				if e.Value > 1 {
					row[j].Value *= 1 + float32(math.Log(float64(e.Value)))
				}
			}
			row.Scale(1 / computeNorm(row))
			rows[i] = row
		}
		counts.Replace(from, rows)
	})
}

func computeNorm(v tensor.Vector) float32 { return float32(math.Sqrt(float64(v.SquaredNorm()))) }

// addPages adds the weighted sum of pages to sum, scaled so that the weights total mass. An entry of pages is a page and its weight.
func (c Corpus) addPages(sum []float32, pages tensor.Vector, mass float32) {
	total := pages.Sum()
	for _, page := range pages {
		c.Rows[page.Index].AddTo(sum, mass*page.Value/total)
	}
}

// computeLogLift returns the logarithm of the factor by which adding weight raises the mean weight of term.
func (c Corpus) computeLogLift(term int32, weight float32) float32 {
	return float32(math.Log1p(float64(weight / (c.mean[term] + smoothing))))
}
