package evaluation_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
	"github.com/probrel/probrel/sqlfuncs"
)

type database struct {
	*testing.T
	conn host.Conn
}

// createCrawl has 24 pages on three sites, the newest first. Every fourth is of class b, and links to the next.
func createCrawl(t *testing.T) database {
	t.Helper()
	db := database{t, conntest.New(t, sqlfuncs.Library())}
	pages := "url,label,site,date,html\n"
	for i := range 24 {
		class, html := "a", fmt.Sprint("common apple ", i)
		if i%4 == 0 {
			class, html = "b", fmt.Sprintf("<title>Bee %d</title>common <a href=%d>berry</a>", i, i+1)
		}
		pages += fmt.Sprintf("%d,%s,s%d,2024-1-%d,%s\n", i, class, i/8, 24-i, html)
	}
	db.mustQuery("SELECT probrel_classify(?, 'model=testdata/memorise.pdl')", db.writeFile("pages.csv", pages))
	return db
}

func (db database) writeFile(name, content string) string {
	db.Helper()
	path := filepath.Join(db.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		db.Fatal(err)
	}
	return path
}

// tryQuery returns a query's rows, separated by semicolons.
func (db database) tryQuery(sql string, args ...string) (string, error) {
	var values []value.Value
	for _, arg := range args {
		values = append(values, value.Text(arg))
	}
	rows, err := host.QueryAll(db.conn, sql, values...)
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Trim(fmt.Sprint(row), "[]"))
	}
	return strings.Join(lines, "; "), err
}

func (db database) mustQuery(sql string, args ...string) string {
	db.Helper()
	rows, err := db.tryQuery(sql, args...)
	if err != nil {
		db.Fatal(err)
	}
	return rows
}

func (db database) expectRows(sql, expected string) {
	db.Helper()
	if actual := db.mustQuery(sql); actual != expected {
		db.Errorf("%s\n  actual %s\nexpected %s", sql, actual, expected)
	}
}

const evaluateAllSplitsSQL = `SELECT probrel_evaluate('model=testdata/memorise.pdl', 'split=KFold', 'split=global-random', 'split=class_random',
	'split=global-chronological', 'split=class-chronological', 'leave-out=site', 'test=' || ?)`

func TestTestLabelsAreHiddenFromModels(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery(evaluateAllSplitsSQL, db.writeFile("test.csv", "url,label\n0,b\n1,a\n"))
	db.expectRows("SELECT DISTINCT round(prob, 9) FROM probrel_evaluation_page ORDER BY 1", "0.25; 0.75")
	db.expectRows(`SELECT split, max(run), count(DISTINCT fold), sum(is_label) FROM probrel_evaluation_page GROUP BY 1 ORDER BY min(rowid)`,
		"test 1 1 2; leave-out site 1 3 24; k-fold 1 5 24; global-random 3 1 36; class-random 3 1 36; "+
			"global-chronological 1 1 12; class-chronological 1 1 12")
}

