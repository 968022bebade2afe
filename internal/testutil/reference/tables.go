package reference

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Table is a table in memory. Its names must need no quotes.
type Table struct {
	check.Table
	Rows [][]value.Value
}

// Database is a set of tables, and their catalog.
type Database []*Table

func (d Database) findTable(name string) *Table {
	if i := slices.IndexFunc(d, func(t *Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return d[i]
	}
	return nil
}

// Table finds a table, ignoring case.
func (d Database) Table(name string) (*check.Table, error) {
	var described *check.Table
	if t := d.findTable(name); t != nil {
		described = &t.Table
	}
	return described, nil
}

// Names lists the tables.
func (d Database) Names() ([]string, error) {
	names := make([]string, len(d))
	for i, t := range d {
		names[i] = t.Name
	}
	return names, nil
}

// SQL returns a script that creates and fills the tables.
func (d Database) SQL() string {
	var script strings.Builder
	for _, t := range d {
		var columns []string
		for _, column := range t.Columns {
			columns = append(columns, column.Name+[]string{"", " TEXT", " NUMERIC"}[column.Affinity])
		}
		fmt.Fprintf(&script, "CREATE TABLE %s(%s);\n", t.Name, strings.Join(columns, ", "))
		for _, cells := range t.Rows {
			var literals []string
			for _, cell := range cells {
				literals = append(literals, formatSQLLiteral(cell))
			}
			fmt.Fprintf(&script, "INSERT INTO %s VALUES (%s);\n", t.Name, strings.Join(literals, ", "))
		}
	}
	return script.String()
}

func formatSQLLiteral(v value.Value) string {
	switch {
	case v.IsNull():
		return "NULL"
	case v.Kind() == value.RealKind && v.Key() != v:
		return strconv.FormatFloat(v.Real(), 'f', 1, 64)
	case v.IsNumber():
		return v.String()
	}
	return "'" + strings.ReplaceAll(v.String(), "'", "''") + "'"
}

// listStoredRows returns a predicate's facts, and the rows of its tables.
func (e *evaluator) listStoredRows(p *check.Predicate) []row {
	var rows []row
	for _, fact := range p.Facts {
		rows = append(rows, row{args: fact.Args, weight: fact.Prob, count: 1})
	}
	for sourceIndex, source := range p.Sources {
		t := e.tables.findTable(source.Table.Name)
		for _, cells := range t.Rows {
			var r row
			for _, column := range source.Columns {
				r.args = append(r.args, t.getCell(cells, column.Name))
			}
			var key []value.Value
			for _, column := range source.Key {
				key = append(key, t.getCell(cells, column.Name))
			}
			if slices.ContainsFunc(slices.Concat(r.args, key), value.Value.IsNull) {
				continue
			}
			if source.HasKey {
				r.block = formatAtom(fmt.Sprint("source", sourceIndex), key)
			}
			r.weight, r.count = t.getNumber(cells, source.Prob), t.getNumber(cells, source.Count)
			if isScore(r.weight) || r.count < 0 {
				raiseError("a row of %s has a probability or count out of range", t.Name)
			}
			if r.count > 0 {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func (t *Table) getCell(cells []value.Value, column string) value.Value {
	return cells[slices.IndexFunc(t.Columns, func(c check.Column) bool { return c.Name == column })]
}

func (t *Table) getNumber(cells []value.Value, column string) float64 {
	if column == "" {
		return 1
	}
	x, err := strconv.ParseFloat(t.getCell(cells, column).String(), 64)
	if err != nil {
		raiseError("%s.%s is not a number", t.Name, column)
	}
	return x
}
