package target

import (
	"slices"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/schema"
)

// Layout describes a target to a program that reads its rows with SQL.
type Layout struct {
	dataset.ColumnName
	Task, ClassificationView, PosteriorView string
	// IDSQL is an expression for a row's id, and ScopeSQL a condition for the rows that the task covers.
	IDSQL, ScopeSQL string
	Columns         []string
	// Slots are the foreign keys of the table.
	Slots []*chains.Slot
}

// PrepareLabelling creates the table probrel_target_label, and returns the layout of the target.
func PrepareLabelling(conn host.Conn, request Request) (layout Layout, err error) {
	t, err := readTask(conn, request, func(t *task) error {
		target, err := t.resolveStructure(t.settings.Model, t.settings.ModelText)
		if err != nil {
			return err
		}
		layout = Layout{ColumnName: t.column, Task: t.getName(), IDSQL: target.IDSQL, ScopeSQL: target.ScopeSQL}
		// Loading rejects a continuous target and repeated ids.
		return t.db.Load(target, nil, nil)
	})
	if err != nil {
		return layout, err
	}
	for _, column := range t.db.GetTable(t.column.Table).Columns {
		layout.Columns = append(layout.Columns, column.Name)
	}
	layout.Slots = slices.DeleteFunc(slices.Clone(t.db.Slots), func(slot *chains.Slot) bool { return slot.Table != t.column.Table })
	err = conn.Atomically(func() error {
		db, err := t.ensureTables()
		if err == nil {
			layout.ClassificationView, layout.PosteriorView = t.nameView(db, "classification"), t.nameView(db, "posterior")
		}
		return err
	})
	return layout, err
}

// readAddedLabels returns the task's rows of probrel_target_label: each class by the key of its row's id.
func (t *task) readAddedLabels() (map[value.Value]value.Value, error) {
	db, exists, err := schema.OpenTargetTables(t.conn, t.location)
	if err != nil || !exists {
		return nil, err
	}
	labels := map[value.Value]value.Value{}
	return labels, db.Query("SELECT id, class FROM {probrel_target_label} WHERE task = ?", []value.Value{value.Text(t.getName())}, func(row []value.Value) error {
		labels[row[0].Key()] = row[1]
		return nil
	})
}
