package site

import (
	"slices"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/tensor"
)

// RepeatedLink describes the links of a menu to one page. At least half of the pages of some site, and MinPageCount,
// have such a link. A page that also links there from its content has more anchor text, so its link does not match.
type RepeatedLink struct {
	// Destination is a document id.
	Destination int64
	// WordCount is the length of the anchor text, and Terms lists its distinct terms.
	WordCount int
	Terms     []int32
}

// FindRepeatedLinks returns the repeated links among docs, which are the pages of p.
func (p Partition) FindRepeatedLinks(reader *index.Reader, docs []int64) (repeated []RepeatedLink, err error) {
	minCounts, smallestMinCount := make([]int, len(p.Pages)), len(docs)
	for site, pages := range p.Pages {
		minCounts[site] = max(MinPageCount, (len(pages)+1)/2)
		if len(pages) >= MinPageCount {
			smallestMinCount = min(smallestMinCount, minCounts[site])
		}
	}
	if smallestMinCount == len(docs) {
		return nil, nil
	}
	// The in-degrees limit the size of linkCounts.
	inDegrees := make([]int, len(docs))
	err = reader.ForEachAnchor(docs, func(_, destination int32, _ []terms.Count) { inDegrees[destination]++ })
	if err != nil || slices.Max(inDegrees) < smallestMinCount {
		return nil, err
	}
	linkCounts, isFound := map[[3]int32]int{}, map[[2]int32]bool{}
	err = reader.ForEachAnchor(docs, func(origin, destination int32, anchor []terms.Count) {
		site := p.ByPage[origin]
		if site < 0 || min(inDegrees[destination], len(p.Pages[site])) < minCounts[site] {
			return
		}
		wordCount := countWords(anchor)
		key, pattern := [3]int32{site, destination, int32(wordCount)}, [2]int32{destination, int32(wordCount)}
		linkCounts[key]++
		if linkCounts[key] != minCounts[site] || isFound[pattern] {
			return
		}
		link := RepeatedLink{Destination: docs[destination], WordCount: wordCount}
		for _, count := range anchor {
			link.Terms = append(link.Terms, int32(count.Term))
		}
		repeated, isFound[pattern] = append(repeated, link), true
	})
	return repeated, err
}

func countWords(counts []terms.Count) (wordCount int) {
	for _, count := range counts {
		wordCount += int(count.N)
	}
	return wordCount
}

// discountAnchors removes the terms of each repeated link from anchors, which has a row for each of docs.
func (p Profiles) discountAnchors(anchors tensor.RowStore, docs []int64) {
	findPage := index.NewIndexLookup(docs)
	for _, link := range p.Links {
		page, found := findPage(link.Destination)
		if !found {
			continue
		}
		row := anchors.ReadRow(int(page), new(tensor.Vector))
		row = slices.DeleteFunc(row, func(entry tensor.Entry) bool { return slices.Contains(link.Terms, entry.Index) })
		anchors.Replace(int(page), []tensor.Vector{row})
	}
}

// DeleteRepeatedLinks returns edges, which index docs and are ordered by origin, without those that match p.Links.
func (p Profiles) DeleteRepeatedLinks(reader *index.Reader, docs []int64, edges []index.Edge) ([]index.Edge, error) {
	if len(p.Links) == 0 || len(edges) == 0 {
		return edges, nil
	}
	wordCounts, findPage := make([][]int, len(docs)), index.NewIndexLookup(docs)
	for _, link := range p.Links {
		if page, found := findPage(link.Destination); found {
			wordCounts[page] = append(wordCounts[page], link.WordCount)
		}
	}
	// Both the edges and the anchors are ordered by origin and destination, so one pass matches them.
	const deleted = -1
	next := 0
	err := reader.ForEachAnchor(docs, func(origin, destination int32, anchor []terms.Count) {
		for next < len(edges) && (edges[next].From < origin || edges[next].From == origin && edges[next].To < destination) {
			next++
		}
		if next < len(edges) && edges[next].From == origin && edges[next].To == destination && slices.Contains(wordCounts[destination], countWords(anchor)) {
			edges[next].From = deleted
		}
	})
	return slices.DeleteFunc(edges, func(edge index.Edge) bool { return edge.From == deleted }), err
}
