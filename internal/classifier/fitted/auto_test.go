package fitted_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// insertSite inserts the pages p0, p1 and so on, whose class is their number modulo 3. The class determines one of a page's
// words, and each page links to the next class. Every fourth is labelled, and the last has no text.
func insertSite(db sqltest.DB, pages, words int) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose
	db.MustExec("SELECT probrel_index()", "BEGIN")
	for page := range pages {
		var text strings.Builder
		fmt.Fprintf(&text, "<title>t%d</title><p>topic%d%d", random.IntN(9), page%3, random.IntN(2))
		for range words {
			fmt.Fprintf(&text, " w%d", random.IntN(400))
		}
		for range 2 {
			fmt.Fprintf(&text, " <a href=p%d>see%d</a>", random.IntN(pages/3)*3+(page+1)%3, random.IntN(5))
		}
		if page == pages-1 {
			text.Reset()
		}
		url := fmt.Sprint("https://a.example/p", page)
		db.MustQuery("INSERT INTO document (id, url, html) VALUES (?, ?, ?)", page, url, text.String())
		if page%4 == 0 {
			db.MustQuery("INSERT INTO label (url, class) VALUES (?, ?)", url, fmt.Sprint("c", page%3))
		}
	}
	db.MustExec("COMMIT")
}

const isMostlyCorrect = "SELECT avg(class = 'c' || (id % 3)) > 0.9 FROM classification JOIN document USING (url) WHERE NOT labelled"

func forEachModel(t *testing.T, test func(db sqltest.DB, model string)) {
	for _, model := range []string{"auto", "svm"} {
		t.Run(model, func(t *testing.T) { test(sqltest.New(t), "model="+model) })
	}
}

func TestClassifyPredictExplainAndSuggestOnEveryHost(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(sqltest.Pets...)
		for _, model := range []string{"model=auto", "model=svm"} {
			db.MustQuery("SELECT probrel_classify(?)", model)
			db.ExpectRows("SELECT url, class FROM classification WHERE NOT labelled ORDER BY url", "c3 cat; d3 dog")
			db.ExpectRows("SELECT class FROM probrel_predict('it barks') LIMIT 1", "dog")
			db.ExpectRows("SELECT term FROM cpd_term WHERE class = 'dog' AND term != 'dog' ORDER BY weight DESC LIMIT 1", "barks")
			db.ExpectRows("SELECT amount > 0 FROM probrel_explain('d3') WHERE item = 'barks'", "1")
			db.ExpectRows("SELECT url FROM probrel_suggest() ORDER BY url", "c3; d3")
		}
	})
}

func TestSVMMatchesHandCalculation(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()", "INSERT INTO document (url, text) VALUES ('a', 'a1'), ('b', 'b2'), ('q', 'a1 a1 a1 b2')",
		"INSERT INTO label (url, class) VALUES ('a', 'A'), ('b', 'B')", "SELECT probrel_classify('model=svm')")
	// Terms with digits have no n-grams. The weights w and -w minimise w² + 2 (1 - w)². The descent stops within 0.001 of that.
	db.ExpectRows("SELECT abs(weight - 2.0 / 3) < 0.001 FROM cpd_term WHERE term = 'a1' AND class = 'A'", "1")
	db.ExpectRows("SELECT abs(idf - (1 + ln(4.0 / 3))) < 1e-6 FROM cpd_idf", "1; 1")
	const expected = "1 / (1 + exp(-5 * 2 * (2.0 / 3) * ln(3) / sqrt(1 + pow(1 + ln(3), 2))))"
	db.ExpectRows("SELECT abs(prob - "+expected+") < 0.001 FROM posterior WHERE url = 'q' AND class = 'A'", "1")
	db.ExpectRows(`SELECT abs(a.prob - b.prob) < 1e-9 FROM probrel_predict('a1 a1 a1 b2') a JOIN posterior b USING (class) WHERE url = 'q'`, "1; 1")
}

func TestLinksDecideWhereTextCannot(t *testing.T) {
	db := sqltest.New(t)
	insertSite(db, 300, 5)
	db.MustExec("UPDATE document SET html = '<p>blank ' || substr(html, instr(html, '<a')) WHERE id % 8 IN (0, 1)")
	const accuracy = `SELECT avg(class = 'c' || (id % 3)) FROM classification JOIN document USING (url) WHERE id % 8 = 1`
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows("SELECT ("+accuracy+") > 0.85", "1")
	db.MustExec("SELECT probrel_classify('without=links')")
	db.ExpectRows("SELECT ("+accuracy+") < 0.6", "1")
	db.ExpectRows("SELECT count(*) FROM cpd_auto WHERE feature GLOB 'in_*'", "0")
	db.ExpectError("SELECT probrel_classify('without=text')", "strengths or markup")
}

