package schema

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// migrateTables brings the database from db.version to Version. Version 0 is a database without probrel's tables.
func (db *DB) migrateTables(entries catalog) error {
	if err := db.checkNewNames(entries); err != nil {
		return err
	}
	if err := db.createMissingObjects(entries); err != nil {
		return err
	}
	previous := db.version
	db.version = Version
	switch previous {
	case Version:
		return nil
	case 0:
		return db.Exec("INSERT INTO {probrel_format} (version, prefix) VALUES (?, ?)", value.Int(Version), value.Text(db.Prefix))
	}
	if err := db.convertStoredVirtualTables(entries); err != nil {
		return err
	}
	if err := db.Exec("INSERT INTO {probrel_pending_extra_vector} SELECT doc FROM {probrel_length}"); err != nil {
		return err
	}
	if err := db.convertPosteriors(); err != nil {
		return err
	}
	return db.Exec("UPDATE {probrel_format} SET version = ?", value.Int(Version))
}

// checkNewNames fails if the application uses the name of an object that the migration would add.
func (db *DB) checkNewNames(entries catalog) error {
	objects := slices.Clone(listObjects())
	for _, table := range builtinTables {
		objects = append(objects, object{name: table.Name, version: 1})
	}
	for _, o := range objects {
		e, exists := entries.findEntry(db, o)
		switch {
		case !exists || o.version <= db.version:
		case o.isEvaluationTable() && db.isUnmodified(o, e): // created by the evaluation of a target column
		case isPrivate(o.name) || db.version > 0:
			return fmt.Errorf("this database has a %s named %q, and probrel needs that name; rename it, or use another database", e.kind, e.name)
		default:
			return fmt.Errorf("this database already has a %s named %q; give probrel's tables a prefix, as with --prefix pr_ (in SQL, 'prefix=pr_')", e.kind, e.name)
		}
	}
	return nil
}

// createMissingObjects also replaces modified triggers and indexes. An application that rebuilds a table drops
// its triggers or leaves them on the old copy, so restoring one marks every page as changed.
func (db *DB) createMissingObjects(entries catalog) error {
	hasUntrackedChanges := false
	for _, o := range listObjects() {
		e, exists := entries.findEntry(db, o)
		if exists && (o.kind != "TRIGGER" && o.kind != "INDEX" || db.isUnmodified(o, e)) {
			continue
		}
		if exists {
			if err := host.Exec(db.Conn, "DROP "+o.kind+" "+db.Table(o.name)); err != nil {
				return err
			}
		}
		if err := db.createObject(o); err != nil {
			return err
		}
		hasUntrackedChanges = hasUntrackedChanges || o.kind == "TRIGGER" && o.version <= db.version
	}
	if !hasUntrackedChanges {
		return nil
	}
	return db.Exec(`INSERT OR IGNORE INTO {probrel_changed_page}
		SELECT id FROM {document} UNION SELECT doc FROM {probrel_page}`)
}
