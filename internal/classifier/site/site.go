// Package site groups pages by site, and finds the text and the links that a site repeats on its pages.
package site

import (
	"cmp"
	"encoding/json"
	"iter"
	"strings"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// localPrefix starts the name of a site of HTML pages whose keys have no host, such as the files of a directory.
const localPrefix = "local "

// MinPageCount is the number of pages below which a site has no boilerplate.
const MinPageCount = 10

// ComputeName returns the site of the page url: its host or else, if it has HTML, its style sheet. It returns "" for any
// other page. metaTerms yields the terms of the page's Meta field.
func ComputeName(url string, isHTML bool, metaTerms iter.Seq[string]) string {
	if host := weburl.ExtractHost(url); host != "" || !isHTML {
		return strings.TrimPrefix(host, "www.")
	}
	for term := range metaTerms {
		if strings.HasPrefix(term, page.StylesheetPrefix) {
			return localPrefix + term
		}
	}
	return localPrefix
}

// computeRowName is ComputeName for a row of counts, which has a matrix for each field. readTerm returns the text of a term.
func computeRowName(url string, counts []tensor.RowStore, row int, readTerm func(id int32) string) string {
	hasTerms := func(field index.Field) bool { return counts[field].RowCount() > 0 && counts[field].RowSize(row) > 0 }
	return ComputeName(url, hasTerms(index.Structure), func(yield func(string) bool) {
		if !hasTerms(index.Meta) {
			return
		}
		for _, entry := range counts[index.Meta].ReadRow(row, new(tensor.Vector)) {
			if !yield(readTerm(entry.Index)) {
				return
			}
		}
	})
}

// Partition assigns the pages of a crawl to sites.
type Partition struct {
	// Names and Pages have an element for each site, in order of first occurrence.
	Names []string
	Pages [][]int
	// ByPage has the index of each page's site, or -1. It is nil if no page has a site.
	ByPage []int32
}

// ReadPartition returns the sites of the pages of job. counts has a matrix for each field, with a row for each page.
func ReadPartition(job *model.Job, counts []tensor.RowStore) (Partition, error) {
	if counts[index.URL].Size()+counts[index.Structure].Size() == 0 {
		return Partition{}, nil
	}
	var termErr error
	readTerm := func(id int32) string {
		term, err := job.Index.ReadTermText(id)
		termErr = cmp.Or(termErr, err)
		return term
	}
	names, findPage := make([]string, len(job.Docs)), index.NewIndexLookup(job.Docs)
	sql, args := "SELECT id, url FROM {document}", []value.Value(nil)
	if subset := job.Index.Restriction(); subset != nil { // The other pages have no terms.
		docs, _ := json.Marshal(subset.Docs) // Integers always encode.
		sql, args = sql+" WHERE id IN (SELECT value FROM json_each(?))", []value.Value{value.Text(string(docs))}
	}
	err := job.DB.Query(sql, args, func(row []value.Value) error {
		if page, found := findPage(row[0].Int()); found {
			names[page] = computeRowName(row[1].String(), counts, int(page), readTerm)
		}
		return termErr
	})
	return NewPartition(names), err
}

// NewPartition groups pages by names, which has a result of ComputeName for each page.
func NewPartition(names []string) Partition {
	p, indexByName := Partition{ByPage: make([]int32, len(names))}, map[string]int32{"": -1}
	for page, name := range names {
		site, exists := indexByName[name]
		if !exists {
			site = int32(len(p.Names))
			indexByName[name], p.Names, p.Pages = site, append(p.Names, name), append(p.Pages, nil)
		}
		p.ByPage[page] = site
		if site >= 0 {
			p.Pages[site] = append(p.Pages[site], page)
		}
	}
	return p
}

// GetName returns the site of page, or "".
func (p Partition) GetName(page int) string {
	if p.ByPage == nil || p.ByPage[page] < 0 {
		return ""
	}
	return p.Names[p.ByPage[page]]
}
