package eponymous

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// table delegates each scan to the module that a database defines under name. SQLite ignores the schema
// qualifier of an eponymous table, so the schema is an optional argument: term_doc('archive').
type table struct {
	conn host.Conn
	name string
	// columns are the visible columns. The schema argument follows them.
	columns []host.Column
	// planner estimates the cost of scans, whose database is not known until they start.
	planner host.Table
}

// connectTable reads no database: a schema reload in the middle of the caller's parse would fail it.
func connectTable(conn host.Conn, name host.TableName, _ []string) (host.Table, error) {
	planner, err := connectDefinition(conn, name.Schema, host.GetState[registry](conn).registered[foldCase(name.Name)])
	if err != nil {
		return nil, err
	}
	return &table{conn: conn, name: name.Name, columns: listVisibleColumns(planner), planner: planner}, nil
}

func listVisibleColumns(t host.Table) []host.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns()), func(column host.Column) bool { return column.Hidden })
}

// resolveDefinition finds the table in the database schemaArg or, if that is NULL, in the only database that has it.
func (t *table) resolveDefinition(schemaArg value.Value) (schemaName string, definition *Definition, err error) {
	candidates := []string{schemaArg.String()}
	if schemaArg.IsNull() {
		candidates, err = listSchemas(t.conn)
		if err != nil {
			return "", nil, err
		}
	}
	for _, candidate := range candidates {
		match, err := FindTable(t.conn, candidate, t.name)
		switch {
		case err != nil:
			return "", nil, err
		case match != nil && definition != nil:
			return "", nil, fmt.Errorf("%s is ambiguous, because the databases %s and %s both have it; pass one as its argument, as in %[1]s(%[4]s)",
				t.name, schemaName, candidate, host.FormatLiteral(value.Text(candidate)))
		case match != nil:
			schemaName, definition = candidate, match
		}
	}
	if definition == nil {
		return "", nil, fmt.Errorf("no such table: %s", t.name)
	}
	return schemaName, definition, nil
}

func (t *table) Columns() []host.Column {
	return append(slices.Clip(t.columns), host.Column{Name: "probrel_schema", Hidden: true})
}

func (t *table) Plan(bindable []int) (host.Plan, bool) {
	visible := slices.DeleteFunc(slices.Clone(bindable), func(column int) bool { return column == len(t.columns) })
	plan, ok := t.planner.Plan(visible)
	if len(visible) < len(bindable) {
		plan.Bound = append(slices.Clip(plan.Bound), len(t.columns))
	}
	return plan, ok
}

func (t *table) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	c := &cursor{table: t}
	rows, err := c.Rescan(bound, keys)
	if err != nil {
		c.Close()
	}
	return rows, err
}

// cursor resolves the delegate once for all the scans of a join.
type cursor struct {
	host.Rows
	table     *table
	schemaArg value.Value
	delegate  host.Table
	// snapshot is an active statement that keeps a read transaction open on the delegate's
	// database. SQLite itself opens one only on main.
	snapshot host.Rows
}

func (c *cursor) Rescan(bound []int, keys []value.Value) (host.Rows, error) {
	var schemaArg value.Value
	if last := len(bound) - 1; last >= 0 && bound[last] == len(c.table.columns) {
		schemaArg, bound, keys = keys[last], bound[:last], keys[:last]
	}
	if c.delegate == nil || schemaArg != c.schemaArg {
		c.Close()
		if err := c.connectDelegate(schemaArg); err != nil {
			return nil, err
		}
	}
	scan := c.delegate.Scan
	if rescanner, ok := c.Rows.(host.Rescanner); ok {
		scan = rescanner.Rescan
	} else {
		c.closeRows()
	}
	rows, err := scan(bound, keys)
	if err != nil {
		return nil, err
	}
	c.Rows = rows
	return c, nil
}

func (c *cursor) connectDelegate(schemaArg value.Value) error {
	t := c.table
	schemaName, definition, err := t.resolveDefinition(schemaArg)
	if err != nil {
		return err
	}
	delegate, err := connectDefinition(t.conn, schemaName, *definition)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(t.columns, listVisibleColumns(delegate), func(a, b host.Column) bool { return a.Name == b.Name }) {
		return fmt.Errorf("the columns of %s changed after this connection first read it; reopen the database", t.name)
	}
	c.delegate, c.schemaArg = delegate, schemaArg
	if schemaName == "main" {
		return nil
	}
	snapshot, err := host.Select(t.conn, "SELECT 1 FROM "+host.QuoteIdentifier(schemaName, "sqlite_master"))
	if err != nil {
		return err
	}
	c.snapshot = snapshot
	_, err = snapshot.Next(nil)
	return err
}

func (c *cursor) RowKey() (columnCount int, isUnique bool) {
	if inexact, ok := c.Rows.(host.InexactRows); ok {
		return inexact.RowKey()
	}
	return len(c.table.columns), false
}

func (c *cursor) closeRows() {
	if c.Rows != nil {
		c.Rows.Close()
		c.Rows = nil
	}
}

func (c *cursor) Close() {
	c.closeRows()
	if c.snapshot != nil {
		c.snapshot.Close()
	}
	c.delegate, c.snapshot = nil, nil
}
