//go:build cgo

package main

import (
	"os"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/driver/mattn"
	"github.com/probrel/probrel/driver/modernc"
)

// needsFTS5SQL reports whether FTS5 is missing, but the schema or the SQL in the parameter uses it.
const needsFTS5SQL = `SELECT NOT sqlite_compileoption_used('ENABLE_FTS5') AND (? LIKE '%using%fts5%' OR
	EXISTS (SELECT 1 FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%using%fts5%'))`

// openDriver opens path with mattn's driver, which is faster. That driver has FTS5 only under a build tag,
// which a module cannot set for its users, so a database or command line that needs FTS5 gets modernc's.
func openDriver(path string) (*sqlx.DB, error) {
	db, err := mattn.Open(path)
	if err != nil {
		return nil, err
	}
	var needsFTS5 bool
	_ = db.Get(&needsFTS5, needsFTS5SQL, strings.Join(os.Args[1:], " ")) // The caller's first statement reports an unreadable file.
	if !needsFTS5 {
		return db, nil
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return modernc.Open(path)
}
