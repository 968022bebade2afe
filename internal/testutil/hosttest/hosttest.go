// Package hosttest runs one test on every host: modernc, mattn and the loadable extension. Without cgo only modernc is
// available. To select one host, use -run 'TestName/modernc'.
package hosttest

import (
	"path/filepath"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/driver/modernc"
)

// Open opens a database on one host, and closes it when the test ends. An empty path creates a temporary file.
type Open func(t testing.TB, path string) *sqlx.DB

// Host is a driver or program that provides the SQL functions.
type Host struct {
	Name string
	Open Open
}

// ListHosts lists the hosts of this build.
func ListHosts() []Host {
	return append([]Host{{"modernc", wrapWithCleanup(modernc.Open)}}, cgoHosts()...)
}

// RunOnEachHost runs test as a subtest for each host.
func RunOnEachHost(t *testing.T, test func(t *testing.T, open Open)) {
	t.Helper()
	for _, host := range ListHosts() {
		t.Run(host.Name, func(t *testing.T) { test(t, host.Open) })
	}
}

func wrapWithCleanup(open func(path string) (*sqlx.DB, error)) Open {
	return func(t testing.TB, path string) *sqlx.DB {
		t.Helper()
		if path == "" {
			path = filepath.Join(t.TempDir(), "test.db")
		}
		db, err := open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := db.Close(); err != nil {
				t.Error(err)
			}
		})
		return db
	}
}
