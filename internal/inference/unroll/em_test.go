package unroll_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// learnModel installs model with the default estimator, and returns the report.
func learnModel(db sqltest.DB, model string) string {
	db.T.Helper()
	return db.MustQuery(`SELECT group_concat(value ->> 'predicate' || ' ' || (SELECT group_concat(arg.value, ', ') FROM json_each(report.value, '$.args') AS arg), char(10))
		FROM json_each(?) AS report`, db.MustQuery("SELECT probrel_run('m.prm', ?)", model))
}

// insertRows inserts count rows from generateRow into table.
func insertRows(db sqltest.DB, table string, count int, generateRow func(i int) []any) {
	rows := make([][]any, count)
	for i := range rows {
		rows[i] = generateRow(i)
	}
	text, err := json.Marshal(rows)
	if err != nil {
		db.T.Fatal(err)
	}
	columns := make([]string, len(rows[0]))
	for i := range columns {
		columns[i] = fmt.Sprint("value ->> ", i)
	}
	db.MustQuery("INSERT INTO "+table+" SELECT "+strings.Join(columns, ", ")+" FROM json_each(?)", string(text))
}

func drawBit(random *rand.Rand, prob float64) int {
	if random.Float64() < prob {
		return 1
	}
	return 0
}

// hideIf returns NULL if condition is true, and otherwise v.
func hideIf(condition bool, v any) any {
	if condition {
		return nil
	}
	return v
}

func assertNumber(db sqltest.DB, sql string, expected, tolerance float64) {
	db.T.Helper()
	assertAgreement(db.T, queryNumbers(db, "SELECT 'result', ("+sql+")"), map[string]float64{"result": expected}, tolerance)
}

func assertContains(t testing.TB, actual string, expected ...string) {
	t.Helper()
	for _, part := range expected {
		if !strings.Contains(actual, part) {
			t.Errorf("expected %q in:\n%s", part, actual)
		}
	}
}

func TestParentMissingAtRandomDoesNotBiasTheChild(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("CREATE TABLE patient(id INTEGER PRIMARY KEY, sick, x)")
		insertRows(db, "patient", 1000, func(i int) []any {
			if i < 100 {
				return []any{i, 1, min(i%5, 1)}
			}
			return []any{i, 0, hideIf(i%10 != 0, i/10%3/2)}
		})
		db.MustExec("INSERT INTO patient VALUES (1000, NULL, NULL), (1001, NULL, 1)")
		assertContains(db.T, learnModel(db, "patient.sick <- x;"), "learned_from patient_sick_cpd, 190 complete rows, 812 incomplete rows", "\nconverged exact EM")
		assertNumber(db, "SELECT prob FROM patient_sick WHERE id = 1000 AND value = 1 AND NOT approximate", 0.1, 0.003)
		// By Bayes' rule from P(x = 1 | sick) = 4/5 and P(x = 1 | healthy) = 1/3.
		assertNumber(db, "SELECT prob FROM patient_sick WHERE id = 1001 AND value = 1", 0.08/(0.08+0.3), 0.01)
		db.ExpectRows("SELECT DISTINCT value FROM probrel_status() WHERE item = 'cpd'", "up to date")
	})
}

