package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/internal/target/store"
	"github.com/probrel/probrel/schema"
)

// Result summarises a classification.
type Result struct {
	Task, Model, View              string
	ClassifiedCount, LabelledCount int
	Classes                        []string
	// Warnings say which columns were left out, and why.
	Warnings []string
}

// String formats the result as a report.
func (r Result) String() string {
	return strings.Join(append(r.Warnings[:len(r.Warnings):len(r.Warnings)], fmt.Sprintf("classified %s into %s with %s, from %s; see the view %s",
		plural.Count(r.ClassifiedCount, "row"), plural.Count(len(r.Classes), "class"), r.Model, plural.Count(r.LabelledCount, "labelled row"), r.View)), "\n")
}

// Classify learns from the target's filled cells, predicts the others, and replaces the task's model and results.
// It takes the write lock only to store them.
func Classify(conn host.Conn, request Request) (Result, error) {
	t, err := readTask(conn, request, (*task).loadFeatures)
	if err != nil {
		return Result{}, err
	}
	if err := t.checkClassCount(); err != nil {
		return Result{}, err
	}
	model, err := learner.Train(conn.Context(), t.set, t.getLabels())
	if err != nil {
		return Result{}, err
	}
	importances := model.MeasureImportances(t.set, t.getLabels())
	record := store.Record{Task: t.getName(), Set: t.set, Model: model, Structure: t.formatStructure(importances), Importances: importances}
	return t.predictAndStore(model, t.set.Target.Classes, func(db *schema.DB) error { return store.WriteModel(db, record) })
}

// ApplyStoredModel replaces the task's results by those of its stored model on the current rows.
func ApplyStoredModel(conn host.Conn, request Request) (Result, error) {
	if request.Model != "" || request.Exclude != nil || request.Reset {
		return Result{}, fmt.Errorf("skip_training applies the stored model of %s, so it takes none of model, exclude and reset", request.Target)
	}
	t, model, err := readTrainedTask(conn, request)
	if err != nil {
		return Result{}, err
	}
	return t.predictAndStore(model, t.stored.Classes, t.stored.CheckUnchanged)
}

// readTrainedTask returns a task with its stored model, and that model's features.
func readTrainedTask(conn host.Conn, request Request) (t *task, model *learner.Model, err error) {
	t, err = readTask(conn, request, func(t *task) error {
		if err := t.loadStoredFeatures(); err != nil {
			return err
		}
		model, err = t.stored.LoadModel()
		return err
	})
	return t, model, err
}

// predictAndStore writes the results of model, which has learned classes, in one transaction with storeModel.
func (t *task) predictAndStore(model *learner.Model, classes []value.Value, storeModel func(*schema.DB) error) (Result, error) {
	rows := t.listUnlabelledRows()
	probs, err := model.Bind(t.set, t.mapLabels(classes)).Predict(t.conn.Context(), rows)
	if err != nil {
		return Result{}, err
	}
	result := Result{Task: t.getName(), Model: t.settings.Model, ClassifiedCount: len(rows), LabelledCount: len(t.getLabels().ListLabelledRows())}
	for _, class := range classes {
		result.Classes = append(result.Classes, class.String())
	}
	result.Warnings = t.formatWarnings()
	// JOIN ... USING (id) would silently match other rows.
	if id, err := t.db.GetTable(t.column.Table).FindColumn("id"); err == nil && !slices.Equal(t.set.Target.IDColumns, []string{id.Name}) {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the column id of the results is not %s.%s, which is not the table's key; join it to %s", t.column.Table, id.Name, t.set.Target.IDSQL))
	}
	err = t.conn.Atomically(func() error {
		db, err := t.ensureTables()
		if err != nil {
			return err
		}
		if err := storeModel(db); err != nil {
			return err
		}
		result.View = t.nameView(db, "classification")
		return t.storeResults(db, classes, probs)
	})
	return result, err
}

func (t *task) formatWarnings() []string {
	return append(features.FormatOmissions(t.omissions), t.warnings...)
}
