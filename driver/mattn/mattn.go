// Package mattn adds probrel to github.com/mattn/go-sqlite3, the faster driver, which needs cgo.
// Importing it gives every connection of that driver, named "sqlite3", all of probrel's SQL
// functions, and SQLite's math functions. No build tag is needed.
package mattn

/*
int sqlite3_auto_extension(void (*)(void));
void probrel_init(void);

static void register_auto_extension(void) { sqlite3_auto_extension(probrel_init); }
*/
import "C"

import (
	"github.com/jmoiron/sqlx"
	_ "github.com/mattn/go-sqlite3" // Registers the driver, and links SQLite.

	"github.com/probrel/probrel/driver/internal/pool"
	"github.com/probrel/probrel/internal/sqlite/adapter/clib"
	"github.com/probrel/probrel/sqlfuncs"
)

func init() {
	clib.Serve(sqlfuncs.Library())
	C.register_auto_extension()
}

// Open opens or creates the database at path, or a private one if path is ":memory:".
// Its connections have a busy timeout of ten seconds. A "file:" URI is passed to the driver unchanged.
func Open(path string) (*sqlx.DB, error) {
	// The driver would lower synchronous to a level at which a power failure can corrupt the file.
	return pool.Open("sqlite3", path, "_busy_timeout=10000&_synchronous=FULL")
}
