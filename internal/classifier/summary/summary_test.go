package summary_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestSummaryHasTitleAndMainText(t *testing.T) {
	paragraph := strings.Repeat("Knead the dough. ", 5) + "Bake."
	navigation := "<div>" + strings.Repeat("<a href=/x>Another section of the site</a> ", 5) + "</div>"
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("SELECT probrel_index()")
		db.MustQuery("INSERT INTO document (url, html) VALUES ('html', ?)", "<title>Rye\n bread</title>"+navigation+"<p>"+paragraph)
		db.MustQuery("INSERT INTO document (url, text) VALUES ('mail', ?), ('long', ?), ('7', NULL)",
			"From: a@example.com\nSubject: Lunch\n\nSoup\nat noon", strings.Repeat("é", 300))
		const selectSummary = "SELECT title, excerpt FROM probrel_summary WHERE url = ?"
		db.ExpectRows(selectSummary, "Rye bread "+paragraph, "html")
		db.ExpectRows(selectSummary, "Lunch Soup at noon", "mail")
		db.ExpectRows(selectSummary, "", "missing")
		db.ExpectRows("SELECT title IS NULL, length(excerpt) FROM probrel_summary WHERE url = 'long'", "1 200")
		db.ExpectRows("SELECT url FROM probrel_summary WHERE url = 7", "7")
		db.ExpectRows("SELECT count(*), count(title), count(excerpt) FROM probrel_summary", "4 2 3")
		db.ExpectRows("SELECT count(*) FROM document JOIN probrel_summary('schema=main') USING (url)", "4")
	})
}

func TestSummaryOmitsBannersAndNavigation(t *testing.T) {
	banner := strings.Repeat("Accept our cookies. ", 5)
	paragraph := strings.Repeat("Knead the dough. ", 8) + "Bake."
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()")
	for html, expected := range map[string]string{
		"<div>" + banner + "</div><h1>Rye</h1><p>By Ann<p>" + paragraph + "<footer>Imprint</footer>": paragraph,
		"<nav>" + banner + "</nav><h1>Rye</h1><p>2.60":                                               "2.60",
		"<meta name=description content=Flour><h1>Rye</h1><p>2.60":                                   "Flour 2.60",
		"<nav>Only a menu</nav>": "Only a menu",
	} {
		db.MustQuery("INSERT INTO document (url, html) VALUES (?1, ?1)", html)
		db.ExpectRows("SELECT excerpt FROM probrel_summary WHERE url = ?", expected, html)
	}
}
