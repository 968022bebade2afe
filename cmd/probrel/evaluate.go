package main

import (
	"io"
	"math"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/evaluation"
)

func newEvaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate DB",
		Short: "Test models on held-out labels",
		Long: `Test models on held-out labels. The labels and the last classification are not changed.

The results are stored in probrel_evaluation, probrel_evaluation_class and probrel_evaluation_page.`,
		Example: `  probrel evaluate site.db --model auto --model multinomial --report out.html
  probrel evaluate site.db --leave-out site --per-class
  probrel evaluate site.db --test test.csv --model "multinomial smoothing=0.1"`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: runEvaluate,
	}
	flags := cmd.Flags()
	flags.StringArray("model", nil, "a model's `NAME`, optionally followed by name=value options; may be repeated (default "+model.Default+")")
	flags.StringArray("split", nil, "the `METHOD` of holding out labels: "+strings.Join(evaluation.Splits, ", ")+"; may be repeated (default k-fold)")
	flags.StringArray("leave-out", nil, "test on each value of a `COLUMN` of the pages in turn")
	flags.String("test", "", "test on the labels in `FILE`, which are not stored")
	flags.String("encoding", "", "the `NAME` of the test file's encoding, if it is not UTF-8")
	flags.StringArray("column", nil, "assign a role to a column of the test file, as `ROLE=HEADER`; may be repeated")
	flags.StringArray("label-separator", nil, "split a cell of the test file into several labels at `TEXT`, or never with none; may be repeated")
	flags.String("among", "", "cover only the pages whose url, or the rows of a target whose id, is in this `TABLE` or view")
	flags.Int("folds", 5, "the number of folds of k-fold")
	flags.Int("runs", 3, "the number of random splits to average")
	flags.Int("seed", 1, "the seed of the random splits")
	flags.Bool("per-class", false, "print a row for each class")
	flags.String("report", "", "write a self-contained HTML report to `FILE`")
	addTargetFlags(cmd)
	addModelOptionFlags(cmd)
	return cmd
}

func runEvaluate(cmd *cobra.Command, args []string) error {
	return withExistingDatabase(args[0], func(db *sqlx.DB) error {
		result, err := probrel.Evaluate(cmd.Context(), db, parseFlags[probrel.EvaluateOptions](cmd, "per-class"))
		if err != nil {
			return err
		}
		if getFlag(cmd, "per-class") == "true" {
			err = printClassScores(cmd.OutOrStdout(), result.ClassScores)
		} else {
			err = printScores(cmd.OutOrStdout(), result.Scores)
		}
		if err != nil {
			return err
		}
		return printLine(cmd.ErrOrStderr(), result.Report)
	})
}

func printScores(out io.Writer, scores []probrel.Score) error {
	columns := []string{"split", "model", "pages", "accuracy", "micro_f1", "macro_f1", "log_loss", "calibration_error"}
	return printItems(out, columns, scores, func(s probrel.Score) []any {
		return appendMetrics([]any{s.Split, s.Model, s.PageCount}, s.Accuracy, s.MicroF1, s.MacroF1, s.LogLoss, s.CalibrationError)
	})
}

func printClassScores(out io.Writer, scores []probrel.ClassScore) error {
	return printItems(out, []string{"split", "model", "class", "pages", "precision", "recall", "f1"}, scores, func(s probrel.ClassScore) []any {
		if outputFormat == tableFormat {
			s.PageCount = math.Round(s.PageCount)
		}
		return appendMetrics([]any{s.Split, s.Model, s.Class, s.PageCount}, s.Precision, s.Recall, s.F1)
	})
}

// appendMetrics rounds metrics in table output only.
func appendMetrics(row []any, metrics ...float64) []any {
	for _, metric := range metrics {
		if outputFormat == tableFormat {
			row = append(row, roundNullable(&metric, 4))
		} else {
			row = append(row, metric)
		}
	}
	return row
}
