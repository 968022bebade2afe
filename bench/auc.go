package main

import (
	"strconv"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/probrel/probrel/bench/harness"
)

// computeAUC returns the area under the ROC curve of scoresSQL, which selects the columns url and score.
func computeAUC(b *harness.Bench, db, scoresSQL string, negatives, positives labelling) (float64, error) {
	rows, err := b.Query(db, "SELECT url, rank() OVER (ORDER BY score) FROM ("+scoresSQL+") ORDER BY score")
	if err != nil {
		return 0, err
	}
	var ranks []float64
	var isPositive []bool
	for _, row := range rows {
		rank, err := strconv.ParseFloat(row[1], 64)
		if err != nil {
			return 0, err
		}
		if negatives[row[0]] != nil || positives[row[0]] != nil {
			ranks, isPositive = append(ranks, rank), append(isPositive, positives[row[0]] != nil)
		}
	}
	truePositiveRates, falsePositiveRates, _ := stat.ROC(nil, ranks, isPositive, nil)
	return integrate.Trapezoidal(falsePositiveRates, truePositiveRates), nil
}

// measureTolokersAUC returns the AUC of the class c1 on a graph whose nodes have columns and no text.
func measureTolokersAUC(b *harness.Bench) (float64, error) {
	e, err := loadPredefinedSplits("tolokers", "")
	if err != nil {
		return 0, err
	}
	split := e.runs[0][0]
	labels, err := split.train.writeCSV(b)
	if err != nil {
		return 0, err
	}
	db, err := runOnDataset(b, "classify", "tolokers", e.files[1], labels)
	if err != nil {
		return 0, err
	}
	negatives, positives := split.test.partition(func(url string) bool { return split.test[url][0] == "c1" })
	return computeAUC(b, db, "SELECT url, prob AS score FROM posterior WHERE class = 'c1'", negatives, positives)
}
