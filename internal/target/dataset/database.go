// Package dataset reads a user's tables into memory by column, and resolves their foreign keys to row indexes.
// It never writes.
package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Database is the schema of one attached database, and the data that Load has read.
type Database struct {
	// Slots are the foreign keys.
	Slots []*chains.Slot

	conn       host.Conn
	schemaName string
	catalog    check.Catalog
	tables     map[string]*Table // by lower-case name
	references map[*chains.Slot][]int32
	// whereClauses has the clause with which Load reads a table, by its lower-case name.
	whereClauses map[string]string
}

// Table is a table or view.
type Table struct {
	*check.Table
	// RowCount is set by Load.
	RowCount int

	loadedColumns map[string]*Column
}

// New returns a Database that has no slots.
func New(conn host.Conn, schemaName string, catalog check.Catalog) *Database {
	return &Database{conn: conn, schemaName: schemaName, catalog: catalog, tables: map[string]*Table{}, references: map[*chains.Slot][]int32{},
		whereClauses: map[string]string{}}
}

// RestrictRows makes Load read only the rows of table that satisfy the SQL expression condition.
func (db *Database) RestrictRows(table, condition string) {
	db.whereClauses[strings.ToLower(table)] = " WHERE " + condition
}

// Open reads the foreign keys of every table. It skips a key whose target table or column does not exist.
func Open(conn host.Conn, schemaName string, catalog check.Catalog) (*Database, error) {
	db := New(conn, schemaName, catalog)
	names, err := host.QueryAll(conn, "SELECT name FROM "+host.QuoteIdentifier(schemaName, "sqlite_master")+" WHERE type = 'table' AND rootpage != 0 ORDER BY name")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := db.readForeignKeys(name[0].String()); err != nil {
			return nil, err
		}
	}
	return db, nil
}

func (db *Database) runPragma(pragma, table string) ([][]value.Value, error) {
	return host.QueryAll(db.conn, "PRAGMA "+host.QuoteIdentifier(db.schemaName)+"."+pragma+"("+host.QuoteIdentifier(table)+")")
}

func (db *Database) readForeignKeys(tableName string) error {
	const idField, targetField, fromField, toField = 0, 2, 3, 4
	rows, err := db.runPragma("foreign_key_list", tableName)
	if err != nil {
		return err
	}
	var slots []*chains.Slot
	// SQLite lists the keys in reverse order of declaration, and the columns of each key in order.
	slices.SortStableFunc(rows, func(a, b []value.Value) int { return value.Compare(b[idField], a[idField]) })
	for len(rows) > 0 {
		key, slot := rows[0], chains.Slot{Table: tableName, Target: rows[0][targetField].String()}
		for ; len(rows) > 0 && rows[0][idField] == key[idField]; rows = rows[1:] {
			slot.Columns = append(slot.Columns, rows[0][fromField].String())
			if !rows[0][toField].IsNull() {
				slot.TargetColumns = append(slot.TargetColumns, rows[0][toField].String())
			}
		}
		// SQLite accepts a declaration with a missing target, and such a key reaches no row.
		if resolved, err := db.resolveSlot(slot); err == nil {
			slots = append(slots, resolved)
		}
	}
	db.Slots = append(db.Slots, disambiguateSlots(slots)...)
	return nil
}

// disambiguateSlots reorders the columns of one table's slots so that each ends in a column of its own, which is its name
// in a chain. It omits a slot that has none, such as a second key on one column.
func disambiguateSlots(slots []*chains.Slot) []*chains.Slot {
	useCounts, isName := map[string]int{}, map[string]bool{}
	for _, slot := range slots {
		for _, column := range slot.Columns {
			useCounts[column]++
		}
	}
	// A shorter key has fewer names to choose from.
	byLength := slices.SortedStableFunc(slices.Values(slots), func(a, b *chains.Slot) int { return len(a.Columns) - len(b.Columns) })
	for _, slot := range byLength {
		best, last := -1, len(slot.Columns)-1
		for i, column := range slices.Backward(slot.Columns) {
			if !isName[column] && (best < 0 || useCounts[column] < useCounts[slot.Columns[best]]) {
				best = i
			}
		}
		if best < 0 {
			slots = slices.DeleteFunc(slots, func(other *chains.Slot) bool { return other == slot })
			continue
		}
		isName[slot.Columns[best]] = true
		for _, columns := range [][]string{slot.Columns, slot.TargetColumns} {
			columns[best], columns[last] = columns[last], columns[best]
		}
	}
	return slots
}

