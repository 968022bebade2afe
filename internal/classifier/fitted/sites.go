package fitted

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/tensor"
)

// maxRestrictedNewSiteFraction is the fraction of the unlabelled pages on new sites above which a model with labels on
// few sites is fitted for the new ones. Below it, the model is fitted for the labelled sites, and reads only their markup.
const maxRestrictedNewSiteFraction = 0.8

// IsSiteAware reports whether source has the fact site_aware. Its inputs then discount boilerplate, and include markup.
func IsSiteAware(source *syntax.Program) bool {
	return slices.ContainsFunc(source.Facts, func(fact syntax.Fact) bool { return fact.Predicate == "site_aware" })
}

// readCounts returns the term counts of the pages of job, with empty markup fields unless withMarkup is set.
func readCounts(job *model.Job, withMarkup bool) (text training.Text, err error) {
	text = make(training.Text, index.Fields)
	for field := index.Field(0); field < index.Fields && err == nil; field++ {
		if withMarkup || !slices.Contains(site.MarkupFields, field) {
			text[field], err = job.ReadCounts(field)
		} else {
			text[field] = newEmptyField(len(job.Docs), job.Index.Size())
		}
	}
	return text, err
}

func newEmptyField(pageCount, termCount int) tensor.RowStore {
	return tensor.Sparse{Rows: make([]tensor.Vector, pageCount), Cols: termCount}.ToStore()
}

// readSites sets c.partition and, from stored or else from the index, the parts of c.profiles that need the database.
func (c *crawl) readSites(job *model.Job, stored *weights) (err error) {
	if !IsSiteAware(c.program.Source) {
		return nil
	}
	c.partition, err = site.ReadPartition(job, c.text)
	if stored != nil {
		c.profiles = stored.profiles
	} else if err == nil {
		c.profiles.Links, err = c.partition.FindRepeatedLinks(job.Index, job.Docs)
	}
	return err
}

// fitInputs fits what tfidf depends on: the profiles, which it applies to c.text, the idf and the weights of the fields.
func (c *crawl) fitInputs(docs []int64, pageWeights []float32) error {
	search, err := c.planFieldSearch()
	if err != nil {
		return err
	}
	c.profiles.Boilerplate = c.partition.FindBoilerplate(c.text)
	c.profiles.AdjustCounts(c.text, docs, c.partition)
	for field, counts := range c.text {
		c.idf[field] = computeIDF(counts, pageWeights)
	}
	return c.learnFieldWeights(search)
}

// planFieldSearch returns the search for the weights of the program's learned_field, and sets the sites whose markup is
// read. Its Learned is empty unless some labelled page has HTML, or many have n-grams.
func (c *crawl) planFieldSearch() (search training.FieldSearch, err error) {
	hasHTML := func(page int) bool { return c.text[index.Structure].RowSize(page) > 0 }
	hasMarkup := slices.ContainsFunc(c.labels.Pages, hasHTML)
	if !c.defines(learnedField) || c.classes.Size < 2 || !hasMarkup && !c.hasManyShortLabels() {
		return search, nil
	}
	blocks, err := c.evaluate(c.scope, learnedField)
	search.Priors = slices.Repeat([]float64{1}, int(index.Fields))
	for field := range index.Fields {
		if i := slices.IndexFunc(blocks, func(block executor.Block) bool { return block.Labels[0].String() == index.FieldNames[field] }); i >= 0 {
			search.Learned, search.Priors[field] = append(search.Learned, int(field)), blocks[i].Matrix.Dense().Cells[0]
			if slices.Contains(site.MarkupFields, field) {
				search.Optional = append(search.Optional, int(field))
			}
		}
	}
	if !hasMarkup {
		isMarkup := func(field int) bool { return slices.Contains(search.Optional, field) }
		return training.FieldSearch{Learned: slices.DeleteFunc(search.Learned, isMarkup), Priors: search.Priors, Sites: slices.Repeat([]int32{-1}, c.pages.Size)}, err
	}
	coverage := c.partition.MeasureCoverage(c.labels.Pages)
	search.Sites, search.NewSiteFraction = c.partition.ByPage, coverage.NewSiteFraction
	switch {
	case coverage.EffectiveSiteCount >= site.MinSiteCount:
	case coverage.NewSiteFraction < maxRestrictedNewSiteFraction:
		c.profiles.MarkupSites, search.NewSiteFraction = coverage.LabelledSites, 0
	default:
		search.DropsByDefault, search.NewSiteFraction = true, 1
	}
	return search, err
}

// hasManyShortLabels reports whether over a tenth of the labelled pages have n-grams.
func (c *crawl) hasManyShortLabels() bool {
	shortCount := 0
	for _, page := range c.labels.Pages {
		shortCount += min(1, c.text[index.Subword].RowSize(page))
	}
	return 10*shortCount > len(c.labels.Pages)
}

// learnFieldWeights sets c.fieldWeights from the counts in c.text. It removes the idf of each field whose weight is 0,
// and of each markup field that is not in search.
func (c *crawl) learnFieldWeights(search training.FieldSearch) error {
	for _, field := range site.MarkupFields {
		if !slices.Contains(search.Learned, int(field)) {
			c.idf[field] = nil
		}
	}
	if len(search.Learned) == 0 {
		return nil
	}
	sample := c.labels.SampleForFields(search)
	scope := c.scope.Bind(c.bindIDF(c.idf), c.bindFields(termCount, selectPages(c.text, sample.Pages)), c.bindFieldWeights())
	blocks, err := c.evaluate(scope, tfidf)
	if err != nil {
		return err
	}
	sampleText := make([]tensor.Sparse, index.Fields)
	for _, block := range blocks {
		if field := slices.Index(index.FieldNames[:], block.Labels[0].String()); field >= 0 {
			sampleText[field] = block.Matrix.Sparse().Gather(sample.Pages)
		}
	}
	weights, err := training.LearnFieldWeights(c.task.DB.Conn.Context(), sampleText, sample, search)
	c.fieldWeights.Weights = map[string]cpd.Weights{}
	for _, field := range search.Learned {
		if c.idf[field] != nil {
			c.fieldWeights.Weights[index.FieldNames[field]] = cpd.Weights{Shared: weights[field]}
		}
		if weights[field] == 0 {
			c.idf[field] = nil
		}
	}
	return err
}

// bindFieldWeights binds shared_weight to the weights of the fields alone, which are all that tfidf may read.
func (c *crawl) bindFieldWeights() executor.Binding {
	bindings := c.bindWeights(training.Model{Fields: c.fieldWeights})
	return bindings[slices.IndexFunc(bindings, func(b executor.Binding) bool { return b.Name == sharedWeight })]
}
