package catalog

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// InstallEponymous is Install for a task's model in db. It stores views, and defines tables as eponymous tables,
// which have no row in sqlite_master, so that the database still opens in tools without the extension.
func (p *Program) InstallEponymous(db *schema.DB, tables, views []compiler.Object) error {
	if err := p.checkNames(tables); err != nil {
		return err
	}
	if err := p.Install(views); err != nil {
		return err
	}
	for _, object := range tables {
		args := []string{p.Name, object.Predicate.Name}
		for i, column := range object.Predicate.Columns {
			args = append(args, column+compiler.ColumnTypes[p.Plan(object.Predicate).Columns[i].Affinity])
		}
		for i, arg := range args {
			args[i] = host.FormatLiteral(value.Text(arg))
		}
		if err := db.AddModelTable(object.Name, p.Name, args); err != nil {
			return err
		}
	}
	return eponymous.Refresh(p.Conn, p.Schema)
}

// listEponymousTables returns the names of the tables that InstallEponymous defined for the program.
func (p Location) listEponymousTables() ([]string, error) {
	definitions, err := eponymous.ListTables(p.Conn, p.Schema)
	var names []string
	for _, definition := range definitions {
		if len(definition.Args) > 0 && definition.Args[0] == host.FormatLiteral(value.Text(p.Name)) {
			names = append(names, definition.Name)
		}
	}
	return names, err
}

func (p Location) dropEponymousTables() error {
	if names, err := p.listEponymousTables(); len(names) == 0 {
		return err
	}
	db, err := schema.Open(p.Conn, schema.Location{Schema: p.Schema})
	if err != nil {
		return err
	}
	return db.Exec("DELETE FROM {probrel_model_table} WHERE program = ?", value.Text(p.Name))
}

// findEponymousTable returns nil if the database defines no eponymous table of that name.
func (c *tableCatalog) findEponymousTable(name string) (*check.Table, error) {
	definition, err := eponymous.FindTable(c.conn, c.schema, name)
	if definition == nil {
		return nil, err
	}
	table := &check.Table{Name: definition.Name, Eponymous: true}
	if err := c.checkModule(table, strings.ToLower(definition.Module), slices.Contains(definition.Args, "stem")); err != nil {
		return nil, err
	}
	if args := definition.Args; strings.EqualFold(definition.Module, "probrel") && len(args) >= 2 {
		table.LoadLineage = func() (*check.Lineage, error) {
			return c.loadProgramLineage(table, unquoteArgument(args[0]), unquoteArgument(args[1]))
		}
	}
	return table, c.readColumns(table)
}
