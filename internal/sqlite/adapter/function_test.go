package adapter_test

import (
	"testing"
)

func TestValuesRoundTrip(t *testing.T) {
	runOnEachHost(t, "SELECT 1", func(s session) {
		for _, v := range []string{
			"NULL", "-9223372036854775808", "0.1", "1.0", "9e999", "''", "'é日本'", "'a' || char(0) || 'b'", "x''", "x'00ff'", "hex(zeroblob(1e6))",
		} {
			s.expectRows("SELECT a IS b AND typeof(a) = typeof(b) FROM (SELECT "+v+" AS a, query_value('SELECT ?', "+v+") AS b)", "1")
		}
		s.expectRows("SELECT query_value('SELECT query_value(''SELECT ? + 1'', ?) + ?; -- nested', 1, 10)", "12")
		s.expectError("SELECT query_value('SELECT 1; SELECT 2')", "exactly one")
		s.expectError("SELECT query_value('SELECT ?', 1, 2)", "out of range")
	})
}

func TestAggregatesReceiveRowsInOrder(t *testing.T) {
	runOnEachHost(t, "SELECT 1", func(s session) {
		s.expectRows("SELECT concatenate(iif(i % 100, i % 10, 'x')) = group_concat(iif(i % 100, i % 10, 'x'), '') FROM series(1000)", "1")
		s.expectRows("SELECT concatenate(i) OVER (ORDER BY i ROWS 2 PRECEDING) FROM series(5)", "1 12 123 234 345")
		s.expectRows("SELECT concatenate(i) FROM series(6) GROUP BY i % 2", "246 135")
	})
}

func TestPanicsBecomeErrors(t *testing.T) {
	runOnEachHost(t, "SELECT 1", func(s session) {
		s.expectError("SELECT run_steps('panic')", "internal error in probrel at probe.go")
		s.expectError("SELECT concatenate('panic')", "internal error")
		s.expectError("SELECT i FROM series(500, 300)", "internal error")
		s.expectRows("SELECT i FROM series(500, 4) LIMIT 3", "1 2 3") // Prefetching must not report the error of a row that is never read.
	})
}

func TestCachedStatementsRecompileAfterSchemaChange(t *testing.T) {
	runOnEachHost(t, "CREATE TABLE t(a); INSERT INTO t VALUES (1)", func(s session) {
		s.expectRows("SELECT query_value('SELECT * FROM t')", "1")
		s.mustExec("DROP TABLE t; CREATE TABLE t(b, c, d); INSERT INTO t VALUES (2, 3, 4); VACUUM")
		s.expectRows("SELECT query_value('SELECT * FROM t')", "2")
		s.mustExec("DROP TABLE t")
		s.expectError("SELECT query_value('SELECT * FROM t')", "no such table")
	})
}

func TestDataVersionChangesOnEveryCommit(t *testing.T) {
	for _, mode := range []string{"DELETE", "WAL"} {
		runOnEachHost(t, "PRAGMA journal_mode = "+mode+"; CREATE TABLE t(a)", func(s session) {
			for _, writer := range []session{s, s.openAnother()} {
				before := s.queryColumn("SELECT get_data_version()")
				s.expectRows("SELECT get_data_version()", before)
				writer.mustExec("INSERT INTO t VALUES (1)")
				s.expectRows("SELECT get_data_version() = "+before, "0")
			}
			s.mustExec("BEGIN; INSERT INTO t VALUES (1)")
			s.expectRows("SELECT get_data_version() IS NULL", "1")
		})
	}
}

func TestSchemaCannotCallDirectFunction(t *testing.T) {
	for _, c := range []struct{ schema, use string }{
		{"CREATE VIEW v AS SELECT pure_query_value('SELECT 1')", "SELECT * FROM v"},
		{"CREATE TABLE t(a); CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT pure_query_value('SELECT 1'); END", "INSERT INTO t VALUES (1)"},
		{"CREATE TABLE t(a CHECK (pure_query_value('SELECT 1')))", "INSERT INTO t VALUES (1)"},
		{"CREATE TABLE t(a DEFAULT (pure_query_value('SELECT 1')))", "INSERT INTO t DEFAULT VALUES"},
		{"CREATE TABLE t(a, b AS (pure_query_value('SELECT 1'))); INSERT INTO t VALUES (1)", "SELECT b FROM t"},
		{"CREATE TABLE t(a); CREATE INDEX i ON t(pure_query_value('SELECT ?', a))", "INSERT INTO t VALUES (1)"},
		{"CREATE TABLE t(a); CREATE INDEX i ON t(a) WHERE pure_query_value('SELECT 1')", "INSERT INTO t VALUES (1)"},
	} {
		runOnEachHost(t, "PRAGMA trusted_schema = OFF; "+c.schema+"; "+c.use, func(s session) {
			reader := s.openAnother()
			s.mustExec(`PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, 'pure_query_value', 'query_value'); PRAGMA schema_version = 99`)
			reader.expectError(c.use, "unsafe use of query_value")
		})
	}
}

func TestPureFunctionCannotWrite(t *testing.T) {
	runOnEachHost(t, "CREATE TABLE t(a)", func(s session) {
		s.expectError("SELECT pure_query_value('INSERT INTO t VALUES (1)')", "may not write")
		s.expectError("SELECT pure_query_value('SELECT query_value(''SELECT 1'')')", "unsafe use of query_value")
		s.expectRows("SELECT count(*) FROM t", "0")
	})
}

func TestStatementsLeakNoHandles(t *testing.T) {
	runOnEachHost(t, mirrorSetupSQL, func(s session) {
		runQueries := func() {
			s.queryColumn("SELECT concatenate(m.s) FROM series(300), m GROUP BY i % 3 LIMIT 1")
			s.expectError("SELECT concatenate(i) OVER (ORDER BY i) FROM series(500, 300)", "internal error")
		}
		runQueries()
		before := s.queryColumn("SELECT count_handles() + query_value('SELECT 0')")
		runQueries()
		s.expectRows("SELECT count_handles()", before)
	})
}

func TestCacheIsClearedByDetach(t *testing.T) {
	runOnEachHost(t, "CREATE TABLE t(a); ATTACH ':memory:' AS other", func(s session) {
		s.expectRows("SELECT count_cache_hits()", "0")
		s.mustExec("INSERT INTO t VALUES (1)")
		s.expectRows("SELECT count_cache_hits()", "1")
		s.mustExec("DETACH other; ATTACH ':memory:' AS other")
		s.expectRows("SELECT count_cache_hits()", "0")
		s.expectRows("SELECT count_cache_hits()", "1")
	})
}
