package fitted_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func writeModel(t *testing.T, rules string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.pdl")
	if err := os.WriteFile(path, []byte("include \"auto\";\n"+rules), 0o600); err != nil {
		t.Fatal(err)
	}
	return "model=" + path
}

// manyShapes has shapes of linear rule that auto does not use.
const manyShapes = `
use address(id, url) FROM document;
odd(Doc) :- address(Doc, Url) & Url LIKE "%1";
feature SUM(odd, Doc, "c1") :- odd(Doc);
feature SUM(word, Doc, Class) :- tfidf(body, "topic00", Doc) & class(Class) & !odd(Doc) & mean_belief(Class) & mean_squares;
one_way SUM(A, B) :- linked(A, B) & !linked(B, A);
two_hops SUM(A, C) :- one_way(A, B) & strength(C, B);
feature SUM(far, Doc, Class) :- two_hops(Other, Doc) & belief(Other, Class);
near_text SUM(Term, Doc) :- linked(Doc, Other) & tfidf(title, Term, Other);
feature SUM(borrowed, Doc, Class) :- near_text(Term, Doc) & centroid(title, Term, Class);
affinity SUM(A, B) | (A) :- belief(Doc, A) & votes(in_mean, Doc, B);
feature SUM(mixed, Doc, B) :- text_belief(Doc, A) & affinity(A, B);
strongest SUBSUMED(Doc) :- strength(Doc, _);
W::feature SUM(strong, Doc, Class) :- S::strongest(Doc) & B::belief(Doc, Class) & B < 0.9 & Half = S / 2 & W = pow(B, Half) - abs(-Half);
`

// notLinear makes evidence nonlinear in a feature that two rules add to.
const notLinear = `
feature SUM(twice, Doc, Class) :- belief(Doc, Class);
feature SUM(twice, Doc, Class) :- text_belief(Doc, Class);
W::evidence SUM(Doc, Class) :- X::feature(twice, Doc, Class) & W = -X * X;
`

// beyondMatrixKernels has a feature for each kind of rule that needs the coordinate kernels, SQL or the solver.
const beyondMatrixKernels = `
use size(id, length) FROM page_size;
W::feature SUM(numeric, D, C) :- size(D, N) & B::belief(D, C) & W = iif(N > 80, round(10 * B), round(B * N / 7, 1));
seed(D, C) :- B::known(D, C) & B > 0.9;
0.5 seed(D, C) :- _::linked(D, E) & _::known(E, C) & D < 9;
reached(D, C) :- seed(D, C);
reached(D, C) :- _::linked(D, E) & reached(E, C) & D < E;
feature SUM(recursive, D, C) :- reached(D, C);
all_agree PROD(D, C) :- linked(D, E) & text_belief(E, C);
feature SUM(product, D, C) :- all_agree(D, C);
any_agrees INDEPENDENT(D, C) :- linked(D, E) & text_belief(E, C);
feature SUM(noisy_or, D, C) :- any_agrees(D, C);
feature SUM(two_hops, D, C) :- linked(D, E) & linked(E, F) & belief(F, C) & D != F;
feature SUM(spelling, D, C) :- belief(D, C) & upper(C) LIKE "%1";
path SUM(D, E, C) :- linked(D, E) & belief(E, C);
strongest SUBSUMED(D, C) :- path(D, _, C);
feature SUM(three_axes, D, C) :- strongest(D, C);
ranked(D, C) | RANK(D) :- score(D, C);
feature SUM(rank, D, C) :- ranked(D, C);
pairs SUM(D, E) :- page(D) & page(E) & D != E;
feature SUM(others, D, C) :- pairs(D, E) & text_belief(E, C) & text_belief(D, C);
feature SUM(counted, D, C) :- term_count(title, _, D) & text_belief(D, C);
`

// The stored program reads the weights and the pages from their tables, so it runs without the matrix kernels.
func TestStoredProgramReproducesPosteriors(t *testing.T) {
	for name, options := range map[string][]any{
		"auto": {"model=auto"}, "svm": {"model=svm", "stem=true"}, "no links": {"without=links"}, "no strengths": {"without=strengths"},
		"multilabel": {"multilabel=true"}, "multilabel svm": {"model=svm", "multilabel=true"}, "changed": {writeModel(t, manyShapes)},
		"not linear": {writeModel(t, notLinear)}, "whole language": {writeModel(t, beyondMatrixKernels)},
	} {
		t.Run(name, func(t *testing.T) {
			db := sqltest.New(t)
			if name == "auto" {
				insertSite(db, 270, 70) // this page count exceeds the threshold for parallel passes
			} else {
				insertSite(db, 42, 6)
			}
			db.MustExec("UPDATE label SET prob = 0.7 WHERE url GLOB '*8'", "CREATE TABLE page_size AS SELECT id, length(html) AS length FROM document")
			db.MustQuery("SELECT probrel_classify(?"+strings.Repeat(", ?", len(options)-1)+")", options...)
			db.MustQuery("CREATE TABLE answer (class, id, prob)")
			answers := db.MustQuery("SELECT probrel_query(?)", db.MustQuery("SELECT source FROM probrel_program")+"?- p_c_d(C, D);")
			db.MustQuery("INSERT INTO answer SELECT value ->> '$.args[0]', value ->> '$.args[1]', value ->> 'prob' FROM json_each(?)", answers)
			db.ExpectRows(`SELECT count(*) > 90, max(1e-6, max(abs(p.prob - coalesce(a.prob, 0)))) FROM posterior p JOIN document d USING (url)
				LEFT JOIN answer a ON a.id = d.id AND a.class = p.class WHERE d.id % 4 > 0`, "1 1e-06")
		})
	}
}

