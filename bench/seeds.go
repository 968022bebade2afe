package main

import (
	"encoding/csv"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/probrel/probrel/bench/harness"
)

// seedingProtocols return a fraction, measured on the test pages.
var seedingProtocols = map[string]func(b *harness.Bench) (float64, error){
	"novelty": measureNewsgroupNovelty, "out-of-scope": measureOutOfScopeNovelty, "similar": measureSimilar, "keywords": measureKeywords,
}

// benchmarkSeeds takes the arguments [PROTOCOL...].
func benchmarkSeeds(b *harness.Bench, args []string) error {
	names, err := selectNames(slices.Sorted(maps.Keys(seedingProtocols)), args)
	if err != nil {
		return err
	}
	table := harness.NewTable("protocol", "score")
	defer table.Print()
	for _, name := range names {
		score, err := seedingProtocols[name](b)
		if err != nil {
			return err
		}
		table.AddRow(name, harness.FormatPercent(score))
	}
	return nil
}

// runOnDataset runs command on a new database with the pages of dataset and files, and returns the database's path.
func runOnDataset(b *harness.Bench, command, dataset string, files ...string) (string, error) {
	pages, err := harness.FindDataPath(dataset, "pages.csv.gz")
	if err != nil {
		return "", err
	}
	db := b.NewTempPath(dataset + ".db")
	_, err = b.RunCLI(append([]string{command, db, pages}, files...)...)
	return db, err
}

// readFirstLabels returns the first labelCount rows of each class in the training labels of 20 Newsgroups, and the test labels.
func readFirstLabels(labelCount int) (labelsByClass map[string]labelling, test labelling, err error) {
	rows, err := readDataRows("20news", "train.csv")
	if err != nil {
		return nil, nil, err
	}
	labelsByClass = map[string]labelling{}
	for _, row := range rows {
		if labelsByClass[row[1]] == nil {
			labelsByClass[row[1]] = labelling{}
		}
		if len(labelsByClass[row[1]]) < labelCount {
			labelsByClass[row[1]][row[0]] = []string{row[1]}
		}
	}
	test, err = readLabelling("20news", "test.csv")
	return labelsByClass, test, err
}

// measureNewsgroupNovelty leaves every fourth class unlabelled, and gives the others their first 50 labels.
func measureNewsgroupNovelty(b *harness.Bench) (float64, error) {
	labelsByClass, test, err := readFirstLabels(50)
	if err != nil {
		return 0, err
	}
	train, isNovelClass := labelling{}, map[string]bool{}
	for i, class := range slices.Sorted(maps.Keys(labelsByClass)) {
		isNovelClass[class] = i%4 == 3
		if !isNovelClass[class] {
			maps.Copy(train, labelsByClass[class])
		}
	}
	file, err := train.writeCSV(b)
	if err != nil {
		return 0, err
	}
	known, novel := test.partition(func(url string) bool { return isNovelClass[test[url][0]] })
	return measureNoveltyAUC(b, "20news", file, known, novel)
}

func measureOutOfScopeNovelty(b *harness.Bench) (float64, error) {
	file, err := harness.FindDataPath("clinc150", "train.csv")
	if err != nil {
		return 0, err
	}
	known, err := readLabelling("clinc150", "test.csv")
	if err != nil {
		return 0, err
	}
	rows, err := readDataRows("clinc150", "out-of-scope.csv")
	if err != nil {
		return 0, err
	}
	novel := labelling{}
	for _, row := range rows {
		novel[row[0]] = []string{"out of scope"}
	}
	return measureNoveltyAUC(b, "clinc150", file, known, novel)
}

// measureNoveltyAUC returns the probability that a page of novel has a higher novelty than a page of known.
func measureNoveltyAUC(b *harness.Bench, dataset, labelFile string, known, novel labelling) (float64, error) {
	db, err := runOnDataset(b, "classify", dataset, labelFile)
	if err != nil {
		return 0, err
	}
	return computeAUC(b, db, "SELECT url, score FROM probrel_novelty", known, novel)
}

// measureSimilar returns the mean average precision of similar, with the first 10 labels of one class at a time.
func measureSimilar(b *harness.Bench) (float64, error) {
	labelsByClass, test, err := readFirstLabels(10)
	if err != nil {
		return 0, err
	}
	var db string
	var averagePrecisions []float64
	for class, labels := range labelsByClass {
		file, err := labels.writeCSV(b)
		if err == nil && db == "" {
			db, err = runOnDataset(b, "import", "20news", file)
		}
		if err != nil {
			return 0, err
		}
		if _, err := b.RunCLI("import", db, file, "--task", class); err != nil {
			return 0, err
		}
		result, err := b.RunCLI("similar", db, class, "--task", class, "--format", "csv")
		if err != nil {
			return 0, err
		}
		rows, err := csv.NewReader(strings.NewReader(string(result.Stdout))).ReadAll()
		if err != nil {
			return 0, err
		}
		var precisions []float64
		for i, row := range slices.DeleteFunc(rows, func(row []string) bool { return test[row[0]] == nil }) {
			if test[row[0]][0] == class {
				precisions = append(precisions, float64(len(precisions)+1)/float64(i+1))
			}
		}
		averagePrecisions = append(averagePrecisions, stat.Mean(precisions, nil))
	}
	return stat.Mean(averagePrecisions, nil), nil
}

func measureKeywords(b *harness.Bench) (float64, error) {
	file, err := harness.FindDataPath("20news", "keywords.csv")
	if err != nil {
		return 0, err
	}
	test, err := readLabelling("20news", "test.csv")
	if err != nil {
		return 0, err
	}
	db, err := runOnDataset(b, "classify", "20news", file)
	if err != nil {
		return 0, err
	}
	rows, err := b.Query(db, "SELECT url, class FROM classification")
	return test.computeScores(parseLabelling(rows)).Accuracy, err
}
