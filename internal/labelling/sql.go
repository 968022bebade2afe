package labelling

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jmoiron/sqlx"
)

const maxFieldBytes = 300

// forEachLabel calls visit for each row of a query of an id, a class and a probability.
func forEachLabel(ctx context.Context, db sqlx.QueryerContext, query string, args []any, visit func(id string, l label)) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		var l label
		if err := rows.Scan(&id, &l.Class, &l.Prob); err != nil {
			return err
		}
		visit(id, l)
	}
	return rows.Err()
}

// queryLabels groups the rows of a query of an id, a class and a probability by id.
func queryLabels(ctx context.Context, db sqlx.QueryerContext, query string, args ...any) (map[string][]label, error) {
	labels := map[string][]label{}
	return labels, forEachLabel(ctx, db, query, args, func(id string, l label) { labels[id] = append(labels[id], l) })
}

// readRow returns the column names and the cells of a query's first row, or errItemNotFound.
func readRow(ctx context.Context, db *sqlx.DB, query string, args ...any) (names []string, cells []any, err error) {
	row := db.QueryRowxContext(ctx, query, args...)
	names, err = row.Columns()
	if err == nil {
		cells, err = row.SliceScan()
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = errItemNotFound
	}
	return names, cells, err
}

// copyRows replaces the rows of taskName in the table of snapshot by those in db, in rowid order.
func copyRows(ctx context.Context, db *sqlx.DB, snapshot *sqlx.Tx, table, columns, taskName string) error {
	rows, err := db.QueryxContext(ctx, "SELECT "+columns+" FROM "+table+" WHERE task = ? ORDER BY rowid", taskName)
	if err != nil {
		return err
	}
	defer rows.Close()
	// The rows are buffered, so that the user's connection is free again before the slower inserts.
	var buffered [][]any
	for rows.Next() {
		cells, err := rows.SliceScan()
		if err != nil {
			return err
		}
		buffered = append(buffered, cells)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	_, err = snapshot.ExecContext(ctx, "DELETE FROM "+table+" WHERE task = ?", taskName)
	insert := "INSERT INTO " + table + " (" + columns + ") VALUES (?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
	for _, cells := range buffered {
		if err == nil {
			_, err = snapshot.ExecContext(ctx, insert, cells...)
		}
	}
	return err
}

func formatCell(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return ""
	case []byte:
		if utf8.Valid(cell) {
			return string(cell)
		}
		return fmt.Sprintf("(%d bytes)", len(cell))
	case time.Time:
		return strings.TrimSuffix(cell.Format(time.DateTime), " 00:00:00")
	}
	return fmt.Sprint(cell)
}

func truncateText(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
