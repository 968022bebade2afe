package identity

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/schema"
)

const (
	// commonTermSampleSize is the number of stored pages from which the common terms of a source are estimated.
	commonTermSampleSize = 64
	// maxPostingsPerTerm is the number of stored pages above which a term is too frequent to find a match by.
	maxPostingsPerTerm = 32
	// minReplacedCount is the number of both new and missing rows from which a chance similarity between them is likely.
	minReplacedCount = 3
)

// editMatcher matches changed records with the unmatched stored pages that they are edits of. A message matches by its
// Message-ID. A row matches by its terms, without those that most pages of the source have, such as a template.
type editMatcher struct {
	vocabulary  terms.Vocabulary
	counter     terms.Counter
	commonTerms map[uint32]bool
	pages       []*editablePage
	byTerm      map[uint32][]*editablePage
	byMessageID map[string]*editablePage
}

type editablePage struct {
	*storedPage
	terms []terms.Count
}

// edit is a possible match and its similarity.
type edit struct {
	candidate  *candidate
	page       *editablePage
	similarity float64
}

// newEditMatcher indexes the unmatched pages among pages that exist in db.
func newEditMatcher(db *schema.DB, pages []*storedPage) (*editMatcher, error) {
	m := &editMatcher{byTerm: map[uint32][]*editablePage{}, byMessageID: map[string]*editablePage{}}
	if err := m.findCommonTerms(db, pages); err != nil {
		return nil, err
	}
	for _, stored := range pages {
		if stored.isMatched {
			continue
		}
		content, exists, err := ReadContent(db, stored.key)
		if err != nil {
			return nil, err
		}
		if exists {
			m.addPage(stored, content)
		}
	}
	return m, nil
}

// findCommonTerms sets m.commonTerms to the terms of more than half of a sample of pages, and of at least two.
func (m *editMatcher) findCommonTerms(db *schema.DB, pages []*storedPage) error {
	pageCounts, sampleSize := map[uint32]int{}, 0
	for i := 0; i < len(pages); i += 1 + len(pages)/commonTermSampleSize {
		content, exists, err := ReadContent(db, pages[i].key)
		if err != nil {
			return err
		}
		if exists {
			sampleSize++
		}
		for _, count := range m.listDistinctiveTerms(content) {
			pageCounts[count.Term]++
		}
	}
	m.commonTerms = map[uint32]bool{}
	for term, pageCount := range pageCounts {
		if pageCount > max(1, sampleSize/2) {
			m.commonTerms[term] = true
		}
	}
	return nil
}

func (m *editMatcher) listDistinctiveTerms(content Content) []terms.Count {
	m.counter.Trim()
	counts := m.vocabulary.Intern(m.counter.Count(content.Title, content.extractText()))
	return slices.DeleteFunc(counts, func(count terms.Count) bool { return m.commonTerms[count.Term] })
}

func (m *editMatcher) addPage(stored *storedPage, content Content) {
	page := &editablePage{storedPage: stored}
	m.pages = append(m.pages, page)
	if thread, isMail := mail.ParseThread(content.Text); isMail {
		m.byMessageID[thread.ID] = page
		return
	}
	page.terms = m.listDistinctiveTerms(content)
	for _, count := range page.terms {
		m.byTerm[count.Term] = append(m.byTerm[count.Term], page)
	}
}

// matchCandidates sets the match of each of candidates that is an edit, most similar pairs first. If most of the
// missing rows were replaced by unrelated ones, as in the export of the next month, only near duplicates are edits.
func (m *editMatcher) matchCandidates(candidates []*candidate) {
	var edits []edit
	for _, c := range candidates {
		if best := m.findBestEdit(c); best.page != nil && best.similarity >= minSimilarity {
			edits = append(edits, best)
		}
	}
	if replacedCount := min(len(candidates), len(m.listUnmatchedKeys())); replacedCount >= minReplacedCount && 2*len(edits) <= replacedCount {
		edits = slices.DeleteFunc(edits, func(e edit) bool { return e.similarity < minDuplicateSimilarity })
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, e := range edits {
		if !e.page.isMatched {
			e.candidate.match, e.page.isMatched = e.page.storedPage, true
		}
	}
}

// findBestEdit returns the unmatched page that shares the most infrequent terms with c, if any.
func (m *editMatcher) findBestEdit(c *candidate) edit {
	content := NewContent(*c.page)
	if thread, isMail := mail.ParseThread(content.Text); isMail {
		if thread.ID == "" {
			return edit{}
		}
		return edit{candidate: c, page: m.byMessageID[thread.ID], similarity: 1}
	}
	counts, best := m.listDistinctiveTerms(content), edit{candidate: c}
	sharedCounts := map[*editablePage]int{}
	for _, count := range counts {
		if pages := m.byTerm[count.Term]; len(pages) <= maxPostingsPerTerm {
			for _, page := range pages {
				sharedCounts[page]++
				if !page.isMatched && sharedCounts[page] > sharedCounts[best.page] {
					best.page = page
				}
			}
		}
	}
	if best.page != nil {
		best.similarity = computeDice(countSharedTerms(counts, best.page.terms), len(counts), len(best.page.terms))
	}
	return best
}

// listUnmatchedKeys returns the keys of the existing pages that no record has matched.
func (m *editMatcher) listUnmatchedKeys() (keys []string) {
	for _, page := range m.pages {
		if !page.isMatched {
			keys = append(keys, page.key)
		}
	}
	return keys
}
