package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/probrel/probrel/bench/harness"
)

var siteExperiments = map[string]func(b *harness.Bench) (experiment, error){
	"wcxb":       func(*harness.Bench) (experiment, error) { return loadPredefinedSplits("wcxb", "") },
	"wcxb-few":   func(*harness.Bench) (experiment, error) { return loadFewWCXBLabels() },
	"cora-html":  func(b *harness.Bench) (experiment, error) { return convertCoraToHTML(b, 0) },
	"cora-menu":  func(b *harness.Bench) (experiment, error) { return convertCoraToHTML(b, 150) },
	"python":     func(b *harness.Bench) (experiment, error) { return loadManual(b, "python3.11", findTopDirectory) },
	"postgresql": func(b *harness.Bench) (experiment, error) { return loadManual(b, "postgresql-doc-15", findPart) },
}

func benchmarkSites(b *harness.Bench, args []string) error {
	datasets, err := selectNames(slices.Sorted(maps.Keys(siteExperiments)), args)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "model", "accuracy", "macro F1", "calibration error")
	defer table.Print()
	for _, dataset := range datasets {
		e, err := siteExperiments[dataset](b)
		if err != nil {
			return err
		}
		models := []string{"auto", "auto without=markup", "auto without=strengths", "auto without=links"}
		if strings.HasPrefix(dataset, "wcxb") {
			models = models[:2]
		}
		means, err := e.evaluateModels(b, models)
		if err != nil {
			return err
		}
		for i, mean := range means {
			table.AddRow(dataset, models[i], harness.FormatPercent(mean.Accuracy), harness.FormatPercent(mean.MacroF1), fmt.Sprintf("%.3f", mean.CalibrationError))
		}
	}
	return nil
}

// evaluateModels returns the mean scores of each of models over the runs of e, which have one fold each.
func (e experiment) evaluateModels(b *harness.Bench, models []string) ([]evaluationRow, error) {
	db, means := b.NewTempPath("sites.db"), make([]evaluationRow, len(models))
	defer os.Remove(db)
	if _, err := b.RunCLI(append([]string{"import", db}, e.files...)...); err != nil {
		return nil, err
	}
	for i, run := range e.runs {
		task := fmt.Sprint("--task=run", i)
		train, err := run[0].train.writeCSV(b)
		if err != nil {
			return nil, err
		}
		test, err := run[0].test.writeCSV(b)
		if err != nil {
			return nil, err
		}
		if _, err := b.RunCLI("import", db, train, task); err != nil {
			return nil, err
		}
		rows, err := runEvaluation(b, db, models, "--test", test, task)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			mean, runCount := &means[slices.Index(models, row.Model)], float64(len(e.runs))
			mean.Accuracy += row.Accuracy / runCount
			mean.MacroF1 += row.MacroF1 / runCount
			mean.CalibrationError += row.CalibrationError / runCount
		}
	}
	return means, nil
}

func loadFewWCXBLabels() (experiment, error) {
	e, err := loadPredefinedSplits("wcxb", slices.Repeat([]string{""}, 5)...)
	for i := 0; i < len(e.runs) && err == nil; i++ {
		e.runs[i][0].train, err = readLabelling("wcxb", fmt.Sprintf("few-%d.csv", i))
	}
	return e, err
}

// convertCoraToHTML writes each paper as a page that links to its citations, and starts with a menu of links to menuSize
// random papers. The menu has no markup that identifies it.
func convertCoraToHTML(b *harness.Bench, menuSize int) (experiment, error) {
	const baseURL = "https://cora.example/"
	e, err := loadPredefinedSplits("cora", "")
	if err != nil {
		return e, err
	}
	papers, err := readDataRows("cora", "pages.csv.gz")
	if err != nil {
		return e, err
	}
	citations, err := readLabelling("cora", "links.csv.gz")
	if err != nil {
		return e, err
	}
	var menu strings.Builder
	for i, paper := range rand.New(rand.NewPCG(1, 2)).Perm(len(papers))[:menuSize] {
		fmt.Fprintf(&menu, "<li><a href=%s>section %d</a>", papers[paper][0], i)
	}
	rows := [][]string{{"url", "html"}}
	for _, paper := range papers {
		html := "<ul>" + menu.String() + "</ul><p>" + paper[1]
		for _, cited := range citations[paper[0]] {
			html += " <a href=" + cited + ">cited</a>"
		}
		rows = append(rows, []string{baseURL + paper[0], html})
	}
	for _, labels := range []labelling{e.runs[0][0].train, e.runs[0][0].test} {
		for _, id := range slices.Collect(maps.Keys(labels)) {
			labels[baseURL+id] = labels[id]
			delete(labels, id)
		}
	}
	e.files, err = writePages(b, rows)
	return e, err
}

func writePages(b *harness.Bench, rows [][]string) (files []string, err error) {
	var content bytes.Buffer
	if err := csv.NewWriter(&content).WriteAll(rows); err != nil {
		return nil, err
	}
	path := b.NewTempPath("pages.csv")
	return []string{path}, os.WriteFile(path, content.Bytes(), 0o600)
}

// loadManual reads the HTML manual that Debian installs under the name directory, and draws five sets of five labels a
// class. findClass returns the class of the page at a path. Its keys are not web URLs, so their words are no evidence.
func loadManual(b *harness.Bench, directory string, findClass func(path string, pages map[string]string) string) (e experiment, err error) {
	const runCount, labelsPerClass, minClassSize = 5, 5, 15
	root, pages := filepath.Join("/usr/share/doc", directory, "html"), map[string]string{}
	for _, pattern := range []string{"*.html", "*/*.html"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern)) // The pattern is well formed.
		for _, path := range paths {
			html, err := os.ReadFile(path)
			if err != nil {
				return e, err
			}
			pages[strings.TrimPrefix(path, root+"/")] = string(html)
		}
	}
	if len(pages) == 0 {
		return e, fmt.Errorf("%s has no pages; install the Debian packages python3.11-doc and postgresql-doc-15", root)
	}
	rows, urlsByClass := [][]string{{"url", "html"}}, map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		url, class := "file:///"+path, findClass(path, pages)
		rows, urlsByClass[class] = append(rows, []string{url, pages[path]}), append(urlsByClass[class], url)
	}
	maps.DeleteFunc(urlsByClass, func(class string, urls []string) bool { return class == "" || len(urls) < minClassSize })
	random := rand.New(rand.NewPCG(1, 2))
	for range runCount {
		split := fold{labelling{}, labelling{}}
		for _, class := range slices.Sorted(maps.Keys(urlsByClass)) {
			for rank, i := range random.Perm(len(urlsByClass[class])) {
				labels := split.test
				if rank < labelsPerClass {
					labels = split.train
				}
				labels[urlsByClass[class][i]] = []string{class}
			}
		}
		e.runs = append(e.runs, []fold{split})
	}
	e.files, err = writePages(b, rows)
	return e, err
}

func findTopDirectory(path string, _ map[string]string) string {
	directory, _ := filepath.Split(path)
	return strings.TrimSuffix(directory, "/")
}

var upLink = regexp.MustCompile(`accesskey="u" href="([^"#]+)`)

// findPart returns the ancestor of path, along the Up links of PostgreSQL's manual, that is just below its first page.
func findPart(path string, pages map[string]string) string {
	match := upLink.FindStringSubmatch(pages[path])
	switch {
	case match == nil:
		return ""
	case match[1] == "index.html":
		return path
	}
	return findPart(match[1], pages)
}
