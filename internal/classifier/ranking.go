package classifier

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/novelty"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Ranking is the result of a fit from which suggest selects pages. Each slice has an element for each page.
type Ranking struct {
	// Predicted is the most probable class, and Margins its distance from the nearest decision boundary, plus 1 if it has no text.
	Predicted []int32
	Margins   []float64
	// Novelty is 0 unless the page resembles no labelled page.
	Novelty    []float64
	Duplicates duplicate.Groups
}

// NewRanking returns the Ranking of a fit to job, which is complete after SetNovelty.
func NewRanking(job *model.Job, beliefs []float64) *Ranking {
	r := allocateRanking(len(job.Docs))
	copy(r.Duplicates, job.Duplicates)
	tensor.ForEachRow(len(job.Docs), func(page int) {
		probs := beliefs[page*len(job.Classes):][:len(job.Classes)]
		r.Predicted[page], r.Margins[page] = int32(floats.MaxIdx(probs)), training.ComputeMargin(probs, job.Multilabel)
	})
	// A page without text is near the class priors, and so has a small margin, but its label teaches the model little.
	for _, page := range job.EmptyPages {
		r.Margins[page]++
	}
	return r
}

// SetNovelty sets r.Novelty from the result of ComputeNovelty.
func (r *Ranking) SetNovelty(scores []float64) {
	for page, score := range scores {
		if score > novelty.Threshold {
			r.Novelty[page] = score
		}
	}
}

func allocateRanking(pageCount int) *Ranking {
	return &Ranking{make([]int32, pageCount), make([]float64, pageCount), make([]float64, pageCount), make(duplicate.Groups, pageCount)}
}

// rankingKeyChunk is the row of probrel_ranking that has the result of computeRankingKey.
const rankingKeyChunk = -1

const pagesPerRankingChunk = 4096

var errCorruptRanking = errors.New("a model's stored ranking of the pages is corrupt; classify its task again")

// computeRankingKey identifies all inputs of a fit. The pages and the effective labels of job are included, because digest
// covers neither the table of among, nor redirects, nor the order of conflicting labels.
func computeRankingKey(request Request, digest inputDigest, job *model.Job) value.Value {
	var out packed.Writer
	for _, doc := range job.Docs {
		out.WriteInt(doc)
	}
	for _, label := range job.Labels {
		out.WriteInt(int64(label.Page))
		out.WriteText(job.Classes[label.Class])
		out.WriteFloat(label.Prob)
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(out.Finish().String())) // A hash never fails.
	return value.Text(fmt.Sprintf("%s %s %x", request.encodeOptions(), digest, hash.Sum64()))
}

// pack returns the rows of probrel_ranking from chunk 0 on.
func (r *Ranking) pack() (chunks []value.Value) {
	var out packed.Writer
	for page, margin := range r.Margins {
		out.WriteInt(int64(r.Predicted[page]))
		out.WriteFloat(margin)
		out.WriteInt(int64(page) - int64(r.Duplicates[page]))
		if r.Novelty[page] == 0 {
			out.WriteInt(0)
		} else {
			out.WriteInt(1)
			out.WriteFloat(r.Novelty[page])
		}
		if (page+1)%pagesPerRankingChunk == 0 || page+1 == len(r.Margins) {
			chunks = append(chunks, out.Finish())
		}
	}
	return chunks
}

// storeRanking writes key and the chunks of Ranking.pack for a task that has no ranking.
func storeRanking(task model.Task, key value.Value, chunks []value.Value) error {
	inserter := task.DB.NewInserter("INSERT INTO {probrel_ranking}", 3)
	for i, data := range slices.Insert(chunks, 0, key) {
		if err := inserter.Add(value.Text(task.Name), value.Int(int64(rankingKeyChunk+i)), data); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// LoadRanking returns the Ranking that classify stored, or nil unless that fitted the default model to exactly job and the options of r.
func (r Request) LoadRanking(job *model.Job) (*Ranking, error) {
	if !job.DB.HasTable("probrel_ranking") {
		return nil, nil
	}
	args := []value.Value{value.Text(job.Name), value.Int(rankingKeyChunk)}
	storedKey, err := job.DB.QueryValue("SELECT data FROM {probrel_ranking} WHERE task = ? AND chunk = ?", args...)
	if storedKey.IsNull() {
		return nil, err
	}
	digest, err := computeDigest(job.DB, r, job.Docs)
	if err != nil || storedKey != computeRankingKey(r, digest, job) {
		return nil, err
	}
	ranking, page := allocateRanking(len(job.Docs)), 0
	err = job.DB.Query("SELECT data FROM {probrel_ranking} WHERE task = ? AND chunk > ? ORDER BY chunk", args, func(row []value.Value) error {
		in := packed.Open(row[0])
		for ; in.HasMore() && page < len(job.Docs); page++ {
			ranking.Predicted[page], ranking.Margins[page] = int32(in.ReadIntBelow(len(job.Classes))), in.ReadFloat()
			ranking.Duplicates[page] = int32(page - in.ReadIntBelow(page+1))
			if in.ReadInt() == 1 {
				ranking.Novelty[page] = in.ReadFloat()
			}
		}
		if in.Err() != nil || in.HasMore() {
			return errCorruptRanking
		}
		return nil
	})
	if err == nil && page < len(job.Docs) {
		err = errCorruptRanking
	}
	return ranking, err
}
