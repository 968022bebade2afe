package dataset

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ColumnName is a column with its table, both in their declared letter case.
type ColumnName struct{ Table, Column string }

// String formats the name in .prm syntax.
func (n ColumnName) String() string {
	return chains.QuoteName(n.Table) + "." + chains.QuoteName(n.Column)
}

// keyColumnName matches the usual names of a foreign key that the schema does not declare.
var keyColumnName = regexp.MustCompile(`(?i:[_ ](?:id|key|uuid)$)|[a-z]I[dD]$`)

// tableScan is the one SELECT that reads a table.
type tableScan struct {
	expressions []string
	consumers   []func(rowIndex int, row []value.Value)
}

// selectFields adds SQL expressions to the scan, and returns their indexes in its rows.
func (s *tableScan) selectFields(expressions ...string) (fields []int) {
	for _, expression := range expressions {
		if !slices.Contains(s.expressions, expression) {
			s.expressions = append(s.expressions, expression)
		}
		fields = append(fields, slices.Index(s.expressions, expression))
	}
	return fields
}

func (s *tableScan) selectColumns(names ...string) (fields []int) {
	for _, name := range names {
		fields = append(fields, s.selectFields(host.QuoteIdentifier(name))...)
	}
	return fields
}

type loader struct {
	*Database
	scans     map[string]*tableScan
	keySpaces map[string]*keySpace
}

func (l *loader) getScan(table string) *tableScan {
	if l.scans[table] == nil {
		l.scans[table] = &tableScan{}
	}
	return l.scans[table]
}

// Load reads the rows of target, the columns and the slots, with one scan of each table. Call it once.
func (db *Database) Load(target *Target, columns []ColumnName, slots []*chains.Slot) error {
	l := loader{db, map[string]*tableScan{}, map[string]*keySpace{}}
	target.addToScan(l.getScan(target.Table))
	for _, name := range columns {
		l.addColumn(name)
	}
	keyIDs, spaces := make([][]int32, len(slots)), make([]*keySpace, len(slots))
	for i, slot := range slots {
		spaces[i] = l.getKeySpace(slot)
		l.addKey(slot.Table, slot.Columns, spaces[i], &keyIDs[i])
	}
	for _, name := range slices.Sorted(maps.Keys(l.scans)) {
		orderBy, err := db.formatOrderBy(db.GetTable(name), target)
		if err != nil {
			return err
		}
		if err := l.scanTable(db.GetTable(name), orderBy); err != nil {
			return err
		}
	}
	for i, slot := range slots {
		db.references[slot] = spaces[i].resolveIDs(keyIDs[i])
	}
	return target.finishLoading(db)
}

// formatOrderBy fixes the order of a table's rows. The folds and the digest must not depend on the index that SQLite
// scans, which varies with the selected columns.
func (db *Database) formatOrderBy(table *Table, target *Target) (string, error) {
	switch {
	case table.Name == target.Table:
		return " ORDER BY " + target.orderSQL, nil
	case table.Rowid:
		return " ORDER BY _rowid_", nil
	}
	key, err := db.readPrimaryKey(table)
	if len(key) == 0 {
		return "", err
	}
	for i, name := range key {
		key[i] = host.QuoteIdentifier(name)
	}
	return " ORDER BY " + strings.Join(key, ", "), err
}

func (l *loader) addColumn(name ColumnName) {
	table, scan := l.GetTable(name.Table), l.getScan(name.Table)
	if table.loadedColumns[name.Column] != nil {
		return
	}
	column := &Column{IsKey: l.IsForeignKey(name.Table, name.Column) || keyColumnName.MatchString(name.Column), codesByText: map[string]int32{}}
	table.loadedColumns[name.Column] = column
	field := scan.selectColumns(name.Column)[0]
	scan.consumers = append(scan.consumers, func(rowIndex int, row []value.Value) { column.appendCell(rowIndex, row[field]) })
}

func (l *loader) getKeySpace(slot *chains.Slot) *keySpace {
	name := strings.Join(append([]string{slot.Target}, slot.TargetColumns...), "\x00")
	if l.keySpaces[name] == nil {
		table := l.GetTable(slot.Target)
		space := &keySpace{ignoresCase: table.Collated && !table.View, integerIDs: map[int64]int32{}, textIDs: map[string]int32{}}
		for _, columnName := range slot.TargetColumns {
			column, _ := table.FindColumn(columnName) // resolveSlot has found it
			space.affinities = append(space.affinities, column.Affinity)
		}
		l.keySpaces[name] = space
		l.addKey(slot.Target, slot.TargetColumns, space, &space.rowIDs)
	}
	return l.keySpaces[name]
}

func (l *loader) addKey(table string, columns []string, space *keySpace, ids *[]int32) {
	scan := l.getScan(table)
	fields := scan.selectColumns(columns...)
	scan.consumers = append(scan.consumers, func(_ int, row []value.Value) { *ids = append(*ids, space.internKey(row, fields)) })
}

func (l *loader) scanTable(table *Table, orderBy string) error {
	const rowsPerCheck, bytesPerCell = 1 << 16, 64
	scan := l.scans[table.Name]
	sql := "SELECT " + strings.Join(scan.expressions, ", ") + " FROM " + host.QuoteIdentifier(l.schemaName, table.Name) + l.whereClauses[strings.ToLower(table.Name)] + orderBy
	err := host.Query(l.conn, sql, nil, func(row []value.Value) error {
		for _, consume := range scan.consumers {
			consume(table.RowCount, row)
		}
		table.RowCount++
		if table.RowCount%rowsPerCheck != 0 {
			return nil
		}
		progress.Report("reading "+table.Name, int64(table.RowCount), 0)
		return memory.Reserve(rowsPerCheck * bytesPerCell * len(row))
	})
	for _, column := range table.loadedColumns {
		column.finishLoading(table.RowCount)
	}
	return err
}

// ReadCells returns a column of the target's table, in the order of the loaded rows.
func (db *Database) ReadCells(target *Target, column string) (cells []value.Value, err error) {
	sql := "SELECT " + host.QuoteIdentifier(column) + " FROM " + host.QuoteIdentifier(db.schemaName, target.Table) + " ORDER BY " + target.orderSQL
	err = host.Query(db.conn, sql, nil, func(row []value.Value) error {
		cells = append(cells, row[0])
		return nil
	})
	return cells, err
}

// ReadScope returns the ids, as Value.Key, of the rows of target that the column id of scopeTable lists.
func (db *Database) ReadScope(target *Target, scopeTable string) (map[value.Value]bool, error) {
	scoped, err := db.FindTarget(target.ColumnName, scopeTable)
	if err != nil {
		return nil, err
	}
	ids := map[value.Value]bool{}
	sql := "SELECT " + scoped.IDSQL + " FROM " + host.QuoteIdentifier(db.schemaName, target.Table) + " WHERE " + scoped.ScopeSQL
	return ids, host.Query(db.conn, sql, nil, func(row []value.Value) error {
		ids[row[0].Key()] = true
		return nil
	})
}
