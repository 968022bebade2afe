package schema

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
)

var (
	// ErrAbsent indicates that a database has none of probrel's tables.
	ErrAbsent = errors.New("this database holds no pages yet; load some with `probrel import` or probrel_import()")
	// ErrNewerFormat indicates that a later release of probrel wrote the database.
	ErrNewerFormat = errors.New("upgrade probrel")
	// ErrAltered indicates that one of probrel's tables was dropped or redefined.
	ErrAltered = errors.New("restore it from a backup, or import into a new database")
)

// Location identifies probrel's tables on a connection. The zero Location is the main database.
type Location struct {
	// Schema is the name of an attached database.
	Schema string
	// Prefix is prepended to the public names. The database stores it, so only the first write needs it.
	Prefix string
}

// ParseLocation reads the options schema and prefix.
func ParseLocation(options *option.Set) Location {
	return Location{Schema: options.String("schema", ""), Prefix: options.String("prefix", "")}
}

// Open validates the tables of any supported format without writing. It returns ErrAbsent if there are none.
func Open(conn host.Conn, location Location) (*DB, error) {
	db, _, err := openTables(conn, location)
	if err != nil {
		return nil, err
	}
	return db, eponymous.Refresh(conn, db.Schema)
}

// Read opens the tables and calls read on one snapshot, which commits of other connections do not affect.
func Read(conn host.Conn, location Location, read func(db *DB) error) error {
	return host.ReadSnapshot(conn, location.Schema, func() error {
		db, err := Open(conn, location)
		if err != nil {
			return err
		}
		return read(db)
	})
}

// Ensure opens the tables for writing: it creates them, or migrates them to Version. Call it inside a transaction.
func Ensure(conn host.Conn, location Location) (*DB, error) {
	db, entries, err := openTables(conn, location)
	if err != nil && !errors.Is(err, ErrAbsent) {
		return nil, err
	}
	if err := db.migrateTables(entries); err != nil {
		return nil, err
	}
	if err := db.RefreshPosteriorView(); err != nil {
		return nil, err
	}
	return db, eponymous.Refresh(conn, db.Schema)
}

// CheckNotNewer returns ErrNewerFormat if a later release wrote the database. It does not require probrel's tables.
func CheckNotNewer(conn host.Conn, schemaName string) error {
	db := &DB{Conn: conn, Schema: schemaName}
	tableCount, err := db.QueryValue("SELECT count(*) FROM {sqlite_master} WHERE name = 'probrel_format' AND sql LIKE 'CREATE TABLE %'")
	if err != nil || tableCount.Int() == 0 {
		return err
	}
	version, err := db.QueryValue("SELECT version FROM {probrel_format}")
	if version.Int() > Version {
		return newFormatError(version.Int())
	}
	return err
}

func newFormatError(version int64) error {
	return fmt.Errorf("this database has format %d, and this probrel reads formats up to %d; %w", version, Version, ErrNewerFormat)
}

func newAlteredError(name string) error {
	return fmt.Errorf("%s is missing, or is not the table that probrel created; %w", name, ErrAltered)
}

func openTables(conn host.Conn, location Location) (*DB, catalog, error) {
	db := &DB{Conn: conn, Schema: cmp.Or(location.Schema, "main"), Prefix: location.Prefix}
	entries, err := readCatalog(conn, db.Schema)
	if err != nil {
		return nil, entries, err
	}
	if err := db.readFormat(entries); err != nil {
		return db, entries, err
	}
	return db, entries, db.verifyObjects(entries)
}

// readFormat sets db.version and db.Prefix from probrel_format.
func (db *DB) readFormat(entries catalog) error {
	format, exists := entries.relations["probrel_format"]
	if !exists {
		return ErrAbsent
	}
	if !format.isOrdinaryTable() {
		return newAlteredError(format.name)
	}
	row, err := db.QueryRow("SELECT version, prefix FROM {probrel_format}")
	switch {
	case err != nil:
		return err
	case row == nil || row[0].Int() < 1:
		return newAlteredError(format.name)
	case row[0].Int() > Version:
		return newFormatError(row[0].Int())
	case db.Prefix != "" && db.Prefix != row[1].String():
		return fmt.Errorf("probrel's tables in this database have the prefix %q, not %q; omit the prefix", row[1].String(), db.Prefix)
	}
	db.version, db.Prefix = int(row[0].Int()), row[1].String()
	return nil
}

// verifyObjects rejects a database in which accessing probrel's tables would run untrusted SQL.
// The application may alter the public tables and add triggers to them.
func (db *DB) verifyObjects(entries catalog) error {
	privateTables, ownTriggers := map[string]bool{}, map[string]bool{}
	for _, o := range listObjects() {
		if o.version > db.version {
			continue
		}
		e, exists := entries.findEntry(db, o)
		switch {
		case o.kind == "TRIGGER":
			ownTriggers[o.name] = db.isUnmodified(o, e)
		case o.kind != "TABLE":
		case isPrivate(o.name) && !db.isUnmodified(o, e), exists && !e.isOrdinaryTable():
			return newAlteredError(db.Name(o.name))
		case isPrivate(o.name):
			privateTables[o.name] = true
		}
	}
	for name, trigger := range entries.triggers {
		if privateTables[strings.ToLower(trigger.table)] && !ownTriggers[name] {
			return fmt.Errorf("the trigger %q on %s was not created by probrel; drop it", trigger.name, trigger.table)
		}
	}
	return nil
}
