package main

import (
	"fmt"

	"github.com/probrel/probrel/bench/harness"
)

func benchmarkAccuracy(b *harness.Bench, args []string) error {
	datasets, err := selectNames([]string{"webkb", "universities", "wcxb", "cora", "citeseer", "texas", "chameleon", "tolokers", "20news", "reuters"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "tool", "accuracy", "micro F1", "macro F1", "time", "peak memory")
	defer table.Print()
	for _, dataset := range datasets {
		if dataset == "tolokers" {
			auc, err := measureTolokersAUC(b)
			if err != nil {
				return err
			}
			table.AddRow(dataset, "probrel", "AUC "+harness.FormatPercent(auc))
			continue
		}
		e, err := loadExperiment(dataset)
		if err != nil {
			return err
		}
		tools := []classifier{newProbrelClassifier(b), newScikitLearnClassifier(b, "svm")}
		if dataset == "reuters" {
			tools = []classifier{newProbrelClassifier(b, "--multilabel"), newScikitLearnClassifier(b, "multilabel")}
		}
		for i, name := range []string{"probrel", "scikit-learn"} {
			scores, cost, err := e.evaluate(b, tools[i])
			if err != nil {
				return err
			}
			table.AddRow(dataset, name, harness.FormatPercent(scores.Accuracy), harness.FormatPercent(scores.MicroF1), harness.FormatPercent(scores.MacroF1), cost.Wall, cost.PeakMemory)
		}
	}
	return nil
}

func loadExperiment(dataset string) (experiment, error) {
	switch dataset {
	case "universities":
		return loadUniversitiesExperiment()
	case "texas", "chameleon":
		var prefixes []string
		for i := range 10 {
			prefixes = append(prefixes, fmt.Sprint(i, "-"))
		}
		return loadPredefinedSplits(dataset, prefixes...)
	}
	return loadPredefinedSplits(dataset, "")
}

// loadUniversitiesExperiment is leave-one-out cross-validation over the four universities of WebKB.
func loadUniversitiesExperiment() (experiment, error) {
	e, err := loadPredefinedSplits("webkb")
	if err != nil {
		return e, err
	}
	labels, err := readLabelling("webkb", "train.csv", "test.csv")
	if err != nil {
		return e, err
	}
	sites, err := readLabelling("webkb", "pages.csv.gz")
	if err != nil {
		return e, err
	}
	var folds []fold
	for _, site := range []string{"cornell", "texas", "washington", "wisconsin"} {
		train, test := labels.partition(func(url string) bool { return sites[url][0] == site })
		folds = append(folds, fold{train, test})
	}
	e.runs = [][]fold{folds}
	return e, nil
}
