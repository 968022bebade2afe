package spark

import (
	"cmp"
	"fmt"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
)

var outputColumns = []string{"a", "b"}

// checkProgram compiles the model for Spark without running it.
func (r *run) checkProgram() error {
	plans, err := r.classify.Model.CompilePlans(r.task)
	if err != nil {
		return err
	}
	_, err = dialect.SplitIntoSteps(plans[0], outputColumns, func(string) (plan.ExternalScan, error) { return 0, nil })
	err = cmp.Or(err, forEachScan(plans[0], r.checkScan))
	if err != nil {
		return fmt.Errorf("%s cannot run on Spark: %w", r.classify.Model.Name, err)
	}
	return nil
}

// runProgram returns a query for each round's scores.
func (r *run) runProgram() ([]string, error) {
	plans, err := r.classify.Model.CompilePlans(r.task)
	if err != nil {
		return nil, err
	}
	var scores []string
	for round, root := range plans {
		if err := forEachScan(root, r.provideTable); err != nil {
			return nil, err
		}
		step, err := dialect.SplitIntoSteps(root, outputColumns, r.storeStep)
		if err != nil {
			return nil, err
		}
		columns, err := r.describeColumns(dialect.FormatStepViewName(step))
		if err != nil {
			return nil, err
		}
		class, doc := columns[0], columns[1]
		if class.Type != "string" {
			class, doc = doc, class
		}
		if class.Type != "string" || doc.Type != "bigint" {
			return nil, fmt.Errorf("%s does not give a class of the labels and a document's id; take them from part_of and termDoc_classify", r.classify.Model.Name)
		}
		scores = append(scores, fmt.Sprintf("SELECT %d AS round, %s AS class, %s AS doc, log_prob FROM %s", round, class.Name, doc.Name, dialect.FormatStepViewName(step)))
	}
	return scores, nil
}

func forEachScan(root *plan.Node, visit func(plan.Scan) error) (err error) {
	plan.Walk(root, func(n *plan.Node) {
		if scan, ok := n.Op.(plan.Scan); ok && err == nil {
			err = visit(scan)
		}
	})
	return err
}

// storeStep materialises query, or reuses the result from an earlier round of a multilabel task.
func (r *run) storeStep(query string) (plan.ExternalScan, error) {
	if step, stored := r.stepsByQuery[query]; stored {
		return step, nil
	}
	step := plan.ExternalScan(len(r.stepsByQuery) + 1)
	r.stepsByQuery[query] = step
	return step, r.Store(dialect.FormatStepViewName(step), query)
}
