// Probrel classifies linked pages, and answers probabilistic queries, in a SQLite database.
//
// Each command is a file that converts flags to the options of package probrel, and prints the result.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/sqlfuncs"
)

// interruptedStatus is the conventional exit status after SIGINT.
const interruptedStatus = 130

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "probrel",
		Short: "Classify linked pages or the rows of any table, and reason with probabilities, in SQLite",
		Example: `  probrel classify site.db pages.csv labels.csv
  probrel sql site.db "SELECT url, class, prob FROM classification WHERE NOT labelled"`,
		Version:       sqlfuncs.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().Var(&outputFormat, "format", "output format of rows: table, csv or json")
	root.PersistentFlags().String("prefix", "", "prepend `PREFIX` to the names of the tables and views that probrel creates")
	root.SetFlagErrorFunc(newUsageError)
	root.AddCommand(
		newImportCommand(),
		newIndexCommand(),
		newClassifyCommand(),
		newLabelCommand(),
		newSuggestCommand(),
		newSimilarCommand(),
		newExplainCommand(),
		newEvaluateCommand(),
		newStructureCommand(),
		newStatusCommand(),
		newSQLCommand(),
		newRunCommand(),
		newCompileCommand(),
		newSparkCommand(),
		newSparkWorkerCommand(),
	)
	return root
}

func main() { os.Exit(executeCommand()) }

// executeCommand returns the exit status.
func executeCommand() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C terminates the process immediately.
	memory.PaceCollector()
	watchProgress()
	err := newRootCommand().ExecuteContext(ctx)
	clearProgress()
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "probrel: interrupted; any unfinished write was rolled back")
		return interruptedStatus
	default:
		fmt.Fprintln(os.Stderr, "probrel:", formatError(err))
		return 1
	}
}

func newUsageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nsee `%s --help`", err, cmd.UseLine(), cmd.CommandPath())
}

// withUsage adds the command's usage to the error that validate returns.
func withUsage(validate cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := validate(cmd, args); err != nil {
			return newUsageError(cmd, err)
		}
		return nil
	}
}
