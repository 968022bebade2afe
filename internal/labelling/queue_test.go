package labelling

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/audit"
	"github.com/probrel/probrel/schema"
)

func TestKeywordsAloneGiveClassesAndPredictions(t *testing.T) {
	c, db := startServer(t, Options{}, importPages,
		"INSERT INTO probrel_keyword (class, keyword) VALUES ('recipe', 'serves'), ('product', 'price'), ('news', 'posted')")
	c.waitUntil(isFitted)
	shown := c.mustCall("item", request{ID: "https://millbrook.example/focaccia"})
	if expected := []string{"news", "product", "recipe"}; !slices.Equal(shown.Progress.Task.KeywordClasses, expected) {
		t.Errorf("the classes are %v, expected %v", shown.Progress.Task.KeywordClasses, expected)
	}
	if predictions := shown.Item.Predictions; len(predictions) != 3 || predictions[0].Class != "recipe" || shown.Progress.LabelledCount != 0 {
		t.Errorf("got %v from %d labels, expected recipe first of 3 classes, from 0", predictions, shown.Progress.LabelledCount)
	}
	db.ExpectRows("SELECT count(*) FROM label", "0")
}

func TestKeywordsOfOneClassGiveAQueueWithoutPredictions(t *testing.T) {
	c, _ := startServer(t, Options{}, importPages, "INSERT INTO probrel_keyword (class, keyword) VALUES ('recipe', 'serves')")
	c.waitUntil(isFitted)
	if next := c.mustCall("next", request{}).Item; next == nil || next.Predictions != nil {
		t.Errorf("got %+v, expected an item without predictions", next)
	}
}

func TestOutliersStartWithAPageOfAnUnlabelledClass(t *testing.T) {
	c, _ := startServer(t, Options{}, importPages, "SELECT probrel_import('../../examples/site/labels.csv')", "DELETE FROM label WHERE class = 'news'")
	c.waitUntil(isFitted)
	first := c.mustCall("list", request{View: "outliers"}).List[0]
	text := strings.Join(c.mustCall("item", request{ID: first.ID}).Item.Paragraphs, " ")
	if first.Note != "like no labelled page" || !strings.Contains(text, "Posted") {
		t.Errorf("the first outlier is %+v with the text %q, expected a news page that is like no labelled page", first, text)
	}
}

func TestAuditSampleGrowsAfterItsFirstItemsAreSkipped(t *testing.T) {
	const skippedCount, addedCount = 30, 6
	c, _ := startServer(t, Options{}, "SELECT probrel_index()",
		`INSERT INTO document (url, text) WITH RECURSIVE number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 160)
			SELECT 'page' || n, printf('topic%d word%d', n % 2, n) FROM number`,
		"INSERT INTO label (url, class) SELECT url, id % 2 FROM document WHERE id <= 60",
	)
	var urls []string
	var indexes []int
	for n := 61; n <= 160; n++ {
		urls, indexes = append(urls, fmt.Sprint("page", n)), append(indexes, len(urls))
	}
	var auditURLs []string
	for _, i := range audit.FindSample(schema.DefaultTask, urls, make([]bool, len(urls))).SortItems(indexes) {
		auditURLs = append(auditURLs, urls[i])
	}
	for _, url := range auditURLs[:skippedCount] {
		c.mustCall("next", request{ID: url})
	}
	auditedCount := 0
	for range addedCount {
		c.waitUntil(isFitted)
		next := c.mustCall("next", request{}).Item
		c.mustCall("label", request{ID: next.ID, Labels: []label{{next.Paragraphs[0][len("topic"):][:1], 1}}})
		if slices.Contains(auditURLs[skippedCount:][:addedCount], next.ID) {
			auditedCount++
		}
	}
	if auditedCount < addedCount/3 {
		t.Errorf("%d of %d labels are of the audit sample, expected at least a third", auditedCount, addedCount)
	}
}
