package check

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

func (c *checker) addUses(program *syntax.Program) {
	for _, use := range program.Uses {
		table := c.resolveUsedTable(use)
		if c.err != nil {
			return
		}
		source := Source{Pos: use.Pos, Table: table}
		for _, name := range use.Columns {
			source.Columns = append(source.Columns, c.resolveColumn(use.Pos, table, name))
		}
		if use.Prob != "" {
			source.Prob = c.resolveColumn(use.Pos, table, use.Prob).Name
		}
		if use.Count != "" {
			source.Count = c.resolveColumn(use.Pos, table, use.Count).Name
		}
		source.HasKey = use.HasKey
		for _, name := range use.Key {
			if column := c.resolveColumn(use.Pos, table, name); !slices.Contains(source.Key, column) {
				source.Key = append(source.Key, column)
			}
		}
		isNew := c.predicatesByName[foldCase(use.Predicate)] == nil
		p := c.definePredicate(use.Pos, use.Predicate, use.Columns)
		c.checkUnestimated(use.Pos, p)
		p.Hidden = isNew && foldCase(use.Predicate) == foldCase(table.Name) // a view would clash with the table's name
		c.addSource(p, source)
	}
}

func (c *checker) resolveUsedTable(use syntax.Use) *Table {
	table := c.lookupTable(use.Table)
	switch {
	case table != nil:
	case c.catalog == nil:
		table = &Table{Name: use.Table}
		c.tables[foldCase(use.Table)] = table
	default:
		c.fail(use.Pos, "there is no table or view %s; %s", use.Table, FormatHint(use.Table, c.listTableNames(), "create or import it, or name its database with --db"))
	}
	return table
}

// lookupTable returns the same pointer for every reference to a table, or nil if it does not exist.
func (c *checker) lookupTable(name string) *Table {
	table := c.tables[foldCase(name)]
	if table == nil && c.catalog != nil && c.err == nil {
		table, c.err = c.catalog.Table(name)
		c.tables[foldCase(name)] = table
	}
	return table
}

func (c *checker) listTableNames() []string {
	if c.catalog == nil {
		return nil
	}
	names, _ := c.catalog.Names() // the names only improve the hint of another error
	return names
}

func (c *checker) resolveColumn(pos syntax.Pos, table *Table, name string) Column {
	if i := slices.IndexFunc(table.Columns, func(column Column) bool { return foldCase(column.Name) == foldCase(name) }); i >= 0 {
		return table.Columns[i]
	}
	if c.catalog == nil {
		table.Columns = append(table.Columns, Column{Name: name})
	} else {
		names := listColumnNames(table.Columns)
		c.fail(pos, "%s has no column %s; %s", table.Name, name, FormatHint(name, names, "choose from "+strings.Join(names, ", ")))
	}
	return Column{Name: name}
}

func listColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// resolveTablePredicate resolves a name that the program does not define.
func (c *checker) resolveTablePredicate(goal syntax.Goal) *Predicate {
	table := c.lookupTable(goal.Predicate)
	if table == nil || c.catalog == nil {
		var names []string
		for _, p := range c.program.Predicates {
			names = append(names, p.Name)
		}
		hint := FormatHint(goal.Predicate, append(names, c.listTableNames()...), "define it, or name its database with --db")
		c.fail(goal.Pos, "%s has no fact, rule or table; %s", goal.Predicate, hint)
		return nil
	}
	p := c.tablePredicates[table]
	source := newDefaultSource(goal.Pos, table)
	if p == nil {
		p = c.addPredicate(&Predicate{
			Name: table.Name, Pos: goal.Pos, Hidden: true, Columns: deriveColumnNames(listColumnNames(source.Columns)),
		})
		c.addSource(p, source)
		c.tablePredicates[table] = p
	}
	if len(goal.Args) != len(p.Columns) {
		hint := "add _ for the others, or choose columns with use"
		if len(goal.Args) > len(p.Columns) {
			hint = "leave the others out; a column prob is no argument, and P:: before the subgoal reads it"
		}
		c.fail(goal.Pos, "%s has %s here, but the table has %d (%s); %s",
			goal.Predicate, formatArgumentCount(len(goal.Args)), len(p.Columns), formatColumnList(source.Columns), hint)
	}
	return p
}

func newDefaultSource(pos syntax.Pos, table *Table) Source {
	source := Source{Pos: pos, Table: table}
	for _, column := range table.Columns {
		switch foldCase(column.Name) {
		case "prob":
			source.Prob = column.Name
		case "log_prob":
		default:
			source.Columns = append(source.Columns, column)
		}
	}
	return source
}
