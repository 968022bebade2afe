package classifier

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/keyword"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/schema"
)

// ReadLabelsAndKeywords is ReadLabels with the classes of the task's keywords among the Classes.
func (s *PageSet) ReadLabelsAndKeywords(db *schema.DB, task string, multilabel bool) (Labels, []keyword.Keyword, error) {
	labels, err := s.ReadLabels(db, task, multilabel)
	if err != nil {
		return labels, nil, err
	}
	keywords, err := keyword.Read(db, task)
	labels.setClasses(keyword.MergeClasses(labels.Classes, keywords))
	return labels, keywords, err
}

// ReadSeededLabels is ReadLabels with the seeds from the task's keywords. A class with neither a label nor a seed is omitted.
func (s *PageSet) ReadSeededLabels(db *schema.DB, request Request) (Labels, error) {
	labels, keywords, err := s.ReadLabelsAndKeywords(db, request.Task, request.Multilabel)
	if err != nil || len(keywords) == 0 {
		return labels, err
	}
	seeder, err := s.newSeeder(db, request.Stem, keywords)
	if err != nil {
		return labels, err
	}
	labels.seedWarnings = seeder.ListWarnings()
	labels.Seeds, err = seeder.SelectSeeds(db.Conn.Context(), labels.Classes, labels.Rows, request.Multilabel)
	observed, _ := compactClasses(labels.ListTrainingRows())
	labels.setClasses(selectClassNames(labels.Classes, observed))
	return labels, err
}

func (s *PageSet) newSeeder(db *schema.DB, stem bool, keywords []keyword.Keyword) (*keyword.Seeder, error) {
	reader, err := index.Open(db.Conn, db.Schema, stem)
	if err != nil {
		return nil, err
	}
	return keyword.NewSeeder(reader, s.Docs, keywords)
}

// selectSeeds returns the seeds for a dry run of request. They depend on no label but those in labels.
func (c *Crawl) selectSeeds(request Request, classes []string, labels []model.Label) ([]model.Label, error) {
	if c.seeder == nil {
		keywords, err := keyword.Read(c.DB, request.Task)
		if err != nil || len(keywords) == 0 {
			return nil, err
		}
		c.seeder, err = c.newSeeder(c.DB, request.Stem, keywords)
		if err != nil {
			return nil, err
		}
	}
	return c.seeder.SelectSeeds(c.DB.Conn.Context(), classes, labels, request.Multilabel)
}

// fillSeedBeliefs sets the beliefs of seeds if the model of request is not fitted, since such a program omits its training pages.
func fillSeedBeliefs(request Request, task model.Task, seeds []model.Label, beliefs []float64) error {
	if len(seeds) == 0 {
		return nil
	}
	if isFitted, err := request.Model.NeedsFit(task); err != nil || isFitted {
		return err
	}
	decider := NewDecider(task.Classes, task.Multilabel)
	for _, pageSeeds := range splitByPage(seeds, func(seed model.Label) int32 { return seed.Page }) {
		pageSeeds = slices.Clone(pageSeeds)
		for i := range pageSeeds {
			pageSeeds[i].Prob = seedBelief
		}
		decider.applyLabels(beliefs[int(pageSeeds[0].Page)*len(task.Classes):][:len(task.Classes)], pageSeeds)
	}
	return nil
}

// seedBelief is the assumed probability that a seed has its class.
const seedBelief = 0.8

// ListTrainingRows returns l.Rows and l.Seeds, ordered by page, then class.
func (l Labels) ListTrainingRows() []model.Label {
	if len(l.Seeds) == 0 {
		return l.Rows
	}
	return slices.SortedFunc(slices.Values(slices.Concat(l.Rows, l.Seeds)), model.CompareLabels)
}

// ComputeSeedFraction returns the fraction of the training rows that are seeds.
func (l Labels) ComputeSeedFraction() float64 {
	return float64(len(l.Seeds)) / float64(max(1, len(l.Rows)+len(l.Seeds)))
}

// setClasses replaces l.Classes by the sorted classes, which must include those of l.Rows and l.Seeds, and renumbers the latter.
func (l *Labels) setClasses(classes []string) {
	if slices.Equal(classes, l.Classes) {
		return
	}
	for _, rows := range [][]model.Label{l.Rows, l.Seeds} {
		for i, label := range rows {
			class, _ := slices.BinarySearch(classes, l.Classes[label.Class])
			rows[i].Class = int32(class)
		}
	}
	l.Classes = classes
}

func selectClassNames(classes []string, indexes []int32) []string {
	names := make([]string, len(indexes))
	for i, class := range indexes {
		names[i] = classes[class]
	}
	return names
}
