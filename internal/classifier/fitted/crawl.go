package fitted

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/tensor"
)

// crawl is the pages, links and labels of a job, bound to the program.
type crawl struct {
	*Model
	domains
	idf    [index.Fields][]float32 // by term; nil for a field that no page has
	text   training.Text           // the program's tfidf
	labels training.Labels
	priors priors
	// seedFraction is that of the job.
	seedFraction float64
	// wordCounts is the program's word_count. It has no columns if the program has none.
	wordCounts tensor.Dense
	// statistics is nil unless the fit stores them.
	statistics *packedStatistics
	// partition, profiles and fieldWeights are empty unless the program is site-aware.
	partition    site.Partition
	profiles     site.Profiles
	fieldWeights cpd.CPD
	// scope binds all inputs but the weights, the labels and those of explain.
	scope *executor.Scope
}

// openCrawl is readCrawl followed by prepare.
func (m *Model) openCrawl(job *model.Job, stored *weights) (*crawl, error) {
	c, err := m.readCrawl(job, stored)
	if err != nil {
		return nil, err
	}
	return c, c.prepare(job, stored)
}

// readCrawl reads the term counts and the links of job, and binds the links. It is the only step that reads the index.
// It takes the profiles of the sites from stored, unless that is nil.
func (m *Model) readCrawl(job *model.Job, stored *weights) (c *crawl, err error) {
	c = &crawl{Model: m, domains: newDomains(job.Docs, m.task.Classes, job.Index.Size(), job.Index.Vocabulary), labels: groupLabels(job),
		seedFraction: job.SeedFraction}
	c.priors, err = m.readPriors()
	if err != nil {
		return nil, err
	}
	c.text, err = readCounts(job, IsSiteAware(m.program.Source))
	if err != nil {
		return nil, err
	}
	if err := job.ReadShortTextLinks(c.text[index.Body]); err != nil {
		return nil, err
	}
	if err := c.readSites(job, stored); err != nil {
		return nil, err
	}
	root := m.program.Session().NewScope(m.rules)
	links, err := c.bindLinks(job, root)
	c.scope = root.Bind(links...)
	return c, err
}

// prepare finds the duplicates, and computes tfidf. It takes the idf from stored or, if that is nil, computes it from the pages.
func (c *crawl) prepare(job *model.Job, stored *weights) (err error) {
	c.labels.Groups, err = job.FindDuplicates(c.text[index.Body])
	if err != nil {
		return err
	}
	pageWeights := c.labels.Groups.ComputeWeights()
	c.scope = c.scope.Bind(c.bindPagesAndClasses(pageWeights)...)
	if stored != nil {
		c.idf, c.fieldWeights = stored.idf, stored.Fields
		c.profiles.AdjustCounts(c.text, job.Docs, c.partition)
	} else if err := c.fitInputs(job.Docs, pageWeights); err != nil {
		return err
	}
	if err := c.computeWordCounts(); err != nil {
		return err
	}
	// The counts and the idfs are large, and most programs need them only for tfidf, so they are rebuilt on demand.
	c.scope = c.scope.Bind([]executor.Binding{
		{Name: idf, Load: func() (*executor.Relation, error) { return c.bindIDF(c.idf).Relation, nil }},
		{Name: termCount, Load: func() (*executor.Relation, error) {
			counts, err := readCounts(job, IsSiteAware(c.program.Source))
			if err != nil {
				return nil, err
			}
			c.profiles.AdjustCounts(counts, job.Docs, c.partition)
			return c.bindFields(termCount, counts).Relation, nil
		}},
	}...)
	err = c.computeTFIDF()
	job.BodyTFIDF, job.EmptyPages = c.text[index.Body], nil
	for page := range job.BodyTFIDF.RowCount() {
		if job.BodyTFIDF.RowSize(page) == 0 {
			job.EmptyPages = append(job.EmptyPages, page)
		}
	}
	c.scope = c.scope.Bind(c.bindFields(tfidf, c.text))
	return err
}

// computeWordCounts binds word_count to its value for the counts in c.text, so that auto does not read the index again.
func (c *crawl) computeWordCounts() error {
	if predicate := c.rules.FindPredicate(wordCount); predicate == nil || len(predicate.Columns) != 1 {
		return nil
	}
	blocks, err := c.evaluate(c.scope.Bind(c.bindFields(termCount, c.text)), wordCount)
	c.wordCounts = tensor.NewDense(c.pages.Size, 1)
	if len(blocks) > 0 {
		c.wordCounts = blocks[0].Matrix.Dense()
	}
	c.scope = c.scope.Bind(c.bindBlocks(wordCount, blocks...))
	return err
}

