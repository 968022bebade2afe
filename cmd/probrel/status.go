package main

import (
	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
)

func newStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status DB",
		Short: "Show what is loaded, what is installed and what is out of date",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE:  runStatus,
	}
}

func runStatus(cmd *cobra.Command, args []string) error {
	return withExistingDatabase(args[0], func(db *sqlx.DB) error {
		result, err := probrel.Status(cmd.Context(), db, parseFlags[probrel.StatusOptions](cmd))
		if err != nil {
			return err
		}
		return printItems(cmd.OutOrStdout(), []string{"item", "subject", "value"}, result.Items, func(item probrel.StatusItem) []any {
			return []any{item.Item, item.Subject, item.Value}
		})
	})
}
