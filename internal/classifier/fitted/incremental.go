package fitted

import (
	"errors"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/tensor"
)

// maxIncrementalFraction is the fraction of changed pages above which ApplyToPages computes the statistics again from all pages.
const maxIncrementalFraction = 0.1

// maxChangedMemberWeight is the largest weight in a stored centroid that a changed page may have. The rules subtract
// the page's text from the centroid, which has its previous text.
const maxChangedMemberWeight = 0.002

// errCentroidOutdated is the error of applyIncrementally, which has then written nothing, for a page above that weight.
var errCentroidOutdated = errors.New("a changed page is a large part of a stored centroid")

// ApplyToPages returns the beliefs of the stored model as Fitting.Fit does, of which only those of pages are valid. pages is
// ascending, and includes every new or edited page. It updates the task's statistics, so call it inside a transaction.
func (m *Model) ApplyToPages(job *model.Job, pages []int) ([]float64, error) {
	header, err := readHeader(job.Task)
	switch {
	case err != nil:
		return nil, err
	case len(pages) == 0:
		return make([]float64, len(job.Docs)*len(job.Classes)), nil
	case header == nil:
		applied, err := m.applyStored(job)
		if err != nil {
			return nil, err
		}
		return applied.beliefs.Cells, nil
	case float64(len(pages)) > maxIncrementalFraction*float64(len(job.Docs)):
		return m.applyAndReplaceStatistics(job, header)
	}
	beliefs, err := m.applyIncrementally(job, pages)
	if errors.Is(err, errCentroidOutdated) {
		return m.applyAndReplaceStatistics(job, header)
	}
	return beliefs, err
}

func (m *Model) applyAndReplaceStatistics(job *model.Job, old *statisticsHeader) ([]float64, error) {
	stored, err := loadStoredModel(job)
	if err != nil {
		return nil, err
	}
	applied, err := m.bindStored(job, stored, nil)
	if err != nil {
		return nil, err
	}
	replacement, err := newStatistics(job)
	if err != nil {
		return nil, err
	}
	replacement.header.fieldMask = old.fieldMask
	replacement.requestCaching(applied.scope)
	if err := applied.computeBeliefs(job); err != nil {
		return nil, err
	}
	if err := replacement.capture(applied.crawl, applied.scope); err != nil {
		return nil, err
	}
	replacement.pack()
	if err := DeleteStatistics(job.Task); err != nil {
		return nil, err
	}
	return applied.beliefs.Cells, replacement.store(job.Task)
}

// increment is the application of a stored model to a few pages of a crawl.
type increment struct {
	*Model
	// local is whole restricted to those pages and their neighbours.
	whole, local *model.Job
	stored       storedModel
	// wholePages and localPages are the indexes of those pages in each job.
	wholePages, localPages []int
}

// applyIncrementally reads the text of only pages. The other pages contribute their stored statistics.
func (m *Model) applyIncrementally(job *model.Job, pages []int) (_ []float64, err error) {
	in := &increment{Model: m, whole: job, wholePages: pages}
	if err := in.restrictJob(); err != nil {
		return nil, err
	}
	in.stored, err = loadStoredModel(in.local)
	if err != nil {
		return nil, err
	}
	if in.findMaxMemberWeight() > maxChangedMemberWeight {
		return nil, errCentroidOutdated
	}
	if in.stored.statistics.hasLinks() {
		if err := in.updatePageStatistics(); err != nil {
			return nil, err
		}
	}
	applied, err := m.bindStored(in.local, in.stored, isReadByPosterior)
	if err != nil {
		return nil, err
	}
	if err := applied.computeBeliefs(in.local); err != nil {
		return nil, err
	}
	beliefs := tensor.NewDense(len(job.Docs), len(job.Classes))
	copyRows(beliefs, pages, applied.beliefs, in.localPages)
	return beliefs.Cells, nil
}

