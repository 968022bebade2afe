package main

import (
	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
)

func newSimilarCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "similar DB CLASS",
		Short: "Rank the unlabelled pages by their similarity to one class",
		Long: `List the unlabelled pages, most like the labelled pages and the keywords of CLASS first.

One labelled class is enough, and classify need not have run.`,
		Example: `  probrel similar site.db recipe --count 20`,
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE:    runSimilar,
	}
	cmd.Flags().Int("count", 0, "the number of pages to list (default all)")
	cmd.Flags().String("among", "", "list only the pages whose url is in this `TABLE` or view")
	addTaskFlags(cmd)
	return cmd
}

func runSimilar(cmd *cobra.Command, args []string) error {
	return withExistingDatabase(args[0], func(db *sqlx.DB) error {
		pages, err := probrel.Similar(cmd.Context(), db, args[1], parseFlags[probrel.SimilarOptions](cmd))
		if err != nil {
			return err
		}
		return printItems(cmd.OutOrStdout(), []string{"url", "score"}, pages, func(page probrel.SimilarPage) []any { return []any{page.URL, page.Score} })
	})
}
