package main

import (
	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/classifier/model"
)

func newClassifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "classify DB [FILE...]",
		Short: "Import the files, learn from the labels, and classify the other pages, or the rows of a --target",
		Long: `Import the files, learn from the labels, and classify the other pages, in one transaction.

The view classification then has each page's class, and posterior its full distribution.
Only the pages that changed since the last run are indexed again.

With --target, fill in a column of any table from its other columns and its related rows instead.`,
		Example: `  probrel classify site.db pages.csv labels.csv
  probrel classify site.db --task topic --model multinomial --stem
  probrel classify shop.db --target ticket.team`,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: runClassify,
	}
	addModelFlags(cmd, "the task's previous model, or "+model.Default)
	cmd.Flags().Bool("reset", false, "discard the task's stored model and options")
	addTargetFlags(cmd)
	cmd.Flags().String("among", "", "cover only the pages whose url, or the rows of a target whose id, is in this `TABLE` or view")
	cmd.Flags().Bool("skip-training", false, "apply the stored model to new and changed pages, or to the current rows of a target")
	addImportFlags(cmd)
	return cmd
}

func runClassify(cmd *cobra.Command, args []string) error {
	options := parseFlags[probrel.ClassifyOptions](cmd)
	options.Files = args[1:]
	open := withDatabase
	if len(options.Files) == 0 {
		open = withExistingDatabase
	}
	return open(args[0], func(db *sqlx.DB) error {
		result, err := probrel.Classify(cmd.Context(), db, options)
		if err != nil {
			return err
		}
		return printLine(cmd.OutOrStdout(), result.Report)
	})
}
