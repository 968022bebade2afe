package training

import (
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/tensor"
)

func TestSampleCrawlPreservesLabelsAndGroups(t *testing.T) {
	const pageCount = 10_000
	labels := Labels{Pages: []int{7, 5000, 9999}, Probs: tensor.Sparse{Rows: make([]tensor.Vector, 3), Cols: 100}, Groups: make(duplicate.Groups, pageCount)}
	for page := range labels.Groups {
		labels.Groups[page] = int32(page % 1000)
	}
	pages, renumbered := labels.SampleCrawl(pageCount)
	if len(pages) != 1003 || !slices.IsSorted(pages) {
		t.Fatalf("the sample has %d pages, expected 1003 in ascending order", len(pages))
	}
	for i, index := range renumbered.Pages {
		if pages[index] != labels.Pages[i] {
			t.Errorf("label %d is on page %d, expected %d", i, pages[index], labels.Pages[i])
		}
	}
	for i, page := range pages {
		if expected := slices.IndexFunc(pages, func(other int) bool { return other%1000 == page%1000 }); int(renumbered.Groups[i]) != expected {
			t.Fatalf("page %d has the representative %d, expected %d", i, renumbered.Groups[i], expected)
		}
	}
	if pages, _ := (Labels{Pages: []int{7}, Probs: labels.Probs}).SampleCrawl(1200); pages != nil {
		t.Errorf("a small crawl has a sample of %d pages, expected none", len(pages))
	}
}
