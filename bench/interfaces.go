package main

import (
	"os"
	"strings"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func benchmarkInterfaces(b *harness.Bench, args []string) error {
	jobs, err := selectNames([]string{"cora:auto", "webkb:auto", "20news:multinomial", "20news:bernoulli", "20news:svm"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable("job", "interface", "time", "CPU", "peak memory", "ratio to mattn")
	defer table.Print()
	for _, job := range jobs {
		dataset, model, _ := strings.Cut(job, ":")
		classify, err := formatClassifySQL(dataset, model)
		if err != nil {
			return err
		}
		costs, db := map[harness.Interface]harness.Result{}, b.NewTempPath("interfaces.db")
		for _, via := range harness.Interfaces {
			costs[via], err = b.MeasureMedian(func() (harness.Result, error) {
				defer os.Remove(db)
				if err := os.WriteFile(db, nil, 0o600); err != nil {
					return harness.Result{}, err
				}
				return b.RunSQL(via, db, classify, "SELECT url, class, prob FROM classification WHERE NOT labelled")
			})
			if err != nil {
				return err
			}
		}
		for _, via := range harness.Interfaces {
			cost := costs[via]
			table.AddRow(job, via, cost.Wall, cost.CPU, cost.PeakMemory, harness.FormatRatio(cost.Wall, costs[harness.ViaMattn].Wall))
		}
	}
	return nil
}

func formatClassifySQL(dataset, model string) (string, error) {
	e, err := loadExperiment(dataset)
	if err != nil {
		return "", err
	}
	labels, err := harness.FindDataPath(dataset, "train.csv")
	args := []string{host.FormatLiteral(value.Text("model=" + model))}
	for _, file := range append(e.files, labels) {
		args = append(args, host.FormatLiteral(value.Text("file="+file)))
	}
	return "SELECT probrel_classify(" + strings.Join(args, ", ") + ")", err
}
