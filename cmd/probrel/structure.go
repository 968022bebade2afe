package main

import (
	"io"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
)

func newStructureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "structure DB --target TABLE.COLUMN",
		Short: "Print the parents of a target column as a .prm file",
		Long: `Print the parents of a target column as a .prm file, to edit and pass to classify as --model.

They are those of the stored model or, if there is none, those that a search finds.`,
		Example: `  probrel structure shop.db --target ticket.team > parents.prm`,
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE:    runStructure,
	}
	addTargetFlags(cmd)
	_ = cmd.MarkFlagRequired("target") // The flag exists.
	return cmd
}

func runStructure(cmd *cobra.Command, args []string) error {
	return withExistingDatabase(args[0], func(db *sqlx.DB) error {
		text, err := probrel.Structure(cmd.Context(), db, parseFlags[probrel.StructureOptions](cmd))
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), text)
		}
		return err
	})
}

func addTargetFlags(cmd *cobra.Command) {
	cmd.Flags().String("target", "", "the `TABLE.COLUMN` to classify in place of a crawl; its filled cells are the labels")
	cmd.Flags().StringArray("exclude", nil, "a `TABLE.COLUMN`, or a table, that is not evidence; may be repeated")
}
