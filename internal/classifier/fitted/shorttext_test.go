package fitted_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// classifyTexts classifies lines of the form "class: text", whose url is the text. A line with no class is unlabelled.
func classifyTexts(t *testing.T, option string, lines ...string) sqltest.DB {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()")
	for _, line := range lines {
		class, text, _ := strings.Cut(line, ":")
		db.MustQuery("INSERT INTO document (url, text) VALUES ('=' || ?1, ?1)", text)
		db.MustQuery("INSERT INTO label (url, class) SELECT '=' || ?1, ?2 WHERE ?2 != ''", text, class)
	}
	db.MustQuery("SELECT probrel_classify(?)", option)
	return db
}

// expectProbability checks the probability of class for the page text, in posterior and in probrel_predict.
func expectProbability(db sqltest.DB, text, class string, low, high float64) {
	db.ExpectRows(`SELECT ?1, prob BETWEEN ?3 AND ?4 FROM (SELECT class, prob FROM posterior WHERE url = '=' || ?1
		UNION ALL SELECT class, prob FROM probrel_predict(?1)) WHERE class = ?2`, fmt.Sprintf("%s 1; %[1]s 1", text), text, class, low, high)
}

var messages = []string{
	"spam:win a free prize now", "spam:claim your free money today", "ham:the meeting is on monday at noon", "ham:please review the attached report",
	":", ":zebras graze quietly", ":the giraffe eats leaves", ":free prize money",
}

func TestUnrelatedTextGetsAboutTheClassPriors(t *testing.T) {
	db := classifyTexts(t, "model=auto", messages...)
	expectProbability(db, "zebras graze quietly", "ham", 0.48, 0.52)
	expectProbability(db, "the giraffe eats leaves", "ham", 0.5, 0.7)
	expectProbability(db, "free prize money", "spam", 0.9, 1)
	db.ExpectRows("SELECT max(prob) < 0.6 FROM probrel_predict('The weather in Paris was cold')", "1")
}

// With add-one smoothing, three labels of five give the prior 4/7, for one class of a page and for each on its own.
func TestEmptyTextGetsTheClassPriors(t *testing.T) {
	for _, option := range []string{"multilabel=false", "multilabel=true"} {
		db := classifyTexts(t, option, append([]string{"ham:lunch at noon", ":xqzv"}, messages...)...)
		expectProbability(db, "xqzv", "ham", 4.0/7-1e-6, 4.0/7+1e-6)
		db.ExpectRows("SELECT round(7 * prob, 4) FROM posterior WHERE url = '=' ORDER BY class", "4; 3")
		db.ExpectRows("SELECT round(7 * prob, 4) FROM probrel_predict('') ORDER BY class", "4; 3")
	}
}

func TestEmptyTextIsEvidenceIfLabelledPagesAreEmpty(t *testing.T) {
	db := classifyTexts(t, "model=auto", messages...)
	db.MustExec(`INSERT INTO document (url, text) SELECT value, '' FROM json_each('["a", "b", "c", "d", "e", "f"]')`,
		"INSERT INTO label (url, class) SELECT url, 'blank' FROM document WHERE url NOT LIKE '=%'", "SELECT probrel_classify()")
	db.ExpectRows("SELECT class FROM probrel_predict('') WHERE prob > 0.7", "blank")
}

func TestNGramsDecideWhereWordsCannot(t *testing.T) {
	for _, model := range []string{"model=auto", "model=svm"} {
		db := classifyTexts(t, model, "news:man bites dog", "news:old man bites cat", "usual:dog bites man", "usual:old cat bites man",
			":yesterday man bites rat", ":yesterday rat bites man")
		expectProbability(db, "yesterday man bites rat", "news", 0.55, 1)
		expectProbability(db, "yesterday rat bites man", "usual", 0.55, 1)
		db = classifyTexts(t, model, "refund:refund please", "refund:my refund", "delivery:delivery please", "delivery:my delivery",
			":refunded please", ":delivered please")
		expectProbability(db, "refunded please", "refund", 0.55, 1)
		expectProbability(db, "delivered please", "delivery", 0.55, 1)
	}
}

// The posterior of svm depends only on the text. With 40 classes, it is computed by the kernel for wide products.
func TestPredictReadsTheNGramsOfTheIndex(t *testing.T) {
	var lines []string
	for i := range 120 {
		word := func(n int) string { return string(rune('a'+n%26)) + string(rune('a'+n/26)) + "ing" }
		class := ""
		if i < 80 {
			class = word(i % 40)
		}
		lines = append(lines, fmt.Sprintf("%s:%s the %s of %d %ss", class, word(i%7), word(i%40), i, word(i%11)))
	}
	for _, option := range []string{"stem=false", "stem=true"} {
		db := classifyTexts(t, option, lines...)
		db.MustQuery("SELECT probrel_classify('model=svm', ?)", option)
		db.ExpectRows("SELECT DISTINCT field FROM cpd_term ORDER BY 1", "bigram; body; lead; opening; subword")
		db.ExpectRows(`SELECT count(*), max(abs(s.prob - p.prob)) < 1e-5 FROM document d JOIN posterior s USING (url)
			JOIN probrel_predict(d.text) p ON p.class = s.class WHERE d.url NOT IN (SELECT url FROM label)`, "1600 1")
	}
}

func TestExplainGroupsSubwordsByWord(t *testing.T) {
	for option, leadRow := range map[string]string{"stem=false": "lead refunded near the start; ", "stem=true": ""} {
		db := classifyTexts(t, option, "refund:refund 20 euros", "refund:my refunds", "delivery:delivery today", "delivery:my delivery", ":refund 5 refunded")
		db.ExpectRows("SELECT detail, item FROM probrel_explain('=refund 5 refunded', 'top=0') WHERE kind = 'term' AND detail != 'body' AND item NOT LIKE '(%' ORDER BY 1, 2",
			"bigram refund (a number); lead refund near the start; "+leadRow+
				"opening starts with refund; opening starts with refund (a number); subword spelling of refund; subword spelling of refunded")
		db.ExpectRows(`SELECT abs(sum(amount) - ln(prob / (1 - prob))) < 1e-6 FROM probrel_explain('=refund 5 refunded')`, "1")
	}
}

// The folds of this crawl run on a sample of its unlabelled pages, and its CPDs have no pair weights.
func TestManySmallClassesAreLearnedFromASample(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_index()", `WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n LIMIT 5000)
		INSERT INTO document (id, url, text) SELECT i, i, printf('t%d u%d w%d x%d', i % 100, i % 100, i % 37, i % 53) FROM n`,
		"INSERT INTO label (url, class) SELECT url, id % 100 FROM document WHERE id >= 4600", "SELECT probrel_classify()")
	db.ExpectRows("SELECT min(class = CAST(url % 100 AS TEXT)), avg(prob) > 0.9 FROM classification WHERE NOT labelled", "1 1")
}
