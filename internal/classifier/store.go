package classifier

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// beliefsPerBatch is the approximate number of probabilities that a worker formats at a time.
const beliefsPerBatch = 8192

// resultWriter formats and stores the results of one run.
type resultWriter struct {
	Decider
	crawl        *Crawl
	task         model.Task
	pages        []int
	beliefs      []float64
	labelsByPage map[int][]model.Label
	// batches is nil until formatAll is called.
	batches [][]pageResult
}

// newResultWriter returns a writer for the results of pages, which it sorts. beliefs has the probabilities of all pages.
func (c *Crawl) newResultWriter(task model.Task, labels []model.Label, beliefs []float64, pages []int) *resultWriter {
	return &resultWriter{Decider: NewDecider(task.Classes, task.Multilabel), crawl: c, task: task, pages: pages, beliefs: beliefs, labelsByPage: groupLabelsByPage(labels)}
}

// groupLabelsByPage splits labels, which are ordered by page.
func groupLabelsByPage(labels []model.Label) map[int][]model.Label {
	byPage := map[int][]model.Label{}
	for _, pageLabels := range splitByPage(labels, func(label model.Label) int32 { return label.Page }) {
		byPage[int(pageLabels[0].Page)] = pageLabels
	}
	return byPage
}

// pageResult is a page's distribution, and the classes of its rows in probrel_decision.
type pageResult struct {
	page      int
	posterior distribution
	classes   []int
}

func (w *resultWriter) getBeliefs(page int) []float64 {
	return w.beliefs[page*len(w.task.Classes):][:len(w.task.Classes)]
}

func (w *resultWriter) formatBatch(_ int, pages []int) ([]pageResult, error) {
	results := make([]pageResult, len(pages))
	var posterior []float64
	var classes []int
	var text []byte
	for i, page := range pages {
		posterior, classes = w.DecidePage(w.getBeliefs(page), w.labelsByPage[page], posterior)
		results[i] = pageResult{page, encodeDistribution(posterior, &text), classes}
	}
	return results, nil
}

// StoreClasses writes the classes of task and their parents to probrel_class, whose order the stored beliefs and weights follow.
func StoreClasses(task model.Task) error {
	inserter := task.DB.NewInserter("INSERT INTO {probrel_class}", 4)
	for position, class := range newHierarchy(task.Classes, task.Multilabel).names {
		_, isLearned := slices.BinarySearch(task.Classes, class)
		if err := inserter.Add(value.Text(task.Name), value.Int(int64(position)), value.Text(class), value.Bool(isLearned)); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// formatAll formats the results in advance, so that store holds the write lock for less time.
func (w *resultWriter) formatAll() error {
	return w.streamBatches(func(results []pageResult) error {
		w.batches = append(w.batches, results)
		return nil
	})
}

// streamBatches calls consume with the formatted results, in order of URL.
func (w *resultWriter) streamBatches(consume func([]pageResult) error) error {
	if w.batches == nil {
		produce := func(emit func([]int) error) error {
			return w.crawl.emitInURLOrder(w.pages, 1+beliefsPerBatch/len(w.names), emit)
		}
		return parallel.Stream(w.task.DB.Conn.Context(), produce, w.formatBatch, consume)
	}
	for _, results := range w.batches {
		if err := consume(results); err != nil {
			return err
		}
	}
	return nil
}

// store inserts the results.
func (w *resultWriter) store() error {
	db, taskName := w.task.DB, value.Text(w.task.Name)
	posteriors, err := newPosteriorInserter(db, w.task.Name, w.names)
	if err != nil {
		return err
	}
	decisions := db.NewInserter("INSERT INTO {probrel_decision}", 5)
	err = w.streamBatches(func(results []pageResult) error {
		for _, result := range results {
			url, isLabelled := value.Text(w.crawl.URLs[result.page]), value.Bool(w.labelsByPage[result.page] != nil)
			if err := posteriors.addPage(url, result.posterior); err != nil {
				return err
			}
			for _, class := range result.classes {
				prob := value.Real(min(1, w.getBeliefs(result.page)[class]))
				if err := decisions.Add(url, taskName, value.Text(w.task.Classes[class]), prob, isLabelled); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := host.Flush(posteriors.Inserter, decisions); err != nil {
		return err
	}
	return db.RefreshPosteriorView()
}

// emitInURLOrder sorts order by URL, and emits it in batches of batchSize. Inserts in index order are the fastest.
func (c *Crawl) emitInURLOrder(order []int, batchSize int, emit func([]int) error) error {
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(c.URLs[a], c.URLs[b]) })
	emittedCount := 0
	for pages := range slices.Chunk(order, batchSize) {
		progress.Report("writing results", int64(emittedCount), int64(len(order)))
		emittedCount += len(pages)
		if err := emit(pages); err != nil {
			return err
		}
	}
	return nil
}
