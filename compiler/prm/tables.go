package prm

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
)

// schemaCatalog extends the database's catalog with rowid columns and with CPD tables that may not exist yet.
type schemaCatalog struct {
	check.Catalog
	cached map[string]*check.Table
}

// Catalog returns the tables to check the model's rules against.
func (m *Model) Catalog() check.Catalog { return m.tables }

func (t *schemaCatalog) Table(name string) (*check.Table, error) {
	if table := t.cached[strings.ToLower(name)]; table != nil {
		return table, nil
	}
	table, err := t.Catalog.Table(name)
	if table == nil || err != nil {
		return nil, err
	}
	if _, shadowed := findColumn(table, "rowid"); table.Rowid && !shadowed {
		table.Columns = append(table.Columns, check.Column{Name: "rowid", Affinity: check.NumberAffinity, NotNull: true, Indexed: true})
		table.Keys = append(table.Keys, []string{"rowid"})
	}
	t.cached[strings.ToLower(name)] = table
	return table, nil
}

func (t *schemaCatalog) declareCPDTable(cpd *CPD) {
	table := &check.Table{Name: cpd.Table, Columns: []check.Column{{Name: "prob", Affinity: check.NumberAffinity}}}
	for _, name := range cpd.Columns {
		table.Columns = append(table.Columns, check.Column{Name: name})
	}
	t.cached[strings.ToLower(cpd.Table)] = table
}

func findColumn(table *check.Table, name string) (check.Column, bool) {
	for _, column := range table.Columns {
		if strings.EqualFold(column.Name, name) {
			return column, true
		}
	}
	return check.Column{}, false
}

func listTableColumns(table *check.Table) []string {
	var names []string
	for _, column := range table.Columns {
		if column.Name != "rowid" {
			names = append(names, column.Name)
		}
	}
	return names
}

// getRowKey returns the columns that identify a row of table: a single-column primary key, else a column id, else the
// rowid, else a composite primary key.
func getRowKey(table *check.Table) []string {
	if len(table.Primary) == 1 {
		return table.Primary
	}
	if id, found := findColumn(table, "id"); found && len(table.Primary) == 0 {
		return []string{id.Name}
	}
	if rowid, found := findColumn(table, "rowid"); found {
		return []string{rowid.Name}
	}
	return table.Primary
}

func isUnique(table *check.Table, column string) bool {
	return slices.ContainsFunc(table.Keys, func(key []string) bool { return slices.Equal(key, []string{column}) })
}
