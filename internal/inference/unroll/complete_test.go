package unroll_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func createMeasurements(t *testing.T) sqltest.DB {
	db := sqltest.New(t)
	db.MustExec("CREATE TABLE t(id INTEGER PRIMARY KEY, x REAL, y)")
	insertRows(db, "t", 2000, func(i int) []any { return []any{i, (float64(i) + 0.5) / 100, hideIf(i%7 == 3, i/1000)} })
	return db
}

func TestRealParentIsBinnedAndReported(t *testing.T) {
	db := createMeasurements(t)
	assertContains(t, learnModel(db, "t.y <- x; # no newline"), "binned bin t.x AT (2, 4, 6, 8, 10, 12, 14, 16, 18) RAW;")
	db.MustExec("INSERT INTO t VALUES (5000, 1e6, NULL), (5001, 'n/a', NULL)")
	assertNumber(db, "SELECT min(prob) FROM t JOIN t_y USING (id) WHERE y IS NULL AND id <= 5000 AND value = (x > 10)", 1, 0.01)
	assertNumber(db, "SELECT prob FROM t_y WHERE id = 5001 AND value = 1 AND approximate", 0.5, 0.01)
}

func TestEditedCPDPreservesItsBins(t *testing.T) {
	db := createMeasurements(t)
	const bins = "binned bin t.x AT (2, 4, 6, 8, 10, 12, 14, 16, 18) RAW;"
	assertContains(t, learnModel(db, "t.y <- *;"), "found t.y <- x;")
	learnModel(db, "t.y <- x;")
	db.MustExec("UPDATE t_y_cpd SET prob = 0.5 WHERE x = 0", "DELETE FROM t WHERE x > 15", "SELECT probrel_drop('m.prm')")
	assertContains(t, learnModel(db, "t.y <- x;"), bins, "kept t_y_cpd")
	db.ExpectRows("SELECT prob FROM t_y WHERE id = 3", "0.5; 0.5")
	db.MustExec("DROP TABLE t_y_cpd")
	if report := learnModel(db, "t.y <- x;"); strings.Contains(report, bins) {
		t.Errorf("expected new bins:\n%s", report)
	}
}

func TestFewValuesAndKeysAreNotBinned(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, "CREATE TABLE kind(id INTEGER PRIMARY KEY); CREATE TABLE t(id INTEGER PRIMARY KEY, stars REAL, kind REFERENCES kind, y)")
	insertRows(db, "t", 200, func(i int) []any { return []any{i, float64(i%4) / 2, i % 50, i % 40} })
	if report := learnModel(db, "t.y <- stars, kind;"); strings.Contains(report, "binned") {
		t.Errorf("expected no bins:\n%s", report)
	}
	db.ExpectRows("SELECT group_concat(quote(value), ' ') FROM (SELECT value FROM t_stars_cpd ORDER BY 1)", "0.0 0.5 1.0 1.5")
}

func TestSumAndComparisonsMatchSQL(t *testing.T) {
	aggregates := map[string]string{
		"sum(item.price) AT (20, 30)": "(sum(price) >= 20) + (sum(price) >= 30)",
		"mean(item.price) AT (5)":     "avg(price) >= 5",
		"max(item.price) AT (8.05)":   "max(price) >= 8.05",
		"count(item.price > 2.5)":     "sum(price > 2.5)",
		"count(item.price <= 2.5)":    "sum(price <= 2.5)",
		"any(item.price < 1)":         "max(price < 1)",
		"any(item.price >= 9)":        "max(price >= 9)",
		"count(item.tag != 'b')":      "sum(tag != 'b')",
		"count(item.tag < c)":         "sum(tag < 'c')",
	}
	db, random := sqltest.New(t), rand.New(rand.NewPCG(5, 0))
	execScript(db, "CREATE TABLE box(id INTEGER PRIMARY KEY, y); CREATE TABLE item(box REFERENCES box, price REAL, tag)")
	insertRows(db, "box", 300, func(i int) []any { return []any{i, nil} })
	insertRows(db, "item", 1500, func(i int) []any {
		return []any{i / 5, float64(random.IntN(10240)) / 1024, string(rune('a' + random.IntN(4)))}
	})
	for parent, sql := range aggregates {
		db.MustExec("UPDATE box SET y = (SELECT " + sql + " FROM item WHERE box = box.id)")
		runModel(db, "box.y <- "+parent+";")
		// y equals the parent in every row exactly if the counted table has only diagonal entries above the smoothing.
		column := db.MustQuery("SELECT name FROM pragma_table_info('box_y_cpd') LIMIT 1")
		assertAgreement(t, queryNumbers(db, `SELECT value, prob FROM box_y_cpd WHERE value = "`+column+`"`),
			queryNumbers(db, "SELECT y, (count(*) + 1.0) / (count(*) + (SELECT count(DISTINCT y) FROM box)) FROM box GROUP BY y"), 1e-9)
	}
}

