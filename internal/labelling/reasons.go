package labelling

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/host"
)

const (
	// minTermWeight omits the weights that are too small to appear among a page's reasons.
	minTermWeight = 0.01
	// maxCommonIDF is the idf of a term that is in half of the pages.
	maxCommonIDF = 1 + math.Ln2
)

type classTerm struct{ class, term string }

// termWeights is the positive weights of the body's terms in the text model.
type termWeights struct {
	weights   map[classTerm]float64
	idfs      map[string]float64
	isStemmed bool
}

func (t *pageTask) loadExplainer(ctx context.Context, snapshot *sqlx.DB) (explainer, error) {
	const condition = " WHERE task = ? AND field = 'body'"
	w, args := termWeights{map[classTerm]float64{}, map[string]float64{}, t.settings.Stem}, []any{t.settings.Task}
	query := "SELECT term, '', idf FROM " + host.QuoteIdentifier(t.names.Name("cpd_idf")) + condition
	if err := forEachLabel(ctx, snapshot, query, args, func(term string, idf label) { w.idfs[term] = idf.Prob }); err != nil {
		return nil, err
	}
	query = fmt.Sprintf("SELECT term, class, weight FROM %s%s AND weight > %g", host.QuoteIdentifier(t.names.Name("cpd_term")), condition, minTermWeight)
	err := forEachLabel(ctx, snapshot, query, args, func(term string, weight label) { w.weights[classTerm{weight.Class, term}] += weight.Prob })
	return w.listReasons, err
}

// listReasons ranks the words of page by their tf-idf times their weight for class. It omits the words that most pages have,
// such as "is" and "but", unless there is no other.
func (w termWeights) listReasons(page item, class string) []string {
	counts := map[string]float64{}
	for _, word := range terms.Split(page.Title + "\n" + strings.Join(page.Paragraphs, "\n")) {
		counts[word]++
	}
	scores, commonScores := map[string]float64{}, map[string]float64{}
	for word, count := range counts {
		term := word
		if w.isStemmed {
			term = terms.Stem(word)
		}
		switch score := w.weights[classTerm{class, term}] * w.idfs[term] * (1 + math.Log(count)); {
		case score > 0 && w.idfs[term] < maxCommonIDF:
			commonScores[word] = score
		case score > 0:
			scores[word] = score
		}
	}
	if len(scores) == 0 {
		scores = commonScores
	}
	words := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), strings.Compare(a, b)) })
	return words[:min(len(words), maxReasonCount)]
}
