package sqlfuncs_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestCountAggregatesMatchClosedForms(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		const distribution = "SELECT probrel_count_distribution(value) FROM json_each(?)"
		db.ExpectRows(distribution, "[0.375,0.5,0.125]", `[0.5, null, "0.25"]`)
		db.ExpectRows(distribution, "[0,0.5,0.5,0]", "[1, 0, 0.5]")
		db.ExpectRows(distribution, "[1]", "[]")
		db.ExpectRows("SELECT probrel_count_distribution(value) OVER (ORDER BY key ROWS 1 PRECEDING) FROM json_each(?)",
			"[0.5,0.5]; [0.5,0.5]; [0,1]; [0,0.75,0.25]", "[0.5, null, 1, 0.25]")

		// The cumulative probabilities of the counts 1, 2 and 3 are 0.25, 0.75 and 1.
		db.ExpectRows(`SELECT probrel_count_quantile(p.value, q.value) FROM json_each('[0, 0.25, 0.26, 0.75, 0.76, 1]') q,
			json_each('[0.5, 1, 0, 0.5]') p GROUP BY q.key`, "1; 1; 2; 2; 3; 3")
		db.ExpectRows("SELECT probrel_count_quantile(value, 0.5) FROM json_each('[]')", "0")
	})
}

func TestCountAggregatesRejectInvalidArguments(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.ExpectError("SELECT probrel_count_distribution(1.5)", "probrel_count_distribution: 1.5 is not a probability")
		db.ExpectError("SELECT probrel_count_quantile('n/a', 0.5)", `probrel_count_quantile: "n/a" is not a number`)
		db.ExpectError("SELECT probrel_count_quantile(0.5, 95)", "between 0 and 1, not 95")
		db.ExpectError("SELECT probrel_count_quantile(0.5, NULL)", "between 0 and 1, not NULL")
		db.ExpectError("SELECT probrel_count_quantile(0.5, value) FROM json_each('[0.1, 0.9]')", "both 0.1 and 0.9")
	})
}
