package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/spark"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/schema"
)

func newSparkCommand() *cobra.Command {
	var request spark.Request
	cmd := &cobra.Command{
		Use:   "spark DIRECTORY FILE... [-- SPARK-SUBMIT-OPTION...]",
		Short: "Classify on Apache Spark, and write the results to the cluster",
		Long: `Classify on Apache Spark, and write the results to the cluster atomically.

DIRECTORY must not exist. It receives document, link, posterior and classification, as Parquet.
A FILE is Parquet, any file that import reads, or a directory or glob pattern of such files.
Both are paths on the cluster. The job runs through spark-submit, from SPARK_HOME or the PATH.`,
		Example: `  probrel spark results pages.parquet labels.csv
  probrel spark hdfs:///out/topics hdfs:///crawl hdfs:///labels.csv --model multinomial -- --master yarn`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dashIndex := cmd.ArgsLenAtDash(); dashIndex >= 0 {
				args, request.Submit = args[:dashIndex], args[dashIndex:]
			}
			if err := withUsage(cobra.MinimumNArgs(2))(cmd, args); err != nil {
				return err
			}
			request.OutputDirectory, request.Paths, request.Options = args[0], args[1:], formatFlags(cmd, "sample", "worker", "log")
			return runOnSpark(cmd, request)
		},
	}
	addModelFlags(cmd, model.Default)
	addInputFlags(cmd)
	flags := cmd.Flags()
	flags.IntVar(&request.Sample, "sample", 100_000, "fit auto and svm on the labelled pages and at most `N` others")
	flags.StringVar(&request.Worker, "worker", "", "the probrel `BINARY` for the workers, if this one cannot run there")
	flags.StringVar(&request.Log, "log", "", "append Spark's output to `FILE`")
	return cmd
}

func newSparkWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use: spark.WorkerCommand + " STEP", Hidden: true, Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return spark.RunWorker(cmd.Context(), args[0], cmd.Root().Version, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

// runOnSpark has no SQL function, because a user's SQL must not be able to start a process.
func runOnSpark(cmd *cobra.Command, request spark.Request) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	request.Worker, request.Version = cmp.Or(request.Worker, executable), cmd.Root().Version
	var report string
	err = withScratchConnection(cmd, func(conn host.Conn) error {
		return conn.Atomically(func() error {
			scratch, err := schema.Ensure(conn, schema.Location{})
			if err == nil {
				report, err = spark.Run(cmd.Context(), scratch, request)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	return printLine(cmd.OutOrStdout(), report)
}

// withScratchConnection calls run on a temporary database.
func withScratchConnection(cmd *cobra.Command, run func(conn host.Conn) error) error {
	directory, err := os.MkdirTemp("", "probrel")
	if err != nil {
		return fmt.Errorf("creating a scratch database: %w", err)
	}
	err = withDatabase(filepath.Join(directory, "scratch.db"), func(db *sqlx.DB) error { return callback.Run(cmd.Context(), db, run) })
	return errors.Join(err, os.RemoveAll(directory))
}
