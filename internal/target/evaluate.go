package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/evaluation"
	"github.com/probrel/probrel/internal/evaluation/report"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/schema"
)

// Evaluate tests each of the models in evaluationRequest, or else the task's own, on hidden labels of the target.
// It replaces the task's rows in the evaluation tables.
func Evaluate(conn host.Conn, request Request, evaluationRequest evaluation.Request) (result evaluation.Result, err error) {
	if shared := evaluationRequest.Shared; shared.Task != schema.DefaultTask || shared.Multilabel || shared.Stem || len(shared.Model.Options) > 0 {
		return result, errors.New("with a target, evaluate takes none of task, multilabel, stem or a crawl model's options; `probrel evaluate --help` lists the others")
	}
	modelNames := evaluationRequest.Models
	if len(modelNames) == 0 {
		modelNames = []string{""}
	}
	err = conn.Atomically(func() error {
		corpus := &tableCorpus{tasksByModel: map[string]*task{}}
		var candidates []evaluation.Candidate
		for _, request.Model = range modelNames {
			t, err := readTask(conn, request, (*task).loadFeatures)
			if err != nil {
				return err
			}
			name := t.settings.Model
			corpus.task, corpus.tasksByModel[name] = t, t
			candidates = append(candidates, evaluation.Candidate{Name: name, Request: classifier.Request{Model: rules.Model{Name: name}}})
			result.Warnings = append(result.Warnings, t.formatWarnings()...)
		}
		if err := corpus.checkClassCount(); err != nil {
			return err
		}
		db, err := schema.EnsureEvaluationTables(conn, corpus.location)
		if err != nil {
			return err
		}
		corpus.listItems()
		evaluationRequest.Shared.Task = corpus.getName()
		warnings := result.Warnings
		result, err = evaluation.Evaluate(db, corpus, evaluationRequest, candidates)
		result.Warnings = append(warnings, result.Warnings...)
		return err
	})
	return result, err
}

// tableCorpus is the evaluation.Corpus of a target. Its items are the rows that the task covers.
type tableCorpus struct {
	*task
	tasksByModel map[string]*task
	rows         []int
	keys         []string
}

func (c *tableCorpus) listItems() {
	for row, label := range c.set.Target.Labels {
		if label != dataset.OutOfScope {
			c.rows, c.keys = append(c.rows, row), append(c.keys, c.set.Target.IDs[row].String())
		}
	}
}

func (c *tableCorpus) Noun() string { return "row" }

func (c *tableCorpus) Keys() []string { return c.keys }

func (c *tableCorpus) ReadLabels(string, bool) (labels classifier.Labels, err error) {
	target := c.set.Target
	for _, class := range target.Classes {
		labels.Classes = append(labels.Classes, class.String())
	}
	slices.Sort(labels.Classes)
	labels.Classes = slices.Compact(labels.Classes)
	for item, row := range c.rows {
		if label := target.Labels[row]; label >= 0 {
			class, _ := slices.BinarySearch(labels.Classes, target.Classes[label].String())
			labels.Rows = append(labels.Rows, model.Label{Page: int32(item), Class: int32(class), Prob: 1})
		}
	}
	labels.Pages = len(labels.Rows)
	return labels, nil
}

func (c *tableCorpus) ReadTestLabels(evaluation.TestFile, bool) (classifier.Labels, error) {
	return classifier.Labels{}, fmt.Errorf("the labels of %s are in its table, so it takes no test file; mark the test rows in a column, and use --leave-out COLUMN", c.getName())
}

func (c *tableCorpus) DryRun(request classifier.Request, classes []string, trainingLabels []model.Label) ([]float64, error) {
	set := c.tasksByModel[request.Model.Name].set
	labels := learner.Labels{ByRow: slices.Repeat([]int32{dataset.Unlabelled}, len(set.Target.IDs))}
	for _, class := range classes {
		labels.Classes = append(labels.Classes, value.Text(class))
	}
	for _, label := range trainingLabels {
		labels.ByRow[c.rows[label.Page]] = label.Class
	}
	trained, err := learner.Train(c.conn.Context(), set, labels)
	if err != nil {
		return nil, err
	}
	probs, err := trained.Bind(set, labels).Predict(c.conn.Context(), c.rows)
	return probs.Cells, err
}

// FindDuplicates groups nothing: equal rows are usual in a table, among the unlabelled rows as among the labelled.
func (c *tableCorpus) FindDuplicates([]model.Label) (duplicate.Groups, error) { return nil, nil }

// ReadColumn reads the table's first date column in place of a missing column date, which the chronological splits request.
func (c *tableCorpus) ReadColumn(name string, items []int32) ([]string, error) {
	column, err := c.db.GetTable(c.column.Table).FindColumn(name)
	for _, block := range c.set.Blocks {
		if err != nil && name == "date" && block.IsDate && len(block.Chain) == 0 {
			column.Name, err = block.Column, nil
		}
	}
	if err != nil {
		return nil, err
	}
	cells, err := c.db.ReadCells(c.set.Target, column.Name)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strings.TrimSpace(cells[c.rows[item]].String())
	}
	return texts, nil
}

func (c *tableCorpus) ReadTitle(item int32) (string, error) {
	title, _ := c.readTitle(c.rows[item])
	return title, nil
}

// DescribeClasses lists the words of the rows' own text columns that correlate most with each class.
func (c *tableCorpus) DescribeClasses(r *report.Report, examples []evaluation.Example) error {
	var vocabulary []string
	termsByWord, counts := map[string]int32{}, index.Sparse{Start: []int{0}}
	for _, example := range examples {
		var terms []int32
		for _, block := range c.set.Blocks {
			if len(block.Chain) > 0 || !block.IsText {
				continue
			}
			for _, entry := range block.Terms(int32(c.rows[example.Item])) {
				word := block.Vocabulary[entry.Index]
				if _, exists := termsByWord[word]; !exists {
					termsByWord[word], vocabulary = int32(len(vocabulary)), append(vocabulary, word)
				}
				terms = append(terms, termsByWord[word])
			}
		}
		slices.Sort(terms)
		counts.Term = append(counts.Term, slices.Compact(terms)...)
		counts.Start = append(counts.Start, len(counts.Term))
	}
	return evaluation.AddClassWords(r, examples, counts, len(vocabulary), func(term int32) (string, error) { return vocabulary[term], nil })
}
