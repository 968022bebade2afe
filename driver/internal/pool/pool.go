// Package pool opens a database in the same way for both drivers.
package pool

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/jmoiron/sqlx"
)

// Open connects to path with the driver's query parameters. A file: URI is used unchanged.
func Open(driver, path, parameters string) (*sqlx.DB, error) {
	dataSource := path
	if !strings.HasPrefix(path, "file:") {
		// An unescaped ? or # would terminate the path.
		dataSource = "file:" + url.PathEscape(filepath.ToSlash(path)) + "?" + parameters
	}
	db, err := sqlx.Connect(driver, dataSource)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w; check that its directory exists, and that it is a SQLite database", path, err)
	}
	if path == "" || strings.Contains(path, ":memory:") || strings.Contains(path, "mode=memory") {
		db.SetMaxOpenConns(1) // Each connection would have a separate database.
	}
	return db, nil
}
