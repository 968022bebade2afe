package labelling

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/schema"
)

// errLocked rejects a change to a label in the user's own column.
var errLocked = errors.New("this row's label is in your table, which probrel does not write; change it there")

// rowTask labels the rows of a target column. The labels go to probrel_target_label.
type rowTask struct {
	options Options
	request target.Request
	target.Layout
	// ids maps the text of each covered row's id to its value.
	ids atomic.Pointer[map[string]any]
}

func openRowTask(ctx context.Context, db *sqlx.DB, options Options) (*rowTask, error) {
	t := &rowTask{options: options, request: target.Request{Target: options.Target, Location: schema.Location{Prefix: options.Prefix}}}
	err := callback.Run(ctx, db, func(conn host.Conn) (err error) {
		t.Layout, err = target.PrepareLabelling(conn, t.request)
		return err
	})
	return t, err
}

func (t *rowTask) describe() taskInfo { return taskInfo{Name: t.Task, Noun: "row"} }

func (t *rowTask) getOptions() (probrel.CommonOptions, probrel.TaskOptions, probrel.TargetOptions) {
	return t.options.CommonOptions, probrel.TaskOptions{}, t.options.TargetOptions
}

func (t *rowTask) formatSelect(expressions, condition string) string {
	return "SELECT " + expressions + " FROM " + host.QuoteIdentifier(t.Table) + " WHERE " + condition
}

func (t *rowTask) formatIDCondition() string { return "(" + t.IDSQL + ") = ?" }

func (t *rowTask) prepareSnapshot(ctx context.Context, snapshot *sqlx.DB) error {
	// The unary plus hides the declared type, which a driver may convert to a time.
	rows, err := snapshot.QueryContext(ctx, t.formatSelect("+("+t.IDSQL+")", t.ScopeSQL))
	if err != nil {
		return err
	}
	defer rows.Close()
	ids := map[string]any{}
	for rows.Next() {
		var id any
		var text sql.NullString
		if err := rows.Scan(&id); err != nil {
			return err
		}
		if err := text.Scan(id); err != nil {
			return err
		}
		ids[text.String] = id
	}
	t.ids.Store(&ids)
	return rows.Err()
}

func (t *rowTask) findID(text string) any { return (*t.ids.Load())[text] }

func (t *rowTask) readItem(ctx context.Context, db *sqlx.DB, id string) (item, error) {
	names, cells, err := readRow(ctx, db, t.formatSelect("*", t.formatIDCondition()), t.findID(id))
	row := item{ID: id}
	for i, cell := range cells {
		switch text := formatCell(cell); {
		case strings.TrimSpace(text) == "":
		case names[i] == t.Column:
			row.IsLocked = true
		case row.Title == "" && len(text) <= maxFieldBytes && strings.Count(text, " ") > 1:
			row.Title = text
		case len(text) > maxFieldBytes && strings.Contains(text, " ") && !strings.HasPrefix(text, "["):
			row.Paragraphs = append(row.Paragraphs, truncateText(text, maxShownBytes))
		default:
			row.Fields = append(row.Fields, field{names[i], truncateText(text, maxFieldBytes)})
		}
	}
	return row, err
}

