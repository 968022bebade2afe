package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// tableMarker is part of the definition of each plain table. Unlike a row in a registry table, it is dropped with the
// table.
const tableMarker = "(/* loaded by probrel import */ "

// ImportTable loads the files into the plain table name, and replaces the rows of an earlier import. It uses none of
// probrel's own tables. An empty schemaName is the main database.
func (r Request) ImportTable(conn host.Conn, schemaName, name string) (Summary, error) {
	if r.as != "" || r.columns != nil || r.task != "" {
		return Summary{}, errors.New("--table loads every column as it is; leave out --as, --column and --task")
	}
	files, err := r.buildFiles()
	if err != nil {
		return Summary{}, err
	}
	w := tableWriter{conn: conn, schema: cmp.Or(schemaName, "main"), name: name}
	if err := cmp.Or(schema.CheckNotNewer(conn, w.schema), w.checkName()); err != nil {
		return Summary{}, err
	}
	err = runPipeline(conn.Context(), func(ctx context.Context, emit func(columns.TableBatch) error) error {
		table := columns.NewTable(emit)
		for _, path := range files.Paths {
			if err := files.ReadTable(ctx, path, table); err != nil {
				return err
			}
		}
		return table.Finish()
	}, w.write)
	return Summary{Table: name, Rows: w.rowCount, Warnings: w.warnings}, err
}

type tableWriter struct {
	conn         host.Conn
	schema, name string
	exists       bool
	rows         *host.Inserter
	rowCount     int
	warnings     []string
}

func (w *tableWriter) checkName() error {
	if lower := strings.ToLower(w.name); strings.HasPrefix(lower, "probrel_") || strings.HasPrefix(lower, "sqlite_") {
		return fmt.Errorf("names such as %q are reserved; give --table another", w.name)
	}
	row, err := w.findSchemaObject("type <> 'trigger' AND name = ? COLLATE NOCASE")
	w.exists = row != nil
	if w.exists && !strings.HasPrefix(row[2].String(), "CREATE TABLE "+host.QuoteIdentifier(row[1].String())+" "+tableMarker) {
		return fmt.Errorf("this database has a %s named %q that was not loaded with --table; choose another name, or drop it first", row[0].String(), row[1].String())
	}
	return err
}

// findSchemaObject returns the type, name and SQL of the first object that matches condition, whose parameter is the
// table name.
func (w *tableWriter) findSchemaObject(condition string) ([]value.Value, error) {
	return host.QueryRow(w.conn, "SELECT type, name, sql FROM "+host.QuoteIdentifier(w.schema, "sqlite_master")+" WHERE "+condition, value.Text(w.name))
}

func (w *tableWriter) write(batch columns.TableBatch) error {
	if batch.Columns == nil {
		return errors.New("the files have no columns; check the program that wrote them")
	}
	w.warnings = append(w.warnings, batch.Warnings...)
	if w.rows == nil {
		if err := w.prepareEmptyTable(batch.Columns); err != nil {
			return err
		}
		w.rows = host.NewInserter(w.conn, "INSERT INTO "+host.QuoteIdentifier(w.schema, w.name), len(batch.Columns), "")
	}
	for row := range slices.Chunk(batch.Values, len(batch.Columns)) {
		if err := w.rows.Add(row...); err != nil {
			return err
		}
		w.rowCount++
	}
	return w.rows.Flush()
}

// prepareEmptyTable reuses an existing table with the columns names, which preserves the user's indexes. Columns other
// than url have no declared type, so that SQLite converts no value.
func (w *tableWriter) prepareEmptyTable(names []string) error {
	table := host.QuoteIdentifier(w.schema, w.name)
	if w.exists {
		present, err := readColumnNames(w.conn, table)
		if err != nil {
			return err
		}
		if slices.EqualFunc(present, names, isSameName) {
			return host.Exec(w.conn, "DELETE FROM "+table)
		}
		if err := w.dropTable(); err != nil {
			return err
		}
	}
	definitions := make([]string, len(names))
	for i, name := range names {
		definitions[i] = host.QuoteIdentifier(name)
		if columns.IsPageKey(name) {
			definitions[i] += " TEXT"
		}
	}
	return host.Exec(w.conn, "CREATE TABLE "+table+" "+tableMarker+strings.Join(definitions, ", ")+")")
}

func (w *tableWriter) dropTable() error {
	row, err := w.findSchemaObject("type IN ('index', 'trigger') AND tbl_name = ? COLLATE NOCASE AND name NOT GLOB 'probrel_*'")
	if err != nil {
		return err
	}
	if row != nil {
		return fmt.Errorf("the file's columns are not those of %q, and a new table would lose the %s %q; drop that first", w.name, row[0].String(), row[1].String())
	}
	return host.Exec(w.conn, "DROP TABLE "+host.QuoteIdentifier(w.schema, w.name))
}
