package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/lazyregexp"
)

// inMemoryPath opens a database that exists only while the command runs.
const inMemoryPath = ":memory:"

// The page cache size applies to the command's connection only. A large cache postpones the exclusive lock,
// which blocks readers, until the commit. A new file has no readers, and is written faster with a small cache.
const (
	largeCachePragma = "PRAGMA cache_size = -131072"
	smallCachePragma = "PRAGMA cache_size = -8192"
)

// inputOrQueryPattern matches an input file or a query that was passed as the database argument.
var inputOrQueryPattern = lazyregexp.New(`(?is)\.(?:csv|tsv|jsonl?|warc|mbox|gz|pdl)$|^\s*(?:select|with|\?-)\s`)

// withExistingDatabase is withDatabase, but fails if path does not exist.
func withExistingDatabase(path string, run func(db *sqlx.DB) error) error {
	if isMissing(path) {
		return fmt.Errorf("there is no database %s; `probrel import %[1]s FILE...` creates one", path)
	}
	return withDatabase(path, run)
}

// withDatabase opens or creates the database at path with one connection, and calls run. It removes a new file that stays empty.
func withDatabase(path string, run func(db *sqlx.DB) error) error {
	cachePragma := largeCachePragma
	if isMissing(path) {
		if inputOrQueryPattern.MatchString(path) {
			return fmt.Errorf("%.60q is not a valid name for a new database; name the database first, such as site.db", path)
		}
		cachePragma = smallCachePragma
		defer removeIfEmpty(path)
	}
	const hint = "name the database first, before any other file"
	db, err := openDriver(path)
	if err != nil {
		return fmt.Errorf("%w; %s", err, hint)
	}
	db.SetMaxOpenConns(1)
	if _, err := db.Exec(cachePragma); err != nil {
		return errors.Join(fmt.Errorf("cannot open %s: %w; %s", path, err, hint), db.Close())
	}
	return errors.Join(run(db), db.Close())
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return path != inMemoryPath && errors.Is(err, fs.ErrNotExist)
}

func removeIfEmpty(path string) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		_ = os.Remove(path) // A leftover empty file is harmless.
	}
}

var (
	moderncErrorPattern = lazyregexp.New(`(?s)SQL logic error: (.*) \(1\)`)
	// A portable view raises an error by using its message as an invalid JSON path.
	portableErrorPattern = lazyregexp.New(`(?s)bad JSON path: 'probrel: (.*)'`)
)

// formatError returns the message of err without driver-specific decoration.
func formatError(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	return portableErrorPattern.ReplaceAllString(moderncErrorPattern.ReplaceAllString(err.Error(), "$1"), "$1")
}
