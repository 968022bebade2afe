package classifier

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// sumTolerance is the rounding error that is allowed in a sum of probabilities.
const sumTolerance = 1e-6

// Labels is a task's labels, with their URLs resolved to pages.
type Labels struct {
	// Classes are sorted.
	Classes []string
	// Rows are ordered by page, then class. A page is an index into Crawl.Docs.
	Rows []model.Label
	// Seeds are like Rows, for the unlabelled pages that the task's keywords assign to a class. Only ReadSeededLabels sets them.
	Seeds []model.Label
	// Pages is the number of labelled pages, UnresolvedCount the number of labels whose URL matches no page, and
	// SupersededCount the number of pages on which a newer label replaced an older one.
	Pages, UnresolvedCount, SupersededCount int
	// FirstUnresolved is the URL of the first unresolved label.
	FirstUnresolved string

	seedWarnings []string
}

// PageLabel is one row of the table label, for a page that is known from the context.
type PageLabel struct {
	Class string
	Prob  float64
	// IsRedirected is set if the label's URL redirects to the page.
	IsRedirected bool
}

// labelRow is a PageLabel with its page.
type labelRow struct {
	PageLabel
	page int32
}

// ReadLabels is PageSet.ReadLabels for all pages of addresses.
func ReadLabels(db *schema.DB, addresses *index.Addresses, task string, multilabel bool) (Labels, error) {
	return (&PageSet{addresses: addresses}).ReadLabels(db, task, multilabel)
}

// ReadLabels returns the labels of task for the pages of s, with their conflicts resolved.
func (s *PageSet) ReadLabels(db *schema.DB, task string, multilabel bool) (Labels, error) {
	var labels Labels
	var rows []labelRow
	const sql = "SELECT url, class, prob FROM {label} WHERE task = ? AND class != '' ORDER BY rowid"
	err := db.Query(sql, []value.Value{value.Text(task)}, func(row []value.Value) error {
		url, prob := row[0].String(), row[2].Real()
		if !row[2].IsNumber() || prob < 0 || prob > 1 {
			return fmt.Errorf("the label of %s has prob %q; make it a number from 0 to 1", url, row[2].String())
		}
		page, isRedirected, found := s.addresses.Resolve(url)
		if !found {
			labels.UnresolvedCount, labels.FirstUnresolved = labels.UnresolvedCount+1, cmp.Or(labels.FirstUnresolved, url)
		} else if page, isInSet := s.convertIndex(page); isInSet {
			rows = append(rows, labelRow{PageLabel{row[1].String(), prob, isRedirected}, page})
		}
		return nil
	})
	slices.SortStableFunc(rows, func(a, b labelRow) int { return cmp.Compare(a.page, b.page) })
	var effectiveRows []labelRow
	var candidates []PageLabel
	for _, pageRows := range splitByPage(rows, func(row labelRow) int32 { return row.page }) {
		candidates = candidates[:0]
		for _, row := range pageRows {
			candidates = append(candidates, row.PageLabel)
		}
		effective, isSuperseded := ResolveConflicts(candidates, multilabel)
		for _, label := range effective {
			effectiveRows = append(effectiveRows, labelRow{label, pageRows[0].page})
		}
		labels.Pages += min(1, len(effective))
		if isSuperseded {
			labels.SupersededCount++
		}
	}
	labels.setRows(effectiveRows)
	return labels, err
}

// ListUnlabelled returns the pages that have none of labels, restricted to amongTable unless that is "".
func (s *PageSet) ListUnlabelled(db *schema.DB, labels []model.Label, amongTable string) (candidates []int, err error) {
	isCandidate := slices.Repeat([]bool{true}, len(s.Docs))
	if amongTable != "" {
		isCandidate, err = s.MatchTable(db, amongTable)
		if err != nil {
			return nil, err
		}
	}
	for _, label := range labels {
		isCandidate[label.Page] = false
	}
	for page := range isCandidate {
		if isCandidate[page] {
			candidates = append(candidates, page)
		}
	}
	return candidates, nil
}

// ListWarnings describes the labels and keywords that were ignored.
func (l Labels) ListWarnings() (warnings []string) {
	if l.UnresolvedCount > 0 {
		warnings = append(warnings, fmt.Sprintf("left out %s with no page yet, such as %s", plural.Count(l.UnresolvedCount, "label"), l.FirstUnresolved))
	}
	if l.SupersededCount > 0 {
		warnings = append(warnings, fmt.Sprintf("took only the newest label of %s; to keep them all, use --multilabel", plural.Count(l.SupersededCount, "page")))
	}
	return append(warnings, l.seedWarnings...)
}

// splitByPage splits rows, which are ordered by page, into a slice for each page.
func splitByPage[Row any](rows []Row, getPage func(Row) int32) [][]Row {
	var groups [][]Row
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && getPage(rows[end]) == getPage(rows[start]) {
			end++
		}
		groups = append(groups, rows[start:end:end])
	}
	return groups
}

// ResolveConflicts returns the effective labels of one page, given its labels from the oldest, which it overwrites.
// The page's own labels replace redirected ones. Unless multilabel is set, labels that sum to more than 1 conflict: a label with
// probability 1 replaces all older ones and is replaced by any newer one, which sets isSuperseded, and soft labels are normalised.
func ResolveConflicts(labels []PageLabel, multilabel bool) (effective []PageLabel, isSuperseded bool) {
	if slices.ContainsFunc(labels, func(label PageLabel) bool { return !label.IsRedirected && label.Prob > 0 }) {
		labels = slices.DeleteFunc(labels, func(label PageLabel) bool { return label.IsRedirected })
	}
	labels = keepNewestPerClass(labels)
	if multilabel || sumProbs(labels) <= 1+sumTolerance {
		return labels, false
	}
	for i, label := range slices.Backward(labels) {
		if label.Prob == 1 {
			labels, isSuperseded = labels[min(i+1, len(labels)-1):], true
			break
		}
	}
	scale := max(1, sumProbs(labels))
	for i := range labels {
		labels[i].Prob /= scale
	}
	return labels, isSuperseded
}

// keepNewestPerClass filters labels in place to the last of each class, unless its probability is 0.
// A class repeats when two variants of a URL both have a label.
func keepNewestPerClass(labels []PageLabel) []PageLabel {
	newest := map[string]int{}
	for i, label := range labels {
		newest[label.Class] = i
	}
	filtered := labels[:0]
	for i, label := range labels {
		if label.Prob > 0 && newest[label.Class] == i {
			filtered = append(filtered, label)
		}
	}
	return filtered
}

func sumProbs(labels []PageLabel) (sum float64) {
	for _, label := range labels {
		sum += label.Prob
	}
	return sum
}

// setRows sets l.Classes and l.Rows from rows.
func (l *Labels) setRows(rows []labelRow) {
	classIndexes := map[string]int32{}
	for _, row := range rows {
		classIndexes[row.Class] = 0
	}
	l.Classes = slices.Sorted(maps.Keys(classIndexes))
	for i, class := range l.Classes {
		classIndexes[class] = int32(i)
	}
	l.Rows = make([]model.Label, len(rows))
	for i, row := range rows {
		l.Rows[i] = model.Label{Page: row.page, Class: classIndexes[row.Class], Prob: row.Prob}
	}
	slices.SortFunc(l.Rows, model.CompareLabels)
}
