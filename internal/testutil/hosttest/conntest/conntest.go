// Package conntest gives a Go test a host.Conn. It does not import the SQL functions,
// so the packages that they import can use it in their own tests.
package conntest

import (
	"testing"

	"github.com/probrel/probrel/internal/sqlite/adapter/golib"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// New returns a connection to an empty database in memory, with the functions of the libraries.
func New(t testing.TB, libraries ...host.Library) host.Conn {
	t.Helper()
	return Open(t, ":memory:", libraries...)
}

// Open is New for the database at path. The test fails if it leaves a statement open.
func Open(t testing.TB, path string, libraries ...host.Library) host.Conn {
	t.Helper()
	var merged host.Library
	for _, library := range libraries {
		merged.Scalars = append(merged.Scalars, library.Scalars...)
		merged.Aggregates = append(merged.Aggregates, library.Aggregates...)
		merged.Modules = append(merged.Modules, library.Modules...)
		if library.OnOpen != nil {
			merged.OnOpen = library.OnOpen
		}
	}
	conn, closeConn, err := golib.Open(path, merged)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := closeConn(); err != nil {
			t.Error(err)
		}
	})
	return conn
}
