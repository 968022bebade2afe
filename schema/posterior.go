package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// SQLite uses an index through a view on the right of a LEFT JOIN only if the view reads one table. So a task stores a
// row for each page and class, unless it has so many classes that one JSON array for each page is much faster to write.

// MaxRowLayoutClasses is the largest number of classes, with their parents, of a task that uses probrel_belief_row.
const MaxRowLayoutClasses = 32

const rowLayoutSQL = `SELECT url, (SELECT class FROM {probrel_belief_class} WHERE id = class_id), prob,
  (SELECT task FROM {probrel_belief_class} WHERE id = class_id)
FROM {probrel_belief_row}`

// listPosteriorViews returns the definitions of posterior over probrel_belief, over probrel_belief_row, and over both.
func listPosteriorViews() (arrays, rows, both object) {
	arrays = listObjects()[slices.IndexFunc(listObjects(), func(o object) bool { return o.name == "posterior" })]
	header, _, _ := strings.Cut(arrays.body, "SELECT")
	rows, both = arrays, arrays
	rows.body, both.body = header+rowLayoutSQL, arrays.body+"\nUNION ALL\n"+rowLayoutSQL
	return arrays, rows, both
}

// RefreshPosteriorView makes the view posterior read the tables that have results. It keeps a view that the application defined.
func (db *DB) RefreshPosteriorView() error {
	sql := db.ExpandSQL("SELECT EXISTS (SELECT 1 FROM {probrel_belief}), EXISTS (SELECT 1 FROM {probrel_belief_row}), ") +
		"(SELECT sql FROM " + host.QuoteIdentifier(db.Schema, "sqlite_master") + " WHERE type = 'view' AND name = ?)"
	state, err := host.QueryRow(db.Conn, sql, value.Text(db.Name("posterior")))
	if err != nil {
		return err
	}
	arrays, rows, both := listPosteriorViews()
	required, stored := rows, entry{sql: state[2].String()}
	switch {
	case state[0].Int() == 1 && state[1].Int() == 1:
		required = both
	case state[0].Int() == 1:
		required = arrays
	}
	if db.isUnmodified(required, stored) || !slices.ContainsFunc([]object{arrays, rows, both}, func(o object) bool { return db.isUnmodified(o, stored) }) {
		return nil
	}
	return db.replaceView(required)
}

// replaceView drops and creates view, and restores the triggers that an application has defined on it.
func (db *DB) replaceView(view object) error {
	triggersBefore, err := db.listTriggers(view)
	if err != nil {
		return err
	}
	if err := host.Exec(db.Conn, "DROP VIEW "+db.Table(view.name)); err != nil {
		return err
	}
	// A temporary trigger on a view of that name in another database remains.
	remaining, err := db.listTriggers(view)
	if err != nil {
		return err
	}
	err = db.createObject(view)
	for _, sql := range triggersBefore {
		if err == nil && !slices.Contains(remaining, sql) {
			err = host.Exec(db.Conn, sql)
		}
	}
	return err
}

// listTriggers returns statements that create the triggers on view, each in its own database.
func (db *DB) listTriggers(view object) (statements []string, err error) {
	for _, schemaName := range slices.Compact([]string{db.Schema, "temp"}) {
		sql := "SELECT sql FROM " + host.QuoteIdentifier(schemaName, "sqlite_master") + " WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE"
		err = cmp.Or(err, host.Query(db.Conn, sql, []value.Value{value.Text(db.Name(view.name))}, func(row []value.Value) error {
			// SQLite stores exactly this prefix, and no schema name after it.
			const prefix = "CREATE TRIGGER "
			statements = append(statements, prefix+host.QuoteIdentifier(schemaName)+"."+strings.TrimPrefix(row[0].String(), prefix))
			return nil
		}))
	}
	return statements, err
}

// convertPosteriors moves the results of format 1 to probrel_belief_row, for each task that has few enough classes.
func (db *DB) convertPosteriors() error {
	err := db.Exec(`INSERT INTO {probrel_belief_class} (task, class) SELECT task, class FROM {probrel_class}
		WHERE task IN (SELECT task FROM {probrel_class} GROUP BY task HAVING count(*) <= ?) ORDER BY task, position`, value.Int(MaxRowLayoutClasses))
	if err != nil {
		return err
	}
	return db.Conn.ExecScript(db.ExpandSQL(`
		INSERT INTO {probrel_belief_row} SELECT b.url, c.first_id + p.key, p.value
		FROM (SELECT task, min(id) AS first_id FROM {probrel_belief_class} GROUP BY task) AS c
		JOIN {probrel_belief} AS b USING (task) CROSS JOIN json_each(b.probs) AS p;
		DELETE FROM {probrel_belief} WHERE task IN (SELECT task FROM {probrel_belief_class});`))
}
