package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The values of Target.Labels that are not classes.
const (
	Unlabelled = -1
	// OutOfScope marks a row that the task does not cover.
	OutOfScope = -2
)

// MaxClassCount is the largest number of distinct labels.
const MaxClassCount = 1000

// Target is the column to classify.
type Target struct {
	ColumnName
	// IDColumns name a row. They are empty if the rowid does.
	IDColumns []string
	// IDAffinity and ClassAffinity are those of the columns id and class of the results.
	IDAffinity, ClassAffinity check.Affinity
	// IDSQL is an expression for a row's id, and ScopeSQL a condition for the rows that the task covers.
	IDSQL, ScopeSQL string
	// AddedLabels, keyed by Value.Key of an id, has the text of a class for rows whose cell is empty.
	AddedLabels map[value.Value]value.Value

	// Load sets the rest. IDs and Labels have an entry for each row. A label is an index into Classes, which are sorted.
	IDs     []value.Value
	Labels  []int32
	Classes []value.Value

	orderSQL, labelSQL string
	cells              []value.Value
	// addedRows have their label from AddedLabels.
	addedRows []int
}

// FindTarget returns the column of that name. If scopeTable is not empty, only the rows in its column id are covered.
func (db *Database) FindTarget(name ColumnName, scopeTable string) (*Target, error) {
	table, err := db.FindTable(name.Table)
	if err != nil {
		return nil, err
	}
	column, err := table.FindColumn(name.Column)
	if err != nil {
		return nil, err
	}
	target := &Target{ColumnName: ColumnName{table.Name, column.Name}, ClassAffinity: column.Affinity, labelSQL: host.QuoteIdentifier(column.Name), ScopeSQL: "1"}
	if err := target.chooseID(table); err != nil {
		return nil, err
	}
	if slices.Contains(target.IDColumns, column.Name) {
		return nil, fmt.Errorf("%s identifies the rows, so it cannot be a target; name the column that holds their classes", target.ColumnName)
	}
	if scopeTable != "" {
		err = target.restrictScope(db, scopeTable)
	}
	return target, err
}

// FindUnlabelledRows returns a target that has the rows of table, and no column. The caller sets its Labels after Load.
func (db *Database) FindUnlabelledRows(table *Table) (*Target, error) {
	target := &Target{ColumnName: ColumnName{Table: table.Name}, labelSQL: "NULL", ScopeSQL: "1"}
	return target, target.chooseID(table)
}

// chooseID names rows as a relational model does.
func (t *Target) chooseID(table *Table) error {
	id, idErr := table.FindColumn("id")
	if len(table.Primary) == 1 {
		id, idErr = table.FindColumn(table.Primary[0])
	}
	switch {
	case idErr == nil && len(table.Primary) <= 1:
		t.IDColumns, t.IDAffinity = []string{id.Name}, id.Affinity
		t.IDSQL, t.orderSQL = host.QuoteIdentifier(id.Name), host.QuoteIdentifier(id.Name)
	case table.Rowid:
		t.IDAffinity, t.IDSQL, t.orderSQL = check.NumberAffinity, "_rowid_", "_rowid_"
	case len(table.Primary) > 1:
		var quoted []string
		for _, name := range table.Primary {
			quoted = append(quoted, host.QuoteIdentifier(name))
		}
		t.IDColumns, t.IDAffinity = table.Primary, check.TextAffinity
		t.IDSQL, t.orderSQL = "quote("+strings.Join(quoted, ") || ',' || quote(")+")", strings.Join(quoted, ", ")
	default:
		return fmt.Errorf("%s has no column id to identify its rows; add one to the view, as in SELECT rowid AS id, ...", table.Name)
	}
	return nil
}

func (t *Target) restrictScope(db *Database, scopeTable string) error {
	table, err := db.FindTable(scopeTable)
	if err != nil {
		return err
	}
	id, err := table.FindColumn("id")
	if err != nil && len(t.IDColumns) == 1 {
		id, err = table.FindColumn(t.IDColumns[0])
	}
	if err != nil {
		return fmt.Errorf("among=%s needs a column id with the rows of %s: %w", table.Name, t.Table, err)
	}
	t.ScopeSQL = "(" + t.IDSQL + ") IN (SELECT " + host.QuoteIdentifier(id.Name) + " FROM " + host.QuoteIdentifier(db.schemaName, table.Name) + ")"
	return nil
}

func (t *Target) addToScan(scan *tableScan) {
	fields := scan.selectFields(t.IDSQL, t.labelSQL, t.ScopeSQL)
	scan.consumers = append(scan.consumers, func(_ int, row []value.Value) {
		cell, label := row[fields[1]], int32(Unlabelled)
		if row[fields[2]].Int() == 0 {
			cell, label = value.Value{}, OutOfScope
		} else if cell.Kind() == value.TextKind && strings.TrimSpace(cell.String()) == "" {
			cell = value.Value{}
		}
		t.IDs, t.cells, t.Labels = append(t.IDs, row[fields[0]]), append(t.cells, cell), append(t.Labels, label)
	})
}

