package target_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// createNumbers creates the table number(n, a, b, c): n runs from 1 to count, and the others are independent
// pseudo-random integers below 1000.
func createNumbers(db sqltest.DB, count int) {
	db.MustExec(`CREATE TEMP TABLE number AS
		WITH RECURSIVE draw(n, a, b, c) AS (
			SELECT 1, 48271, 16807, 69621
			UNION ALL SELECT n + 1, a * 48271 % 2147483647, b * 16807 % 2147483647, c * 69621 % 2147483647 FROM draw WHERE n < ` + strconv.Itoa(count) + `)
		SELECT n, a / 7 % 1000 AS a, b / 7 % 1000 AS b, c / 7 % 1000 AS c FROM draw`)
}

// hideLabels moves every fourth label of item.kind to the table truth(id, kind).
func hideLabels(db sqltest.DB) {
	db.MustExec("CREATE TEMP TABLE truth AS SELECT id, kind FROM item WHERE id % 4 = 0", "UPDATE item SET kind = NULL WHERE id % 4 = 0")
}

func classifyItems(db sqltest.DB) string {
	return db.MustQuery("SELECT probrel_classify('target=item.kind')")
}

func queryFloat(db sqltest.DB, sql string) float64 {
	db.T.Helper()
	number, err := strconv.ParseFloat(db.MustQuery(sql), 64)
	if err != nil {
		db.T.Fatal(err)
	}
	return number
}

func expectAccuracy(db sqltest.DB, minAccuracy float64) {
	db.T.Helper()
	if accuracy := queryFloat(db, "SELECT avg(class = kind) FROM truth JOIN item_kind_classification USING (id)"); accuracy < minAccuracy {
		db.T.Errorf("the accuracy is %g, expected at least %g", accuracy, minAccuracy)
	}
}

func loadHelpdesk(db sqltest.DB) sqltest.DB {
	db.T.Helper()
	script, err := os.ReadFile("../../examples/helpdesk.sql")
	if err != nil {
		db.T.Fatal(err)
	}
	db.MustExec(strings.Split(strings.TrimSuffix(string(script), ";\n"), ";\n")...)
	return db
}

func newHelpdesk(t *testing.T) sqltest.DB { return loadHelpdesk(sqltest.New(t)) }