// findMaxMemberWeight returns the largest weight of a changed page in a stored centroid.
func (in *increment) findMaxMemberWeight() (maxWeight float64) {
	for i, block := range in.stored.statistics.blocks {
		if block.kind == pageWeighting {
			maxWeight = max(maxWeight, slices.Max(in.stored.statistics.byPage[i].Gather(in.localPages).Cells))
		}
	}
	return maxWeight
}

// restrictJob sets in.local and in.localPages.
func (in *increment) restrictJob() error {
	docs := make([]int64, len(in.wholePages))
	for i, page := range in.wholePages {
		docs[i] = in.whole.Docs[page]
	}
	reader, err := in.whole.Index.Restrict(docs)
	if err != nil {
		return err
	}
	in.local = &model.Job{Task: in.whole.Task, Index: reader}
	in.local.Docs = slices.DeleteFunc(reader.Restriction().ListNeighbourhood(), func(doc int64) bool {
		_, isInJob := slices.BinarySearch(in.whole.Docs, doc)
		return !isInJob
	})
	findPage := index.NewIndexLookup(in.local.Docs)
	for _, doc := range docs {
		page, _ := findPage(doc)
		in.localPages = append(in.localPages, int(page))
	}
	for _, label := range in.whole.Labels {
		if page, isLocal := findPage(in.whole.Docs[label.Page]); isLocal {
			in.local.Labels = append(in.local.Labels, model.Label{Page: page, Class: label.Class, Prob: label.Prob})
		}
	}
	return nil
}

// updatePageStatistics computes the statistics of the changed pages, in in.stored and in the database.
func (in *increment) updatePageStatistics() error {
	local := in.stored.statistics
	applied, err := in.bindStored(in.local, in.stored, func(s statistic) bool { return s.kind <= pageWeighting })
	if err != nil {
		return err
	}
	isTextual := func(s statistic) bool { return s.kind == neighbourInput || s.kind == propagationInput }
	whole, err := local.readPages(in.whole, isTextual)
	if err != nil {
		return err
	}
	for i, block := range local.blocks {
		if !isTextual(block.statistic) {
			continue
		}
		values, err := local.evaluateBlock(applied.crawl.domains, applied.scope, i)
		if err != nil {
			return err
		}
		copyRows(local.byPage[i], in.localPages, values, in.localPages)
		copyRows(whole.byPage[i], in.wholePages, values, in.localPages)
	}
	if err := in.propagate(whole); err != nil {
		return err
	}
	var matrices []*tensor.Matrix
	for i, block := range local.blocks {
		if block.hasColumn(pageColumn) {
			matrices = append(matrices, tensor.FromDense(local.byPage[i].Gather(in.localPages)))
		}
	}
	return storeChunks(in.task, "{probrel_page_statistic}", packPages(in.local.Index.Restriction().Docs, matrices))
}

// propagate evaluates the propagated statistics on all links, from the values in whole, and keeps those of the changed pages.
func (in *increment) propagate(whole *statisticValues) error {
	isInput := func(s statistic) bool {
		return s.kind == crawlWide || s.kind == neighbourInput || s.kind == propagationInput
	}
	c := &crawl{Model: in.withInputs(isInput), domains: newDomains(in.whole.Docs, in.task.Classes, 0, nil), profiles: in.stored.profiles}
	root := c.program.Session().NewScope(c.rules)
	links, err := c.bindLinks(in.whole, root)
	if err != nil {
		return err
	}
	scope := root.Bind(slices.Concat(links, c.bindPagesAndClasses(slices.Repeat([]float32{1}, c.pages.Size)))...)
	scope = scope.Bind(whole.bind(c.domains, isInput)...)
	for i, block := range whole.blocks {
		if block.kind != propagated {
			continue
		}
		values, err := whole.evaluateBlock(c.domains, scope, i)
		if err != nil {
			return err
		}
		copyRows(in.stored.statistics.byPage[i], in.localPages, values, in.wholePages)
	}
	return nil
}

// copyRows copies the rows sourceRows of source to the rows targetRows of target.
func copyRows(target tensor.Dense, targetRows []int, source tensor.Dense, sourceRows []int) {
	for i, row := range targetRows {
		copy(target.Row(row), source.Row(sourceRows[i]))
	}
}