func TestUnseenParentsFallBackToFewerParents(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE shop(id INTEGER PRIMARY KEY, kind); INSERT INTO shop VALUES (0, 'a'), (1, 'b');
		CREATE TABLE payment(id INTEGER PRIMARY KEY, fraud, shop REFERENCES shop, card); CREATE TABLE note(payment REFERENCES payment)`)
	insertRows(db, "payment", 4000, func(i int) []any { return []any{i, max(0, 1-i/2%100), i % 2, i % 2} })
	learnModel(db, "payment.fraud <- shop.kind, card, count(note);")
	// A new combination, a new category, a slot that reaches no row, and a new count.
	execScript(db, `INSERT INTO payment VALUES (-1, NULL, 0, 1), (-2, NULL, 0, 'new'), (-3, NULL, NULL, 0), (-4, NULL, 0, 0); INSERT INTO note VALUES (-4)`)
	assertAgreement(t, queryNumbers(db, "SELECT id, prob FROM payment_fraud WHERE id < 0 AND value = 1"),
		map[string]float64{"-1": 0.01, "-2": 0.01, "-3": 0.01, "-4": 0.01}, 0.001)
}

func TestNewCategoryAffectsOnlyItsOwnPart(t *testing.T) {
	for _, estimator := range []string{"em", "count"} {
		db := sqltest.New(t)
		execScript(db, readFile(t, "testdata/prm/school.sql"))
		db.MustQuery("SELECT probrel_run('m.prm', ?, ?)", readFile(t, "testdata/prm/school.prm"), "estimator="+estimator)
		const others = "SELECT id || value, prob FROM student_ranking WHERE id < 15 AND NOT approximate"
		expected := queryNumbers(db, others)
		execScript(db, `INSERT INTO student VALUES (15, 'low', 'middle'), (16, 'average', NULL); INSERT INTO registration VALUES (40, 16, 1, 'f')`)
		assertAgreement(t, queryNumbers(db, others), expected, 1e-12)
		db.ExpectRows("SELECT value, prob FROM student_ranking WHERE id = 15", "middle 1")
		db.ExpectRows("SELECT count(*), round(sum(prob), 9), min(approximate) FROM student_ranking WHERE id = 16", "2 1 1")
	}
}

func TestMostlyNullParentDoesNotReduceAccuracy(t *testing.T) {
	db, random := sqltest.New(t), rand.New(rand.NewPCG(1, 0))
	db.MustExec("CREATE TABLE t(id INTEGER PRIMARY KEY, y, a, b, sparse)")
	insertRows(db, "t", 1000, func(i int) []any {
		a, b := random.IntN(3), random.IntN(2)
		y := drawBit(random, 0.2+0.6*float64((a+b)%2))
		return []any{i, hideIf(i%5 == 0, y), a, b, hideIf(a > 0 || random.IntN(3) == 0, fmt.Sprint("deck ", random.IntN(7)))}
	})
	learnModel(db, "t.y <- sparse, a, b;")
	assertNumber(db, "SELECT avg(prob > 0.5) FROM t JOIN t_y USING (id) WHERE y IS NULL AND value = (a + b) % 2", 1, 0.02)
}

func TestAggregateWithUnobservedCellsIsLearnedFrom(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, "CREATE TABLE album(id INTEGER PRIMARY KEY); CREATE TABLE track(id INTEGER PRIMARY KEY, album REFERENCES album, genre)")
	insertRows(db, "album", 40, func(i int) []any { return []any{i} })
	// No album is completely observed.
	insertRows(db, "track", 400, func(i int) []any { return []any{i, i / 10, hideIf(i%5 == 0, i/10%8)} })
	learnModel(db, "track.genre <- mode(album.track.genre);")
	assertNumber(db, "SELECT avg(prob) FROM track JOIN track_genre USING (id) WHERE genre IS NULL AND value = album % 8", 1, 0.05)
}

func createMixture(t *testing.T) sqltest.DB {
	db, random := sqltest.New(t), rand.New(rand.NewPCG(2, 0))
	db.MustExec("CREATE TABLE t(id INTEGER PRIMARY KEY, class, a, b, c, d)")
	insertRows(db, "t", 3000, func(i int) []any {
		prob := []float64{0.9, 0.1, 0.1}[i%3]
		return []any{i, nil, drawBit(random, prob), drawBit(random, prob), drawBit(random, prob), drawBit(random, prob)}
	})
	return db
}

const mixtureModel = "t.a <- class; t.b <- class; t.c <- class; t.d <- class;"

func TestLatentColumnRecoversMixture(t *testing.T) {
	db := createMixture(t)
	assertContains(t, learnModel(db, mixtureModel), "\nconverged")
	assertNumber(db, "SELECT min(prob) FROM t_class_cpd", 1.0/3, 0.02)
	assertNumber(db, "SELECT max(prob) - min(prob) FROM t_a_cpd WHERE value = 1", 0.8, 0.04)
	learnModel(db, mixtureModel+"bin t.class INTO 3;")
	db.ExpectRows("SELECT value FROM t_class_cpd ORDER BY 1", "0; 1; 2")
}

func TestEditedCPDIsFixedDuringEM(t *testing.T) {
	db := createMixture(t)
	learnModel(db, mixtureModel)
	db.MustExec("DELETE FROM t_a_cpd", "INSERT INTO t_a_cpd VALUES ('on', 1, 0.9), ('on', 0, 0.1), ('off', 1, 0.1), ('off', 0, 0.9)")
	assertContains(t, learnModel(db, mixtureModel), "kept t_a_cpd")
	db.ExpectRows("SELECT prob FROM t_a_cpd WHERE class = 'on' AND value = 1", "0.9")
	assertNumber(db, "SELECT prob FROM t_class_cpd WHERE value = 'on'", 1.0/3, 0.02)
	assertNumber(db, "SELECT prob FROM t_b_cpd WHERE class = 'on' AND value = 1", 0.9, 0.03)
}

func TestBeliefPropagationLearnsDenselyConnectedCells(t *testing.T) {
	const size = 60
	db, random := sqltest.New(t), rand.New(rand.NewPCG(3, 0))
	execScript(db, `CREATE TABLE a(id INTEGER PRIMARY KEY, x); CREATE TABLE b(id INTEGER PRIMARY KEY, y); CREATE TABLE ab(a REFERENCES a, b REFERENCES b, z)`)
	for _, table := range []string{"a", "b"} {
		insertRows(db, table, size, func(i int) []any { return []any{i, hideIf(i >= 8, i%2)} })
	}
	insertRows(db, "ab", size*size, func(i int) []any { return []any{i / size, i % size, drawBit(random, 0.1+0.7*float64(i/size%2*(i%2)))} })
	assertContains(t, learnModel(db, "ab.z <- a.x, b.y;"), "\nconverged approximate EM")
	assertAgreement(t, queryNumbers(db, "SELECT x || y, prob FROM ab_z_cpd WHERE value = 1"), map[string]float64{"00": 0.1, "01": 0.1, "10": 0.1, "11": 0.8}, 0.03)
}

func TestUncertainStructureIsLearnedFromPartialLabels(t *testing.T) {
	const pageCount = 60
	for _, model := range []string{
		"exists href(a, b) <- a.topic, b.topic;", "reference href.b BY topic <- a.topic;", "support href(a, b); page.topic <- href.topic;",
	} {
		db, random := sqltest.New(t), rand.New(rand.NewPCG(4, 0))
		execScript(db, "CREATE TABLE page(id INTEGER PRIMARY KEY, topic); CREATE TABLE href(a REFERENCES page, b REFERENCES page)")
		insertRows(db, "page", pageCount, func(i int) []any { return []any{i, hideIf(i%10 > 7, i%2)} })
		insertRows(db, "href", 10*pageCount, func(i int) []any {
			return []any{i % pageCount, 2*random.IntN(pageCount/2) + (i+drawBit(random, 0.1))%2}
		})
		assertContains(t, learnModel(db, model), "\nconverged")
		assertNumber(db, "SELECT avg(prob > 0.5) FROM page_topic WHERE id % 10 > 7 AND value = id % 2", 1, 0.04)
	}
}

// The tables are learned with every feature of a model, and the views must then be distributions.
func TestRandomModelsAreLearnedReproducibly(t *testing.T) {
	for _, features := range []string{"plain", "cycles", "cycles+support+exists+reference"} {
		for seed := range *seedCount / 2 {
			t.Run(fmt.Sprint(features, "/", seed), func(t *testing.T) {
				m, db := generateModel(seed, features), sqltest.New(t)
				execScript(db, m.formatSQL())
				learnModel(db, m.formatModel())
				db.ExpectRows("SELECT DISTINCT value FROM probrel_status() WHERE item = 'cpd'", "up to date")
				for c := range m.parents {
					assertNumber(db, fmt.Sprintf("SELECT sum(prob) FROM %s_%s", c.table, c.name), float64(m.rows[c.table]), 1e-9)
				}
			})
		}
	}
}

func TestModelStoredWithoutEstimatorUsesCounting(t *testing.T) {
	db := sqltest.New(t)
	installSchool(db)
	db.ExpectRows("SELECT substr(source, 1, instr(source, char(10)) - 1) FROM probrel_program", `# A relational model, with the prefix ""`)
	db.ExpectError("SELECT probrel_run('m.prm', 'student.ranking;', 'estimator=mle')", "estimator must be em or count")
	db.ExpectError("SELECT probrel_run('p', 'a(1);', 'estimator=em')", "only to a relational model")
}
