package explain

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func describeBigram(bigram string) string {
	return strings.ReplaceAll(bigram, terms.NumberPlaceholder, "(a number)")
}

// groupSubwordsByWord replaces the rows of subwords by a row for each word of the page. It divides the contribution of
// a subword among its occurrences.
func (s pageContext) groupSubwordsByWord(rows []Row) ([]Row, error) {
	field := value.Text(index.FieldNames[index.Subword])
	if !slices.ContainsFunc(rows, func(row Row) bool { return row.Detail == field }) {
		return rows, nil
	}
	text, err := s.db.QueryValue("SELECT coalesce(title, '') || ' ' || coalesce(text, '') FROM {document} WHERE id = ?", value.Int(s.pages.Docs[s.page]))
	if err != nil {
		return nil, err
	}
	words, wordsBySubword := terms.Split(text.String()), map[string][]string{}
	for _, word := range words {
		for _, subword := range terms.ListSubwords(word) {
			if s.job.Stem {
				subword = terms.Stem(subword)
			}
			wordsBySubword[subword] = append(wordsBySubword[subword], word)
		}
	}
	totals := map[string]float64{}
	rows = slices.DeleteFunc(rows, func(row Row) bool {
		sources := wordsBySubword[row.Item]
		if row.Detail != field {
			return false
		}
		for _, word := range sources {
			totals[word] += row.Contribution.Real() / float64(len(sources))
		}
		return len(sources) > 0
	})
	for _, word := range words {
		if total, found := totals[word]; found {
			rows = append(rows, Row{Kind: "term", Item: "spelling of " + word, Detail: field, Contribution: value.Real(total)})
			delete(totals, word)
		}
	}
	return rows, nil
}
