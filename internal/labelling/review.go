package labelling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/novelty"
)

// maxListLength is the number of items in a review list.
const maxListLength = 50

// listEntry is an item in a review list.
type listEntry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Note says why the item is listed.
	Note string `json:"note"`
}

// listItems returns the review list named view. argument is a class, or the text to search for.
func (s *session) listItems(ctx context.Context, view, argument string) (entries []listEntry, err error) {
	switch view {
	case "errors":
		entries = s.listLabelErrors()
	case "outliers":
		entries = s.listOutliers()
	case "confident", "uncertain":
		entries = s.listClassMembers(argument, view == "confident")
	case "search":
		entries, err = s.listMatches(ctx, argument)
	default:
		err = fmt.Errorf("%w: there is no list %q", errItemNotFound, view)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		var listed item
		listed, err = s.task.readItem(ctx, s.db, entries[i].ID)
		entries[i].Title = listed.Title
		if listed.Title == "" && len(listed.Paragraphs) > 0 {
			entries[i].Title = truncateText(strings.TrimSpace(listed.Paragraphs[0]), maxFieldBytes)
		}
		if errors.Is(err, errItemNotFound) {
			err = nil // Another connection has deleted it.
		}
	}
	return entries, err
}

func (s *session) listLabelErrors() (entries []listEntry) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, e := range s.progress.labelErrors {
		if slices.Contains(listClasses(s.labels[e.ID]), e.Label) {
			entries = append(entries, listEntry{ID: e.ID, Note: "labelled " + e.Label + ", but " + formatPrediction(label{e.Predicted, e.Prob})})
		}
	}
	return entries
}

// rankedItem is an unlabelled item with the prediction to show for it.
type rankedItem struct {
	id         string
	prediction label
	sortKey    float64
}

// listOutliers orders the unlabelled items by descending novelty or, if the task has none, by ascending confidence.
func (s *session) listOutliers() []listEntry {
	current := s.model.Load()
	var ranked []rankedItem
	for _, id := range s.listPredictedIDs(current) {
		best := current.predictions[id][0]
		sortKey := best.Prob
		if current.novelty != nil {
			sortKey = -current.novelty[id]
		}
		ranked = append(ranked, rankedItem{id, best, sortKey})
	}
	entries := listFirstEntries(ranked)
	for i, entry := range entries {
		if current.novelty[entry.ID] > novelty.Threshold {
			entries[i].Note = "like no labelled page"
		}
	}
	return entries
}

// listClassMembers orders the unlabelled items that are predicted to have class by its probability.
func (s *session) listClassMembers(class string, descending bool) []listEntry {
	current := s.model.Load()
	var ranked []rankedItem
	for _, id := range s.listPredictedIDs(current) {
		for rank, prediction := range current.predictions[id] {
			// Only in a multilabel task can a class after the first reach 0.5.
			if prediction.Class != class || rank > 0 && prediction.Prob < 0.5 {
				continue
			}
			sortKey := prediction.Prob
			if descending {
				sortKey = -sortKey
			}
			ranked = append(ranked, rankedItem{id, prediction, sortKey})
		}
	}
	return listFirstEntries(ranked)
}

// listPredictedIDs returns the items that have predictions in current, and no label.
func (s *session) listPredictedIDs(current *model) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(current.ids), func(id string) bool { return s.labels[id] != nil || current.predictions[id] == nil })
}

// listFirstEntries returns an entry for up to maxListLength of ranked, by ascending sortKey.
func listFirstEntries(ranked []rankedItem) (entries []listEntry) {
	slices.SortStableFunc(ranked, func(a, b rankedItem) int { return cmp.Compare(a.sortKey, b.sortKey) })
	for _, listed := range ranked[:min(len(ranked), maxListLength)] {
		entries = append(entries, listEntry{ID: listed.id, Note: formatPrediction(listed.prediction)})
	}
	return entries
}

// formatPrediction never shows a prediction as certain.
func formatPrediction(prediction label) string {
	if prediction.Prob > 0.99 {
		return ">99% " + prediction.Class
	}
	return fmt.Sprintf("%.0f%% %s", 100*prediction.Prob, prediction.Class)
}

func (s *session) listMatches(ctx context.Context, text string) (entries []listEntry, err error) {
	ids, err := s.task.search(ctx, s.db, text, maxListLength)
	for i, id := range ids {
		if slices.Index(ids, id) < i {
			continue
		}
		note, isLabelled := s.findClass(id)
		if isLabelled {
			note = "labelled " + note
		}
		entries = append(entries, listEntry{ID: id, Note: note})
	}
	return entries, err
}
