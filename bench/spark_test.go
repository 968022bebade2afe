//go:build ci

package main

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/bench/standalone"
)

var sparkAll = flag.Bool("spark-all", false, "run more models and error cases on Spark, which takes many minutes")

func newSparkBench(t *testing.T) *harness.Bench {
	t.Helper()
	b, err := harness.New(1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func skipUnlessSparkAll(t *testing.T) {
	t.Helper()
	if !*sparkAll {
		t.Skip("needs -spark-all")
	}
}

func expectAgreementWithSQLite(t *testing.T, b *harness.Bench, cluster *standalone.Cluster, job sparkJob) {
	t.Helper()
	cost, err := job.runAndCompare(t.Context(), b, cluster)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("differs by %.1e; the driver took %v of CPU, and the executors %v\n%s", cost.difference, cost.CPU, cost.executorCPU, cost.Stdout)
}

func TestSparkRecoversFromWorkerLoss(t *testing.T) {
	t.Parallel()
	b, job := newSparkBench(t), writeEdgeCaseCrawl(t)
	cluster, err := standalone.Start(b.NewTempPath("cluster"), 2)
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Stop()
	job.flags, job.settings, job.killsWorker = append(job.flags, "--model", "prm-ru"), smallJobSettings, true
	expectAgreementWithSQLite(t, b, cluster, job)
}

// smallJobSettings disable code generation, and keep even a few rows in several partitions.
var smallJobSettings = []string{"sql.adaptive.enabled=false", "sql.codegen.wholeStage=false", "sql.codegen.factoryMode=NO_CODEGEN"}

func TestSparkModels(t *testing.T) {
	skipUnlessSparkAll(t)
	t.Parallel()
	models := [][]string{
		{"svm", "--multilabel", "--stem", "--task", `it's ${a};\`}, {"auto"}, {"multinomial", "--multilabel", "--stem"}, {"bernoulli"},
		{"knn"}, {"prm-eu"}, {"prm-eu-continuous"}, {"flat-bn"}, {"turtle-croft"},
	}
	b, job := newSparkBench(t), writeEdgeCaseCrawl(t)
	for _, flags := range models {
		t.Run(flags[0], func(t *testing.T) {
			job := job
			job.flags, job.settings = slices.Concat(job.flags, []string{"--model"}, flags), smallJobSettings
			expectAgreementWithSQLite(t, b, standalone.NewLocal(), job)
		})
	}
}

func TestSparkFitsOnASample(t *testing.T) {
	skipUnlessSparkAll(t)
	b, job := newSparkBench(t), writeEdgeCaseCrawl(t)
	job.flags, job.settings = append(job.flags, "--model", "svm", "--sample", "5"), smallJobSettings
	out := b.NewTempPath("results")
	result, err := job.submit(t.Context(), b, standalone.NewLocal(), out, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(result.Stdout), "5 of the 27 others, so they approximate") {
		t.Errorf("the report does not mention the sample:\n%s", result.Stdout)
	}
	actual, _, err := readSparkCells(out)
	if err != nil {
		t.Fatal(err)
	}
	correctCount := 0
	for page := 1; page < edgeCasePageCount; page += 2 {
		if actual[[4]string{"posterior", formatEdgeCaseURL(page), edgeCaseTopics[page%3][0], "default"}] > 0.5 {
			correctCount++
		}
	}
	if correctCount < edgeCasePageCount/3 {
		t.Errorf("only %d of the %d unlabelled pages have their topic", correctCount, edgeCasePageCount/2)
	}
}

func TestSparkFailureChangesNoFiles(t *testing.T) {
	skipUnlessSparkAll(t)
	b := newSparkBench(t)
	for _, testCase := range []struct{ out, rows, expected string }{
		{"results", "url,label,task\na,x,one\nb,y,two\n", "which --task would mix"},
		{"rows.csv", "url,text\na,b\n", "probrel overwrites nothing"},
	} {
		directory := t.TempDir()
		input := filepath.Join(directory, "rows.csv")
		if err := os.WriteFile(input, []byte(testCase.rows), 0o600); err != nil {
			t.Fatal(err)
		}
		job := sparkJob{files: []string{input}, flags: []string{"--task", "both"}, settings: smallJobSettings}
		_, err := job.submit(t.Context(), b, standalone.NewLocal(), filepath.Join(directory, testCase.out), t.TempDir())
		if err == nil || !strings.Contains(err.Error(), testCase.expected) {
			t.Errorf("the error is %v, expected %q", err, testCase.expected)
		}
		remainingFiles, _ := filepath.Glob(filepath.Join(directory, "*"))
		if rows, _ := os.ReadFile(input); !slices.Equal(remainingFiles, []string{input}) || string(rows) != testCase.rows {
			t.Errorf("the directory has %q, and the input %q", remainingFiles, rows)
		}
	}
}

func TestSparkRejectsConflictingIDs(t *testing.T) {
	skipUnlessSparkAll(t)
	b, directory := newSparkBench(t), t.TempDir()
	job := sparkJob{settings: smallJobSettings}
	for _, name := range []string{"train", "test"} {
		path := filepath.Join(directory, name+".csv")
		if err := os.WriteFile(path, []byte("id,text\n1,"+name+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		job.files = append(job.files, path)
	}
	_, err := job.submit(t.Context(), b, standalone.NewLocal(), filepath.Join(directory, "results"), t.TempDir())
	if expected := "the key 1 identifies different pages"; err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("the error is %v, expected %q", err, expected)
	}
}
