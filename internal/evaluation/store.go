package evaluation

import (
	"math"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// storeOutcomes replaces the task's rows in the tables probrel_evaluation*.
func (e *evaluation) storeOutcomes(db *schema.DB, outcomes []outcome, estimates []Estimate) error {
	task := value.Text(e.Shared.Task)
	for _, table := range []string{"{probrel_evaluation}", "{probrel_evaluation_class}", "{probrel_evaluation_page}", "{probrel_evaluation_estimate}"} {
		if err := db.Exec("DELETE FROM "+table+" WHERE task = ?", task); err != nil {
			return err
		}
	}
	for _, o := range outcomes {
		if err := e.storeScores(db, o); err != nil {
			return err
		}
		if err := e.storeTestResults(db, o); err != nil {
			return err
		}
	}
	for _, estimate := range estimates {
		err := db.Exec("INSERT INTO {probrel_evaluation_estimate} VALUES (?, ?, ?, ?, ?)", task, value.Text(estimate.Model),
			value.Real(estimate.Accuracy), value.Real(estimate.LowerBound), value.Real(estimate.UpperBound))
		if err != nil {
			return err
		}
	}
	return nil
}

// buildRow returns the columns task, split and model of o, followed by values.
func (e *evaluation) buildRow(o outcome, values ...value.Value) []value.Value {
	return append([]value.Value{value.Text(e.Shared.Task), value.Text(o.plan.name), value.Text(o.candidate.Name)}, values...)
}

func (e *evaluation) storeScores(db *schema.DB, o outcome) error {
	s := o.scores
	totals, classes := db.NewInserter("INSERT INTO {probrel_evaluation}", 9), db.NewInserter("INSERT INTO {probrel_evaluation_class}", 8)
	err := totals.Add(e.buildRow(o, value.Int(int64(math.Round(s.Pages))), value.Real(s.Accuracy),
		value.Real(s.MicroF1), value.Real(s.MacroF1), value.Real(s.LogLoss), value.Real(s.CalibrationError))...)
	for i, c := range s.Classes {
		if err == nil && c.Occurs() {
			err = classes.Add(e.buildRow(o, value.Text(e.classes[i]), value.Real(c.Labelled),
				value.Real(c.Precision), value.Real(c.Recall), value.Real(c.F1))...)
		}
	}
	if err != nil {
		return err
	}
	return host.Flush(totals, classes)
}

func (e *evaluation) storeTestResults(db *schema.DB, o outcome) error {
	inserter, keys := db.NewInserter("INSERT INTO {probrel_evaluation_page}", 10), e.corpus.Keys()
	for _, result := range o.testResults {
		run, fold, key := value.Int(int64(result.run+1)), value.Text(o.plan.getFoldName(result.fold)), value.Text(keys[e.examples[result.example].Item])
		for _, c := range result.classes {
			err := inserter.Add(e.buildRow(o, run, fold, key, value.Text(e.classes[c.class]),
				value.Real(c.prob), value.Bool(c.isLabel), value.Bool(c.isPredicted))...)
			if err != nil {
				return err
			}
		}
	}
	return inserter.Flush()
}
