package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// buildContributionRows returns the contributions in e: terms, links, features and base. top limits the terms and the
// links.
func (s pageContext) buildContributionRows(e fitted.Explanation, top int) ([]Row, error) {
	var termRows, featureRows []Row
	for _, term := range e.Terms {
		text, err := s.job.Index.ReadTermText(term.Index)
		if err != nil {
			return nil, err
		}
		termRows = append(termRows, Row{Kind: "term", Item: text, Detail: value.Text(term.Name), Contribution: value.Real(term.Value)})
	}
	termRows = groupThresholdsByMeasure(termRows)
	for i, row := range termRows {
		termRows[i].Item = describeTerm(row.Detail.String(), row.Item)
	}
	termRows, err := s.groupSubwordsByWord(termRows)
	if err != nil {
		return nil, err
	}
	for _, other := range e.Others {
		featureRows = append(featureRows, Row{Kind: "feature", Item: other.Name, Contribution: value.Real(other.Value)})
	}
	links, err := s.buildLinkRows(e.Links)
	base := []Row{{Kind: "base", Contribution: value.Real(e.Base)}}
	return slices.Concat(keepLargest(termRows, top, "term"), keepLargest(links, top, "link"), featureRows, base), err
}

// describeTerm returns the meaning of a term of field that is not a word of the page.
func describeTerm(field, term string) string {
	switch field {
	case index.FieldNames[index.Meta]:
		return page.DescribeDeclaration(term)
	case index.FieldNames[index.Markup]:
		return "class or id " + term
	case index.FieldNames[index.Structure]:
		return page.DescribeStructure(term)
	case index.FieldNames[index.Bigram]:
		return describeBigram(term)
	case index.FieldNames[index.Opening]:
		return "starts with " + describeBigram(term)
	case index.FieldNames[index.Lead]:
		return term + " near the start"
	}
	return term
}

// keepLargest sorts rows by absolute contribution. Unless top is 0, it replaces those after the first top by a row with
// their sum.
func keepLargest(rows []Row, top int, noun string) []Row {
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Compare(math.Abs(b.Contribution.Real()), math.Abs(a.Contribution.Real()))
	})
	if top == 0 || len(rows) <= top {
		return rows
	}
	remainder := 0.0
	for _, row := range rows[top:] {
		remainder += row.Contribution.Real()
	}
	return append(rows[:top], Row{Kind: "rest", Item: plural.Count(len(rows)-top, "more "+noun), Contribution: value.Real(remainder)})
}

// buildLinkRows returns a row for each neighbour in contributions, with its predicted class.
func (s pageContext) buildLinkRows(contributions []fitted.Contribution) (rows []Row, err error) {
	for _, contribution := range contributions {
		row := Row{Kind: "link_out", Item: s.pages.URLs[contribution.Index], Contribution: value.Real(contribution.Value)}
		origin, destination := s.page, contribution.Index
		if contribution.Name == "in" {
			row.Kind, origin, destination = "link_in", destination, origin
		}
		row.Coherence, err = s.readCoherence(origin, destination)
		if err != nil {
			return nil, err
		}
		const sql = "SELECT class FROM {probrel_decision} WHERE url = ? AND task = ? ORDER BY prob DESC LIMIT 1"
		row.Detail, err = s.db.QueryValue(sql, value.Text(row.Item), value.Text(s.task))
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (s pageContext) readCoherence(origin, destination int32) (coherence [3]value.Value, err error) {
	const sql = "SELECT internal_coherence, external_coherence, prob_rel FROM {link} WHERE origin = ? AND destination = ?"
	row, err := s.db.QueryRow(sql, value.Int(s.pages.Docs[origin]), value.Int(s.pages.Docs[destination]))
	copy(coherence[:], row)
	return coherence, err
}

// buildBlockRows returns the blocks of the page's HTML, each followed by its links, with the main content before the
// navigation. A link to a page outside the crawl has only an internal coherence.
func (s pageContext) buildBlockRows() ([]Row, error) {
	html, err := s.db.QueryValue("SELECT html FROM {document} WHERE id = ?", value.Int(s.pages.Docs[s.page]))
	if err != nil {
		return nil, err
	}
	parsed := page.Parse(html.String())
	byBlock := make([][]Row, len(parsed.Blocks))
	for block, text := range parsed.Blocks {
		byBlock[block] = []Row{{Kind: "block", Item: text, Detail: value.Int(int64(block + 1))}}
	}
	isNavigation, err := site.FindNavigation(s.job.Task, s.pages.URLs[s.page], parsed)
	if err != nil {
		return nil, err
	}
	for _, link := range parsed.Count(s.pages.URLs[s.page], new(terms.Counter)).Outlinks {
		row := Row{Kind: "block_link", Item: link.Destination, Coherence: [3]value.Value{value.Real(link.Internal)}}
		if destination, found := s.pages.Find(link.Destination); found {
			row.Item = s.pages.URLs[destination]
			row.Coherence, err = s.readCoherence(s.page, destination)
			if err != nil {
				return nil, err
			}
		}
		for _, block := range link.Blocks {
			row.Detail = value.Int(int64(block + 1))
			byBlock[block] = append(byBlock[block], row)
		}
	}
	var content, navigation []Row
	for block, rows := range byBlock {
		if isNavigation[block] {
			navigation = append(navigation, rows...)
		} else {
			content = append(content, rows...)
		}
	}
	return append(content, navigation...), nil
}