func TestSumOfUnobservedCellsIsExact(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE box(id INTEGER PRIMARY KEY, y); CREATE TABLE item(box REFERENCES box, x);
		INSERT INTO box VALUES (1, NULL), (2, 0), (3, 1); INSERT INTO item VALUES (1, NULL), (1, NULL), (1, 3), (2, 1), (3, 3), (3, 3)`)
	runModel(db, "box.y <- sum(item.x) AT (6);")
	db.MustExec("UPDATE box_y_cpd SET prob = value = sum_x", "UPDATE item_x_cpd SET prob = iif(value = 1, 0.6, 0.4)")
	db.ExpectRows("SELECT approximate, prob FROM box_y WHERE id = 1 AND value = 0", "0 0.36")
}

func TestSearchFindsColumnsChainsAndAggregates(t *testing.T) {
	db, random := sqltest.New(t), rand.New(rand.NewPCG(6, 0))
	execScript(db, `CREATE TABLE region(id INTEGER PRIMARY KEY, climate, noise);
		CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, "home region" REFERENCES region, plan, noise REAL, churn, empty);
		CREATE TABLE "order"(id INTEGER PRIMARY KEY, customer REFERENCES customer, status, noise, broken REFERENCES missing)`)
	insertRows(db, "region", 150, func(i int) []any { return []any{i, i % 2, random.IntN(3)} })
	insertRows(db, `"order"`, 6000, func(i int) []any {
		return []any{i, i / 3, []string{"sent", "open", "it's lost"}[random.IntN(2)+drawBit(random, 0.3)], random.IntN(2), nil}
	})
	insertRows(db, "customer", 2000, func(i int) []any {
		return []any{i, fmt.Sprint("name ", i), random.IntN(150), hideIf(i%9 == 0, random.IntN(2)), random.Float64(), random.Float64(), nil}
	})
	db.MustExec(`UPDATE customer SET churn = iif(id % 10, churn < 0.05 + 0.3 * ("home region" % 2) + 0.3 * coalesce(plan, id % 2)
		+ 0.3 * EXISTS (SELECT 1 FROM "order" WHERE id BETWEEN 3 * customer.id AND 3 * customer.id + 2 AND status = 'it''s lost'), NULL)`)
	const aggregate = `any(order(customer).status = 'it''s lost')`
	assertContains(t, learnModel(db, "customer.churn <- *;"), `found customer.churn <- plan, "home region".climate, `+aggregate+";")
	db.ExpectRows("SELECT count(*) FROM sqlite_master WHERE name LIKE '%noise%'", "0")
	assertContains(t, learnModel(db, "customer.churn <- plan, *;"), `found customer.churn <- plan, "home region".climate, `+aggregate+";")
	assertContains(t, learnModel(db, "region.noise <- *;"), "found region.noise;")
}

func TestSearchKeepsModelAcyclic(t *testing.T) {
	db, random := sqltest.New(t), rand.New(rand.NewPCG(7, 0))
	db.MustExec("CREATE TABLE t(a, b, c, d)")
	insertRows(db, "t", 3000, func(int) []any {
		a, b := random.IntN(2), random.IntN(2)
		c := drawBit(random, 0.05+0.45*float64(a+b))
		return []any{a, b, c, drawBit(random, 0.1+0.8*float64(c))}
	})
	// The collider at c makes this the only structure of its equivalence class.
	assertContains(t, learnModel(db, "t.d <- *; t.c <- *; t.b <- *; t.a <- *;"), "found t.d <- c;\nfound t.c <- a, b;\nfound t.b;\nfound t.a;")
	assertContains(t, learnModel(db, "t.a <- c; t.d <- a; t.c <- *;"), "found t.c <- b;")
}

func TestSearchDoesNotFollowThePredictedKey(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, "CREATE TABLE team(id INTEGER PRIMARY KEY, name); CREATE TABLE ticket(id INTEGER PRIMARY KEY, team REFERENCES team, product)")
	insertRows(db, "team", 3, func(i int) []any { return []any{i, fmt.Sprint("team ", i)} })
	insertRows(db, "ticket", 300, func(i int) []any { return []any{i, hideIf(i%7 == 0, i%3), i % 3 / 2} })
	assertContains(t, learnModel(db, "ticket.team <- *;"), "found ticket.team <- product;")
}
