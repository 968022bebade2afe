package classifier

import (
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// refit is one run of a model on a task's labels, in three phases. loadRefit reads all inputs, compute accesses no table
// if the model is fitted, and storeInputs and storeOutputs only write. RunUnlocked holds no lock during compute.
type refit struct {
	request Request
	crawl   *Crawl
	labels  Labels
	job     *model.Job
	run     *rules.Run
	digest  inputDigest
	result  Result
	results *resultWriter
	// computeNovelty is set from compute until finishNovelty. It sets novelty and rankingChunks.
	computeNovelty func()
	novelty        []float64
	// rankingChunks is nil unless the model is the one that suggest uses.
	rankingChunks []value.Value
}

// loadRefit reads the inputs of request. labels must have at least two classes. It does not write,
// and consumes crawl.
func loadRefit(crawl *Crawl, request Request, labels Labels) (r *refit, err error) {
	r = &refit{request: request, crawl: crawl, labels: labels, result: crawl.newResult(request, labels, len(crawl.Docs))}
	r.job, err = crawl.newJob(request.NewTask(crawl.DB, labels.Classes), labels.ListTrainingRows())
	if err != nil {
		return nil, err
	}
	r.job.SeedFraction = labels.ComputeSeedFraction()
	r.digest, err = computeDigest(crawl.DB, request, crawl.Docs)
	if err != nil {
		return nil, err
	}
	crawl.addresses = nil // Its maps are large, and no later step resolves a URL.
	r.run, err = request.Model.Load(r.job)
	return r, err
}

// compute runs the model. Unless that is fitted, it reads the labels that storeInputs writes.
func (r *refit) compute() error {
	beliefs, err := r.crawl.computeBeliefs(r.run, r.job)
	if err != nil {
		return err
	}
	if err := fillSeedBeliefs(r.request, r.job.Task, r.labels.Seeds, beliefs); err != nil {
		return err
	}
	computeScores, err := prepareNovelty(r.job, listPredictions(r.job, beliefs))
	if err != nil {
		return err
	}
	// computeNovelty must not read beliefs, which the result writer overwrites concurrently with the labels.
	var ranking *Ranking
	if r.request.Model.Name == model.Default && len(r.request.Model.Options) == 0 {
		ranking = NewRanking(r.job, beliefs)
	}
	r.computeNovelty = func() {
		r.novelty = computeScores()
		r.result.DissimilarCount = countDissimilar(r.novelty)
		if ranking != nil {
			ranking.SetNovelty(r.novelty)
			r.rankingChunks = ranking.pack()
		}
	}
	r.result.Warnings = append(r.result.Warnings, r.job.Warnings...)
	r.results = r.crawl.newResultWriter(r.job.Task, r.labels.Rows, beliefs, plan.MakeSequence(len(r.crawl.Docs)))
	return nil
}

// finishNovelty computes the novelty of the pages, unless it has already. It runs no SQL.
func (r *refit) finishNovelty() error {
	if r.computeNovelty != nil {
		r.computeNovelty()
		r.computeNovelty = nil
	}
	return nil
}

// storeInputs deletes the task's model and results, and stores its settings and training labels.
func (r *refit) storeInputs() error {
	if err := r.request.storeSettings(r.crawl.DB); err != nil {
		return err
	}
	if err := deleteResults(r.crawl.DB, r.request); err != nil {
		return err
	}
	return storeTrainingLabels(r.job)
}

// storeOutputs stores the model and the results. Call it after storeInputs and compute.
func (r *refit) storeOutputs() error {
	if err := r.run.Store(); err != nil {
		return err
	}
	if err := StoreClasses(r.job.Task); err != nil {
		return err
	}
	if err := parallel.RunAlongside(r.crawl.DB.Conn.Context(), r.results.store, r.finishNovelty); err != nil {
		return err
	}
	if err := r.crawl.storeNovelty(r.request.Task, r.results.pages, r.novelty); err != nil {
		return err
	}
	if r.rankingChunks != nil {
		if err := storeRanking(r.job.Task, computeRankingKey(r.request, r.digest, r.job), r.rankingChunks); err != nil {
			return err
		}
	}
	return r.crawl.DB.Exec("INSERT INTO {probrel_task} VALUES (?, ?, ?, random(), ?)", value.Text(r.request.Task),
		value.Text(r.request.Model.Name), value.Text(r.request.encodeOptions()), value.Text(r.digest.String()))
}
