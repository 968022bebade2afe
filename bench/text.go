package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/compiler/programs"
)

func benchmarkTextModels(b *harness.Bench, args []string) error {
	names, err := selectNames([]string{"multinomial", "copy", "bernoulli", "svm"}, args)
	if err != nil {
		return err
	}
	e, err := loadExperiment("20news")
	if err != nil {
		return err
	}
	table := harness.NewTable("model", "accuracy", "time", "CPU", "peak memory", "peer's accuracy", "peer's time", "peer's memory", "speed-up")
	defer table.Print()
	for _, name := range names {
		model, peer := name, name
		if name == "copy" {
			name, peer = "multinomial, renamed", "multinomial"
			model, err = writeRenamedProgram(b, peer)
			if err != nil {
				return err
			}
		}
		scores, cost, err := e.evaluate(b, newProbrelClassifier(b, "--model", model))
		if err != nil {
			return err
		}
		peerScores, peerCost, err := e.evaluate(b, newScikitLearnClassifier(b, peer))
		if err != nil {
			return err
		}
		table.AddRow(name, harness.FormatPercent(scores.Accuracy), cost.Wall, cost.CPU, cost.PeakMemory,
			harness.FormatPercent(peerScores.Accuracy), peerCost.Wall, peerCost.PeakMemory, harness.FormatRatio(peerCost.Wall, cost.Wall))
	}
	return nil
}

var (
	pdlComment = regexp.MustCompile(`#.*`)
	// pdlHead matches the head predicate of a rule. Predicates of facts, such as option, are part of the interface, and
	// are not renamed.
	pdlHead     = regexp.MustCompile(`(?m)^(?:\w+::)?([a-z]\w*).*:-`)
	pdlVariable = regexp.MustCompile(`\b[A-Z](?:[a-z]\w*)?\b`)
)

// writeRenamedProgram writes the shipped program name with its predicates and variables renamed, to show that its speed
// comes from the compiler and not from a special case.
func writeRenamedProgram(b *harness.Bench, name string) (string, error) {
	program, _ := programs.Text(name)
	program = pdlVariable.ReplaceAllString(pdlComment.ReplaceAllString(program, ""), "My$0")
	for i, head := range pdlHead.FindAllStringSubmatch(program, -1) {
		program = regexp.MustCompile(`\b`+head[1]+`\b`).ReplaceAllString(program, fmt.Sprint("renamed", i))
	}
	path := b.NewTempPath("renamed.pdl")
	return path, os.WriteFile(path, []byte(program), 0o600)
}

// predictedDocumentCount is how many documents are predicted, one at a time.
const predictedDocumentCount = 5000

func benchmarkPredict(b *harness.Bench, args []string) error {
	names, err := selectNames([]string{"multinomial", "bernoulli", "svm", "auto"}, args)
	if err != nil {
		return err
	}
	directory, err := harness.FindDataPath("20news")
	if err != nil {
		return err
	}
	pages, labels := filepath.Join(directory, "pages.csv.gz"), filepath.Join(directory, "train.csv")
	table := harness.NewTable("model", "interface", "first call", "each later call", "scikit-learn", "speed-up")
	defer table.Print()
	for _, name := range names {
		db, peer := b.NewTempPath("predict.db"), name
		if name == "auto" {
			peer = "svm"
		}
		if _, err := b.RunCLI("classify", db, pages, labels, "--model", name); err != nil {
			return err
		}
		peerCost, err := b.MeasureMedian(func() (harness.Result, error) {
			return b.RunPeer(nil, "predict_one.py", peer, pages, labels, strconv.Itoa(predictedDocumentCount))
		})
		if err != nil {
			return err
		}
		for _, via := range harness.Interfaces {
			first, later, err := timePredictions(b, via, db)
			if err != nil {
				return err
			}
			table.AddRow(name, via, first.Wall, later.Wall, peerCost.Wall, harness.FormatRatio(peerCost.Wall, later.Wall))
		}
	}
	return nil
}

// timePredictions separates a connection's first call, which loads the model, from the mean of the later calls.
func timePredictions(b *harness.Bench, via harness.Interface, db string) (first, later harness.Result, err error) {
	newJob := func(maxID int) func() (harness.Result, error) {
		return func() (harness.Result, error) {
			return b.RunSQL(via, db, fmt.Sprintf("SELECT sum(prob) FROM document, probrel_predict(text) WHERE id <= %d", maxID))
		}
	}
	first, err = b.MeasureMedian(newJob(1))
	if err != nil {
		return first, later, err
	}
	later, err = b.MeasureMedian(newJob(predictedDocumentCount))
	later.Wall -= first.Wall
	return first, later.DivideBy(predictedDocumentCount - 1), err
}