// computeIDF returns the smoothed idf of each term that some page has, or nil if there is none. A page counts as its element of pageWeights.
func computeIDF(counts tensor.RowStore, pageWeights []float32) []float32 {
	if counts.Size() == 0 {
		return nil
	}
	frequencies, pageCount := make([]float64, counts.Cols), 0.0
	counts.ForEachRow(func(page int, row tensor.Vector) {
		weight := float64(pageWeights[page])
		pageCount += weight
		for _, e := range row {
			frequencies[e.Index] += weight
		}
	})
	idfs := make([]float32, counts.Cols)
	for term, frequency := range frequencies {
		if frequency > 0 {
			idfs[term] = float32(1 + math.Log((1+pageCount)/(1+frequency)))
		}
	}
	return idfs
}

// computeTFIDF replaces the counts in c.text by the program's tfidf. If each page's values depend only on its own counts,
// it processes the pages in batches to save memory.
func (c *crawl) computeTFIDF() error {
	const entriesPerBatch, maxBatches = 2 << 20, 16
	batchCount, scope := 1, c.scope.Bind(c.bindIDF(c.idf), c.bindFieldWeights())
	if isPerPage(scope, tfidf, termCount) {
		batchCount = min(maxBatches, 1+c.text[index.Body].Size()/entriesPerBatch)
	}
	for pages := range slices.Chunk(plan.MakeSequence(c.pages.Size), c.pages.Size/batchCount+1) {
		blocks, err := c.evaluate(scope.Bind(c.bindFields(termCount, selectPages(c.text, pages))), tfidf)
		if err != nil {
			return err
		}
		if err := c.replaceText(pages[0], len(pages), blocks); err != nil {
			return err
		}
	}
	return nil
}

// isPerPage reports whether each page's atoms of predicate depend only on that page's atoms of parameter.
func isPerPage(scope *executor.Scope, predicate, parameter string) bool {
	return scope.IsPartitioned(predicate, slices.Index(signatures[predicate], pageColumn), parameter, slices.Index(signatures[parameter], pageColumn))
}

// selectPages returns text with all but the given pages empty.
func selectPages(text training.Text, pages []int) training.Text {
	selected := make(training.Text, len(text))
	for field, matrix := range text {
		selected[field] = matrix.SelectRows(pages)
	}
	return selected
}

// replaceText copies the rows of pageCount pages, from firstPage on, from blocks, the relation of tfidf, to c.text.
func (c *crawl) replaceText(firstPage, pageCount int, blocks []executor.Block) error {
	emptyRows := make([]tensor.Vector, pageCount)
	for _, text := range c.text {
		text.Replace(firstPage, emptyRows)
	}
	for _, block := range blocks {
		field := slices.Index(index.FieldNames[:], block.Labels[0].String())
		if field < 0 {
			return fmt.Errorf("tfidf has the field %q, which has no weights; use one of %s", block.Labels[0].String(), strings.Join(index.FieldNames[:], ", "))
		}
		c.text[field].Replace(firstPage, block.Matrix.Sparse().Rows[firstPage:][:pageCount])
	}
	return nil
}

// bindLinks reads the links of job, unless the program's posterior does not depend on them.
func (c *crawl) bindLinks(job *model.Job, scope *executor.Scope) ([]executor.Binding, error) {
	var edges []index.Edge
	var err error
	if scope.Reads(posterior, linked) || scope.Reads(posterior, strength) {
		edges, err = job.Index.ReadLinks(job.Docs)
	}
	if err == nil {
		edges, err = c.profiles.DeleteRepeatedLinks(job.Index, job.Docs, edges)
	}
	if len(edges) == 0 {
		return []executor.Binding{{Name: linked}, {Name: strength}}, err
	}
	bind := func(predicate string, getWeight func(index.Edge) float32) executor.Binding {
		matrix := tensor.FromSparse(tensor.BuildSparse(c.pages.Size, c.pages.Size, func(add func(row, col int, value float32)) {
			for _, e := range edges {
				add(int(e.From), int(e.To), getWeight(e))
			}
		}))
		matrix.Rounded = true // This halves the size of a derived weight for each link.
		return c.bindMatrix(predicate, matrix)
	}
	return []executor.Binding{
		bind(linked, func(index.Edge) float32 { return 1 }), bind(strength, func(e index.Edge) float32 { return e.Strength }),
	}, err
}