// readNeighbours describes the row that each foreign key refers to.
func (t *rowTask) readNeighbours(ctx context.Context, db *sqlx.DB, id string) (neighbours []neighbour, err error) {
	for _, slot := range t.Slots {
		names, cells, err := readRow(ctx, db, t.formatReferencedSQL(slot), t.findID(id))
		if errors.Is(err, errItemNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		var parts []string
		for i, cell := range cells {
			if text := formatCell(cell); text != "" {
				parts = append(parts, names[i]+": "+truncateText(text, maxFieldBytes/4))
			}
		}
		neighbours = append(neighbours, neighbour{Relation: slot.Target, Title: truncateText(strings.Join(parts, " · "), maxFieldBytes)})
	}
	return neighbours, nil
}

func (t *rowTask) formatReferencedSQL(slot *chains.Slot) string {
	quoteAll := func(names []string) string {
		var quoted []string
		for _, name := range names {
			quoted = append(quoted, host.QuoteIdentifier(name))
		}
		return strings.Join(quoted, ", ")
	}
	return "SELECT * FROM " + host.QuoteIdentifier(slot.Target) + " WHERE (" + quoteAll(slot.TargetColumns) + ") = (" + t.formatSelect(quoteAll(slot.Columns), t.formatIDCondition()) + ")"
}

func (t *rowTask) formatCellSelect(condition string) string {
	cell := host.QuoteIdentifier(t.Column)
	return t.formatSelect("+("+t.IDSQL+"), +"+cell+", 1", "trim("+cell+", char(9, 10, 11, 12, 13, 32, 160)) != '' AND "+condition)
}

// readLabels lets a filled cell of the user's column override a label from the page. It omits the labels of deleted rows.
func (t *rowTask) readLabels(ctx context.Context, db *sqlx.DB) (map[string][]label, error) {
	labels, err := queryLabels(ctx, db, "SELECT id, class, 1 FROM probrel_target_label WHERE task = ?", t.Task)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(labels, func(id string, _ []label) bool { return t.findID(id) == nil })
	cells, err := queryLabels(ctx, db, t.formatCellSelect(t.ScopeSQL))
	maps.Copy(labels, cells)
	return labels, err
}

func (t *rowTask) readItemLabels(ctx context.Context, db sqlx.QueryerContext, id string) ([]label, error) {
	if t.findID(id) == nil {
		return nil, errItemNotFound
	}
	cells, err := queryLabels(ctx, db, t.formatCellSelect(t.formatIDCondition()), t.findID(id))
	if err != nil || len(cells) > 0 {
		return cells[id], err
	}
	labels, err := queryLabels(ctx, db, "SELECT id, class, 1 FROM probrel_target_label WHERE task = ? AND id = ?", t.Task, t.findID(id))
	return labels[id], err
}

func (t *rowTask) writeItemLabels(ctx context.Context, tx *sqlx.Tx, id string, labels []label) error {
	if len(labels) > 1 || len(labels) == 1 && labels[0].Prob != 1 {
		return fmt.Errorf("%w: a row takes one class, with the probability 1", errInvalidLabel)
	}
	cells, err := queryLabels(ctx, tx, t.formatCellSelect(t.formatIDCondition()), t.findID(id))
	if err != nil || len(cells) > 0 {
		return cmp.Or(err, errLocked)
	}
	_, err = tx.ExecContext(ctx, "DELETE FROM probrel_target_label WHERE task = ? AND id = ?", t.Task, t.findID(id))
	if err == nil && len(labels) > 0 {
		_, err = tx.ExecContext(ctx, "INSERT INTO probrel_target_label VALUES (?, ?, ?)", t.Task, t.findID(id), labels[0].Class)
	}
	return err
}

func (t *rowTask) copyLabels(ctx context.Context, db *sqlx.DB, snapshot *sqlx.Tx) error {
	return copyRows(ctx, db, snapshot, "probrel_target_label", "task, id, class", t.Task)
}

func (t *rowTask) listIDs() []string { return slices.Sorted(maps.Keys(*t.ids.Load())) }

func (t *rowTask) search(ctx context.Context, db *sqlx.DB, text string, limit int) (ids []string, err error) {
	var tests []string
	for _, column := range t.Columns {
		tests = append(tests, "instr(lower("+host.QuoteIdentifier(column)+"), lower(?1))")
	}
	query := t.formatSelect("+("+t.IDSQL+")", t.ScopeSQL+" AND ("+strings.Join(tests, " OR ")+") LIMIT ?2")
	err = db.SelectContext(ctx, &ids, query, text, limit)
	return ids, err
}

func (t *rowTask) formatPosteriorSQL() (string, []any) {
	return "SELECT +id, +p.class, p.prob FROM " + host.QuoteIdentifier(t.ClassificationView) + " AS c CROSS JOIN " + host.QuoteIdentifier(t.PosteriorView) + " AS p USING (id) WHERE NOT labelled", nil
}

func (t *rowTask) readNovelty(context.Context, *sqlx.DB) (map[string]float64, error) {
	return nil, nil //nolint:nilnil // A target has no novelty.
}

func (t *rowTask) loadExplainer(ctx context.Context, snapshot *sqlx.DB) (explainer, error) {
	var rowExplainer *target.Explainer
	err := callback.Run(ctx, snapshot, func(conn host.Conn) (err error) {
		rowExplainer, err = target.NewExplainer(conn, t.request)
		return err
	})
	return func(row item, class string) (reasons []string) {
		// A row or a class that is newer than the model has no reasons.
		explanation, _ := rowExplainer.Explain(row.ID, class, 0)
		for _, reason := range explanation.Reasons {
			if reason.Contribution > 0 && reason.Item != "" && len(reasons) < maxReasonCount {
				reasons = append(reasons, reason.Item)
			}
		}
		return reasons
	}, err
}
