package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/bench/standalone"
)

// killedRun repeats multinomial, and kills a worker during the run. It is last, because the worker is not restarted.
const killedRun = "killed"

func benchmarkSpark(b *harness.Bench, args []string) error {
	names, err := selectNames([]string{"multinomial", "prm-ru", "auto", killedRun}, args)
	if err != nil {
		return err
	}
	webkb, err := harness.FindDataPath("webkb")
	if err != nil {
		return err
	}
	// A signal cancels the current run instead of terminating the process, so that the cluster is stopped.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster, err := standalone.Start(b.NewTempPath("cluster"), 2)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	table := harness.NewTable("run", "pages", "largest difference", "time", "driver CPU", "executor CPU", "of that in tasks", "shuffled", "written", "tasks lost")
	defer table.Print()
	var failures []error
	for _, name := range names {
		job := sparkJob{files: []string{filepath.Join(webkb, "pages.csv.gz"), filepath.Join(webkb, "train.csv")}, flags: []string{"--model", name}}
		if name == killedRun {
			job.flags[1], job.killsWorker = "multinomial", true
		}
		cost, err := job.runAndCompare(ctx, b, cluster)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
		if cost.pageCount == 0 {
			break
		}
		fmt.Fprintf(os.Stderr, "%s", cost.Stdout)
		table.AddRow(name, cost.pageCount, fmt.Sprintf("%.1e", cost.difference), cost.Wall, cost.CPU, cost.executorCPU, cost.TaskCPU,
			formatMegabytes(cost.ShuffledBytes), formatMegabytes(cost.WrittenBytes), cost.LostTaskCount)
	}
	return errors.Join(failures...)
}

func formatMegabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

// sparkJob is a classification that is run both on Spark and in SQLite.
type sparkJob struct {
	files, flags []string
	// sqliteFiles replaces files for SQLite, if it cannot read those.
	sqliteFiles []string
	// settings are Spark's, as name=value without "spark.".
	settings    []string
	killsWorker bool
}

type sparkCost struct {
	harness.Result
	standalone.Events
	executorCPU time.Duration
	pageCount   int
	difference  float64
}

// runAndCompare returns an error unless the results of Spark and SQLite agree.
func (j sparkJob) runAndCompare(ctx context.Context, b *harness.Bench, cluster *standalone.Cluster) (cost sparkCost, err error) {
	outputDirectory, eventDirectory := b.NewTempPath("results"), b.NewTempPath("events")
	if err := os.Mkdir(eventDirectory, 0o700); err != nil {
		return cost, err
	}
	before, err := cluster.ReadExecutorCPU()
	if err != nil {
		return cost, err
	}
	jobCtx, cancel := context.WithCancel(ctx)
	killed := make(chan error, 1)
	go func() { killed <- j.killWorkerDuringShuffle(jobCtx, cluster, eventDirectory) }()
	cost.Result, err = j.submit(ctx, b, cluster, outputDirectory, eventDirectory)
	cancel()
	if err := errors.Join(err, <-killed); err != nil {
		return cost, err
	}
	cost.Events = standalone.ReadEvents(eventDirectory)
	if j.killsWorker && cost.RemovedExecutorCount == 0 {
		return cost, errors.New("the killed worker had no executor, so the run does not test recovery")
	}
	if after, err := cluster.ReadExecutorCPU(); err != nil {
		return cost, err
	} else if !j.killsWorker {
		cost.executorCPU = after - before
	}
	cost.pageCount, cost.difference, err = j.compare(b, outputDirectory)
	return cost, err
}

func (j sparkJob) submit(ctx context.Context, b *harness.Bench, cluster *standalone.Cluster, outputDirectory, eventDirectory string) (harness.Result, error) {
	cli, err := b.BuildCLI()
	if err != nil {
		return harness.Result{}, err
	}
	args := slices.Concat([]string{"spark", outputDirectory}, j.files, j.flags, []string{"--"}, cluster.FormatSubmitOptions(eventDirectory, j.settings))
	command := exec.CommandContext(ctx, cli, args...)
	command.Env = standalone.GetEnvironment()
	return harness.Measure(command)
}

// killWorkerDuringShuffle kills a worker while the link strengths are computed, which is the largest shuffle.
func (j sparkJob) killWorkerDuringShuffle(jobCtx context.Context, cluster *standalone.Cluster, eventDirectory string) error {
	for j.killsWorker && jobCtx.Err() == nil {
		if standalone.ReadEvents(eventDirectory).HasShuffled["weighted_link"] {
			return cluster.KillWorker(0)
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}