func (t *Target) finishLoading(db *Database) error {
	for row, id := range t.IDs {
		if id.IsNull() || row > 0 && value.Compare(id, t.IDs[row-1]) == 0 {
			return fmt.Errorf("%s has a NULL or repeated %s (%s); give each row its own, or classify a view whose column id is unique", t.Table, t.IDSQL, host.FormatLiteral(id))
		}
	}
	classesByKey, labelCount := map[value.Value]value.Value{}, 0
	for _, cell := range slices.Backward(t.cells) {
		if !cell.IsNull() {
			classesByKey[cell.Key()] = cell
			labelCount++
		}
	}
	t.applyAddedLabels(classesByKey)
	labelCount += len(t.addedRows)
	t.Classes = slices.SortedFunc(maps.Values(classesByKey), value.Compare)
	for row, cell := range t.cells {
		if !cell.IsNull() {
			class, _ := slices.BinarySearchFunc(t.Classes, cell, value.Compare)
			t.Labels[row] = int32(class)
		}
	}
	t.cells = nil
	return t.checkDiscrete(labelCount, db.IsForeignKey(t.Table, t.Column) || keyColumnName.MatchString(t.Column))
}

// applyAddedLabels fills empty cells from AddedLabels, and adds their new classes to classesByKey.
// A label means the class that is written the same, or else the value that the column would store.
func (t *Target) applyAddedLabels(classesByKey map[value.Value]value.Value) {
	classesByText := map[string]value.Value{}
	for _, class := range classesByKey {
		classesByText[class.String()] = class
		classesByText[class.Key().String()] = cmp.Or(classesByText[class.Key().String()], class)
	}
	for row := 0; row < len(t.IDs) && len(t.AddedLabels) > 0; row++ {
		text, exists := t.AddedLabels[t.IDs[row].Key()]
		if !exists || t.Labels[row] == OutOfScope || !t.cells[row].IsNull() {
			continue
		}
		t.cells[row] = cmp.Or(classesByText[text.String()], applyAffinity(text, t.ClassAffinity))
		classesByKey[t.cells[row].Key()] = cmp.Or(classesByKey[t.cells[row].Key()], t.cells[row])
		t.addedRows = append(t.addedRows, row)
	}
}

// ListOriginalLabels returns Labels without AddedLabels, whose rows have not been through the process that fills the column.
func (t *Target) ListOriginalLabels() []int32 {
	labels := slices.Clone(t.Labels)
	for _, row := range t.addedRows {
		labels[row] = Unlabelled
	}
	return labels
}

// checkDiscrete rejects a target whose values are measurements or free text rather than classes.
func (t *Target) checkDiscrete(labelCount int, isKey bool) error {
	const maxOrdinalCount, maxIntegerCodeCount = 20, 200
	classCount := len(t.Classes)
	isNumeric := classCount > 2 && !isKey && !slices.ContainsFunc(t.Classes, func(class value.Value) bool { return !class.IsNumber() })
	hasFractions := slices.ContainsFunc(t.Classes, func(class value.Value) bool { return class.Key().Kind() == value.RealKind })
	isMostlyDistinct := 2*classCount > labelCount
	isContinuous := classCount > maxOrdinalCount && (hasFractions || 5*classCount > labelCount || classCount > maxIntegerCodeCount)
	switch {
	case isNumeric && (isContinuous || hasFractions && isMostlyDistinct):
		return fmt.Errorf("%s is continuous: it has %d distinct numbers, and a target needs classes; bin it in a view or a generated column, as in CASE WHEN %s < %s THEN 'low' WHEN %[3]s IS NOT NULL THEN 'high' END",
			t.ColumnName, classCount, host.QuoteIdentifier(t.Column), t.Classes[classCount/2])
	case classCount > MaxClassCount:
		return fmt.Errorf("%s has %d distinct values, over the limit of %d classes; group them in a view, and classify that", t.ColumnName, classCount, MaxClassCount)
	// The first labels of a task with many classes are distinct too, but leave most rows empty.
	case classCount > maxOrdinalCount && 10*classCount > 9*labelCount && 2*labelCount > len(t.IDs):
		return fmt.Errorf("%s has %d distinct values in %d rows, so they are not classes; name a column whose values repeat", t.ColumnName, classCount, labelCount)
	}
	return nil
}

// FindRow returns the index of the row whose id is written as idText.
func (t *Target) FindRow(idText string) (int, bool) {
	numericID := applyAffinity(value.Text(idText), check.NumberAffinity)
	row := slices.IndexFunc(t.IDs, func(id value.Value) bool { return id.String() == idText || id.Key() == numericID })
	return row, row >= 0
}