// AddSlot adds a foreign key that the schema lacks, replacing any key of the same name.
// Without TargetColumns, it refers to the primary key or the column id.
func (db *Database) AddSlot(slot chains.Slot) (*chains.Slot, error) {
	resolved, err := db.resolveSlot(slot)
	if err != nil {
		return nil, err
	}
	db.Slots = append(slices.DeleteFunc(db.Slots, func(other *chains.Slot) bool {
		return other.Table == resolved.Table && other.Columns[len(other.Columns)-1] == resolved.Columns[len(resolved.Columns)-1]
	}), resolved)
	return resolved, nil
}

// resolveSlot returns slot with its names in their declared letter case.
func (db *Database) resolveSlot(slot chains.Slot) (*chains.Slot, error) {
	table, err := db.FindTable(slot.Table)
	if err != nil {
		return nil, err
	}
	target, err := db.FindTable(slot.Target)
	if err != nil {
		return nil, err
	}
	if slot.TargetColumns == nil {
		slot.TargetColumns, err = db.readPrimaryKey(target)
		if err != nil {
			return nil, err
		}
	}
	if len(slot.TargetColumns) != len(slot.Columns) {
		return nil, fmt.Errorf("%s has no key that matches %s.%s; name its column, as in REFERENCES %[1]s(column)", target.Name, table.Name, slot.Columns[0])
	}
	resolved := &chains.Slot{Table: table.Name, Target: target.Name}
	for i := range slot.Columns {
		column, err := table.FindColumn(slot.Columns[i])
		if err != nil {
			return nil, err
		}
		targetColumn, err := target.FindColumn(slot.TargetColumns[i])
		if err != nil {
			return nil, err
		}
		resolved.Columns, resolved.TargetColumns = append(resolved.Columns, column.Name), append(resolved.TargetColumns, targetColumn.Name)
	}
	return resolved, nil
}

// readPrimaryKey returns the columns of the primary key in key order, or else the column id if there is one.
func (db *Database) readPrimaryKey(table *Table) ([]string, error) {
	const nameField, keyPositionField = 1, 5
	if id, err := table.FindColumn("id"); err == nil && len(table.Primary) == 0 {
		return []string{id.Name}, nil
	}
	columns, err := db.runPragma("table_xinfo", table.Name)
	names := make([]string, len(table.Primary))
	for _, column := range columns {
		if position := column[keyPositionField].Int(); position > 0 {
			names[position-1] = column[nameField].String()
		}
	}
	return names, err
}

// FindTable returns the table or view of that name, ignoring case. Its error suggests similar names.
func (db *Database) FindTable(name string) (*Table, error) {
	if table := db.tables[strings.ToLower(name)]; table != nil {
		return table, nil
	}
	definition, err := db.catalog.Table(name)
	if err != nil {
		return nil, err
	}
	if definition == nil {
		names, err := db.catalog.Names()
		if err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("there is no table or view %s; %s", name, check.FormatHint(name, names, "check the name, or load the table with `probrel import --table`"))
	}
	table := &Table{Table: definition, loadedColumns: map[string]*Column{}}
	db.tables[strings.ToLower(name)] = table
	return table, nil
}

// GetTable returns a table that a slot names, or that FindTable has returned.
func (db *Database) GetTable(name string) *Table { return db.tables[strings.ToLower(name)] }

// GetReferences returns, for each row of a loaded slot's table, the index of the row that it refers to, or -1.
func (db *Database) GetReferences(slot *chains.Slot) []int32 { return db.references[slot] }

// IsForeignKey reports whether a column belongs to a slot.
func (db *Database) IsForeignKey(table, column string) bool {
	return slices.ContainsFunc(db.Slots, func(slot *chains.Slot) bool { return slot.Table == table && slices.Contains(slot.Columns, column) })
}

// FindColumn returns the column of that name, ignoring case. Its error suggests similar names.
func (t *Table) FindColumn(name string) (check.Column, error) {
	var names []string
	for _, column := range t.Columns {
		if strings.EqualFold(column.Name, name) {
			return column, nil
		}
		names = append(names, column.Name)
	}
	return check.Column{}, fmt.Errorf("%s has no column %s; %s", t.Name, name, check.FormatHint(name, names, "choose from "+strings.Join(names, ", ")))
}

// GetColumn returns a column that Load has read.
func (t *Table) GetColumn(name string) *Column { return t.loadedColumns[name] }
