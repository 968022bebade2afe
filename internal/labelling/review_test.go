package labelling

import (
	"slices"
	"strings"
	"testing"
)

// insertTexts creates page1 to page40. Pages with an even id are red, and those whose id is a multiple of 4 are also round.
const insertTexts = `INSERT INTO document (url, text) WITH RECURSIVE number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 40)
	SELECT 'page' || n, iif(n % 2, 'green', 'red') || iif(n % 4, ' square', ' round') || ' word' || n FROM number`

func TestResumedSessionHasATrend(t *testing.T) {
	pages, _ := startServer(t, Options{}, "SELECT probrel_index()", insertTexts, "INSERT INTO label (url, class) SELECT url, id % 2 FROM document WHERE id <= 24")
	rows, _ := startHelpdeskServer(t)
	for id, c := range map[string]client{"page40": pages, "28": rows} {
		c.waitUntil(func(p progress) bool { return p.Trend != "" })
		before := c.mustCall("progress", request{}).Progress
		if len(before.Estimates) != 2 || before.Estimates[0].LabelledCount != 16 || before.Estimates[1].LabelledCount != 24 {
			t.Errorf("the estimates are %v, expected those from 16 and 24 labels", before.Estimates)
		}
		c.mustCall("label", request{ID: id, Labels: []label{{"new", 1}}})
		c.waitUntil(func(p progress) bool { return p.Estimates[len(p.Estimates)-1].LabelledCount == 25 })
	}
}

func TestClassListHasEachPredictedClassOfAMultilabelTask(t *testing.T) {
	c, _ := startServer(t, Options{Multilabel: new(true)}, "SELECT probrel_index()", insertTexts,
		"INSERT INTO label (url, class) SELECT url, iif(id % 2, 'green', 'red') FROM document WHERE id <= 36 UNION ALL SELECT url, 'round' FROM document WHERE id <= 36 AND id % 4 = 0")
	c.waitUntil(isFitted)
	for class, expected := range map[string][]string{"red": {"red round word40", "red square word38"}, "round": {"red round word40"}} {
		var titles []string
		for _, entry := range c.mustCall("list", request{View: "confident", Argument: class}).List {
			titles = append(titles, entry.Title)
		}
		if slices.Sort(titles); !slices.Equal(titles, expected) {
			t.Errorf("the list of %s is %q, expected %q", class, titles, expected)
		}
	}
}

func TestReasonsOmitCommonWordsUnlessThereIsNoOther(t *testing.T) {
	w := termWeights{
		weights: map[classTerm]float64{{"recipe", "is"}: 9, {"recipe", "oven"}: 1, {"recipe", "salt"}: 1, {"news", "mill"}: 1},
		idfs:    map[string]float64{"is": 1.1, "oven": 3, "salt": 2, "mill": 3},
	}
	for text, expected := range map[string]string{"Salt is in the mill oven": "oven salt", "It is a mill": "is"} {
		if actual := strings.Join(w.listReasons(item{Title: text}, "recipe"), " "); actual != expected {
			t.Errorf("the reasons of %q are %q, expected %q", text, actual, expected)
		}
	}
}

func TestMessageShowsItsSenderAndTheSubjectsOfItsNeighbours(t *testing.T) {
	c, _ := startServer(t, Options{}, "SELECT probrel_import('testdata/inbox.mbox', 'as=pages')")
	reply := c.mustCall("item", request{ID: "inbox.mbox:2"}).Item
	if reply.Title != "Re: Lunch" || !slices.Contains(reply.Fields, field{"sender", "bob@example.com"}) || strings.TrimSpace(reply.Paragraphs[0]) != "Yes." {
		t.Errorf("got %+v, expected the subject, the sender and the body of the reply", reply)
	}
	if expected := []neighbour{{Relation: "links to", Title: "Lunch", ID: "inbox.mbox:1"}}; !slices.Equal(reply.Neighbours, expected) {
		t.Errorf("the neighbours are %v, expected %v", reply.Neighbours, expected)
	}
}
