package adapter_test

import (
	"strings"
	"testing"
)

const mirrorSetupSQL = `
	CREATE TABLE t(n INTEGER, s TEXT);
	INSERT INTO t VALUES (1, 'a'), (2, 'A'), (2, 'A'), (7, '007'), (3, '7'), (NULL, 'b'), (4, NULL), (1.5, 'a '), ('x', '7.0');
	CREATE VIRTUAL TABLE m USING mirror(t);
	CREATE VIRTUAL TABLE mm USING mirror(m)`

func TestVirtualTableMatchesOrdinaryTable(t *testing.T) {
	runOnEachHost(t, mirrorSetupSQL, func(s session) {
		for _, from := range []string{
			"@ a", "@ a WHERE n = 2", "@ a WHERE n = ' 2 '", "@ a WHERE n = '15e-1'", "@ a WHERE n = 'x'", "@ a WHERE n = 2.0",
			"@ a WHERE s = 7", "@ a WHERE s = 7.0", "@ a WHERE s = 7 AND n = '3'", "@ a WHERE s IN (7, 8, 'a')", "@ a WHERE n IN (1, '2', NULL)",
			"@ a WHERE s = 'a' COLLATE NOCASE", "@ a WHERE s = 'a' COLLATE RTRIM", "@ a WHERE n = NULL", "@ a WHERE n IS NULL",
			"@ a WHERE n = 2 OR s = 'a'", "@ a WHERE n = 2 OR s = 'A'", "@ a WHERE n = 1 AND n = 2", "@ a WHERE n > 2",
			"t b CROSS JOIN @ a ON a.s = b.n", "t b CROSS JOIN @ a ON a.n = b.s", "@ a JOIN @ b USING (n)",
			"@ b LEFT JOIN @ a ON a.n = b.n + 1", "@ b RIGHT JOIN @ a ON a.n = b.n + 1",
			"@ a WHERE EXISTS (SELECT 1 FROM @ b WHERE b.n = a.n + 1)",
			"@ a WHERE s IN (SELECT n FROM t)", "@ a WHERE n IN (SELECT s FROM t)", "@ a WHERE s IN (SELECT s FROM t)",
			"@ a WHERE s IN ('a', 'A', NULL, 'a') AND n IN (1, 2)", "@ a WHERE s IN (SELECT s FROM t WHERE 0)",
			"t a WHERE s IN (SELECT n FROM @)",
		} {
			buildQuery := func(table string) string {
				return "SELECT quote(a.n) || quote(a.s) FROM " + strings.ReplaceAll(from, "@", table) + " ORDER BY 1"
			}
			s.expectRows(buildQuery("m"), s.queryColumn(buildQuery("t")))
			s.expectRows(buildQuery("mm"), s.queryColumn(buildQuery("t")))
		}
	})
}

func TestKeysArePushedDown(t *testing.T) {
	runOnEachHost(t, mirrorSetupSQL, func(s session) {
		s.expectRows("SELECT s FROM series(2) JOIN m ON n = i", "a A A")
		s.expectRows("SELECT n FROM mm WHERE s = 'a'", "1")
		s.expectRows("SELECT pop_scans()", "n n s all") // A mirror does not push its keys down to its source.
	})
}

func TestTableFunctionsTakeArguments(t *testing.T) {
	runOnEachHost(t, "SELECT 1", func(s session) {
		s.expectRows("SELECT b.stop || b.i FROM series(a.i) b, series(2) a", "11 21 22")
		s.expectRows("SELECT sum(i) FROM series(10000)", "50005000")
		s.expectRows("SELECT i FROM series(5) WHERE i = 2 OR i > 4", "2 5")
		s.expectRows("SELECT count(*) FROM series(NULL)", "0")
		s.expectError("SELECT i FROM series", "call it as series(stop)")
		s.expectError("CREATE VIRTUAL TABLE u USING series", "no such module")
	})
}

func TestSelfReferencingTableIsAnError(t *testing.T) {
	runOnEachHost(t, mirrorSetupSQL+"; CREATE VIRTUAL TABLE loop USING mirror(loop)", func(s session) {
		s.expectError("SELECT n FROM loop", "deep")
		s.expectRows("SELECT count(*) FROM mm", "9")
		s.expectRows("SELECT run_steps('DROP TABLE mm', 'DROP TABLE m', 'DROP TABLE t')", "done")
	})
}
