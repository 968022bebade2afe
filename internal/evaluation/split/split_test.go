package split

import (
	"reflect"
	"slices"
	"testing"
)

func TestSplitInHalfFollowsOrderWithinStrata(t *testing.T) {
	order := []int{5, 4, 3, 2, 1, 0}
	if actual, expected := SplitInHalf(order, make([]int, 6)), (Fold{[]int{3, 4, 5}, []int{0, 1, 2}}); !reflect.DeepEqual(actual, expected) {
		t.Errorf("globally: actual %v, expected %v", actual, expected)
	}
	if actual, expected := SplitInHalf(order, []int{0, 1, 1, 1, 2, 2}), (Fold{[]int{0, 2, 3, 5}, []int{1, 4}}); !reflect.DeepEqual(actual, expected) {
		t.Errorf("by class: actual %v, expected %v", actual, expected)
	}
}

func TestKFoldTestsEachExampleOnceAndStratifies(t *testing.T) {
	classes := slices.Concat(slices.Repeat([]int{0}, 20), slices.Repeat([]int{1}, 5))
	var tested []int
	for _, fold := range SplitKFold(Permute(len(classes), 1, 0), classes, 5) {
		if len(fold.Train) != 20 || len(fold.Test) != 5 || classes[fold.Test[3]] != 0 || classes[fold.Test[4]] != 1 {
			t.Errorf("uneven fold %v", fold)
		}
		if slices.ContainsFunc(fold.Test, func(page int) bool { return slices.Contains(fold.Train, page) }) {
			t.Errorf("fold %v trains on a test page", fold)
		}
		tested = append(tested, fold.Test...)
	}
	if slices.Sort(tested); len(slices.Compact(tested)) != len(classes) {
		t.Errorf("tested %v", tested)
	}
}

func TestLeaveOutSkipsNegativeFoldIndexes(t *testing.T) {
	expected := []Fold{{[]int{0, 1, 3}, []int{2}}, {[]int{1, 2}, []int{0, 3}}}
	if actual := LeaveOut([]int{7, -1, 3, 7}); !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestSubsampleKeepsEveryClass(t *testing.T) {
	classes := append(make([]int, 17), 1)
	fold := SplitByPredicate(len(classes), func(page int) bool { return page == 0 })
	smaller, larger := fold.Subsample(classes, 8, 1), fold.Subsample(classes, 2, 1)
	if len(smaller.Train) != 3 || len(larger.Train) != 9 || smaller.Train[2] != 17 || larger.Train[0] == 0 {
		t.Fatalf("folds are %v and %v", smaller, larger)
	}
	if slices.ContainsFunc(smaller.Train, func(page int) bool { return !slices.Contains(larger.Train, page) }) {
		t.Errorf("%v is not within %v", smaller, larger)
	}
}
