package audit_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/probrel/probrel/internal/audit"
)

const itemCount = 3000

func listKeys() (keys []string) {
	for item := range itemCount {
		keys = append(keys, "page"+strconv.Itoa(item))
	}
	return keys
}

// labelItems labels labelCount items in batches of batchSize. The strategy outside the sample prefers the lowest indexes,
// and the user skips the items that isSkipped accepts. It returns the final sample, and the number of items requested for it.
func labelItems(labelCount, batchSize int, isSkipped func(item int) bool) (_ audit.Sample, requestedCount int) {
	keys, isLabelled := listKeys(), make([]bool, itemCount)
	for range labelCount / batchSize {
		var candidates []int
		for item := range itemCount {
			if !isLabelled[item] && !isSkipped(item) {
				candidates = append(candidates, item)
			}
		}
		sample := audit.FindSample("task", keys, isLabelled)
		positions := sample.Reserve(sample.SortItems(candidates), batchSize)
		requestedCount += len(slices.DeleteFunc(slices.Clone(positions), func(item int) bool { return item < 0 }))
		for _, item := range audit.FillPositions(positions, candidates) {
			isLabelled[item] = true
		}
	}
	return audit.FindSample("task", keys, isLabelled), requestedCount
}

func TestSampleIsOneThirdOfLabelsAndUnbiased(t *testing.T) {
	for _, batchSize := range []int{1, 50} {
		sample, _ := labelItems(150, batchSize, func(int) bool { return false })
		sum := 0
		for _, item := range sample.Items {
			sum += item
		}
		// The mean of 50 uniform indexes is 1,500, with the standard deviation 122.
		if count := len(sample.Items); count < 50 || count > 55 || sample.ResponseRate < 0.9 || sum < 1100*count || sum > 1900*count {
			t.Errorf("batchSize %d: sample %v, response rate %g; expected about 50 uniform items", batchSize, sample.Items, sample.ResponseRate)
		}
	}
}

func TestSampleToleratesSkippedItemsAndStopsAt100(t *testing.T) {
	sample, requestedCount := labelItems(600, 50, func(item int) bool { return item%3 == 0 })
	if len(sample.Items) < 95 || requestedCount > 105 || sample.ResponseRate < 0.55 || sample.ResponseRate > 0.8 {
		t.Errorf("%d items of %d requested, response rate %g; expected about 100 and 2/3", len(sample.Items), requestedCount, sample.ResponseRate)
	}
}

func TestUnrelatedLabelsRarelyFormASample(t *testing.T) {
	random, keys, foundCount := rand.New(rand.NewPCG(1, 2)), listKeys(), 0
	for range 50 {
		isLabelled := make([]bool, itemCount)
		for range 200 {
			isLabelled[random.IntN(itemCount)] = true
		}
		foundCount += min(1, len(audit.FindSample("task", keys, isLabelled).Items))
	}
	if foundCount > 5 {
		t.Errorf("found a sample in %d of 50 runs, expected at most 5", foundCount)
	}
}
