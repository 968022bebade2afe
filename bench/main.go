// Command bench measures probrel and its peers. README.md describes how to run it, and subcommands.go lists the benchmarks.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/probrel/probrel/bench/harness"
)

func main() {
	runCount := flag.Int("runs", 3, "the number of runs of each timing; the median is reported")
	flag.Usage = printUsage
	flag.Parse()
	index := slices.IndexFunc(subcommands, func(s subcommand) bool { return s.name == flag.Arg(0) })
	if index < 0 && flag.Arg(0) != "all" || *runCount < 1 {
		printUsage()
		os.Exit(2)
	}
	run := runAllSubcommands
	if index >= 0 {
		run = subcommands[index].run
	}
	b, err := harness.New(*runCount)
	if err == nil {
		err = run(b, flag.Args()[1:])
		b.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runAllSubcommands(b *harness.Bench, _ []string) error {
	var failures []error
	for _, s := range subcommands {
		fmt.Printf("## %s: %s\n\n", s.name, s.summary)
		if err := s.run(b, nil); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return errors.Join(failures...)
}

func printUsage() {
	fmt.Fprintf(os.Stderr, "usage: go run . [-runs N] SUBCOMMAND [ARG...]\n\n  %-12s every subcommand below\n", "all")
	for _, s := range subcommands {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", s.name, s.summary)
	}
	fmt.Fprintln(os.Stderr)
	flag.PrintDefaults()
}
