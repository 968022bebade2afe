package unroll_test

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// Each network in this file exceeds the limits of exact inference, but is symmetric, so a sum over counts gives the
// expected answer.

func formatSeriesSQL(count int) string {
	return fmt.Sprintf("(WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < %d) SELECT n FROM up)", count)
}

// weightedMean accumulates quantities with log-weights.
type weightedMean struct{ logs, quantities []float64 }

func (s *weightedMean) add(log, quantity float64) {
	s.logs, s.quantities = append(s.logs, log), append(s.quantities, quantity)
}

func (s *weightedMean) computeMean() (logTotal, mean float64) {
	logTotal = floats.LogSumExp(s.logs)
	for i, log := range s.logs {
		mean += math.Exp(log-logTotal) * s.quantities[i]
	}
	return logTotal, mean
}

func computeLogBinomial(n, k, p float64) float64 {
	return combin.LogGeneralizedBinomial(n, k) + k*math.Log(p) + (n-k)*math.Log(1-p)
}

func assertClose(db sqltest.DB, sql string, expected, tolerance float64) {
	db.T.Helper()
	assertAgreement(db.T, queryNumbers(db, sql), map[string]float64{"1": expected}, tolerance)
}

func TestBeliefPropagationSolvesOnlyHighTreewidthPart(t *testing.T) {
	const n = 32.0
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE a(id INTEGER PRIMARY KEY, x); CREATE TABLE b(id INTEGER PRIMARY KEY, y);
		CREATE TABLE ab(a REFERENCES a, b REFERENCES b, z);
		INSERT INTO a(id) `+"SELECT * FROM "+formatSeriesSQL(n)+`; INSERT INTO b SELECT * FROM a; INSERT INTO ab SELECT a.id, b.id, 1 FROM a, b;
		INSERT INTO a VALUES (100, 0), (101, 1), (102, NULL); INSERT INTO b VALUES (100, 0), (101, 1); INSERT INTO ab VALUES (100, 100, 0)`)
	runModel(db, "ab.z <- a.x, b.y;")
	db.MustExec("UPDATE ab_z_cpd SET prob = iif(value, 0.5 + 0.02 * x * y, 0.5 - 0.02 * x * y)")
	var sum weightedMean
	for i := 0.0; i <= n; i++ {
		for j := 0.0; j <= n; j++ {
			sum.add(computeLogBinomial(n, i, 0.5)+computeLogBinomial(n, j, 0.5)+i*j*math.Log(0.52)+(n*n-i*j)*math.Log(0.5), i/n)
		}
	}
	logTotal, mean := sum.computeMean()
	assertClose(db, "SELECT approximate, prob FROM a_x WHERE id = 1 AND value = 1", mean, 0.005)
	db.ExpectRows("SELECT approximate, prob FROM a_x WHERE id = 102 AND value = 1", "0 0.5")
	assertClose(db, "SELECT approximate, log_prob FROM m_joint", logTotal+5*math.Log(0.5), 0.1)
}

func TestAbsentLinksBetweenManyUnobservedRowsAreApproximated(t *testing.T) {
	const n = 80.0
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE page(id INTEGER PRIMARY KEY, x); CREATE TABLE href(a REFERENCES page, b REFERENCES page);
		INSERT INTO page(id) SELECT * FROM `+formatSeriesSQL(n)+`; INSERT INTO page VALUES (100, 0), (101, 1)`)
	runModel(db, "exists href(a, b) <- a.x, b.x;")
	db.MustExec("UPDATE href_exists_cpd SET prob = iif(value, 0.01 + 0.01 * a_x * b_x, 0.99 - 0.01 * a_x * b_x)")
	var sum weightedMean
	for k := 0.0; k <= n; k++ {
		sum.add(computeLogBinomial(n, k, 0.5)+(k+1)*k*math.Log(0.98)+((n+2)*(n+1)-(k+1)*k)*math.Log(0.99), k/n)
	}
	logTotal, mean := sum.computeMean()
	assertClose(db, "SELECT approximate, prob FROM page_x WHERE id = 1 AND value = 1", mean, 0.005)
	assertClose(db, "SELECT approximate, prob FROM href_exists WHERE a = 1 AND b = 101", 0.01+0.01*mean, 1e-4)
	assertClose(db, "SELECT approximate, log_prob FROM m_joint", logTotal+2*math.Log(0.5), 0.1)
	db.ExpectRows("SELECT approximate, prob FROM href_exists WHERE a = 100 AND b = 101", "0 0.01")
}

