package adapter_test

import (
	"context"
	"testing"
	"time"
)

const (
	setupSQL = "CREATE TABLE t(a UNIQUE); INSERT INTO t VALUES (1)"
	// The steps change both the rows and the schema, which expires every prepared statement.
	writeSteps   = "'INSERT INTO t VALUES (2)', 'CREATE TABLE u(b)', 'CREATE INDEX i ON u(b)'"
	contentQuery = "SELECT a FROM t UNION ALL SELECT name FROM sqlite_master WHERE name = 'u' ORDER BY 1"
)

func TestAtomicallyCommitsAllOrNothing(t *testing.T) {
	runOnEachHost(t, setupSQL, func(s session) {
		other := s.openAnother()
		for lastStep, expected := range map[string]string{
			"'fail'":                     "requested failure",
			"'panic'":                    "internal error",
			"'INSERT INTO t VALUES (1)'": "UNIQUE",
			"'ignore INSERT OR ROLLBACK INTO t VALUES (1)', 'INSERT INTO t VALUES (3)'": "UNIQUE",
		} {
			s.expectError("SELECT run_steps("+writeSteps+", "+lastStep+")", expected)
			s.expectRows(contentQuery, "1")
		}
		s.expectRows("SELECT run_steps("+writeSteps+`, 'leak SELECT * FROM t',
			'ignore SELECT run_steps(''INSERT INTO t VALUES (3)'', ''fail'')')`, "done")
		other.expectRows(contentQuery, "1 2 u")
	})
}

func TestAtomicallyJoinsOpenTransaction(t *testing.T) {
	runOnEachHost(t, setupSQL, func(s session) {
		s.mustExec("BEGIN; INSERT INTO t VALUES (0)")
		s.expectError("SELECT run_steps("+writeSteps+", 'fail')", "requested failure")
		s.expectRows(contentQuery, "0 1")
		s.expectRows("SELECT run_steps("+writeSteps+")", "done")
		s.expectRows(contentQuery, "0 1 2 u")
		s.mustExec("ROLLBACK")
		s.expectRows(contentQuery, "1")
	})
}

func TestAtomicallyInsideWriteIsRejected(t *testing.T) {
	runOnEachHost(t, setupSQL, func(s session) {
		s.expectError("INSERT INTO t SELECT run_steps("+writeSteps+")", "a SELECT of its own")
		s.expectRows(contentQuery, "1")
	})
}

func TestInterruptionRollsBack(t *testing.T) {
	const infiniteQuery = "'WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i FROM c) SELECT count(*) FROM c'"
	runOnEachHost(t, setupSQL, func(s session) {
		other := s.openAnother()
		for _, begin := range []string{"SELECT 1", "BEGIN"} {
			for _, lastStep := range []string{"'wait'", infiniteQuery, "'SELECT run_steps(''DROP TABLE u'', ''wait'')'"} {
				conn, err := s.db.Conn(s.Context())
				if err != nil {
					s.Fatal(err)
				}
				_, _ = conn.ExecContext(s.Context(), begin)
				ctx, cancel := context.WithTimeout(s.Context(), 60*time.Millisecond)
				if err := conn.QueryRowContext(ctx, "SELECT run_steps("+writeSteps+", "+lastStep+")").Scan(new(string)); err == nil {
					s.Errorf("%s was not interrupted", lastStep)
				}
				cancel()
				other.mustExec("BEGIN IMMEDIATE; COMMIT") // The lock is free while the connection is still open.
				_ = conn.Close()
				s.expectRows(contentQuery, "1")
			}
		}
		s.expectRows("SELECT run_steps("+writeSteps+")", "done")
	})
}

func TestAtomicallyRetriesWhileLocked(t *testing.T) {
	runOnEachHost(t, "PRAGMA journal_mode = WAL; PRAGMA busy_timeout = 0; "+setupSQL, func(s session) {
		for _, enclosingSQL := range [][2]string{{"SELECT 1", "SELECT 1"}, {"BEGIN", "COMMIT"}} {
			other, committed := s.openAnother(), make(chan error)
			other.mustExec("BEGIN; INSERT INTO t SELECT max(a) + 1 FROM t")
			time.AfterFunc(50*time.Millisecond, func() {
				_, err := other.db.Exec("COMMIT")
				committed <- err
			})
			s.mustExec(enclosingSQL[0])
			s.expectRows("SELECT run_steps('SELECT * FROM t', 'INSERT INTO t SELECT max(a) + 1 FROM t')", "done")
			s.mustExec(enclosingSQL[1])
			if err := <-committed; err != nil {
				s.Fatal(err)
			}
		}
		s.expectRows(contentQuery, "1 2 3 4 5")
	})
}
