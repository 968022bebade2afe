package probrel

import (
	"cmp"
	"context"

	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/workflow"
	"github.com/probrel/probrel/schema"
)

// EvaluateOptions are the options of [Evaluate].
type EvaluateOptions struct {
	CommonOptions
	TaskOptions
	TargetOptions
	// Models are compared. Each is a name, optionally followed by its options: "multinomial smoothing=0.1".
	Models []string `option:"model"`
	// Among restricts the evaluation as [ClassifyOptions.Among] restricts the task.
	Among string `option:"among"`
	// Splits name the ways to hold out labels. The default is "k-fold".
	Splits []string `option:"split"`
	// LeaveOut names columns of document. Each value of a column is the test set in turn.
	LeaveOut []string `option:"leave_out"`
	// TestFile is a file of test labels, which are not stored. The next three fields apply to it as in [InputOptions].
	TestFile        string   `option:"test"`
	Encoding        string   `option:"encoding"`
	Columns         []string `option:"column"`
	LabelSeparators []string `option:"label_separator"`
	// Folds is the number of folds of k-fold. The default is 5.
	Folds int `option:"folds"`
	// Runs is the number of random splits to average. The default is 3.
	Runs int `option:"runs"`
	// Seed determines the random splits. The default is 1.
	Seed int `option:"seed"`
	// ReportFile is the path of an HTML report to write.
	ReportFile string `option:"report"`
}

// EvaluateResult contains the metrics of each split and model, averaged over the split's runs.
type EvaluateResult struct {
	Scores      []Score
	ClassScores []ClassScore
	// Estimates has an element for each model, unless every page is labelled.
	Estimates []Estimate
	Warnings  []string
	// Report is the summary that the command prints.
	Report string
}

// Estimate is the accuracy to expect from a model on the unlabelled pages, with a 90% interval.
type Estimate struct {
	Model                            string
	Accuracy, LowerBound, UpperBound float64
}

// Score is a row of probrel_evaluation.
type Score struct {
	Split, Model string
	// PageCount is the number of tested pages.
	PageCount                                             int
	Accuracy, MicroF1, MacroF1, LogLoss, CalibrationError float64
}

// ClassScore is a row of probrel_evaluation_class.
type ClassScore struct {
	Split, Model, Class string
	// PageCount is the mean number of tested pages that have this label.
	PageCount             float64
	Precision, Recall, F1 float64
}

// Evaluate tests models on held-out labels, and stores the metrics. It changes neither the labels nor the classification.
func Evaluate(ctx context.Context, db DB, options EvaluateOptions) (EvaluateResult, error) {
	return callWorkflow(ctx, db, options, func(conn host.Conn, args *option.Set) (EvaluateResult, error) {
		summary, err := workflow.Evaluate(conn, args)
		if err != nil {
			return EvaluateResult{}, err
		}
		result := EvaluateResult{Warnings: summary.Warnings, Report: summary.String()}
		for _, estimate := range summary.Estimates {
			result.Estimates = append(result.Estimates, Estimate{estimate.Model, estimate.Accuracy, estimate.LowerBound, estimate.UpperBound})
		}
		db := &schema.DB{Conn: conn, Schema: cmp.Or(schema.ParseLocation(args).Schema, "main")}
		err = result.readScores(db, value.Text(summary.Task))
		return result, err
	})
}

func (r *EvaluateResult) readScores(db *schema.DB, task value.Value) error {
	const scores = `SELECT split, model, round(pages), accuracy, micro_f1, macro_f1, log_loss, calibration_error
		FROM {probrel_evaluation} WHERE task = ? ORDER BY rowid`
	err := db.Query(scores, []value.Value{task}, func(row []value.Value) error {
		r.Scores = append(r.Scores, Score{
			row[0].String(), row[1].String(), int(row[2].Real()), row[3].Real(), row[4].Real(), row[5].Real(), row[6].Real(), row[7].Real(),
		})
		return nil
	})
	if err != nil {
		return err
	}
	const classScores = "SELECT split, model, class, pages, precision, recall, f1 FROM {probrel_evaluation_class} WHERE task = ? ORDER BY rowid"
	return db.Query(classScores, []value.Value{task}, func(row []value.Value) error {
		r.ClassScores = append(r.ClassScores, ClassScore{
			row[0].String(), row[1].String(), row[2].String(), row[3].Real(), row[4].Real(), row[5].Real(), row[6].Real(),
		})
		return nil
	})
}
