package site

import (
	"cmp"
	"slices"
)

// Coverage describes how the labels of a crawl are spread over its sites.
type Coverage struct {
	// LabelledSites lists the sites that have labels, by descending number of labels.
	LabelledSites []string
	// EffectiveSiteCount is the inverse of the probability that two labels are on the same site.
	EffectiveSiteCount float64
	// NewSiteFraction is the fraction of the unlabelled pages on sites that are on one without labels.
	NewSiteFraction float64
}

// MeasureCoverage returns the coverage of p by labelledPages, which are distinct.
func (p Partition) MeasureCoverage(labelledPages []int) (c Coverage) {
	labelCounts := make([]int, len(p.Names))
	for _, page := range labelledPages {
		if site := p.ByPage[page]; site >= 0 {
			labelCounts[site]++
		}
	}
	var labelled []int
	var labelCount, squareSum, unlabelledCount, newSitePageCount float64
	for site, count := range labelCounts {
		labelCount, squareSum = labelCount+float64(count), squareSum+float64(count)*float64(count)
		unlabelledCount += float64(len(p.Pages[site]) - count)
		if count == 0 {
			newSitePageCount += float64(len(p.Pages[site]))
		} else {
			labelled = append(labelled, site)
		}
	}
	slices.SortStableFunc(labelled, func(a, b int) int { return cmp.Compare(labelCounts[b], labelCounts[a]) })
	for _, site := range labelled {
		c.LabelledSites = append(c.LabelledSites, p.Names[site])
	}
	c.EffectiveSiteCount, c.NewSiteFraction = labelCount*labelCount/max(1, squareSum), newSitePageCount/max(1, unlabelledCount)
	if unlabelledCount == 0 && c.EffectiveSiteCount >= MinSiteCount {
		c.NewSiteFraction = 0.5 // The model is for probrel_predict, whose pages may be on any site.
	}
	return c
}

// MinSiteCount is the effective number of labelled sites from which their markup is presumed to hold on other sites.
const MinSiteCount = 5
