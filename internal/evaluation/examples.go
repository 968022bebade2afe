package evaluation

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/plural"
)

// loadExamples reads the task's labels and the test file's, and groups the duplicates.
func (e *evaluation) loadExamples() error {
	taskLabels, err := e.corpus.ReadLabels(e.Shared.Task, e.Shared.Multilabel)
	if err != nil {
		return err
	}
	if len(taskLabels.Classes) < 2 {
		return fmt.Errorf("the task %q has %s in %s; label %ss of at least two classes, or name another task with --task", e.Shared.Task,
			plural.Count(taskLabels.Pages, "labelled "+e.corpus.Noun()), plural.Count(len(taskLabels.Classes), "class"), e.corpus.Noun())
	}
	var testLabels classifier.Labels
	if e.testFile.Path != "" {
		testLabels, err = e.corpus.ReadTestLabels(e.testFile, e.Shared.Multilabel)
		if err != nil {
			return err
		}
	}
	e.classes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(taskLabels.Classes, testLabels.Classes, e.keywordClasses))))
	e.addExamples(taskLabels)
	e.taskExampleCount = len(e.examples)
	e.addExamples(testLabels)
	e.duplicates, err = e.corpus.FindDuplicates(taskLabels.Rows)
	return err
}

func (e *evaluation) addExamples(labels classifier.Labels) {
	e.warnings = append(e.warnings, labels.ListWarnings()...)
	firstNew := len(e.examples)
	for i, row := range labels.Rows {
		if i == 0 || row.Page != labels.Rows[i-1].Page {
			e.examples = append(e.examples, Example{Item: row.Page})
		}
		class, _ := slices.BinarySearch(e.classes, labels.Classes[row.Class])
		last := &e.examples[len(e.examples)-1]
		last.labels = append(last.labels, model.Label{Page: row.Page, Class: int32(class), Prob: row.Prob})
	}
	for i := firstNew; i < len(e.examples); i++ {
		probs := make([]float64, len(e.classes))
		for _, label := range e.examples[i].labels {
			probs[label.Class] = label.Prob
		}
		e.examples[i].Classes = classifier.Decide(probs, e.Shared.Multilabel)
	}
}

func (e *evaluation) getTaskExamples() []Example { return e.examples[:e.taskExampleCount] }

// getGroup returns the representative item of the duplicates of the example at index example.
func (e *evaluation) getGroup(example int) int {
	return e.duplicates.GetRepresentative(int(e.examples[example].Item))
}

// computeStrata returns, for each of the task's examples, the class by which to stratify it: the rarest of its classes.
func (e *evaluation) computeStrata() []int {
	sizes := e.countClassSizes()
	strata := make([]int, e.taskExampleCount)
	for i := range strata {
		strata[i] = slices.MinFunc(e.examples[i].Classes, func(a, b int) int { return sizes[a] - sizes[b] })
	}
	return strata
}

func (e *evaluation) countClassSizes() []int {
	sizes := make([]int, len(e.classes))
	for _, example := range e.getTaskExamples() {
		for _, class := range example.Classes {
			sizes[class]++
		}
	}
	return sizes
}

// readColumn returns the value of column for each of the task's examples.
func (e *evaluation) readColumn(column string) ([]string, error) {
	items := make([]int32, e.taskExampleCount)
	for i := range items {
		items[i] = e.examples[i].Item
	}
	return e.corpus.ReadColumn(column, items)
}
