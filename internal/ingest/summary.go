package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/plural"
)

// maxReasons is the maximum number of skip reasons, and of warnings, in a summary.
const maxReasons = 12

// Summary counts the records that an import wrote and skipped.
type Summary struct {
	// Pages counts distinct pages, and Updated those that were already in the database.
	Pages, Updated int
	// Repeated counts the records that a later record with the same key overwrote.
	Repeated int
	// Links counts distinct pairs.
	Links, Labels, Keywords, Redirects int
	// Deleted counts the pages that --replace deleted, and Moved those that the target of their redirect superseded.
	Deleted, Moved int
	// ReplacedLabelled counts the labelled pages whose content was replaced with dissimilar content.
	ReplacedLabelled int
	// FirstReplaced is the key of the first of those pages.
	FirstReplaced string
	// Skipped counts rows, records and files by reason.
	Skipped map[string]int
	// Warnings describe input that may have been misinterpreted.
	Warnings []string

	// Table and Rows describe a plain table.
	Table string
	Rows  int
}

func (s *Summary) addSkipped(reason string, n int) {
	if s.Skipped == nil {
		s.Skipped = map[string]int{}
	}
	s.Skipped[reason] += n
}

func (s *Summary) addWarning(text string) {
	if len(s.Warnings) < maxReasons && !slices.Contains(s.Warnings, text) {
		s.Warnings = append(s.Warnings, text)
	}
}

// String formats s for display.
func (s Summary) String() string {
	lines := []string{"imported " + cmp.Or(s.formatTotals(), "nothing")}
	if s.Repeated > 0 {
		lines = append(lines, fmt.Sprintf("merged %s of a URL; the last one counts", plural.Count(s.Repeated, "repeat")))
	}
	if s.Deleted > 0 {
		lines = append(lines, "retired "+plural.Count(s.Deleted, "page"))
	}
	if s.Moved > 0 {
		lines = append(lines, "moved "+plural.Count(s.Moved, "page")+" to the target of a redirect")
	}
	if s.ReplacedLabelled > 0 {
		lines = append(lines, fmt.Sprintf("replaced the content of %s, such as %.200s; check that the labels still apply",
			plural.Count(s.ReplacedLabelled, "labelled page"), s.FirstReplaced))
	}
	lines = append(lines, s.formatSkipped()...)
	for _, warning := range s.Warnings {
		lines = append(lines, "note: "+warning)
	}
	return strings.Join(lines, "\n")
}

func (s Summary) formatTotals() string {
	if s.Table != "" {
		return plural.Count(s.Rows, "row") + " into " + s.Table
	}
	var totals []string
	add := func(n int, noun string) {
		if n > 0 {
			totals = append(totals, plural.Count(n, noun))
		}
	}
	add(s.Pages, "page")
	if s.Updated > 0 {
		totals[0] += fmt.Sprintf(" (%d new)", s.Pages-s.Updated)
	}
	add(s.Links, "link")
	add(s.Labels, "label")
	add(s.Keywords, "keyword")
	add(s.Redirects, "redirect")
	return strings.Join(totals, ", ")
}

func (s Summary) formatSkipped() (lines []string) {
	others := 0
	for i, reason := range slices.SortedFunc(maps.Keys(s.Skipped), func(a, b string) int {
		return cmp.Or(s.Skipped[b]-s.Skipped[a], strings.Compare(a, b))
	}) {
		// A page that exceeded the size limit is always listed.
		if i < maxReasons || strings.Contains(reason, "limit") && len(lines) < 2*maxReasons {
			lines = append(lines, fmt.Sprintf("skipped %d: %s", s.Skipped[reason], reason))
		} else {
			others += s.Skipped[reason]
		}
	}
	if others > 0 {
		lines = append(lines, fmt.Sprintf("skipped %d: other reasons", others))
	}
	return lines
}
