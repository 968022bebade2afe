package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/sqlite/host"
)

// listTargetObjects returns the tables of target columns, which a database may have without a crawl's tables.
var listTargetObjects = sync.OnceValue(func() []object { return parseObjects("sql/target/*.sql", Version) })

// listEvaluationObjects returns the tables that the evaluations of a crawl and of a target column share.
func listEvaluationObjects() []object {
	return slices.DeleteFunc(slices.Clone(listObjects()), func(o object) bool { return !o.isEvaluationTable() })
}

func (o object) isEvaluationTable() bool { return strings.HasPrefix(o.name, "probrel_evaluation") }

// OpenTargetTables validates the tables of target columns without writing, and reports whether they exist.
func OpenTargetTables(conn host.Conn, location Location) (db *DB, exists bool, err error) {
	db, missing, err := findMissingObjects(conn, location, listTargetObjects())
	if err == nil && len(missing) > 0 && len(missing) < len(listTargetObjects()) {
		err = newAlteredError(missing[0].name)
	}
	return db, len(missing) == 0, err
}

// EnsureTargetTables opens the tables of target columns for writing. Call it inside a transaction.
func EnsureTargetTables(conn host.Conn, location Location) (*DB, error) {
	return ensureObjects(conn, location, listTargetObjects())
}

// EnsureEvaluationTables opens the evaluation tables for writing, and adds no other table of a crawl. Call it inside a transaction.
func EnsureEvaluationTables(conn host.Conn, location Location) (*DB, error) {
	return ensureObjects(conn, location, listEvaluationObjects())
}

func ensureObjects(conn host.Conn, location Location, objects []object) (*DB, error) {
	db, missing, err := findMissingObjects(conn, location, objects)
	if err != nil {
		return nil, err
	}
	for _, o := range missing {
		if err := db.createObject(o); err != nil {
			return nil, err
		}
	}
	return db, nil
}

// findMissingObjects also rejects an object that was modified or has a trigger, since using it would run untrusted SQL.
func findMissingObjects(conn host.Conn, location Location, objects []object) (db *DB, missing []object, err error) {
	db = &DB{Conn: conn, Schema: cmp.Or(location.Schema, "main"), Prefix: location.Prefix}
	entries, err := readCatalog(conn, db.Schema)
	if err != nil {
		return nil, nil, err
	}
	if err := db.readFormat(entries); err != nil && !errors.Is(err, ErrAbsent) {
		return nil, nil, err
	}
	for _, o := range objects {
		e, exists := entries.findEntry(db, o)
		if !exists {
			missing = append(missing, o)
		} else if !db.isUnmodified(o, e) {
			return nil, nil, newAlteredError(o.name)
		}
	}
	for _, trigger := range entries.triggers {
		if table := strings.ToLower(trigger.table); strings.HasPrefix(table, "probrel_target") || strings.HasPrefix(table, "probrel_evaluation") {
			return nil, nil, fmt.Errorf("the trigger %q on %s was not created by probrel; drop it", trigger.name, trigger.table)
		}
	}
	return db, missing, nil
}
