package site_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// insertPages inserts pageCount pages under baseURL, whose class is their number modulo 2, and labels the first labelCount.
func insertPages(db sqltest.DB, baseURL string, pageCount, labelCount int, formatHTML func(page int) string) {
	db.MustExec("SELECT probrel_index()", "BEGIN")
	for page := range pageCount {
		url := fmt.Sprint(baseURL, page)
		db.MustQuery("INSERT INTO document (url, html) VALUES (?, ?)", url, formatHTML(page))
		if page < labelCount {
			db.MustQuery("INSERT INTO label (url, class) VALUES (?, ?)", url, fmt.Sprint(page%2))
		}
	}
	db.MustExec("COMMIT")
}

// newWordGenerator returns a function that generates count random words, of which topicCount belong to class.
func newWordGenerator() func(count, topicCount, class int) string {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose
	return func(count, topicCount, class int) string {
		var text strings.Builder
		for i := range count {
			if i < topicCount {
				fmt.Fprintf(&text, "topic%d%d ", class, random.IntN(6))
			} else {
				fmt.Fprintf(&text, "w%03d ", random.IntN(300))
			}
		}
		return text.String()
	}
}

const selectAccuracy = "SELECT avg(class = substr(url, -1) % 2 || '') >= ? FROM classification WHERE NOT labelled AND url GLOB ?"

func TestMarkupDecidesWithinASite(t *testing.T) {
	db, generateWords := sqltest.New(t), newWordGenerator()
	formatHTML := func(page int) string {
		return fmt.Sprintf(`<meta property=og:type content=%s><div class=%[1]s>%s</div>`, []string{"product", "article"}[page%2], generateWords(20, 0, 0))
	}
	insertPages(db, "https://a.example/", 80, 6, formatHTML)
	db.MustQuery("SELECT probrel_classify('without=markup')")
	db.ExpectRows(selectAccuracy, "0", 0.75, "*")
	db.MustQuery("SELECT probrel_classify('without=nothing')")
	db.ExpectRows(selectAccuracy, "1", 1, "*")
	db.ExpectRows("SELECT detail, item FROM probrel_explain('https://a.example/70') WHERE kind = 'term' AND amount > 0.3 ORDER BY 1",
		"markup class or id product; meta Open Graph type product")
	for page := range 2 {
		db.ExpectRows("SELECT class, prob > 0.8 FROM probrel_predict(?) LIMIT 1", fmt.Sprint(page, " 1"), formatHTML(page))
	}
}

// The second site uses the first one's class names for the opposite classes.
func TestMarkupDoesNotMisleadOnANewSite(t *testing.T) {
	for name, baseURLs := range map[string][2]string{"hosts": {"https://a.example/", "https://b.example/"}, "directories": {"a/", "b/"}} {
		for _, firstSiteSize := range []int{24, 120} {
			t.Run(fmt.Sprint(name, firstSiteSize), func(t *testing.T) {
				db, generateWords := sqltest.New(t), newWordGenerator()
				for site, size := range []int{firstSiteSize, 40} {
					insertPages(db, baseURLs[site], size, 24*(1-site), func(page int) string {
						return fmt.Sprintf(`<link rel=stylesheet href=%d.css><body class=%s><div class=%[2]s>%s</div>`,
							site, []string{"wide", "narrow"}[(page+site)%2], generateWords(12, 4, page%2))
					})
				}
				db.MustQuery("SELECT probrel_classify()")
				db.ExpectRows(selectAccuracy, "1", 0.9, baseURLs[1]+"*")
			})
		}
	}
}

// insertSiteWithMenu inserts 20 pages with a menu of two links. Page 5 also links to page 1 from its content.
func insertSiteWithMenu(db sqltest.DB) {
	generateWords := newWordGenerator()
	insertPages(db, "https://a.example/", 20, 8, func(page int) string {
		html := "<ul><li><a href=0>our shops</a><li><a href=1>our story</a></ul><p>" + generateWords(9, 3, page%2)
		if page == 5 {
			html += "our <a href=1>history</a>"
		}
		return html
	})
}

func TestBoilerplateIsDiscounted(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		insertSiteWithMenu(db)
		db.MustQuery("SELECT probrel_classify()")
		db.ExpectRows("SELECT term, n FROM probrel_boilerplate WHERE field = 'body' ORDER BY term", "our 2; shops 1; story 1")
		db.ExpectRows("SELECT origin, destination FROM probrel_task_link WHERE task = 'default'", "6 2")
		const selectCounts = "SELECT term, n FROM probrel_task_field_doc WHERE task = 'default' AND field = ? AND doc = ? AND term NOT GLOB '*[0-9]' ORDER BY term"
		db.ExpectRows(selectCounts, "history 1; our 1; shops 0.5; story 0.5", "body", 6)
		db.ExpectRows(selectCounts, "history 1", "anchor", 2)
		db.ExpectRows("SELECT detail FROM probrel_explain('https://a.example/9') WHERE kind = 'block'", "2; 1")
		db.MustQuery("SELECT probrel_classify('model=svm')")
		db.ExpectRows("SELECT count(*) FROM probrel_boilerplate", "0")
	})
}

func TestStoredModelReproducesPosteriorsOfASite(t *testing.T) {
	for _, stem := range []string{"stem=false", "stem=true"} {
		db := sqltest.New(t)
		insertSiteWithMenu(db)
		db.MustQuery("SELECT probrel_classify(?)", stem)
		answers := db.MustQuery("SELECT probrel_query(?)", db.MustQuery("SELECT source FROM probrel_program")+"?- p_c_d(C, D); ?- text_belief(D, C);")
		db.MustQuery("CREATE TABLE answer AS SELECT value ->> '$.args[0]' AS first, value ->> '$.args[1]' AS second, value ->> 'prob' AS prob FROM json_each(?)", answers)
		db.ExpectRows(`SELECT count(*), max(abs(p.prob - a.prob)) < 1e-5 FROM posterior p JOIN document d USING (url)
			JOIN answer a ON typeof(first) = 'text' AND second = d.id AND first = p.class WHERE d.id > 8`, "24 1")
		db.ExpectRows(`SELECT count(*), max(abs(p.prob - a.prob)) < 1e-5 FROM document d, probrel_predict(html, 'url=' || url) p
			JOIN answer a ON typeof(second) = 'text' AND first = d.id AND second = p.class WHERE d.id > 8`, "24 1")
		db.ExpectRows(`SELECT abs(e.prob - p.prob) < 1e-6 FROM probrel_explain('https://a.example/9') e
			JOIN posterior p ON p.url = 'https://a.example/9' AND p.class = e.class LIMIT 1`, "1")
	}
}
