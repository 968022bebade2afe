package explain_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func classifyExampleSite(t *testing.T, options ...any) sqltest.DB {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_import('../../../examples/site/pages.csv', '../../../examples/site/labels.csv')")
	db.MustQuery("SELECT probrel_classify(?, ?)", options...)
	return db
}

func TestContributionsSumToStoredLogOdds(t *testing.T) {
	for _, model := range []string{"model=auto", "model=svm"} {
		for multilabel, runnerUpProbSQL := range map[string]string{
			"multilabel=false": "(SELECT prob FROM posterior WHERE url = e.url AND class = e.rival)", "multilabel=true": "(1 - p.prob)",
		} {
			db := classifyExampleSite(t, model, multilabel)
			db.MustExec(`CREATE TEMP TABLE e AS SELECT url, x.class, rival, x.prob, sum(amount) AS total, sum(iif(kind = 'base', amount, 0)) AS base
				FROM (SELECT DISTINCT url FROM classification WHERE NOT labelled LIMIT 4), probrel_explain(url, 'top=3') x GROUP BY url`)
			db.ExpectRows("SELECT count(*), max(abs(total - ln(p.prob / "+runnerUpProbSQL+"))) < 1e-6, max(abs(e.prob - p.prob)) < 1e-6 "+
				"FROM e JOIN posterior p USING (url, class)", "4 1 1")
			if model == "model=svm" { // For svm, the base consists of the biases only.
				db.ExpectRows(`SELECT max(abs(base - 5 * (SELECT sum(iif(class = e.class, weight, -weight)) FROM cpd_auto
					WHERE class IN (e.class, e.rival)))) < 1e-5 FROM e`, "1")
			}
		}
	}
}

func TestExplainListsLinksAndBlocks(t *testing.T) {
	db := classifyExampleSite(t, "model=auto", "stem=true")
	url := db.MustQuery("SELECT url FROM document JOIN link ON id = origin JOIN classification USING (url) WHERE NOT labelled ORDER BY id LIMIT 1")
	const links = "SELECT d.url, prob_rel FROM link JOIN document o ON o.id = origin JOIN document d ON d.id = destination WHERE o.url = ? ORDER BY 1"
	for _, kind := range []string{"link_out", "block_link"} {
		db.ExpectRows("SELECT DISTINCT item, prob_rel FROM probrel_explain(?) WHERE kind = ? AND prob_rel NOTNULL ORDER BY 1", db.MustQuery(links, url), url, kind)
	}
	db.ExpectRows("SELECT count(*) > 1, count(amount) FROM probrel_explain(?) WHERE kind = 'block'", "1 0", url)
	db.ExpectRows("SELECT DISTINCT class FROM probrel_explain(?, 'class=recipe')", "recipe", url)
	db.ExpectError("SELECT * FROM probrel_explain(?, 'class=poem')", `no class "poem"`, url)
	db.ExpectError("SELECT * FROM probrel_explain('nowhere')", `no page "nowhere"`)
	db.ExpectRows("SELECT count(*) FROM probrel_explain(NULL)", "0")
}

func TestExplainHasOneRowForEachMeasureAndTheMainContentFirst(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()",
		`INSERT INTO document (url, html) WITH RECURSIVE number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 9)
			SELECT 'https://site.example/' || n, '<div>Sale</div><h1>Page</h1>' || iif(n % 2, replace('.........', '.', '<li>one item'), '<p>one item') FROM number`,
		"INSERT INTO label (url, class) SELECT url, iif(id % 2, 'list', 'prose') FROM document WHERE id < 9",
		"SELECT probrel_classify()",
	)
	const from = " FROM probrel_explain('https://site.example/9') WHERE "
	db.ExpectRows("SELECT item, amount > 0"+from+"item LIKE '%<li>%'", "at least 8 <li> elements 1")
	db.ExpectRows("SELECT detail"+from+"kind = 'block'", "2; 1")
}
