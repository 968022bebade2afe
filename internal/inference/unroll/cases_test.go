package unroll_test

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// readRecords returns the records of the CSV file at path, without the header.
func readRecords(t *testing.T, path string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readFile(t, path))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// readExpected maps the leading fields of each record, joined by spaces, to its last field.
func readExpected(t *testing.T, path string) map[string]float64 {
	expected := map[string]float64{}
	for _, row := range readRecords(t, path) {
		expected[strings.Join(row[:len(row)-1], " ")], _ = strconv.ParseFloat(row[len(row)-1], 64)
	}
	return expected
}

func execScript(db sqltest.DB, sql string) { db.Queryer.(*sqlx.DB).MustExec(sql) }

// runModel installs model with the estimator count, whose tables are easy to compute by hand.
func runModel(db sqltest.DB, model string) string {
	db.T.Helper()
	return db.MustQuery("SELECT probrel_run('m.prm', ?, 'estimator=count')", model)
}

// queryNumbers runs sql, which selects a key and a number, and sums the numbers by key.
func queryNumbers(db sqltest.DB, sql string) map[string]float64 {
	db.T.Helper()
	var rows []struct {
		Key    string
		Number float64
	}
	if err := sqlx.Select(db, &rows, "WITH answer(key, number) AS ("+sql+") SELECT * FROM answer"); err != nil {
		db.T.Fatalf("%s: %v", sql, err)
	}
	actual := map[string]float64{}
	for _, row := range rows {
		actual[row.Key] += row.Number
	}
	return actual
}

// assertAgreement compares actual with expected within tolerance. A missing key counts as 0.
func assertAgreement(t testing.TB, actual, expected map[string]float64, tolerance float64) {
	t.Helper()
	if len(expected) == 0 {
		t.Error("expected is empty")
	}
	for _, side := range []map[string]float64{actual, expected} {
		for key := range side {
			if !(math.Abs(actual[key]-expected[key]) <= tolerance) {
				t.Errorf("%s is %v, expected %v", key, actual[key], expected[key])
				return
			}
		}
	}
}

func installSchool(db sqltest.DB) (model string) {
	t := db.T.(*testing.T)
	execScript(db, readFile(t, "testdata/prm/school.sql"))
	model = readFile(t, "testdata/prm/school.prm")
	runModel(db, model)
	return model
}

func TestSchoolPosteriorsMatchExpected(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		installSchool(db)
		var views []string
		for _, view := range []string{"course_difficulty", "registration_grade", "student_intelligence", "student_ranking"} {
			views = append(views, "SELECT '"+view+" ' || id || ' ' || value, prob FROM "+view+" WHERE prob < 1 AND NOT approximate")
		}
		assertAgreement(db.T, queryNumbers(db, strings.Join(views, " UNION ALL ")), readExpected(t, "testdata/prm/expected.csv"), 1e-9)
		db.ExpectRows("SELECT value, prob FROM student_ranking WHERE id = 1", "top 1")
		db.ExpectRows("SELECT count(*), sum(prob) FROM student JOIN student_ranking USING (id)", "17 14")
	})
}

func TestSupportMatchesLinkClassifierPosteriors(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("CREATE TABLE page(url TEXT PRIMARY KEY, class TEXT)", "CREATE TABLE href(origin REFERENCES page, destination REFERENCES page, prob_rel)")
		for _, row := range readRecords(t, "testdata/links/pages.csv") {
			db.MustQuery("INSERT INTO page VALUES (?, ?)", row[0], row[1])
		}
		for _, row := range readRecords(t, "testdata/links/links.csv") {
			db.MustQuery("INSERT INTO href VALUES (?, ?, ?)", row[0], row[1], row[2])
		}
		runModel(db, "support href(origin, destination) STRENGTH prob_rel; page.class <- href.class;")
		assertAgreement(db.T, queryNumbers(db, "SELECT id || ' ' || value, prob FROM page_class WHERE prob < 1"), readExpected(t, "testdata/links/expected.csv"), 1e-9)
	})
}
