// Package similar ranks the unlabelled pages by their similarity to the labelled pages of one class.
package similar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/keyword"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/schema"
)

// Up to maxMatchCount best matches of the class's keywords are examples too. Their total weight is that of matchMass labels.
const (
	maxMatchCount = 30
	matchMass     = 3
)

// Request is the parameters of similar.
type Request struct {
	taskOptions classifier.Request
	count       int
	amongTable  string
}

// Page is an unlabelled page. Its Score is positive if its terms are more typical of the class than of the other pages.
type Page struct {
	URL   string
	Score float64
}

// ParseRequest reads the options task, multilabel, stem, count and among.
func ParseRequest(options *option.Set) Request {
	return Request{classifier.ParseTaskOptions(options), options.Int("count", 0), options.String("among", "")}
}

// RankPages returns the unlabelled pages, most similar to class first. It does not write.
func (r Request) RankPages(db *schema.DB, class string) ([]Page, error) {
	if r.count < 0 {
		return nil, option.Errorf("count must be a number of pages, or 0 for all, not %d", r.count)
	}
	settings, err := r.taskOptions.MergeStoredSettings(db)
	if err != nil {
		return nil, err
	}
	pages, err := classifier.LoadPageSet(db, settings.Among)
	if err != nil {
		return nil, err
	}
	labels, keywords, err := pages.ReadLabelsAndKeywords(db, settings.Task, settings.Multilabel)
	if err != nil {
		return nil, err
	}
	isIncluded := func(name string) bool { return name == class || strings.HasPrefix(name, class+"/") }
	if !slices.ContainsFunc(labels.Classes, isIncluded) {
		return nil, fmt.Errorf("the task %q has no labelled page or keyword of the class %q; its classes are %.300s",
			settings.Task, class, cmp.Or(strings.Join(labels.Classes, ", "), "none"))
	}
	reader, err := index.Open(db.Conn, db.Schema, settings.Stem)
	if err != nil {
		return nil, err
	}
	seeder, err := keyword.NewSeeder(reader, pages.Docs, slices.DeleteFunc(keywords, func(k keyword.Keyword) bool { return !isIncluded(k.Class) }))
	if err != nil {
		return nil, err
	}
	examples, counterexamples := collectExamples(seeder, labels, isIncluded)
	if len(examples) == 0 {
		return nil, fmt.Errorf("no unlabelled page contains a keyword of the class %q; add another keyword, or label a page", class)
	}
	unlabelled, err := pages.ListUnlabelled(db, labels.Rows, "")
	if err != nil {
		return nil, err
	}
	scores := seeder.Corpus.Rank(examples, counterexamples, unlabelled)
	return r.selectResults(db, pages, unlabelled, scores)
}

// collectExamples returns the labelled pages and best keyword matches of the classes that isIncluded accepts, and the other labelled pages.
func collectExamples(seeder *keyword.Seeder, labels classifier.Labels, isIncluded func(class string) bool) (examples, counterexamples tensor.Vector) {
	byClass := keyword.GroupByClass(labels.Rows, len(labels.Classes), len(seeder.Corpus.Rows))
	isExample := map[int32]bool{}
	for _, label := range labels.Rows {
		isExample[label.Page] = isExample[label.Page] || isIncluded(labels.Classes[label.Class])
	}
	for _, label := range labels.Rows {
		entry := tensor.Entry{Index: label.Page, Value: float32(label.Prob)}
		if isIncluded(labels.Classes[label.Class]) {
			examples = append(examples, entry)
		} else if !isExample[label.Page] {
			counterexamples = append(counterexamples, entry)
		}
	}
	matches := slices.DeleteFunc(slices.Concat(seeder.ScoreMatches(labels.Classes, byClass).Rows...), func(match tensor.Entry) bool {
		_, isLabelled := isExample[match.Index]
		return isLabelled
	})
	slices.SortStableFunc(matches, func(a, b tensor.Entry) int { return cmp.Compare(b.Value, a.Value) })
	matches = matches[:min(len(matches), maxMatchCount)]
	matches.Scale(matchMass / matches.Sum())
	return append(examples, matches...), counterexamples
}

// selectResults returns the first r.count of ranked that r.amongTable lists.
func (r Request) selectResults(db *schema.DB, pages *classifier.PageSet, ranked []int, scores []float32) ([]Page, error) {
	if r.amongTable != "" {
		isListed, err := pages.MatchTable(db, r.amongTable)
		if err != nil {
			return nil, err
		}
		ranked = slices.DeleteFunc(ranked, func(page int) bool { return !isListed[page] })
	}
	results := make([]Page, min(len(ranked), cmp.Or(r.count, len(ranked))))
	for i := range results {
		results[i] = Page{pages.URLs[ranked[i]], float64(scores[ranked[i]])}
	}
	return results, nil
}