func TestUserFeatureIsFitted(t *testing.T) {
	db := sqltest.New(t)
	insertSite(db, 180, 3)
	db.MustExec("UPDATE document SET html = '<p>blank'", "CREATE TABLE hint AS SELECT id, 'c' || (id % 3) FROM document")
	db.MustQuery("SELECT probrel_classify(?)", writeModel(t, "feature SUM(hinted, Doc, Class) :- hint(Doc, Class);"))
	db.ExpectRows(isMostlyCorrect, "1")
	db.ExpectRows("SELECT weight > 1 FROM cpd_auto WHERE feature = 'hinted'", "1")
	db.ExpectRows("SELECT kind, amount > 1 FROM probrel_explain('https://a.example/p1') WHERE item = 'hinted'", "feature 1")
}

func TestFeatureUsesRoundIifAndNumericColumn(t *testing.T) {
	db := sqltest.New(t)
	insertSite(db, 180, 3)
	// The class is the price to the nearest 10, divided by 10.
	db.MustExec("UPDATE document SET html = '<p>blank'", "CREATE TABLE price AS SELECT id, 10 * (id % 3) + id % 7 - 2.75 AS amount FROM document")
	db.MustQuery("SELECT probrel_classify(?)", writeModel(t, `tier("c0", 0); tier("c1", 1); tier("c2", 2);
		W::feature SUM(priced, Doc, Class) :- page(Doc) & class(Class) & price(Doc, Amount) & tier(Class, Tier) &
			W = iif(round(Amount / 10) = Tier, 1, -1);`))
	db.ExpectRows("SELECT min(class = 'c' || (id % 3)) FROM classification JOIN document USING (url)", "1")
}

func TestScalingAFeatureDownAndUpPreservesItsWeight(t *testing.T) {
	db := sqltest.New(t)
	insertSite(db, 90, 3)
	const selectWeightSQL = "SELECT round(weight, 3) FROM cpd_auto WHERE feature = 'scaled'"
	var expected string
	for _, factor := range []string{"1", "1e-50", "1e-200", "1e200"} {
		// The intermediate result is scaled twice, so the last two factors leave the range of a float.
		db.MustQuery("SELECT probrel_classify(?)", writeModel(t, strings.ReplaceAll(`
			W::down SUM :- W = FACTOR; W::up SUM :- W = 1 / FACTOR;
			once SUM(T, D) :- tfidf(body, T, D) & down;
			twice SUM(T, D) :- once(T, D) & down;
			overlap SUM(D, C) :- twice(T, D) & centroid(body, T, C);
			half SUM(D, C) :- overlap(D, C) & up;
			feature SUM(scaled, D, C) :- half(D, C) & up;`, "FACTOR", factor)))
		expected = cmp.Or(expected, db.MustQuery(selectWeightSQL))
		db.ExpectRows(selectWeightSQL, expected)
		db.ExpectRows("SELECT abs(("+selectWeightSQL+")) > 0.01", "1")
	}
}

func TestInvalidFeatureRulesAreReported(t *testing.T) {
	db := sqltest.New(t)
	insertSite(db, 24, 3)
	const useAsFeature = "\nfeature SUM(mine, D, C) :- mine(D, C);"
	for rules, message := range map[string]string{
		"W::mine SUM(D, C) :- B::belief(D, C) & W = ln(B - 1);":                "NULL or infinite",
		"mine SUM(D, C) :- tfidf(F, T, D) & term_weight(F, T, C);":             "reads the parameter term_weight",
		"mine SUM(D, C) :- belief(D, C); prior(mine, 0, 0, 0);":                "StdDev above 0",
		"W::big SUM :- W = 1e300; mine SUM(D, C) :- belief(D, C) & big & big;": "above the range of a float",
	} {
		db.ExpectError("SELECT probrel_classify(?)", message, writeModel(t, rules+useAsFeature))
	}
}
