package dataset

import (
	"cmp"
	"fmt"
	"strings"
)

// ResolveColumn resolves TABLE.COLUMN. It tries each dot as the separator, so that a name may contain dots without quotes.
func (db *Database) ResolveColumn(name string) (ColumnName, error) {
	var firstErr error
	for i := range len(name) {
		if name[i] != '.' {
			continue
		}
		table, err := db.FindTable(unquoteName(name[:i]))
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		column, err := table.FindColumn(unquoteName(name[i+1:]))
		if err == nil {
			return ColumnName{Table: table.Name, Column: column.Name}, nil
		}
		firstErr = err
	}
	return ColumnName{}, cmp.Or(firstErr, fmt.Errorf("%q names no column; write TABLE.COLUMN, as in ticket.team", name))
}

// unquoteName removes the quotes or brackets of a SQL identifier.
func unquoteName(name string) string {
	for _, quotes := range []string{`""`, "``", "[]"} {
		if len(name) > 1 && name[0] == quotes[0] && name[len(name)-1] == quotes[1] {
			return strings.ReplaceAll(name[1:len(name)-1], quotes[1:]+quotes[1:], quotes[1:])
		}
	}
	return name
}

// ResolveExclusions resolves each of names as TABLE.COLUMN or as a table, whose Column is then empty.
func (db *Database) ResolveExclusions(names []string) (columns []ColumnName, err error) {
	for _, name := range names {
		column, err := db.ResolveColumn(name)
		if table, tableErr := db.FindTable(unquoteName(name)); tableErr == nil {
			column, err = ColumnName{Table: table.Name}, nil
		}
		if err != nil {
			return nil, fmt.Errorf("exclude=%s: %w\n(a task remembers --exclude until it is given again; --exclude '' clears it)", name, err)
		}
		columns = append(columns, column)
	}
	return columns, nil
}
