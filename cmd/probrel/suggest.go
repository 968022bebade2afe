package main

import (
	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/classifier/suggest"
)

func newSuggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest DB",
		Short: "List the pages to label next, as a file to fill in",
		Long: `List the pages to label next, as a url,label file to fill in and import.

Until two classes have a label, these are diverse pages. After that most are pages on which the
default model is uncertain. Some resemble no labelled page, and some are a random sample, from which
evaluate estimates the accuracy. Several small batches improve it more than one large batch.`,
		Example: `  probrel suggest site.db > to-label.csv
  probrel classify site.db to-label.csv`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: runSuggest,
	}
	flags := cmd.Flags()
	flags.Int("count", suggest.DefaultCount, "the number of pages to list")
	flags.String("among", "", "list only the pages whose url, or the rows of a target whose id, is in this `TABLE` or view")
	flags.Bool("details", false, "add each page's title, an excerpt and its predicted class, which an import ignores")
	addTaskFlags(cmd)
	addTargetFlags(cmd)
	return cmd
}

func runSuggest(cmd *cobra.Command, args []string) error {
	if !cmd.Flags().Changed("format") {
		outputFormat = csvFormat
	}
	return withExistingDatabase(args[0], func(db *sqlx.DB) error {
		options, columns := parseFlags[probrel.SuggestOptions](cmd), []string{"url", "label"}
		if options.Target != "" {
			columns[0] = "id"
		}
		if options.Details {
			columns = append(columns, "title", "excerpt", "predicted")
		}
		suggestions, err := probrel.Suggest(cmd.Context(), db, options)
		if err != nil {
			return err
		}
		return printItems(cmd.OutOrStdout(), columns, suggestions, func(suggestion probrel.Suggestion) []any {
			return []any{suggestion.URL, "", suggestion.Title, suggestion.Excerpt, suggestion.Predicted}[:len(columns)]
		})
	})
}