func TestEvaluateLeavesLabelsAndResultsUnchanged(t *testing.T) {
	db := createCrawl(t)
	dumpTables := func() (all string) {
		for _, table := range []string{"document", "label", "posterior", "classification", "probrel_task", "probrel_training"} {
			all += db.mustQuery("SELECT * FROM " + table)
		}
		return all
	}
	before := dumpTables()
	summary := db.mustQuery(evaluateAllSplitsSQL, db.writeFile("test.csv", "url,label,text\n0,new,x\nabsent,a,y\n"))
	if !strings.Contains(summary, "1 label with no page yet, such as absent") || !strings.Contains(summary, "tests 1 page of a class") {
		t.Error(summary)
	}
	if after := dumpTables(); after != before {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
}

func TestMetricsOfSeveralModels(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery("SELECT probrel_evaluate('model=multinomial')")
	db.mustQuery("SELECT probrel_evaluate('model=testdata/memorise.pdl', 'model=testdata/memorise.pdl first=0.25', 'model=testdata/memorise.pdl first=0.875', 'first=0.75')")
	// Always predicting a is correct for 18 of 24, and has F1 36/42 on a and 0 on b.
	db.expectRows(`SELECT pages, accuracy, round(macro_f1, 4), round(log_loss, 4), round(calibration_error, 9) FROM probrel_evaluation`,
		"24 0.75 0.4286 0.5623 0; 24 0.25 0.2 1.1116 0.5; 24 0.75 0.4286 0.62 0.125")
	db.expectRows("SELECT class, pages, precision, recall FROM probrel_evaluation_class WHERE model = 'testdata/memorise.pdl'", "a 18 0.75 1; b 6 0 0")
}

func TestTestFileAcceptsColumnOverrides(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery("SELECT probrel_evaluate('model=testdata/memorise.pdl', 'column=url=Nr', 'column=label=Sort', 'test=' || ?)", db.writeFile("t.csv", "Sort;Nr\nb;0\na;1\n"))
	db.expectRows("SELECT pages, accuracy FROM probrel_evaluation", "2 0.5")
}

func TestEvaluateUsesStoredMultilabelModel(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery("INSERT INTO label (url, class) VALUES ('0', 'a'), ('4', 'a')")
	db.mustQuery("SELECT probrel_classify('model=multinomial', 'multilabel=true', 'smoothing=1e9')")
	db.mustQuery("SELECT probrel_evaluate()")
	// The stored model predicts a by its prior. Of the 24 predictions, 20 are correct, and there are 26 labels.
	db.expectRows("SELECT accuracy, micro_f1 FROM probrel_evaluation", "0.75 0.8")
}

func TestEstimateIsStoredOnlyIfPagesAreUnlabelled(t *testing.T) {
	const selectEstimate = "SELECT task, model, lower_bound < accuracy AND accuracy < upper_bound, accuracy > 0.8 FROM probrel_evaluation_estimate"
	db, path := createCrawl(t), filepath.Join(t.TempDir(), "out.html")
	db.mustQuery("INSERT INTO document (url, text) SELECT 'new' || url, iif(url % 4, 'apple ', 'berry ') || id FROM document")
	summary := db.mustQuery("SELECT probrel_evaluate('model=knn', 'report=' || ?)", path)
	db.expectRows(selectEstimate, "default knn 1 1")
	html, err := os.ReadFile(path)
	if err != nil || !strings.Contains(summary, "expected accuracy of knn on the unlabelled pages") || !strings.Contains(string(html), "90% interval") {
		t.Errorf("expected the estimate in the summary and in the report (%v): %s", err, summary)
	}
	db.mustQuery("DELETE FROM document WHERE url LIKE 'new%'")
	db.mustQuery("SELECT probrel_evaluate('model=knn')")
	db.expectRows(selectEstimate, "")
}

func TestSharedOptionGoesOnlyToModelsThatDeclareIt(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery("SELECT probrel_evaluate('model=knn', 'model=multinomial', 'smoothing=1e9')")
	db.expectRows("SELECT model, accuracy FROM probrel_evaluation", "knn 1; multinomial 0.75")
}

func TestChronologicalSplitTestsNewestPages(t *testing.T) {
	db := createCrawl(t)
	for url, date := range map[string]string{
		"0": "", "1": "Tue, 2 Jan 2001 10:00:00 -0800", "2": "1000000000", "3": "2001/12/31 23:59", "23": "March 5, 2025",
	} {
		db.mustQuery("UPDATE document SET date = ? WHERE url = ?", date, url)
	}
	summary := db.mustQuery("SELECT probrel_evaluate('model=testdata/memorise.pdl', 'split=global-chronological')")
	if !strings.Contains(summary, "left out 1 page with no date") {
		t.Error(summary)
	}
	db.expectRows("SELECT group_concat(url) FROM probrel_evaluation_page WHERE is_label", "4,5,6,7,8,9,10,11,12,13,23")
}

func TestChronologicalSplitOrdersSpreadsheetDatesOfRecurringTexts(t *testing.T) {
	for _, column := range []string{
		"45631|2023-04-14|45609|2023-01-20", "05-Dec-24|14-Apr-23|13-Nov-24|20-Jan-23", "05/12/2024|14/04/2023|13/11/2024|20/01/2023",
		"Dec 5, 2024 9:05 AM|Apr 14, 2023 9:05 AM|Nov 13, 2024 9:05 PM|Jan 20, 2023 9:05 AM",
	} {
		db, cells := database{t, conntest.New(t, sqlfuncs.Library())}, strings.Split(column, "|")
		pages := fmt.Sprintf("url,date,text,label\np4,%q,soup leek,a\np2,%q,soup leek,a\np3,%q,pan steel,b\np1,%q,pan steel,b\n", cells[0], cells[1], cells[2], cells[3])
		db.mustQuery("SELECT probrel_import(?)", db.writeFile("pages.csv", pages))
		db.mustQuery("SELECT probrel_evaluate('model=multinomial', 'split=global-chronological')")
		db.expectRows("SELECT group_concat(url) FROM (SELECT url FROM probrel_evaluation_page WHERE is_label ORDER BY url)", "p3,p4")
	}
}

func TestInvalidOptionsGiveHints(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery("UPDATE document SET date = '01/02/2024', site = 'same'")
	for argument, expected := range map[string]string{
		"split=halves":                        "choose one of k-fold",
		"folds=1":                             "from 2 to",
		"smothing=1":                          "takes smothing=1",
		"model=testdata/memorise.pdl frist=1": `no option "frist"`,
		"model=testdata/memorise.pdl multilabel=1": "give it on its own",
		"task=other":                "label pages of at least two classes",
		"leave-out=sight":           "choose one of id, url",
		"leave-out=site":            "0 labelled pages to learn from",
		"split=class-chronological": "01/02/2024",
		"test=" + db.writeFile("test.csv", "url,label\nabsent,a\n"): "import the test pages first",
		"report=" + db.writeFile("mine.html", "<p>Mine"):            "is not a report",
		"report=" + filepath.Join(t.TempDir(), "no", "a.html"):      "create the directory",
	} {
		if _, err := db.tryQuery("SELECT probrel_evaluate('model=testdata/memorise.pdl', ?)", argument); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", argument, err, expected)
		}
	}
}

func TestReportHasScoresAndEscapesTitles(t *testing.T) {
	db := createCrawl(t)
	db.mustQuery("UPDATE document SET title = '<script>x</script>' WHERE url = '4'")
	path := filepath.Join(t.TempDir(), "out.html")
	for range 2 { // The second evaluation overwrites the first one's report.
		db.mustQuery("SELECT probrel_evaluate('model=testdata/memorise.pdl first=0.25', 'model=testdata/memorise.pdl', 'report=' || ?)", path)
	}
	html, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{
		"<dd>testdata/memorise.pdl</dd>", "<dd>75.0%</dd>", "<bdi>apple</bdi>", "<bdi>berry</bdi>", "Bee 8", "&lt;script&gt;x",
		`b → a: 100.0% of the row">6`, "75.0% stated, 75.0% right, of 24", "75.0% from 19 labels",
	} {
		if !strings.Contains(string(html), expected) {
			t.Errorf("the report does not contain %s", expected)
		}
	}
	for _, unexpected := range []string{"<script", "<bdi>common", "ZgotmplZ", "NaN"} {
		if strings.Contains(string(html), unexpected) {
			t.Errorf("the report has %s", unexpected)
		}
	}
}