func TestAggregateOfManyUnobservedCellsIsSampled(t *testing.T) {
	for n, expected := range map[int]struct{ approximate, tolerance float64 }{21: {0, 1e-9}, 401: {1, 0.05}} {
		db := sqltest.New(t)
		execScript(db, `CREATE TABLE box(id INTEGER PRIMARY KEY, y); CREATE TABLE item(box REFERENCES box, x);
			INSERT INTO box VALUES (1, NULL), (2, 0), (3, 1); INSERT INTO item SELECT 1, NULL FROM `+formatSeriesSQL(n)+`;
			INSERT INTO item VALUES (2, 0), (3, 1)`)
		runModel(db, "box.y <- mode(item.x);")
		db.MustExec("UPDATE box_y_cpd SET prob = value = mode_x", "UPDATE item_x_cpd SET prob = iif(value, 0.52, 0.48)")
		var sum weightedMean
		for k := range n + 1 {
			sum.add(computeLogBinomial(float64(n), float64(k), 0.52), float64(2*k/(n+1)))
		}
		_, mean := sum.computeMean()
		assertClose(db, fmt.Sprint("SELECT approximate = ", expected.approximate, ", prob FROM box_y WHERE id = 1 AND value = 1"), mean, expected.tolerance)
	}
}

func TestReferenceToManyUnobservedRowsIsApproximated(t *testing.T) {
	m := &model{rows: map[string]int{"dept": 15, "person": 12}, observed: world{}, reference: true}
	m.parents = map[column][]parent{size: nil, dept: nil, kind: nil, mood: {{hops: []hop{{key: dept}}, target: size}}}
	for row := range 12 {
		m.observed[cell{column: dept, row: row}], m.observed[cell{column: kind, row: row}] = row*row%7, 0
		m.observed[cell{column: mood, row: row}] = row * row % 7 % 2
	}
	for row := range 4 {
		m.observed[cell{column: size, row: row}] = row % 2
	}
	delete(m.observed, cell{column: dept, row: 11})
	expected, _, logJoint := newEnumeration(m).computeAnswers()
	maps.DeleteFunc(expected, func(_ string, prob float64) bool { return prob > 1-1e-9 })
	db := sqltest.New(t)
	assertAgreement(t, m.queryPosteriors(db, "approximate"), expected, 0.02)
	assertClose(db, "SELECT approximate, log_prob FROM m_joint", logJoint, 1) // The partition sizes are approximated to first order.
}

func TestExtremeLikelihoodRatiosDoNotUnderflow(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE page(id INTEGER PRIMARY KEY, x); CREATE TABLE href(a REFERENCES page, b REFERENCES page);
		INSERT INTO page SELECT n, 0 FROM `+formatSeriesSQL(3000)+`; INSERT INTO page VALUES (0, NULL), (-1, 1)`)
	runModel(db, "exists href(a, b) <- a.x, b.x;")
	// The likelihood ratio is 10^3000 for x = 0 as an origin, and the same for x = 1 as a destination.
	db.MustExec("UPDATE href_exists_cpd SET prob = abs(value - CASE a_x - b_x WHEN 0 THEN 0.1 WHEN 1 THEN 0.01 ELSE 1 END)",
		"UPDATE page_x_cpd SET prob = 0.5")
	db.ExpectRows("SELECT value, round(prob, 6) FROM page_x WHERE id = 0 ORDER BY 1", "0 0.5; 1 0.5")
}
