package main

import (
	"slices"
	"strconv"

	"github.com/probrel/probrel/bench/harness"
)

var (
	enronSplits = []string{"global-random", "class-random", "global-chronological", "class-chronological"}
	enronModels = []string{"multinomial stop=true", "turtle-croft stop=true", "auto"}

	// publishedBayes is the paper's micro and macro F1 for Naive Bayes, for each of enronSplits.
	publishedBayes = map[string][]f1Pair{
		"beck-s":     {{.502, .464}, {.538, .510}, {.232, .204}, {.409, .411}},
		"farmer-d":   {{.793, .617}, {.798, .617}, {.571, .454}, {.628, .394}},
		"kaminski-v": {{.653, .589}, {.651, .601}, {.418, .362}, {.496, .409}},
	}
)

type f1Pair struct{ micro, macro float64 }

func (f f1Pair) String() string {
	return harness.FormatPercent(f.micro) + " / " + harness.FormatPercent(f.macro)
}

func benchmarkEnron(b *harness.Bench, args []string) error {
	mailboxes, err := selectNames([]string{"beck-s", "farmer-d", "kaminski-v"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable(slices.Concat([]string{"mailbox", "split", "the paper's NB"}, enronModels, []string{"LinearSVC"})...)
	defer table.Print()
	addRow := func(mailbox string, split int, scores []f1Pair) {
		cells := []any{mailbox, enronSplits[split]}
		for _, score := range scores {
			cells = append(cells, score)
		}
		table.AddRow(cells...)
	}
	means := make([][]f1Pair, len(enronSplits))
	for _, mailbox := range mailboxes {
		bySplit, err := evaluateMailbox(b, mailbox)
		if err != nil {
			return err
		}
		for split, scores := range bySplit {
			addRow(mailbox, split, scores)
			means[split] = addWeighted(means[split], scores, 1/float64(len(mailboxes)))
		}
	}
	for split, scores := range means {
		addRow("mean", split, scores)
	}
	return nil
}

func addWeighted(sums, scores []f1Pair, weight float64) []f1Pair {
	if sums == nil {
		sums = make([]f1Pair, len(scores))
	}
	for i, score := range scores {
		sums[i] = f1Pair{sums[i].micro + weight*score.micro, sums[i].macro + weight*score.macro}
	}
	return sums
}

// evaluateMailbox returns, for each split, the scores of the paper, of enronModels and of the peer.
func evaluateMailbox(b *harness.Bench, mailbox string) ([][]f1Pair, error) {
	file, err := harness.FindDataPath("enron", mailbox+".csv.gz")
	if err != nil {
		return nil, err
	}
	db := b.NewTempPath("enron.db")
	if _, err := b.RunCLI("import", db, file); err != nil {
		return nil, err
	}
	var bySplit [][]f1Pair
	for i, split := range enronSplits {
		probrelRows, err := runEvaluation(b, db, enronModels, "--split", split)
		if err != nil {
			return nil, err
		}
		e, err := loadLastEvaluationSplits(b, db, file)
		if err != nil {
			return nil, err
		}
		peerScores, _, err := e.evaluate(b, newScikitLearnClassifier(b.WithSingleRun(), "svm"))
		if err != nil {
			return nil, err
		}
		scores := []f1Pair{publishedBayes[mailbox][i]}
		for _, row := range probrelRows {
			scores = append(scores, f1Pair{row.MicroF1, row.MacroF1})
		}
		bySplit = append(bySplit, append(scores, f1Pair{peerScores.MicroF1, peerScores.MacroF1}))
	}
	return bySplit, nil
}

// loadLastEvaluationSplits returns the splits of the last evaluation in db, so that a peer can use the same ones.
func loadLastEvaluationSplits(b *harness.Bench, db, pages string) (experiment, error) {
	rows, err := b.Query(db, "SELECT url, class FROM label")
	if err != nil {
		return experiment{}, err
	}
	tested, err := b.Query(db, "SELECT DISTINCT url, run FROM probrel_evaluation_page")
	if err != nil {
		return experiment{}, err
	}
	e, labels, runsByURL := experiment{files: []string{pages}}, parseLabelling(rows), parseLabelling(tested)
	for run := 1; ; run++ {
		train, test := labels.partition(func(url string) bool { return slices.Contains(runsByURL[url], strconv.Itoa(run)) })
		if len(test) == 0 {
			return e, nil
		}
		e.runs = append(e.runs, []fold{{train, test}})
	}
}
