package training

import (
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/classifier/duplicate"
)

func TestGroupsAreDissolvedOnlyIfUnlabelledPagesRecurToo(t *testing.T) {
	for _, c := range []struct{ groups, expected duplicate.Groups }{
		{duplicate.Groups{0, 0, 2, 2, 4, 5}, duplicate.Groups{0, 0, 2, 2, 4, 5}},
		{duplicate.Groups{0, 0, 2, 2, 0, 2}, duplicate.Groups{0, 1, 2, 3, 4, 5}},
	} {
		if actual := (Labels{Pages: []int{0, 1, 2, 3}, Groups: c.groups}).dissolveRecurringGroups(); !slices.Equal(actual, c.expected) {
			t.Errorf("%v gives %v, expected %v", c.groups, actual, c.expected)
		}
	}
}
