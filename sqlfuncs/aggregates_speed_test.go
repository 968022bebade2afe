package sqlfuncs_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// SQLite's built-in sum is the baseline.
func BenchmarkAggregates(b *testing.B) {
	const rowCount = 200_000
	for _, host := range hosttest.ListHosts() {
		db := host.Open(b, ":memory:")
		db.MustExec(`CREATE TABLE t(g, i, p, PRIMARY KEY (g, i)) WITHOUT ROWID;
			WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < ?)
			INSERT INTO t SELECT i / 3, i, (i * 7919 % 1000 + 1) / 1001.0 FROM c`, rowCount)
		for _, function := range []string{"sum", "probrel_or", "probrel_product", "probrel_log_sum"} {
			for shape, grouping := range map[string]string{"one-group": "", "groups-of-3": "GROUP BY g"} {
				b.Run(host.Name+"/"+shape+"/"+function, func(b *testing.B) {
					for b.Loop() {
						db.MustExec("SELECT sum(x) FROM (SELECT " + function + "(p) AS x FROM t " + grouping + ")")
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*rowCount), "ns/row")
				})
			}
		}
	}
}
