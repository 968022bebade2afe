package keyword

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/centroid"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// matcher is the state of Match.
type matcher struct {
	// stemIDs numbers the stems of keywords, and prefixes has their first letters.
	stemIDs  map[string]int
	prefixes map[string]bool
	// stemIDsByTerm caches findStemID.
	stemIDsByTerm map[string]int
}

// Match returns a row for each of keywords, with its tf-idf weight in each page that contains it. A term matches the
// terms with the same English stem, and a phrase matches adjacent terms. corpus has the body of each of docs, from reader.
func Match(reader *index.Reader, docs []int64, corpus centroid.Corpus, keywords []Keyword) (tensor.Sparse, error) {
	m := newMatcher(keywords)
	vocabulary, err := reader.Vocabulary()
	if err != nil {
		return tensor.Sparse{}, err
	}
	stemIDs := make([]int, vocabulary.Len())
	for id, term := range vocabulary.Terms() {
		stemIDs[id] = m.findStemID(term)
	}
	matches, stemWeights := tensor.Sparse{Rows: make([]tensor.Vector, len(keywords)), Cols: len(docs)}, make([]float32, len(m.stemIDs))
	keywordsByFirstStem := make([][]int, len(m.stemIDs))
	for i, k := range keywords {
		if len(k.stems) > 0 {
			keywordsByFirstStem[m.stemIDs[k.stems[0]]] = append(keywordsByFirstStem[m.stemIDs[k.stems[0]]], i)
		}
	}
	for page, row := range corpus.Rows {
		var candidates, sequence []int
		clear(stemWeights)
		for _, e := range row {
			if id := stemIDs[e.Index]; id >= 0 {
				if stemWeights[id] == 0 {
					candidates = append(candidates, keywordsByFirstStem[id]...)
				}
				stemWeights[id] += e.Value
			}
		}
		for _, i := range candidates {
			phrase, weight := m.lookUpStems(keywords[i], stemWeights)
			if weight > 0 && len(phrase) > 1 && sequence == nil {
				sequence, err = m.readSequence(reader, docs[page])
				if err != nil {
					return matches, err
				}
			}
			if weight > 0 && (len(phrase) == 1 || containsRun(sequence, phrase)) {
				matches.Rows[i] = append(matches.Rows[i], tensor.Entry{Index: int32(page), Value: weight})
			}
		}
	}
	return matches, reader.DB().Conn.Context().Err()
}

func newMatcher(keywords []Keyword) *matcher {
	m := &matcher{stemIDs: map[string]int{}, prefixes: map[string]bool{}, stemIDsByTerm: map[string]int{}}
	for _, k := range keywords {
		for _, stem := range k.stems {
			if _, exists := m.stemIDs[stem]; !exists {
				m.stemIDs[stem], m.prefixes[stem[:1]] = len(m.stemIDs), true
			}
		}
	}
	return m
}

// findStemID returns the id of the stem of term, or -1 if no keyword has it. A term of a stemmed index is its own stem.
func (m *matcher) findStemID(term string) int {
	if term == "" || !m.prefixes[term[:1]] {
		return -1
	}
	id, isCached := m.stemIDsByTerm[term]
	if isCached {
		return id
	}
	id, found := m.stemIDs[term]
	if !found {
		id, found = m.stemIDs[terms.Stem(term)]
	}
	if !found {
		id = -1
	}
	m.stemIDsByTerm[term] = id
	return id
}

// lookUpStems returns the stem ids of k, and the sum of their elements of stemWeights, or 0 if one of those is 0.
func (m *matcher) lookUpStems(k Keyword, stemWeights []float32) (ids []int, weight float32) {
	for _, stem := range k.stems {
		id := m.stemIDs[stem]
		if stemWeights[id] == 0 {
			return nil, 0
		}
		ids, weight = append(ids, id), weight+stemWeights[id]
	}
	return ids, weight
}

// readSequence returns the result of findStemID for each term of the page doc, in order. The index has no positions.
func (m *matcher) readSequence(reader *index.Reader, doc int64) ([]int, error) {
	row, err := reader.DB().QueryRow("SELECT title, html, text FROM {document} WHERE id = ?", value.Int(doc))
	if err != nil || row == nil {
		return nil, err
	}
	title, html, text := row[0].String(), row[1].String(), row[2].String()
	if message, isMail := mail.Parse(text); isMail && html == "" {
		title, text = strings.Join([]string{message.Subject, message.From, message.To}, "\n"), message.Body
		if message.HTML {
			html, text = text, ""
		}
	}
	if html != "" {
		parsed := page.Parse(html)
		title, text = title+"\n"+parsed.Title, text+"\n"+parsed.Text
	}
	sequence := []int{}
	for _, term := range terms.Split(title + "\n" + text) {
		sequence = append(sequence, m.findStemID(term))
	}
	return sequence, nil
}

func containsRun(sequence, run []int) bool {
	for start := 0; start+len(run) <= len(sequence); start++ {
		if slices.Equal(sequence[start:start+len(run)], run) {
			return true
		}
	}
	return false
}
