package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/probrel/probrel/bench/harness"
)

// latencyBench measures what a user waits for once a crawl is classified. Its databases are built on first use.
type latencyBench struct {
	*harness.Bench
	table  harness.Table
	crawls map[string]classifiedCrawl
}

// classifiedCrawl is a database with results, and the cost of classifying it again.
type classifiedCrawl struct {
	db    string
	refit harness.Result
}

// The synthetic crawls have these sizes.
const smallCrawlSize, largeCrawlSize = 10_000, 100_000

// A refit that takes longer than maxRepeatedRefitTime is timed once, so that all rows take about five minutes.
const maxRepeatedRefitTime = 15 * time.Second

func benchmarkLatency(b *harness.Bench, args []string) error {
	l := &latencyBench{b, harness.NewTable("work", "time", "compared with", "its time", "ratio", "target", "ratio of CPU times"), map[string]classifiedCrawl{}}
	defer l.table.Print()
	for _, row := range []struct {
		name    string
		measure func() error
	}{
		{"wait", l.measureWriterWait}, {"explain", l.measureExplain}, {"skip-training", l.measureSkipTraining},
		{"imports", l.measureSmallImports}, {"join", l.measureLeftJoin}, {"suggest", l.measureSuggest},
	} {
		if len(args) > 0 && !slices.Contains(args, row.name) {
			continue
		}
		if err := row.measure(); err != nil {
			return err
		}
	}
	return nil
}

func (l *latencyBench) addRow(work string, cost harness.Result, baselineName string, baseline harness.Result, target string) {
	formatRatio := func(a, b time.Duration) string {
		if a == 0 {
			return ""
		}
		return fmt.Sprintf("%.3fx", float64(a)/float64(b))
	}
	l.table.AddRow(work, cost.Wall, baselineName, baseline.Wall, formatRatio(cost.Wall, baseline.Wall), target, formatRatio(cost.CPU, baseline.CPU))
}

func (l *latencyBench) measureCLI(args ...string) (harness.Result, error) {
	return l.MeasureMedian(func() (harness.Result, error) { return l.RunCLI(args...) })
}

// classifyOnce imports and classifies the result of listFiles, unless it has done so for name.
func (l *latencyBench) classifyOnce(name string, listFiles func() ([]string, error)) (classifiedCrawl, error) {
	if c, exists := l.crawls[name]; exists {
		return c, nil
	}
	c := classifiedCrawl{db: l.NewTempPath("latency.db")}
	files, err := listFiles()
	if err != nil {
		return c, err
	}
	if _, err := l.RunCLI(append([]string{"import", c.db}, files...)...); err != nil {
		return c, err
	}
	c.refit, err = l.RunCLI("classify", c.db)
	if err == nil && c.refit.Wall < maxRepeatedRefitTime {
		c.refit, err = l.measureCLI("classify", c.db)
	}
	l.crawls[name] = c
	return c, err
}

func (l *latencyBench) classifyWebKB() (classifiedCrawl, error) {
	return l.classifyOnce("webkb", func() ([]string, error) { return findUpdateInputs(l.Bench, "webkb") })
}

func (l *latencyBench) classifySynthetic(pageCount int) (classifiedCrawl, error) {
	return l.classifyOnce(fmt.Sprint(pageCount), func() ([]string, error) {
		path, err := newSyntheticSite(pageCount).writeCSV(l.Bench)
		return []string{path}, err
	})
}

// copyDatabase returns the path of a new copy of db.
func (l *latencyBench) copyDatabase(db string) (string, error) {
	path := l.NewTempPath("copy.db")
	_, err := l.RunCLI("sql", db, "VACUUM INTO '"+strings.ReplaceAll(path, "'", "''")+"'")
	return path, err
}

// measureMeanExplain returns the mean cost of explaining ten unlabelled pages of db, evenly spaced by id.
func (l *latencyBench) measureMeanExplain(db string) (total harness.Result, err error) {
	urls, err := l.Query(db, `SELECT url FROM (SELECT url, ntile(10) OVER (ORDER BY id) AS part, id FROM document JOIN classification USING (url)
		WHERE NOT labelled) GROUP BY part HAVING id = max(id)`)
	if err != nil {
		return total, err
	}
	for _, url := range urls {
		cost, err := l.measureCLI("explain", db, url[0])
		if err != nil {
			return total, err
		}
		total = total.Add(cost)
	}
	return total.DivideBy(len(urls)), nil
}

