package main

import (
	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
)

func newIndexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index DB",
		Short: "Index the pages and links that other tools wrote, without classifying",
		Long: `Index the pages and links that other tools wrote, without classifying.

import and classify do this automatically. In a new database, it creates the empty tables.`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: runIndex,
	}
	cmd.Flags().Bool("rebuild", false, "discard the index, and index every page again")
	return cmd
}

func runIndex(cmd *cobra.Command, args []string) error {
	return withDatabase(args[0], func(db *sqlx.DB) error {
		result, err := probrel.Index(cmd.Context(), db, parseFlags[probrel.IndexOptions](cmd))
		if err != nil {
			return err
		}
		return printLine(cmd.OutOrStdout(), result.Report)
	})
}
