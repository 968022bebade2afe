package classifier

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/classifier/centroid"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/novelty"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// updateNovelty compares the outdated pages with up to maxNoveltySampleSize labelled pages, and as many other unlabelled ones.
const maxNoveltySampleSize = 4000

// ComputeNovelty returns the novelty of each page of job, given the beliefs of its model. It reads the index unless the model is fitted.
func ComputeNovelty(job *model.Job, beliefs []float64) ([]float64, error) {
	return scoreNovelty(job, listPredictions(job, beliefs))
}

func listPredictions(job *model.Job, beliefs []float64) []novelty.Prediction {
	classCount := len(job.Classes)
	predictions := make([]novelty.Prediction, len(job.Docs))
	tensor.ForEachRow(len(predictions), func(page int) {
		probs := beliefs[page*classCount:][:classCount]
		confidence := slices.Max(probs)
		predictions[page] = novelty.Prediction{Class: slices.Index(probs, confidence), Confidence: confidence, Weight: 1}
	})
	return predictions
}

func scoreNovelty(job *model.Job, predictions []novelty.Prediction) ([]float64, error) {
	computeScores, err := prepareNovelty(job, predictions)
	if err != nil {
		return nil, err
	}
	return computeScores(), nil
}

// prepareNovelty reads the pages' terms if necessary, and returns a function that computes the scores without SQL.
func prepareNovelty(job *model.Job, predictions []novelty.Prediction) (computeScores func() []float64, err error) {
	pages, hasCounts := job.BodyTFIDF, job.BodyTFIDF.RowCount() == 0
	job.BodyTFIDF = tensor.RowStore{} // This is its last use.
	if hasCounts {
		pages, err = job.ReadCounts(index.Body)
	}
	return func() []float64 {
		if hasCounts {
			centroid.ConvertToTFIDF(pages)
		}
		return novelty.Compute(pages, predictions, job.Labels, job.Duplicates, len(job.Classes))
	}, err
}

// countDissimilar returns the number of scores that mark a page as resembling no labelled page.
func countDissimilar(scores []float64) (count int) {
	for _, score := range scores {
		if score > novelty.Threshold {
			count++
		}
	}
	return count
}

// storeNovelty inserts the scores of pages, which is fastest if they are ordered by URL. scores has an element for each page of c.
func (c *Crawl) storeNovelty(task string, pages []int, scores []float64) error {
	inserter, taskName := c.DB.NewInserter("INSERT OR REPLACE INTO {probrel_novelty}", 3), value.Text(task)
	for _, page := range pages {
		if err := inserter.Add(value.Text(c.URLs[page]), value.Real(scores[page]), taskName); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// updateNovelty stores the novelty of outdatedPages from their stored results, and returns how many resemble no labelled page.
// job has the training labels, and labels the current ones. Its time does not grow with the other pages, which it samples.
func (c *Crawl) updateNovelty(job *model.Job, labels []model.Label, outdatedPages []int) (dissimilarCount int, err error) {
	isLabelled := make([]bool, len(c.Docs))
	for _, label := range slices.Concat(labels, job.Labels) {
		isLabelled[label.Page] = true
	}
	scores := make([]float64, len(c.Docs))
	unlabelled := slices.DeleteFunc(slices.Clone(outdatedPages), func(page int) bool { return isLabelled[page] })
	if len(unlabelled) > 0 {
		weights := sampleNoveltyPages(isLabelled, unlabelled)
		sample, predictions, err := c.loadSample(job, labels, weights, isLabelled)
		if err != nil {
			return 0, err
		}
		sampleScores, err := scoreNovelty(sample, predictions)
		if err != nil {
			return 0, err
		}
		for _, page := range unlabelled {
			i, _ := slices.BinarySearch(sample.Docs, c.Docs[page])
			scores[page] = sampleScores[i]
		}
	}
	return countDissimilar(scores), c.storeNovelty(job.Name, outdatedPages, scores)
}

// sampleNoveltyPages returns the number of pages that each page represents: 1 for those in included, and 0 outside the sample.
func sampleNoveltyPages(isLabelled []bool, included []int) []float64 {
	weights := make([]float64, len(isLabelled))
	for _, page := range included {
		weights[page] = 1
	}
	strata := map[bool][]int{}
	for _, page := range rand.New(rand.NewPCG(1, 2)).Perm(len(weights)) { //nolint:gosec // not a secret
		if weights[page] == 0 {
			strata[isLabelled[page]] = append(strata[isLabelled[page]], page)
		}
	}
	for _, pages := range strata {
		sampleSize := min(len(pages), maxNoveltySampleSize)
		for _, page := range pages[:sampleSize] {
			weights[page] = float64(len(pages)) / float64(sampleSize)
		}
	}
	return weights
}

// loadSample returns job restricted to the pages with a positive element of weights, and the stored predictions of those that are not labelled.
func (c *Crawl) loadSample(job *model.Job, labels []model.Label, weights []float64, isLabelled []bool) (*model.Job, []novelty.Prediction, error) {
	statement, err := c.DB.Conn.Prepare(c.DB.ExpandSQL("SELECT class, prob FROM {probrel_decision} WHERE url = ? AND task = ? ORDER BY prob DESC LIMIT 1"))
	if err != nil {
		return nil, nil, err
	}
	defer statement.Close()
	sample, sampleIndexes := &model.Job{Task: job.Task, Index: job.Index}, make([]int32, len(weights))
	var predictions []novelty.Prediction
	for page, weight := range weights {
		if weight == 0 {
			continue
		}
		prediction := novelty.Prediction{Weight: weight}
		if !isLabelled[page] {
			err = cmp.Or(err, host.RunStatement(statement, []value.Value{value.Text(c.URLs[page]), value.Text(job.Name)}, func(row []value.Value) error {
				prediction.Class, prediction.Confidence = max(0, slices.Index(job.Classes, row[0].String())), row[1].Real()
				return nil
			}))
		}
		sampleIndexes[page] = int32(len(predictions))
		sample.Docs, predictions = append(sample.Docs, c.Docs[page]), append(predictions, prediction)
	}
	for _, label := range slices.Concat(labels, job.Labels) {
		if weights[label.Page] > 0 {
			sample.Labels = append(sample.Labels, model.Label{Page: sampleIndexes[label.Page], Class: label.Class, Prob: 1})
		}
	}
	slices.SortFunc(sample.Labels, model.CompareLabels)
	sample.Labels = slices.Compact(sample.Labels)
	return sample, predictions, err
}
