package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/option"
)

// parseFlags returns the options struct T, with each flag that the user set stored in the field of the same option name.
func parseFlags[T any](cmd *cobra.Command, excluded ...string) T {
	return option.Decode[T](formatFlags(cmd, excluded...))
}

// formatFlags returns the flags that the user set as name=value arguments, except --format and excluded.
func formatFlags(cmd *cobra.Command, excluded ...string) []string {
	var args []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name == "format" || slices.Contains(excluded, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if repeated, ok := flag.Value.(pflag.SliceValue); ok {
			values = repeated.GetSlice()
		}
		for _, text := range values {
			args = append(args, flag.Name+"="+text)
		}
	})
	return args
}

func getFlag(cmd *cobra.Command, name string) string { return cmd.Flag(name).Value.String() }

// addInputFlags adds the flags of every command that reads pages, links or labels.
func addInputFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("as", "", "read the rows as `KIND`: pages, links, labels or keywords")
	flags.StringArray("column", nil, "assign a role to a column or a dotted JSON path, as `ROLE=HEADER`; may be repeated")
	flags.String("encoding", "", "the `NAME` of the encoding of tables, HTML and mail that declare none, such as windows-1252")
	flags.StringArray("label-separator", nil, "split a cell into several labels at `TEXT`, or never with none; may be repeated")
}

// addImportFlags adds the flags of every command that imports into a database.
func addImportFlags(cmd *cobra.Command) {
	addInputFlags(cmd)
	flags := cmd.Flags()
	flags.Bool("replace", false, "delete the pages and links that the files do not contain; labels are preserved")
	flags.Bool("update", false, "overwrite pages whose keys were imported from another file")
	flags.String("key-prefix", "", "prepend `TEXT` to every key that is not a URL")
}

// addTaskFlags adds the flags that select the labels, and how to read them and the pages.
func addTaskFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("task", "", "the `NAME` of one of several classifications of the same pages")
	flags.Bool("multilabel", false, "decide each class independently, so that a page may have several")
	flags.Bool("stem", false, "count English words by their stems")
}

// addModelOptionFlags adds the flags, other than --model, of every command that runs a model.
func addModelOptionFlags(cmd *cobra.Command) {
	addTaskFlags(cmd)
	flags := cmd.Flags()
	for _, declared := range model.ListOptions() {
		if declared.IsBool {
			flags.Bool(declared.Name, false, declared.Usage)
		} else {
			flags.String(declared.Name, "", declared.Usage)
		}
	}
}

// addModelFlags adds --model, with defaultUsage as the description of its default, and the model's options.
func addModelFlags(cmd *cobra.Command, defaultUsage string) {
	cmd.Flags().String("model", "", "the model's `NAME`: "+strings.Join(model.ListNames(), ", ")+", or a .pdl file (default: "+defaultUsage+")")
	addModelOptionFlags(cmd)
}
