package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/probrel/probrel/bench/harness"
)

// networkScore is the output of peers/learning.py.
type networkScore struct {
	LogLikelihood, CPUSeconds float64
	Arcs                      int
}

func benchmarkLearning(b *harness.Bench, _ []string) error {
	compressedPath, err := harness.FindDataPath("bif", "alarm.bif.gz")
	if err != nil {
		return err
	}
	directory := b.NewTempPath("alarm")
	if err := os.Mkdir(directory, 0o700); err != nil {
		return err
	}
	if err := decompressFile(compressedPath, filepath.Join(directory, "network.bif")); err != nil {
		return err
	}
	var truth networkScore
	if _, err := b.RunPeer(&truth, "learning.py", "sample", directory); err != nil {
		return err
	}
	table := harness.NewTable("task", "learner", "held-out log-likelihood", "arcs", "time", "CPU")
	defer table.Print()
	table.AddRow("", "the true network", fmt.Sprintf("%.3f", truth.LogLikelihood), truth.Arcs, "", "")
	for _, task := range []struct{ name, samples string }{{"em", "incomplete.db"}, {"search", "complete.db"}} {
		scores, costs, err := compareLearning(b.WithSingleRun(), directory, task.name, filepath.Join(directory, task.samples))
		if err != nil {
			return fmt.Errorf("%s: %w", task.name, err)
		}
		for i, learner := range []string{"probrel", "pyAgrum"} {
			table.AddRow(task.name, learner, fmt.Sprintf("%.3f", scores[i].LogLikelihood), scores[i].Arcs, costs[i].Wall, costs[i].CPU)
		}
	}
	return nil
}

// compareLearning runs task in probrel and then in pyAgrum. pyAgrum scores both networks, probrel's from its BIF export.
func compareLearning(b *harness.Bench, directory, task, db string) (scores [2]networkScore, costs []harness.Result, err error) {
	model := filepath.Join(directory, task+".prm")
	costs, err = b.MeasureMedians(
		func() (harness.Result, error) { return b.RunCLI("run", model, "--db", db) },
		func() (harness.Result, error) {
			result, err := b.RunPeer(&scores[1], "learning.py", task, directory)
			result.CPU = time.Duration(scores[1].CPUSeconds * float64(time.Second))
			return result, err
		})
	if err != nil {
		return scores, nil, err
	}
	exported, err := b.RunCLI("compile", model, "--db", db, "--dialect", "bif")
	if err != nil {
		return scores, nil, err
	}
	path := filepath.Join(directory, task+".bif")
	if err := os.WriteFile(path, exported.Stdout, 0o600); err != nil {
		return scores, nil, err
	}
	_, err = b.RunPeer(&scores[0], "learning.py", "score", directory, path)
	return scores, costs, err
}
