// Package audit defines a random sample of a task's items that suggest requests and evaluate recognises, with no stored state.
//
// A hash of the task and each item's key orders the items pseudo-randomly. suggest asks for the labels of the first ones.
// They are then a simple random sample, whatever selected the other labels.
package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
)

const (
	// suggest fills the sample until it has one in labelsPerSampleItem labels, or maxSampleSize items.
	labelsPerSampleItem = 3
	maxSampleSize       = 100
	// No item is requested before the task has minLabelCount labels, which are too few for an estimate.
	minLabelCount = 10
	// minLogLikelihoodRatio is the evidence that the first items are labelled more often than the others.
	minLogLikelihoodRatio = 5
)

// Sample is the state of a task's sample. An item is an index into the keys that FindSample received.
type Sample struct {
	// Items are the labelled members, ascending.
	Items []int
	// ResponseRate is the fraction of the members that are labelled. It is below 1 after skipped or new items.
	ResponseRate float64

	order         []int
	labelledCount int
}

// FindSample returns the sample of task: the prefix of the order that is, by the likelihood ratio, labelled most unlike the rest.
func FindSample(task string, keys []string, isLabelled []bool) Sample {
	s := Sample{order: orderItems(task, keys)}
	var ranks []int
	for rank, item := range s.order {
		if isLabelled[item] {
			ranks = append(ranks, rank)
		}
	}
	s.labelledCount = len(ranks)
	bestCount, bestLogLikelihood := 0, computeLogLikelihood(len(ranks), len(keys))+minLogLikelihoodRatio
	for i, rank := range ranks {
		count, size := i+1, rank+1
		logLikelihood := computeLogLikelihood(count, size) + computeLogLikelihood(len(ranks)-count, len(keys)-size)
		if logLikelihood > bestLogLikelihood && int64(count)*int64(len(keys)) > int64(len(ranks))*int64(size) {
			bestCount, bestLogLikelihood, s.ResponseRate = count, logLikelihood, float64(count)/float64(size)
		}
	}
	for _, rank := range ranks[:bestCount] {
		s.Items = append(s.Items, s.order[rank])
	}
	slices.Sort(s.Items)
	return s
}

// Contains reports whether item is a labelled member.
func (s Sample) Contains(item int) bool {
	_, found := slices.BinarySearch(s.Items, item)
	return found
}

func orderItems(task string, keys []string) []int {
	hashes, order := make([]uint64, len(keys)), make([]int, len(keys))
	buffer := []byte(task + "\x00")
	for item, key := range keys {
		buffer = append(buffer[:len(task)+1], key...)
		sum := sha256.Sum256(buffer)
		hashes[item], order[item] = binary.BigEndian.Uint64(sum[:]), item
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(hashes[a], hashes[b]), a-b) })
	return order
}

// computeLogLikelihood returns the maximum Bernoulli log likelihood of successCount successes in trialCount trials.
func computeLogLikelihood(successCount, trialCount int) (sum float64) {
	for _, count := range []int{successCount, trialCount - successCount} {
		if count > 0 {
			sum += float64(count) * math.Log(float64(count)/float64(trialCount))
		}
	}
	return sum
}

// SortItems returns items in the order in which they join the sample.
func (s Sample) SortItems(items []int) []int {
	isListed := make([]bool, len(s.order))
	for _, item := range items {
		isListed[item] = true
	}
	return slices.DeleteFunc(slices.Clone(s.order), func(item int) bool { return !isListed[item] })
}

// Reserve returns count positions in a list of suggestions, with the first of pending in at most every second one,
// and -1 in the others. pending is unlabelled items from SortItems. The positions continue the sequence of the task's labels,
// so that the sample grows at the same rate whether the user labels a whole list or only its first item.
func (s Sample) Reserve(pending []int, count int) []int {
	positions, sampleSize := slices.Repeat([]int{-1}, min(count, len(pending))), len(s.Items)
	for i := range positions {
		labelledCount := s.labelledCount + i
		if labelledCount >= minLabelCount && labelledCount%2 == 1 && sampleSize < min(maxSampleSize, (labelledCount+1)/labelsPerSampleItem) {
			positions[i], pending, sampleSize = pending[0], pending[1:], sampleSize+1
		}
	}
	return positions
}

// FillPositions replaces each -1 in positions by the next element of items that positions lacks, and removes those that remain.
func FillPositions(positions, items []int) []int {
	isReserved := map[int]bool{}
	for _, item := range positions {
		isReserved[item] = true
	}
	items = slices.DeleteFunc(slices.Clone(items), func(item int) bool { return isReserved[item] })
	for i, item := range positions {
		if item < 0 && len(items) > 0 {
			positions[i], items = items[0], items[1:]
		}
	}
	return slices.DeleteFunc(positions, func(item int) bool { return item < 0 })
}
