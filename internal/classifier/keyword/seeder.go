package keyword

import (
	"context"
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/classifier/centroid"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/tensor"
)

// seedProb is the probability of a seed as a soft label, and so its weight in training relative to a label.
const seedProb = 0.5

// Seeder derives seeds, which are training examples that the user did not label, from a task's keywords.
type Seeder struct {
	Corpus   centroid.Corpus
	keywords []Keyword
	// matches has a row for each of keywords.
	matches tensor.Sparse
}

// NewSeeder reads the pages docs from reader, and matches keywords against them.
func NewSeeder(reader *index.Reader, docs []int64, keywords []Keyword) (*Seeder, error) {
	counts, err := (&model.Job{Index: reader, Docs: docs}).ReadCounts(index.Body)
	if err != nil {
		return nil, err
	}
	s := &Seeder{Corpus: centroid.NewCorpus(counts), keywords: keywords}
	if len(keywords) > 0 {
		s.matches, err = Match(reader, docs, s.Corpus, keywords)
	}
	return s, err
}

// ListWarnings describes the keywords that no page contains.
func (s *Seeder) ListWarnings() []string {
	var unmatched []Keyword
	for i, row := range s.matches.Rows {
		if len(row) == 0 {
			unmatched = append(unmatched, s.keywords[i])
		}
	}
	if unmatched == nil {
		return nil
	}
	warning := fmt.Sprintf("no page contains the keyword %.80q of the class %.80q", unmatched[0].Text, unmatched[0].Class)
	if len(unmatched) > 1 {
		warning += ", or " + plural.Count(len(unmatched)-1, "other keyword")
	}
	return []string{warning}
}

// GroupByClass returns a row for each of classCount classes, with the probability of each page's label.
func GroupByClass(labels []model.Label, classCount, pageCount int) tensor.Sparse {
	return tensor.BuildSparse(classCount, pageCount, func(add func(row, col int, value float32)) {
		for _, label := range labels {
			add(int(label.Class), int(label.Page), float32(label.Prob))
		}
	})
}

// ScoreMatches returns a row for each of the sorted classes, with the total weight of its keywords in each page. labels is from GroupByClass.
// A keyword is ignored if most of the labelled pages that contain it have other classes, unless its class has no labels.
func (s *Seeder) ScoreMatches(classes []string, labels tensor.Sparse) tensor.Sparse {
	classesByPage := labels.Transposed()
	scores, sum := tensor.Sparse{Rows: make([]tensor.Vector, len(classes)), Cols: labels.Cols}, make([]float32, labels.Cols)
	for i, k := range s.keywords {
		class, isClass := slices.BinarySearch(classes, k.Class)
		if !isClass {
			continue
		}
		// The prior is one labelled page that agrees.
		agreement, total := float32(1), float32(1)
		for _, match := range s.matches.Rows[i] {
			pageLabels := classesByPage.Rows[match.Index]
			agreement, total = agreement+pageLabels.At(class), total+min(1, pageLabels.Sum())
		}
		if 2*agreement > total || len(labels.Rows[class]) == 0 {
			s.matches.Rows[i].AddTo(sum, agreement/total)
		}
		if i+1 == len(s.keywords) || s.keywords[i+1].Class != k.Class {
			scores.Rows[class] = tensor.Drain(sum)
		}
	}
	return scores
}

// SelectSeeds returns the seeds of the sorted classes, given labels, ordered by page, then class. A labelled page is never a seed.
func (s *Seeder) SelectSeeds(ctx context.Context, classes []string, labels []model.Label, multilabel bool) ([]model.Label, error) {
	byClass := GroupByClass(labels, len(classes), len(s.Corpus.Rows))
	matches, needsSeeds := s.ScoreMatches(classes, byClass), false
	for class, row := range matches.Rows {
		needsSeeds = needsSeeds || len(row) > 0 && byClass.Rows[class].Sum() < centroid.SufficientLabelCount
	}
	if !needsSeeds || len(classes) < 2 {
		return nil, nil
	}
	seeds, err := s.Corpus.SelectSeeds(ctx, byClass, matches)
	var rows []model.Label
	matchesByPage := matches.Transposed()
	for class, row := range seeds.Rows {
		for _, seed := range row {
			if !multilabel {
				rows = append(rows, model.Label{Page: seed.Index, Class: int32(class), Prob: seedProb})
				continue
			}
			// In a multilabel task, a soft label is also a negative example.
			rows = append(rows, model.Label{Page: seed.Index, Class: int32(class), Prob: 1})
			for _, match := range matchesByPage.Rows[seed.Index] {
				rows = append(rows, model.Label{Page: seed.Index, Class: match.Index, Prob: 1})
			}
		}
	}
	slices.SortFunc(rows, model.CompareLabels)
	return slices.Compact(rows), err
}
