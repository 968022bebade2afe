package duplicate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/tensor"
)

// generateWords returns count distinct words that start with prefix.
func generateWords(prefix string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, " %s_%d ", prefix, i)
	}
	return text.String()
}

// findGroups returns the groups of texts, in a matrix that also has 100 unrelated rows.
func findGroups(t *testing.T, texts ...string) duplicate.Groups {
	t.Helper()
	textCount, termIDs := len(texts), map[string]int{}
	for i := range 100 {
		texts = append(texts, generateWords(fmt.Sprint("unrelated", i), 20))
	}
	for word := range strings.FieldsSeq(strings.Join(texts, " ")) {
		if _, exists := termIDs[word]; !exists {
			termIDs[word] = len(termIDs)
		}
	}
	counts := tensor.Sparse{Cols: len(termIDs)}
	for _, text := range texts {
		dense := make([]float32, len(termIDs))
		for word := range strings.FieldsSeq(text) {
			dense[termIDs[word]]++
		}
		counts.Rows = append(counts.Rows, tensor.Drain(dense))
	}
	groups, err := duplicate.Find(t.Context(), counts.ToStore())
	if err != nil {
		t.Fatal(err)
	}
	return groups[:textCount]
}

func TestFindGroupsExactAndNearDuplicates(t *testing.T) {
	article, notice := generateWords("article", 60), "please enable javascript and cookies to view this page "
	for name, test := range map[string]struct {
		texts    []string
		expected duplicate.Groups
	}{
		"exact":            {[]string{"a b", "c", "b a", "a b b"}, duplicate.Groups{0, 1, 0, 3}},
		"empty":            {[]string{"", "", ""}, duplicate.Groups{0, 1, 2}},
		"short":            {[]string{"turn the lights on", "turn the lights off"}, duplicate.Groups{0, 1}},
		"request id":       {[]string{notice + "id1", notice + "id2", notice + "id1"}, duplicate.Groups{0, 0, 0}},
		"different footer": {[]string{article + generateWords("x", 8), article + generateWords("y", 8), article}, duplicate.Groups{0, 0, 0}},
		"quotation":        {[]string{article, article + generateWords("reply", 40)}, duplicate.Groups{0, 1}},
	} {
		if actual := findGroups(t, test.texts...); !slices.Equal(actual, test.expected) {
			t.Errorf("%s: groups = %v, expected %v", name, actual, test.expected)
		}
	}
}

func TestFindIgnoresSharedTemplate(t *testing.T) {
	var texts []string
	var expected duplicate.Groups
	for i := range 30 {
		texts = append(texts, generateWords("template", 500)+generateWords(fmt.Sprint("content", i), 5))
		expected = append(expected, int32(i))
	}
	texts, expected = append(texts, texts[7]+" edited"), append(expected, 7)
	if actual := findGroups(t, texts...); !slices.Equal(actual, expected) {
		t.Errorf("groups = %v, expected %v", actual, expected)
	}
}

func TestComputeWeightsCountsEachGroupOnce(t *testing.T) {
	actual, expected := duplicate.Groups{0, 1, 0, 0, 0}.ComputeWeights(), []float32{0.25, 1, 0.25, 0.25, 0.25}
	if !slices.Equal(actual, expected) {
		t.Errorf("weights = %v, expected %v", actual, expected)
	}
}

func TestSplitGenericTexts(t *testing.T) {
	for name, test := range map[string]struct {
		groups, expected duplicate.Groups
		labels           map[int]uint64
	}{
		"cross-posted text": {
			groups: duplicate.Groups{0, 0, 2, 3, 4}, labels: map[int]uint64{0: 1, 1: 2, 2: 1, 3: 2}, expected: duplicate.Groups{0, 0, 2, 3, 4},
		},
		"one text for all rows": {
			groups: duplicate.Groups{0, 0, 0, 0}, labels: map[int]uint64{0: 1, 1: 2}, expected: duplicate.Groups{0, 1, 2, 3},
		},
		"one text for a whole class": {
			groups:   duplicate.Groups{0, 0, 0, 0, 0, 0, 0, 7, 7, 7, 10, 11, 12, 13},
			labels:   map[int]uint64{0: 1, 1: 1, 2: 1, 3: 1, 4: 1, 7: 2, 8: 2, 9: 2},
			expected: duplicate.Groups{0, 1, 2, 3, 4, 5, 5, 7, 7, 7, 10, 11, 12, 13},
		},
	} {
		test.groups.SplitGenericTexts(test.labels)
		if !slices.Equal(test.groups, test.expected) {
			t.Errorf("%s: groups = %v, expected %v", name, test.groups, test.expected)
		}
	}
}