func TestClassifyIsDeterministic(t *testing.T) {
	db := sqltest.New(t)
	insertSite(db, 300, 70)
	const all = "SELECT quote(prob) FROM posterior ORDER BY url, class"
	db.MustExec("SELECT probrel_classify()")
	first := db.MustQuery(all)
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows(all, first)
}

func TestSoftLabels(t *testing.T) {
	forEachModel(t, func(db sqltest.DB, model string) {
		db.MustExec(sqltest.Pets...)
		db.MustExec("INSERT INTO document (url, text) VALUES ('x', 'collar'), ('y', 'collar')",
			"INSERT INTO label (url, class, prob) VALUES ('x', 'cat', 0.8), ('x', 'dog', 0.2)")
		db.MustQuery("SELECT probrel_classify(?)", model)
		const cat = "SELECT prob FROM posterior WHERE url = 'y' AND class = 'cat'"
		likely := db.MustQuery(cat)
		db.MustExec("UPDATE label SET prob = 1 - prob WHERE url = 'x'")
		db.MustQuery("SELECT probrel_classify(?)", model)
		db.ExpectRows("SELECT "+likely+" > 0.5, ("+cat+") < 0.5", "1 1")
	})
}

func TestHierarchicalLabels(t *testing.T) {
	forEachModel(t, func(db sqltest.DB, model string) {
		insertSite(db, 240, 1)
		db.MustExec("UPDATE label SET class = 'low/' || class WHERE class < 'c2'")
		db.MustQuery("SELECT probrel_classify(?)", model)
		db.ExpectRows(strings.Replace(isMostlyCorrect, "class =", "replace(class, 'low/', '') =", 1), "1")
		db.ExpectRows(`SELECT max(abs(gap)) < 1e-9 FROM
			(SELECT sum(iif(class = 'low', prob, -prob)) AS gap FROM posterior WHERE class GLOB 'low*' GROUP BY url)`, "1")
		db.ExpectRows("SELECT class FROM probrel_predict('topic00 topic01') LIMIT 2", "low; low/c0")
	})
}

func TestMultilabelTask(t *testing.T) {
	forEachModel(t, func(db sqltest.DB, model string) {
		insertSite(db, 240, 1)
		db.MustExec("INSERT INTO label (url, class) SELECT url, 'low' FROM label WHERE class < 'c2'")
		db.MustQuery("SELECT probrel_classify(?, 'multilabel=true')", model)
		db.ExpectRows(`SELECT avg(classes = 'c' || (id % 3) || iif(id % 3 < 2, ',low', '')) > 0.9 FROM document JOIN
			(SELECT url, group_concat(class) AS classes FROM classification WHERE NOT labelled GROUP BY url) USING (url)`, "1")
		db.ExpectRows("SELECT class FROM probrel_predict('topic10 topic11') WHERE prob > 0.5 ORDER BY class", "c1; low")
	})
}

func TestEmptyAndMinimalPages(t *testing.T) {
	forEachModel(t, func(db sqltest.DB, model string) {
		db.MustExec("SELECT probrel_index()", "INSERT INTO document (url, text) VALUES ('a', ''), ('b', ''), ('q', '')",
			"INSERT INTO label (url, class) VALUES ('a', 'A'), ('b', 'B')")
		db.MustQuery("SELECT probrel_classify(?)", model)
		db.ExpectRows("SELECT round(prob, 1) FROM posterior WHERE url = 'q'", "0.5; 0.5")
		db.ExpectRows("SELECT round(prob, 1) FROM probrel_predict('')", "0.5; 0.5")
		db.MustExec("UPDATE document SET text = iif(url = 'a', 'ant', 'bee')")
		db.MustQuery("SELECT probrel_classify(?)", model)
		db.ExpectRows("SELECT class FROM classification WHERE url = 'q'", "B")
	})
}

func TestAnotherModelRemovesTheWeights(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec("SELECT probrel_classify()", "SELECT probrel_classify('model=multinomial')")
	db.ExpectRows("SELECT (SELECT count(*) FROM cpd_term) + (SELECT count(*) FROM cpd_idf) + (SELECT count(*) FROM cpd_auto)", "0")
	db.ExpectError("SELECT * FROM probrel_explain('c3')", "only auto and svm")
}
