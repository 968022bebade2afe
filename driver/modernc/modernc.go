// Package modernc adds probrel to modernc.org/sqlite, the driver that needs no C compiler.
// Importing it gives every connection of that driver, named "sqlite", all of probrel's SQL functions.
package modernc

import (
	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // Registers the driver.

	"github.com/probrel/probrel/driver/internal/pool"
	"github.com/probrel/probrel/internal/sqlite/adapter/golib"
	"github.com/probrel/probrel/sqlfuncs"
)

func init() { golib.Serve(sqlfuncs.Library()) }

// Open opens or creates the database at path, or a private one if path is ":memory:".
// Its connections have a busy timeout of ten seconds. A "file:" URI is passed to the driver unchanged.
func Open(path string) (*sqlx.DB, error) {
	return pool.Open("sqlite", path, "_pragma=busy_timeout(10000)")
}
