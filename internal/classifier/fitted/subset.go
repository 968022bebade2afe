package fitted

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// trainOnSample is trainOnAll, on a sample of the unlabelled pages if nothing relates one page to another.
func (c *crawl) trainOnSample() (training.Model, error) {
	links, err := c.evaluate(c.scope, linked)
	if err != nil {
		return training.Model{}, err
	}
	if len(links) > 0 || c.readsUserTables() {
		return c.trainOnAll()
	}
	pages, labels := c.labels.SampleCrawl(c.pages.Size)
	if pages == nil {
		return c.trainOnAll()
	}
	learned, err := c.selectSubset(pages, labels).trainOnAll()
	logitsByPage := make(map[int][]float32, len(learned.HeldOutLogits))
	for i, logits := range learned.HeldOutLogits {
		logitsByPage[pages[i]] = logits
	}
	learned.HeldOutLogits = logitsByPage
	return learned, err
}

// trainOnAll fits the SVM and the CPDs, with every page of c in each fold.
func (c *crawl) trainOnAll() (training.Model, error) {
	input := training.Crawl{Text: c.text, Pages: c.pages.Size, Rules: c}
	if c.defines(textSupport) {
		input.Fallback = training.NewFallback(c.text, c.labels, c.findMaxIDF())
	}
	links, err := c.evaluate(c.scope, edge)
	if err != nil {
		return training.Model{}, err
	}
	if len(links) > 0 {
		input.Links = links[0].Matrix.Sparse()
	}
	return training.Train(c.task.DB.Conn.Context(), input, c.labels, func(done, total int) { progress.Report("learning", int64(done), int64(total)) })
}

// readsUserTables reports whether the program has a use statement other than those of its inputs.
func (m *Model) readsUserTables() bool {
	return slices.ContainsFunc(m.program.Source.Uses, func(use syntax.Use) bool { return !strings.HasPrefix(use.Predicate, "probrel_") })
}

// selectSubset returns the crawl of pages, which are ascending. The crawl c must have no links, and labels must index pages.
func (c *crawl) selectSubset(pages []int, labels training.Labels) *crawl {
	subset := *c
	subset.labels, subset.text = labels, make(training.Text, len(c.text))
	subset.pages = &executor.Domain{
		Rank: c.pages.Rank, Size: len(pages),
		Find: func(doc value.Value) (int, error) {
			page, err := c.pages.Find(doc)
			return toIndex(slices.BinarySearch(pages, page)), err
		},
		Value: func(i int) (value.Value, error) { return c.pages.Value(pages[i]) },
	}
	for field, matrix := range c.text {
		subset.text[field] = matrix.Gather(pages).ToStore()
	}
	loadCounts := func() (*executor.Relation, error) {
		blocks, err := c.evaluate(c.scope, termCount)
		blocks = slices.Clone(blocks)
		for i, block := range blocks {
			blocks[i].Matrix = tensor.FromSparse(block.Matrix.Sparse().Gather(pages))
			blocks[i].Matrix.Rounded = true
		}
		return subset.bindBlocks(termCount, blocks...).Relation, err
	}
	subset.scope = c.scope.Bind(append(subset.bindPagesAndClasses(labels.Groups.ComputeWeights()),
		subset.bindFields(tfidf, subset.text), executor.Binding{Name: termCount, Load: loadCounts})...)
	if c.wordCounts.Cols > 0 {
		subset.scope = subset.scope.Bind(subset.bindMatrix(wordCount, tensor.FromDense(c.wordCounts.Gather(pages))))
	}
	return &subset
}
