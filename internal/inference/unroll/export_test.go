package unroll_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestExportedNetworkGivesTheSamePosteriors(t *testing.T) {
	const model = "t.a; t.b <- a; t.c <- b, a;"
	for _, estimator := range []string{"estimator=em", "estimator=count"} {
		db, random := sqltest.New(t), rand.New(rand.NewPCG(8, 0))
		db.MustExec("CREATE TABLE t(id INTEGER PRIMARY KEY, a, b, c)")
		insertRows(db, "t", 200, func(i int) []any {
			a := random.IntN(3)
			return []any{i, []string{"low", "mid", "high"}[a], hideIf(i%4 == 0, drawBit(random, 0.2+0.3*float64(a))), hideIf(i%3 == 0, random.IntN(2+a))}
		})
		db.MustExec("INSERT INTO t VALUES (-1, NULL, NULL, 1)")
		db.MustQuery("SELECT probrel_run('m.prm', ?, ?)", model, estimator)
		db.MustExec("UPDATE t_a_cpd SET prob = iif(value = 'low', 0.6, 0.2)")
		db.MustQuery("SELECT probrel_run('m.prm', ?, ?)", model, estimator)
		expected := queryNumbers(db, "SELECT 'a' || value, prob FROM t_a WHERE id = -1 UNION ALL SELECT 'b' || value, prob FROM t_b WHERE id = -1")
		for _, format := range []string{"bif", "xmlbif"} {
			path := filepath.Join(t.TempDir(), "m."+format)
			if err := os.WriteFile(path, []byte(db.MustQuery("SELECT probrel_compile('m.prm', ?, ?, ?)", model, estimator, "dialect="+format)), 0o600); err != nil {
				t.Fatal(err)
			}
			assertAgreement(t, queryNumbers(db, `SELECT (value ->> 'predicate') || (value ->> '$.args[0]'), value ->> 'prob'
				FROM json_each(probrel_query('file=`+path+`', 'observe=c=1')) WHERE value ->> 'predicate' <> 'c'`), expected, 1e-9)
		}
	}
}

func TestExportRejectsRelationalModels(t *testing.T) {
	db := sqltest.New(t)
	db.ExpectError("SELECT probrel_compile('m.prm', ?, 'dialect=bif')", "only an acyclic model over the columns of one table", installSchool(db))
	db.ExpectError("SELECT probrel_compile('m.prm', 'student.ranking <- intelligence; student.intelligence <- ranking;', 'dialect=bif')", "is on a cycle")
	db.ExpectError("SELECT probrel_compile('p', 'a(1);', 'dialect=xmlbif')", "only for a relational model")
}

func TestCompilePrintsTheCompletedModel(t *testing.T) {
	db := createMeasurements(t)
	assertContains(t, db.MustQuery("SELECT probrel_compile('m.prm', 't.y <- *; # comment', 'dialect=prm')"), "t.y <- x; # comment\nbin t.x AT (")
}
