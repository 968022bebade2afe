package site

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/tensor"
)

// The blocks that a site repeats are found by their terms, so a menu is recognized although its markup varies, and
// also in extracted text. A term's boilerplate count is the largest that minPagePercent of the site's pages reach.
const minPagePercent = 90

// ResidualCount replaces the count of a term that occurs only in boilerplate, which gives it 0.31 of the weight of one
// occurrence. It is not 0, since the menu of a site is evidence of its topic.
const ResidualCount = 0.5

var (
	discountedFields = [...]index.Field{index.Body, index.Title, index.Meta, index.Markup}
	// MarkupFields are the fields that depend on the template of a site.
	MarkupFields = []index.Field{index.Meta, index.Markup, index.Structure}
)

// Boilerplate has, for each field, the term counts that a site repeats, sorted by term.
type Boilerplate [index.Fields]tensor.Vector

// Profiles is what a model has learned about sites. The zero value changes no counts.
type Profiles struct {
	Boilerplate map[string]*Boilerplate
	// MarkupSites, unless it is empty, lists the only sites whose markup is evidence, by descending number of labels.
	MarkupSites []string
	Links       []RepeatedLink
}

// FindBoilerplate returns the boilerplate of each site that has any. counts has a matrix for each field.
func (p Partition) FindBoilerplate(counts []tensor.RowStore) map[string]*Boilerplate {
	bySite := map[string]*Boilerplate{}
	var frequencies []int32
	for site, pages := range p.Pages {
		if len(pages) < MinPageCount {
			continue
		}
		if frequencies == nil {
			frequencies = make([]int32, counts[index.Body].Cols)
		}
		var boilerplate Boilerplate
		for _, field := range discountedFields {
			boilerplate[field] = findCommonCounts(counts[field], pages, frequencies)
			if len(boilerplate[field]) > 0 {
				bySite[p.Names[site]] = &boilerplate
			}
		}
	}
	return bySite
}

// findCommonCounts returns, for each term, the largest count that minPagePercent of the given rows reach, if that is above 0.
// frequencies has an element for each term, and is all zeros before and after the call.
func findCommonCounts(matrix tensor.RowStore, rows []int, frequencies []int32) (common tensor.Vector) {
	var buffer tensor.Vector
	minRowCount := (len(rows)*minPagePercent + 99) / 100
	for _, row := range rows {
		for _, entry := range matrix.ReadRow(row, &buffer) {
			frequencies[entry.Index]++
		}
	}
	// A common term's frequency is replaced by the complement of its index in histograms.
	var histograms []map[float32]int
	for _, row := range rows {
		for _, entry := range matrix.ReadRow(row, &buffer) {
			slot := &frequencies[entry.Index]
			if int(*slot) >= minRowCount {
				*slot = ^int32(len(common))
				common, histograms = append(common, tensor.Entry{Index: entry.Index}), append(histograms, map[float32]int{})
			}
			if *slot < 0 {
				histograms[^*slot][entry.Value]++
			} else {
				*slot = 0
			}
		}
	}
	for i, histogram := range histograms {
		frequencies[common[i].Index] = 0
		rowCount := 0
		for _, count := range slices.Backward(slices.Sorted(maps.Keys(histogram))) {
			if rowCount < minRowCount {
				common[i].Value = count
			}
			rowCount += histogram[count]
		}
	}
	sortByTerm(common)
	return common
}

func sortByTerm(counts tensor.Vector) {
	slices.SortFunc(counts, func(a, b tensor.Entry) int { return cmp.Compare(a.Index, b.Index) })
}

// AdjustCounts discounts the boilerplate in counts, and removes the markup that is no evidence. counts has a matrix for
// each field, with a row for each of docs, which are the pages of partition.
func (p Profiles) AdjustCounts(counts []tensor.RowStore, docs []int64, partition Partition) {
	p.discountAnchors(counts[index.Anchor], docs)
	p.adjustPageCounts(counts, partition.GetName)
}

// adjustPageCounts is AdjustCounts without the anchors. getName returns the site of a page. A matrix may have no rows.
func (p Profiles) adjustPageCounts(counts []tensor.RowStore, getName func(page int) string) {
	for _, field := range discountedFields {
		if len(p.Boilerplate) == 0 {
			break
		}
		rewriteRows(counts[field], func(page int, row tensor.Vector) tensor.Vector {
			if boilerplate := p.Boilerplate[getName(page)]; boilerplate != nil {
				subtractCounts(row, boilerplate[field], ResidualCount)
			}
			return row
		})
	}
	for _, field := range MarkupFields {
		if len(p.MarkupSites) == 0 {
			break
		}
		rewriteRows(counts[field], func(page int, row tensor.Vector) tensor.Vector {
			if !slices.Contains(p.MarkupSites, getName(page)) {
				return nil
			}
			return row
		})
	}
}

// AdjustNewPage is AdjustCounts for one page outside the database. If url has no host, the page is on the first of
// p.MarkupSites whose boilerplate it has. termTexts has the text of each term.
func (p Profiles) AdjustNewPage(fields []tensor.Sparse, url string, termTexts []string) {
	if len(p.Boilerplate)+len(p.MarkupSites) == 0 {
		return
	}
	counts := make([]tensor.RowStore, len(fields))
	for field, matrix := range fields {
		counts[field] = matrix.ToStore()
	}
	name := computeRowName(url, counts, 0, func(id int32) string { return termTexts[id] })
	if strings.HasPrefix(name, localPrefix) && !slices.Contains(p.MarkupSites, name) {
		for _, candidate := range slices.Backward(p.MarkupSites) {
			if !strings.HasPrefix(candidate, localPrefix) && p.Boilerplate[candidate].isMostlyIn(counts) {
				name = candidate
			}
		}
	}
	p.adjustPageCounts(counts, func(int) string { return name })
}

// isMostlyIn reports whether the first row of counts has at least half of the terms of b, which may be nil.
func (b *Boilerplate) isMostlyIn(counts []tensor.RowStore) bool {
	termCount, sharedCount := 0, 0
	for field := 0; b != nil && field < len(b); field++ {
		termCount += len(b[field])
		for _, entry := range b[field] {
			if counts[field].RowCount() > 0 && counts[field].ReadRow(0, new(tensor.Vector)).At(int(entry.Index)) > 0 {
				sharedCount++
			}
		}
	}
	return 2*sharedCount >= termCount
}

// rewriteRows replaces each row of matrix by the result of rewrite, which may modify the row.
func rewriteRows(matrix tensor.RowStore, rewrite func(page int, row tensor.Vector) tensor.Vector) {
	const batchSize = 2048 // A packed matrix is unpacked only in part.
	for first := 0; first < matrix.RowCount(); first += batchSize {
		rows := make([]tensor.Vector, min(batchSize, matrix.RowCount()-first))
		for i := range rows {
			rows[i] = rewrite(first+i, matrix.ReadRow(first+i, new(tensor.Vector)))
		}
		matrix.Replace(first, rows)
	}
}

// subtractCounts subtracts other from counts, leaving at least minCount of each term. Both are sorted by term.
func subtractCounts(counts, other tensor.Vector, minCount float32) {
	i := 0
	for _, entry := range other {
		for i < len(counts) && counts[i].Index < entry.Index {
			i++
		}
		if i < len(counts) && counts[i].Index == entry.Index {
			counts[i].Value = max(minCount, counts[i].Value-entry.Value)
		}
	}
}