func (l *latencyBench) measureExplain() error {
	webKB, err := l.classifyWebKB()
	if err != nil {
		return err
	}
	cost, err := l.measureMeanExplain(webKB.db)
	if err != nil {
		return err
	}
	l.addRow("explain one page of WebKB", cost, "a refit", webKB.refit, "0.1x")
	var costs [2]harness.Result
	for i, pageCount := range []int{smallCrawlSize, largeCrawlSize} {
		c, err := l.classifySynthetic(pageCount)
		if err != nil {
			return err
		}
		costs[i], err = l.measureMeanExplain(c.db)
		if err != nil {
			return err
		}
	}
	l.addRow("explain one of 100,000 pages", costs[1], "one of 10,000", costs[0], "2x")
	return nil
}

func (l *latencyBench) measureSkipTraining() error {
	c, err := l.classifySynthetic(largeCrawlSize)
	if err != nil {
		return err
	}
	site := newSyntheticSite(largeCrawlSize + largeCrawlSize/100)
	site.labelInterval = site.pageCount // No new page is labelled.
	newPages, err := site.writeCSVFrom(l.Bench, largeCrawlSize)
	if err != nil {
		return err
	}
	var importing harness.Result
	applying, err := l.MeasureMedian(func() (harness.Result, error) {
		db, err := l.copyDatabase(c.db)
		defer os.Remove(db)
		if err == nil {
			importing, err = l.RunCLI("import", db, newPages)
		}
		if err != nil {
			return harness.Result{}, err
		}
		return l.RunCLI("classify", db, "--skip-training")
	})
	l.addRow("--skip-training after 1,000 new pages on 100,000", applying, "a refit", c.refit, "0.05x")
	l.addRow("the same with their import", applying.Add(importing), "a refit", c.refit, "")
	return err
}

func (l *latencyBench) measureLeftJoin() error {
	fewClasses, err := l.classifySynthetic(largeCrawlSize)
	if err != nil {
		return err
	}
	manyClasses, err := l.classifyOnce("many classes", func() ([]string, error) {
		site := newSyntheticSite(smallCrawlSize / 2)
		site.classCount = 50
		path, err := site.writeCSV(l.Bench)
		return []string{path}, err
	})
	if err != nil {
		return err
	}
	const subquery = "(SELECT * FROM posterior WHERE url IN (SELECT url FROM document WHERE id BETWEEN 500 AND 509))"
	return errors.Join(
		l.measureJoin("LEFT JOIN posterior for 10 of 100,000 pages", fewClasses.db, "posterior", 1000),
		l.measureJoin("the same for 10 of 5,000 pages, with 50 classes", manyClasses.db, "posterior", 10),
		l.measureJoin("the same with url IN (...) in a subquery", manyClasses.db, subquery, 100))
}

// measureJoin compares a left join of ten pages and the table expression joined with their inner join with posterior.
func (l *latencyBench) measureJoin(work, db, joined string, repetitionCount int) error {
	newJob := func(join string) func() (harness.Result, error) {
		sql := "SELECT url, class, prob FROM document " + join + " USING (url) WHERE id BETWEEN 500 AND 509"
		return func() (harness.Result, error) {
			return l.RunSQL(harness.ViaMattn, db, slices.Repeat([]string{sql}, repetitionCount)...)
		}
	}
	costs, err := l.MeasureMedians(newJob("LEFT JOIN "+joined), newJob("JOIN posterior"))
	l.addRow(work, costs[0].DivideBy(repetitionCount), "JOIN", costs[1].DivideBy(repetitionCount), "1x")
	return err
}

func (l *latencyBench) measureSuggest() error {
	webKB, err := l.classifyWebKB()
	if err != nil {
		return err
	}
	synthetic, err := l.classifySynthetic(largeCrawlSize)
	if err != nil {
		return err
	}
	for i, c := range []classifiedCrawl{webKB, synthetic} {
		cost, err := l.measureCLI("suggest", c.db)
		if err != nil {
			return err
		}
		l.addRow("suggest after classify on "+[]string{"WebKB", "100,000 pages"}[i], cost, "a refit", c.refit, "0.33x")
	}
	return nil
}
