// Package split divides examples, which are identified by their indexes, into training and test sets.
// The same seed gives the same split.
package split

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Fold is a training set and a test set. Both are sorted.
type Fold struct{ Train, Test []int }

// Permute returns the integers below n in an order that depends only on seed and run.
func Permute(n, seed, run int) []int {
	return rand.New(rand.NewPCG(uint64(seed), uint64(run))).Perm(n)
}

// MakeRange returns the integers below n, ascending.
func MakeRange(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// SplitInHalf trains on the first half of each stratum, rounded up, in the sequence order.
// strata has the stratum of each example. Equal values give an unstratified split.
func SplitInHalf(order, strata []int) (fold Fold) {
	for _, members := range groupByStratum(order, strata) {
		half := (len(members) + 1) / 2
		fold.Train, fold.Test = append(fold.Train, members[:half]...), append(fold.Test, members[half:]...)
	}
	slices.Sort(fold.Train)
	slices.Sort(fold.Test)
	return fold
}

// SplitKFold returns at most k stratified folds that test each example once.
func SplitKFold(order, strata []int, k int) []Fold {
	foldIndexes := make([]int, len(order))
	for i, example := range slices.Concat(groupByStratum(order, strata)...) {
		foldIndexes[example] = i % k
	}
	return LeaveOut(foldIndexes)
}

// LeaveOut returns a fold for each distinct value in foldIndexes, ascending. An example with a negative value is never tested.
func LeaveOut(foldIndexes []int) []Fold {
	var folds []Fold
	for _, foldIndex := range slices.Compact(slices.Sorted(slices.Values(foldIndexes))) {
		if foldIndex >= 0 {
			folds = append(folds, SplitByPredicate(len(foldIndexes), func(example int) bool { return foldIndexes[example] == foldIndex }))
		}
	}
	return folds
}

// SplitByPredicate tests on the examples below exampleCount for which isTested is true, and trains on the others.
func SplitByPredicate(exampleCount int, isTested func(example int) bool) (fold Fold) {
	for example := range exampleCount {
		if isTested(example) {
			fold.Test = append(fold.Test, example)
		} else {
			fold.Train = append(fold.Train, example)
		}
	}
	return fold
}

// Subsample keeps 1/divisor of each stratum's training examples, rounded up. With the same seed,
// a larger divisor gives a subset of the examples that a smaller one gives.
func (f Fold) Subsample(strata []int, divisor, seed int) Fold {
	order := Permute(len(f.Train), seed, -1)
	for i, position := range order {
		order[i] = f.Train[position]
	}
	subsampled := Fold{Test: f.Test}
	for _, members := range groupByStratum(order, strata) {
		subsampled.Train = append(subsampled.Train, members[:(len(members)+divisor-1)/divisor]...)
	}
	slices.Sort(subsampled.Train)
	return subsampled
}

// groupByStratum returns the examples of each stratum, by ascending stratum and then in the sequence order.
func groupByStratum(order, strata []int) [][]int {
	members := map[int][]int{}
	for _, example := range order {
		members[strata[example]] = append(members[strata[example]], example)
	}
	lists := make([][]int, 0, len(members))
	for _, stratum := range slices.Sorted(maps.Keys(members)) {
		lists = append(lists, members[stratum])
	}
	return lists
}
