package main

import (
	"fmt"
	"runtime"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel/internal/labelling"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/progress"
)

func newLabelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "label DB",
		Short: "Label pages or rows in a browser",
		Long: `Serve a page on 127.0.0.1 for labelling the pages of a crawl, or the rows of a target, and print its URL.

Each label is committed at once. The model is refitted in the background, and chooses what to label next.
Stop with Ctrl-C, and then run classify to update the results.`,
		Example: `  probrel label site.db
  probrel label shop.db --target ticket.team`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: runLabel,
	}
	cmd.Flags().Int("port", 0, "the TCP `PORT` to listen on (default: a free one)")
	addTaskFlags(cmd)
	addTargetFlags(cmd)
	return cmd
}

func runLabel(cmd *cobra.Command, args []string) error {
	if err := withExistingDatabase(args[0], func(*sqlx.DB) error { return nil }); err != nil {
		return err
	}
	// With a spare processor, a request does not wait for the Go scheduler to preempt a worker of the refit.
	runtime.GOMAXPROCS(parallel.WorkerCount() + 1)
	progress.Watch(func(string, int64, int64) {})
	return labelling.Serve(cmd.Context(), openDriver, args[0], parseFlags[labelling.Options](cmd), func(url string) {
		fmt.Fprintln(cmd.OutOrStdout(), url)
		fmt.Fprintln(cmd.ErrOrStderr(), "open that URL in a browser; when you are done, stop with Ctrl-C and run classify")
	})
}
