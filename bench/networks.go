package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func benchmarkNetworks(b *harness.Bench, names []string) error {
	directory, err := harness.FindDataPath("bif")
	if err != nil {
		return err
	}
	compressedPaths, err := filepath.Glob(filepath.Join(directory, "*.bif.gz"))
	if err != nil {
		return err
	}
	table := harness.NewTable("network", "probrel_query", "probrel run, with start-up", "pyAgrum", "ratio")
	defer table.Print()
	var logSums [3]float64
	count := 0.0
	for _, path := range compressedPaths {
		name := strings.TrimSuffix(filepath.Base(path), ".bif.gz")
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		times, err := timeNetwork(b, path)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		table.AddRow(name, times[0], times[1], times[2], harness.FormatRatio(times[0], times[2]))
		for i, t := range times {
			logSums[i] += math.Log(float64(t))
		}
		count++
	}
	mean := func(i int) time.Duration { return time.Duration(math.Exp(logSums[i] / count)) }
	table.AddRow("geometric mean", mean(0), mean(1), mean(2), harness.FormatRatio(mean(0), mean(2)))
	return nil
}

// timeNetwork gives probrel and pyAgrum the same uncompressed file, except that the peer renames some states first.
func timeNetwork(b *harness.Bench, compressedPath string) (times [3]time.Duration, err error) {
	const repeatCount = 10
	path := b.NewTempPath("network.bif")
	if err := decompressFile(compressedPath, path); err != nil {
		return times, err
	}
	query := "SELECT probrel_query(" + host.FormatLiteral(value.Text("file="+path)) + ")"
	for i, job := range []func() (harness.Result, error){
		func() (harness.Result, error) {
			result, err := b.RunSQL(harness.ViaMattn, ":memory:", slices.Repeat([]string{query}, repeatCount)...)
			return result.DivideBy(repeatCount), err
		},
		func() (harness.Result, error) { return b.WithSingleRun().RunCLI("run", path, "--format", "csv") },
		func() (harness.Result, error) { return b.WithSingleRun().RunPeer(nil, "networks.py", path) },
	} {
		result, err := b.MeasureMedian(job)
		if err != nil {
			return times, err
		}
		times[i] = result.Wall
	}
	return times, nil
}

func decompressFile(sourcePath, targetPath string) error {
	file, err := os.Open(sourcePath)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return os.WriteFile(targetPath, text, 0o600)
}
