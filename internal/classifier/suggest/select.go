package suggest

import (
	"cmp"
	"context"
	"slices"

	"github.com/probrel/probrel/internal/audit"
	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/novelty"
	"github.com/probrel/probrel/internal/classifier/training"
)

// One in novelInterval suggestions is a page that resembles no labelled page, if there is one. It is even, so that those
// positions are not the odd ones of the audit sample.
const novelInterval = 10

// selectPages returns up to count of candidates. With two classes they are the audit sample, novel pages and uncertain pages, interleaved.
// labelled has the pages that the user labelled, which excludes the seeds in job. ranking is nil with fewer than two classes.
func selectPages(job *model.Job, pool training.Pool, ranking *classifier.Ranking, urls []string, labelled, candidates []int, count int) ([]int, error) {
	ctx := job.DB.Conn.Context()
	if ranking == nil {
		return pool.SelectDiverse(ctx, labelled, training.RemoveDuplicates(job.Duplicates, labelled, candidates), count)
	}
	isLabelled := make([]bool, len(urls))
	for _, page := range labelled {
		isLabelled[page] = true
	}
	sample := audit.FindSample(job.Name, urls, isLabelled)
	positions := sample.Reserve(training.RemoveDuplicates(ranking.Duplicates, labelled, sample.SortItems(candidates)), count)
	listRemaining := func() []int {
		reserved := slices.DeleteFunc(slices.Clone(positions), func(page int) bool { return page < 0 })
		return training.RemoveDuplicates(ranking.Duplicates, append(reserved, labelled...), candidates)
	}
	novelPositions := listNovelPositions(positions, len(labelled))
	novel, err := selectNovel(ctx, pool, ranking.Novelty, listRemaining(), len(novelPositions))
	if err != nil {
		return nil, err
	}
	for i, page := range novel {
		positions[novelPositions[i]] = page
	}
	freeCount := len(slices.DeleteFunc(slices.Clone(positions), func(page int) bool { return page >= 0 }))
	uncertain, err := pool.SelectUncertain(ctx, ranking.Margins, listRemaining(), freeCount)
	return audit.FillPositions(positions, uncertain), err
}

// listNovelPositions returns the indexes of the free positions for novel pages. A list of several pages has at least one.
func listNovelPositions(positions []int, labelledCount int) (indexes []int) {
	for i := range positions {
		isLastFreePosition := indexes == nil && len(positions) > 1 && i+2 >= len(positions) && (labelledCount+i)%2 == 0
		if (labelledCount+i)%novelInterval == 0 || isLastFreePosition {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// selectNovel returns up to count diverse candidates that resemble no labelled page.
func selectNovel(ctx context.Context, pool training.Pool, scores []float64, candidates []int, count int) ([]int, error) {
	candidates = slices.DeleteFunc(candidates, func(page int) bool { return scores[page] <= novelty.Threshold })
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	const candidatesPerSelection = 20
	return pool.SelectDiverse(ctx, nil, candidates[:min(len(candidates), candidatesPerSelection*count)], count)
}
