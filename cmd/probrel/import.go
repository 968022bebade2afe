package main

import (
	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import DB FILE...",
		Short: "Load pages, links, labels or keywords, detected from their columns",
		Long: `Load pages, links, labels or keywords, in one transaction.

A FILE is CSV, TSV, JSON, JSON Lines, .xlsx, Parquet, fastText, an edge list, WARC, WACZ, WET, mbox, or a
directory, tar or zip file of HTML, Markdown or mail. It may be gzipped, and - is standard input.

The simplest headers are url,label,html or url,label,text for pages, origin,destination for links,
url,label for labels, and class,keywords for keywords.`,
		Example: `  probrel import site.db pages.csv.gz labels.csv
  probrel import site.db export.csv --column url=Page --column label=Section
  probrel import roads.db roads.csv --table road`,
		Args: withUsage(cobra.MinimumNArgs(2)),
		RunE: runImport,
	}
	addImportFlags(cmd)
	cmd.Flags().String("task", "", "the `NAME` of the classification that the labels belong to")
	cmd.Flags().String("table", "", "load the files into the ordinary table `NAME`, for rules")
	return cmd
}

func runImport(cmd *cobra.Command, args []string) error {
	options := parseFlags[probrel.ImportOptions](cmd)
	options.Files = args[1:]
	return withDatabase(args[0], func(db *sqlx.DB) error {
		result, err := probrel.Import(cmd.Context(), db, options)
		if err != nil {
			return err
		}
		return printLine(cmd.OutOrStdout(), result.Report)
	})
}
