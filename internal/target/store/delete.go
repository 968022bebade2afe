package store

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

const classTable = "{probrel_target_class}"

// modelTables have the rows that WriteModel replaces.
var modelTables = []string{"{probrel_target_feature}", "{probrel_target_node}", "{probrel_target_term}"}

// DeleteTask removes the model and the objects of the task name, and reports whether it existed. isTarget selects between
// a target and a crawl's task. The last target takes the shared tables and views with it, unless they have
// labels, which are the user's. Call it inside a transaction.
func DeleteTask(conn host.Conn, schemaName, name string, isTarget bool) (bool, error) {
	db, exists, err := schema.OpenTargetTables(conn, schema.Location{Schema: schemaName})
	if err != nil || !exists {
		return false, err
	}
	task, err := db.QueryRow(`SELECT id, task, (SELECT count(*) FROM {probrel_target}) + (SELECT count(*) FROM {probrel_target_label}) FROM {probrel_target}
		WHERE iif(?2, task = ?1 COLLATE NOCASE, task = ?3 || ?1)`, value.Text(name), value.Bool(isTarget), value.Text(CrawlTaskPrefix))
	if task == nil {
		return false, err
	}
	if err := dropMarkedObjects(db, task[0].Int()); err != nil {
		return false, err
	}
	tables := slices.Concat(modelTables, []string{classTable, "{probrel_target}"})
	// DROP TABLE fails under a running scan, so a crawl's classify, which may have one, only deletes rows.
	if task[2].Int() > 1 || !isTarget {
		return true, deleteTaskRows(db, task[1], tables)
	}
	for _, table := range append(tables, "{probrel_target_label}") {
		if err := db.Exec("DROP TABLE " + table); err != nil {
			return false, err
		}
	}
	return true, dropMarkedObjects(db, 0)
}

func deleteTaskRows(db *schema.DB, name value.Value, tables []string) error {
	for _, table := range tables {
		if err := db.Exec("DELETE FROM "+table+" WHERE task = ?", name); err != nil {
			return err
		}
	}
	return nil
}

// dropMarkedObjects drops the tables and views that Object.CreateOrReplace created for taskID.
func dropMarkedObjects(db *schema.DB, taskID int64) error {
	objects, err := host.QueryAll(db.Conn, "SELECT type, name, sql FROM "+host.QuoteIdentifier(db.Schema, "sqlite_master")+" WHERE type IN ('table', 'view')")
	for _, object := range objects {
		if err == nil && strings.Contains(object[2].String(), host.QuoteIdentifier(object[1].String())+" "+formatMarker(taskID)) {
			err = host.Exec(db.Conn, "DROP "+object[0].String()+" "+host.QuoteIdentifier(db.Schema, object[1].String()))
		}
	}
	return err
}
