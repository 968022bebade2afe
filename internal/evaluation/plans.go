package evaluation

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/probrel/probrel/internal/dates"
	"github.com/probrel/probrel/internal/evaluation/split"
	"github.com/probrel/probrel/internal/plural"
)

// maxFolds bounds the number of times that one split trains each model.
const maxFolds = 200

// plan is one split of the examples. The folds of a run are pooled, and the runs are averaged.
type plan struct {
	name string
	runs [][]split.Fold
	// foldNames is nil if the folds are only numbered.
	foldNames []string
}

func (p plan) getFoldName(fold int) string {
	if p.foldNames != nil {
		return p.foldNames[fold]
	}
	return strconv.Itoa(fold + 1)
}

// subsample returns p with the same test sets, and 1/divisor of each class's training examples.
func (p plan) subsample(strata []int, divisor, seed int) plan {
	subsampled := plan{name: p.name, runs: make([][]split.Fold, len(p.runs))}
	for run, folds := range p.runs {
		for _, fold := range folds {
			subsampled.runs[run] = append(subsampled.runs[run], fold.Subsample(strata, divisor, seed))
		}
	}
	return subsampled
}

// buildPlans returns the requested plans. It validates all of them before any model runs.
func (e *evaluation) buildPlans() ([]plan, error) {
	var plans []plan
	if e.testFile.Path != "" {
		plans = append(plans, e.buildTestPlan())
	}
	for _, column := range e.leaveOutColumns {
		p, err := e.buildLeaveOutPlan(column)
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	for _, name := range e.splits {
		p, err := e.buildNamedPlan(name)
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	for _, p := range plans {
		if err := e.validatePlan(p); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

// validatePlan rejects a fold with no training or no test examples, and warns of test classes that have no training example.
func (e *evaluation) validatePlan(p plan) error {
	noun, unpredictableCount := e.corpus.Noun(), 0
	for _, fold := range slices.Concat(p.runs...) {
		if len(fold.Train) == 0 || len(fold.Test) == 0 {
			return fmt.Errorf("the split %q leaves %s to learn from, and %d to test; label more %ss, or choose another split",
				p.name, plural.Count(len(fold.Train), "labelled "+noun), len(fold.Test), noun)
		}
		isTrained := make([]bool, len(e.classes))
		for _, label := range e.collectTrainingLabels(fold) {
			isTrained[label.Class] = true
		}
		for _, i := range fold.Test {
			if slices.ContainsFunc(e.examples[i].Classes, func(class int) bool { return !isTrained[class] }) {
				unpredictableCount++
			}
		}
	}
	if perRun := (unpredictableCount + len(p.runs) - 1) / len(p.runs); perRun > 0 {
		e.addWarning("the split %q tests %s of a class with no %s to learn from; no model can predict that class", p.name, plural.Count(perRun, noun), noun)
	}
	return nil
}

// buildNamedPlan splits the groups of duplicates, so that each group is entirely in the training set or in the test set.
func (e *evaluation) buildNamedPlan(name string) (plan, error) {
	order, times, err := e.orderExamples(name)
	if err != nil {
		return plan{}, err
	}
	strata := e.computeStrata()
	groups := e.groupExamples(order, strata, times)
	groupStrata := make([]int, len(groups))
	if name != globalRandom && name != globalChronological {
		for i, members := range groups {
			groupStrata[i] = strata[members[0]]
		}
	}
	p := plan{name: name}
	switch name {
	case kFold:
		p.runs = append(p.runs, split.SplitKFold(split.Permute(len(groups), e.seed, 0), groupStrata, e.foldCount))
	case globalRandom, classRandom:
		for run := range e.runCount {
			p.runs = append(p.runs, []split.Fold{split.SplitInHalf(split.Permute(len(groups), e.seed, run), groupStrata)})
		}
	default:
		p.runs = append(p.runs, []split.Fold{split.SplitInHalf(split.MakeRange(len(groups)), groupStrata)})
	}
	for _, folds := range p.runs {
		for i, fold := range folds {
			folds[i] = fold.ExpandGroups(groups)
		}
	}
	return p, nil
}

// groupExamples partitions order into groups of duplicates. The only text of a stratum is a recurring value
// and not a copied item, so its examples are grouped only if they have equal times.
func (e *evaluation) groupExamples(order, strata []int, times []time.Time) [][]int {
	lastGroups, hasSeveralGroups := map[int]int{}, map[int]bool{}
	for _, example := range order {
		if group, exists := lastGroups[strata[example]]; exists && group != e.getGroup(example) {
			hasSeveralGroups[strata[example]] = true
		}
		lastGroups[strata[example]] = e.getGroup(example)
	}
	return split.CollectGroups(order, func(example int) [2]int64 {
		if hasSeveralGroups[strata[example]] {
			return [2]int64{int64(e.getGroup(example)), time.Time{}.UnixMicro()}
		}
		return [2]int64{int64(e.getGroup(example)), times[example].UnixMicro()}
	})
}

// orderExamples returns the indexes of the task's examples. For a chronological split they are sorted by date, and omit those with none.
// It also returns the date of each example, which is zero for any other split.
func (e *evaluation) orderExamples(splitName string) ([]int, []time.Time, error) {
	order := split.MakeRange(e.taskExampleCount)
	if splitName != globalChronological && splitName != classChronological {
		return order, make([]time.Time, len(order)), nil
	}
	texts, err := e.readColumn("date")
	if err != nil {
		return nil, nil, err
	}
	times, err := dates.ParseColumn(texts)
	if cellErr, isCellErr := errors.AsType[*dates.CellError](err); isCellErr {
		return nil, nil, fmt.Errorf("the date of %s: %w", e.corpus.Keys()[e.examples[cellErr.Index].Item], err)
	}
	if err != nil {
		return nil, nil, err
	}
	order = slices.DeleteFunc(order, func(i int) bool { return texts[i] == "" })
	if len(order) == 0 {
		return nil, nil, fmt.Errorf("the split %s needs dates, and no labelled %s has one; fill in the column date, or choose another split", splitName, e.corpus.Noun())
	}
	if undatedCount := e.taskExampleCount - len(order); undatedCount > 0 {
		e.addWarning("%s left out %s with no date", splitName, plural.Count(undatedCount, e.corpus.Noun()))
	}
	slices.SortStableFunc(order, func(a, b int) int { return times[a].Compare(times[b]) })
	return order, times, nil
}

// buildTestPlan tests on the test file's examples, and trains on the task's examples of all other items.
func (e *evaluation) buildTestPlan() plan {
	var fold split.Fold
	isTested := map[int32]bool{}
	for i := e.taskExampleCount; i < len(e.examples); i++ {
		fold.Test, isTested[e.examples[i].Item] = append(fold.Test, i), true
	}
	for i, example := range e.getTaskExamples() {
		if !isTested[example.Item] {
			fold.Train = append(fold.Train, i)
		}
	}
	return plan{name: "test", runs: [][]split.Fold{{fold}}}
}

// buildLeaveOutPlan tests on each value of column in turn. Duplicates of the test examples are removed from the training set.
func (e *evaluation) buildLeaveOutPlan(column string) (plan, error) {
	values, err := e.readColumn(column)
	if err != nil {
		return plan{}, err
	}
	names := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(values))), func(name string) bool { return name == "" })
	if len(names) == 0 || len(names) > maxFolds {
		return plan{}, fmt.Errorf("the labelled %ss have %d values of %s; leave out a column that has from 2 to %d", e.corpus.Noun(), len(names), column, maxFolds)
	}
	foldIndexes := slices.Repeat([]int{-1}, len(values))
	for i, name := range values {
		if name != "" {
			foldIndexes[i], _ = slices.BinarySearch(names, name)
		}
	}
	folds := split.LeaveOut(foldIndexes)
	for i, fold := range folds {
		folds[i] = fold.RemoveTestedGroups(e.getGroup)
	}
	return plan{name: "leave-out " + column, runs: [][]split.Fold{folds}, foldNames: names}, nil
}
