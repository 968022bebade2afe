package adapter_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/sqlite/adapter/golib"
	"github.com/probrel/probrel/internal/sqlite/adapter/testdata/probe"
	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// These tests register the functions of package probe on each host, instead of probrel's.
func init() { golib.Serve(probe.Library) }

var probeExtension hosttest.Open

// session is one connection.
type session struct {
	*testing.T
	db   *sqlx.DB
	open hosttest.Open
	path string
}

func runOnEachHost(t *testing.T, setup string, test func(s session)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		if strings.Contains(t.Name(), "/extension") {
			open = probeExtension
		}
		s := session{T: t, open: open, path: filepath.Join(t.TempDir(), "probe.db")}.openAnother()
		s.mustExec(setup)
		test(s)
	})
}

func (s session) openAnother() session {
	s.db = s.open(s.T, s.path)
	s.db.SetMaxOpenConns(1)
	s.mustExec("PRAGMA synchronous = OFF")
	return s
}

func (s session) mustExec(sql string) {
	s.Helper()
	if _, err := s.db.Exec(sql); err != nil {
		s.Fatalf("%s: %v", sql, err)
	}
}

// queryColumn returns the rows of a one-column query, separated by spaces.
func (s session) queryColumn(sql string) string {
	s.Helper()
	var rows []string
	if err := s.db.Select(&rows, sql); err != nil {
		s.Fatalf("%s: %v", sql, err)
	}
	return strings.Join(rows, " ")
}

func (s session) expectRows(sql, expected string) {
	s.Helper()
	if actual := s.queryColumn(sql); actual != expected {
		s.Errorf("%s = %q, expected %q", sql, actual, expected)
	}
}

func (s session) expectError(sql, expected string) {
	s.Helper()
	var rows []any
	if err := s.db.Select(&rows, sql); err == nil || !strings.Contains(err.Error(), expected) {
		s.Errorf("%s returned %v, %v; expected an error that contains %q", sql, rows, err, expected)
	}
}
