package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/bench/harness"
)

// formatSafeTablesSQL creates rowCount/5 events r(x), each with four s(x, y). P(r) decreases with rowCount, so that the
// result is not close to 1.
func formatSafeTablesSQL(rowCount int, indexed bool) string {
	tables := "CREATE TABLE r(x INTEGER, prob REAL); CREATE TABLE s(x INTEGER, y INTEGER, prob REAL);"
	if indexed {
		tables = `CREATE TABLE r(x INTEGER PRIMARY KEY, prob REAL);
			CREATE TABLE s(x INTEGER, y INTEGER, prob REAL, PRIMARY KEY (x, y)) WITHOUT ROWID;`
	}
	return tables + fmt.Sprintf(`WITH RECURSIVE n(x) AS (SELECT 0 UNION ALL SELECT x + 1 FROM n WHERE x + 1 < %[1]d)
		INSERT INTO r SELECT x, (0.2 + x * 7919 %% 1601 / 1e3) / %[1]d FROM n;
		INSERT INTO s SELECT x, column1, 0.1 + (x * 31 + column1 * 17) %% 401 / 1e3 FROM r CROSS JOIN (VALUES (0), (1), (2), (3));
		SELECT probrel_run('safe', 'q :- r(X) & s(X, Y); each(X) :- r(X) & s(X, Y);')`, rowCount/5)
}

// handwrittenQueries assume that the tables have no duplicate or invalid rows, which the compiled view cannot assume.
var handwrittenQueries = []string{
	`SELECT 1 - exp(sum(ln(1 - r.prob * (1 - exp(none))))) FROM r JOIN (SELECT x, sum(ln(1 - prob)) AS none FROM s GROUP BY x) USING (x)`,
	`SELECT 1 - exp(sum(ln(1 - r.prob * (1 - exp(none))))) FROM (SELECT x, sum(ln(1 - prob)) AS none FROM s GROUP BY x) CROSS JOIN r USING (x)`,
	`SELECT 1 - exp(sum(ln(1 - p))) FROM (SELECT r.prob * (1 - exp(sum(ln(1 - s.prob)))) AS p FROM r JOIN s USING (x) GROUP BY r.x)`,
}

func benchmarkSafePlan(b *harness.Bench, _ []string) error {
	table := harness.NewTable("tables", "interface", "compiled", "best handwritten", "ratio")
	for _, indexed := range []bool{false, true} {
		db := b.NewTempPath("safe.db")
		if _, err := b.RunCLI("sql", db, formatSafeTablesSQL(1_000_000, indexed)); err != nil {
			return err
		}
		if err := checkSameResult(b, db, "SELECT prob FROM q", handwrittenQueries[0]); err != nil {
			return err
		}
		for _, via := range harness.Interfaces {
			times, err := measureStatements(b, via, db, append([]string{"SELECT prob FROM q"}, handwrittenQueries...)...)
			if err != nil {
				return err
			}
			compiled, handwritten := times[0], slices.MinFunc(times[1:], func(x, y harness.Result) int { return cmp.Compare(x.Wall, y.Wall) })
			table.AddRow(map[bool]string{false: "no index", true: "indexed"}[indexed], via, compiled.Wall, handwritten.Wall, harness.FormatRatio(compiled.Wall, handwritten.Wall))
		}
	}
	table.Print()
	return benchmarkSafeViewLookup(b)
}

func checkSameResult(b *harness.Bench, db, compiled, handwritten string) error {
	rows, err := b.Query(db, "SELECT ("+compiled+") - ("+handwritten+")")
	if err != nil {
		return err
	}
	if difference, err := strconv.ParseFloat(strings.TrimPrefix(rows[0][0], "'"), 64); err != nil || math.Abs(difference) > 1e-9 {
		return fmt.Errorf("%s and %s differ by %q", compiled, handwritten, rows[0][0])
	}
	return nil
}

func measureStatements(b *harness.Bench, via harness.Interface, db string, statements ...string) ([]harness.Result, error) {
	jobs := make([]func() (harness.Result, error), len(statements))
	for i, sql := range statements {
		jobs[i] = func() (harness.Result, error) { return b.RunSQL(via, db, sql) }
	}
	return b.MeasureMedians(jobs...)
}

func benchmarkSafeViewLookup(b *harness.Bench) error {
	const keyCount = 1000
	table := harness.NewTable("rows", "one key of a safe view")
	defer table.Print()
	for _, rowCount := range []int{100_000, 1_000_000} {
		db := b.NewTempPath("key.db")
		if _, err := b.RunCLI("sql", db, formatSafeTablesSQL(rowCount, true)); err != nil {
			return err
		}
		lookups := make([]string, keyCount)
		for i := range lookups {
			lookups[i] = fmt.Sprintf("SELECT prob FROM each WHERE x = %d", i*rowCount/5/keyCount)
		}
		result, err := b.MeasureMedian(func() (harness.Result, error) { return b.RunSQL(harness.ViaMattn, db, lookups...) })
		if err != nil {
			return err
		}
		table.AddRow(rowCount, result.DivideBy(keyCount).Wall)
	}
	return nil
}

func benchmarkLongProgram(b *harness.Bench, _ []string) error {
	table := harness.NewTable("rules", "install", "read the last predicate")
	defer table.Print()
	for _, ruleCount := range []int{100, 1000} {
		var program strings.Builder
		program.WriteString("p0(X) :- s(X, 0);")
		for i := 1; i < ruleCount; i++ {
			fmt.Fprintf(&program, "0.999 p%d SUM(X) :- p%d(X) & _::s(X, %d);", i, i-1, i%4)
		}
		db := b.NewTempPath("rules.db")
		if _, err := b.RunCLI("sql", db, formatSafeTablesSQL(1000, true)); err != nil {
			return err
		}
		times, err := measureStatements(b, harness.ViaMattn, db, "SELECT probrel_run('long', '"+program.String()+"')", fmt.Sprintf("SELECT * FROM p%d", ruleCount-1))
		if err != nil {
			return err
		}
		table.AddRow(ruleCount, times[0].Wall, times[1].Wall)
	}
	return nil
}
