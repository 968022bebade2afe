package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// tableCatalog implements check.Catalog for one attached database, and records the kinds of table that were requested.
type tableCatalog struct {
	conn   host.Conn
	schema string

	termCounts executor.TermCounts
	// isVolatile is set if a table's rows can change without a write to the database, as in a view of the current time.
	isVolatile bool

	// needsPlainViews is set for a dialect without virtual tables.
	needsPlainViews bool
	// importedSources has the installed programs whose views are read, and approximate their largest allowed error.
	importedSources map[string]*syntax.Program
	approximate     float64
}

var virtualTablePattern = lazyregexp.New(`(?is)^CREATE VIRTUAL TABLE (?:"(?:[^"]|"")*"|\[[^\]]*\]|[^\s"\[]+)\s+USING\s+"?(\w*)"?\s*(\(\s*stem)?`)

// selfContainedModules are SQLite's modules that read nothing outside the database.
var selfContainedModules = []string{"fts3", "fts4", "fts5", "fts5vocab", "rtree", "rtree_i32"}

func (c *tableCatalog) Table(name string) (*check.Table, error) {
	row, err := host.QueryRow(c.conn, "SELECT name, type, sql, rootpage FROM "+host.QuoteIdentifier(c.schema, "sqlite_master")+
		" WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE", value.Text(name))
	if err != nil {
		return nil, err
	}
	if row == nil {
		return c.findEponymousTable(name)
	}
	table := &check.Table{Name: row[0].String(), View: row[1].String() == "view"}
	table.Collated = table.View || strings.Contains(strings.ToUpper(row[2].String()), "COLLATE")
	c.isVolatile = c.isVolatile || table.View
	if row[3].Int() == 0 {
		table.LoadLineage = func() (*check.Lineage, error) { return c.loadLineage(table, row[2].String()) }
	}
	if !table.View && row[3].Int() == 0 {
		match := append(virtualTablePattern.FindStringSubmatch(row[2].String()), "", "", "")
		if err := c.checkModule(table, strings.ToLower(match[1]), match[2] != ""); err != nil {
			return nil, err
		}
	}
	return table, errors.Join(c.readColumns(table), c.readForeignKeys(table))
}

// readForeignKeys sets table.Rowid and table.ForeignKeys.
func (c *tableCatalog) readForeignKeys(table *check.Table) error {
	// index_info has rows for a table only if it is WITHOUT ROWID. table_list is slower: it plans every view in the
	// database.
	ownIndex, err := host.QueryRow(c.conn, c.formatPragma("index_info", table.Name))
	if err != nil {
		return err
	}
	table.Rowid = !table.View && !table.Virtual && ownIndex == nil
	keys, err := host.QueryAll(c.conn, c.formatPragma("foreign_key_list", table.Name))
	for _, key := range keys {
		if !slices.ContainsFunc(keys, func(other []value.Value) bool { return other[0] == key[0] && other[1] != key[1] }) {
			table.ForeignKeys = append(table.ForeignKeys, check.ForeignKey{Column: key[3].String(), Table: key[2].String(), To: key[4].String()})
		}
	}
	return err
}

// checkModule rejects a module that may read files. SQLite forbids those in views, and a stored program acts as a
// view.
func (c *tableCatalog) checkModule(table *check.Table, module string, stem bool) error {
	switch {
	case module == "probrel_term_doc":
		table.Virtual = true
		if c.termCounts.Table == nil {
			c.termCounts = executor.TermCounts{Table: table, Stem: stem}
		}
	case strings.HasPrefix(module, "probrel"):
		table.Virtual, c.isVolatile = true, true
	case !slices.Contains(selfContainedModules, module):
		return fmt.Errorf("rules cannot read the virtual table %s directly; create a view of it, and read that", table.Name)
	}
	return nil
}

func (c *tableCatalog) readColumns(table *check.Table) error {
	primaryKeyCount, rowid := 0, -1
	err := host.Query(c.conn, c.formatPragma("table_xinfo", table.Name), nil, func(row []value.Value) error {
		const hiddenInVirtualTable = 1
		declared := strings.ToUpper(row[2].String())
		if row[5].Int() > 0 {
			table.Primary = append(table.Primary, row[1].String())
			primaryKeyCount++
			if declared == "INTEGER" {
				rowid = len(table.Columns)
			}
		}
		if row[6].Int() != hiddenInVirtualTable {
			table.Columns = append(table.Columns, check.Column{
				Name: row[1].String(), Affinity: parseAffinity(declared), NotNull: row[3].Int() != 0,
				IsWeaklyTyped: parseAffinity(declared) == check.NumberAffinity && !containsAny(declared, "INT", "REAL", "FLOA", "DOUB", "NUM", "DEC"),
			})
		}
		return nil
	})
	if primaryKeyCount == 1 && rowid >= 0 {
		table.Columns[rowid].NotNull, table.Keys = true, [][]string{{table.Columns[rowid].Name}}
		table.Columns[rowid].Indexed = true
	}
	if err != nil {
		return err
	}
	return c.readKeys(table)
}

// readKeys omits keys declared by CREATE INDEX, which could be dropped while a view depends on them.
func (c *tableCatalog) readKeys(table *check.Table) error {
	indexes, err := host.QueryAll(c.conn, c.formatPragma("index_list", table.Name))
	for _, index := range indexes {
		columns, err := host.QueryAll(c.conn, c.formatPragma("index_info", index[1].String()))
		if err != nil {
			return err
		}
		key := make([]string, len(columns))
		for i, column := range columns {
			key[i] = column[2].String()
		}
		if partial := index[4].Int() != 0; !partial {
			for i := range table.Columns {
				table.Columns[i].Indexed = table.Columns[i].Indexed || table.Columns[i].Name == key[0]
			}
		}
		if origin := index[3].String(); origin != "c" {
			table.Keys = append(table.Keys, key)
		}
	}
	return err
}

// formatPragma returns a PRAGMA statement, because a table could shadow the pragma's table-valued function.
func (c *tableCatalog) formatPragma(name, argument string) string {
	return "PRAGMA " + host.QuoteIdentifier(c.schema) + "." + name + "(" + host.QuoteIdentifier(argument) + ")"
}

// parseAffinity treats the type ANY as in a STRICT table, where it converts nothing.
func parseAffinity(declaredType string) check.Affinity {
	switch affinity := value.ParseAffinity(declaredType); {
	case affinity == value.NoAffinity || declaredType == "ANY":
		return check.AnyAffinity
	case affinity == value.TextAffinity:
		return check.TextAffinity
	}
	return check.NumberAffinity
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func (c *tableCatalog) Names() ([]string, error) {
	definitions, err := eponymous.ListTables(c.conn, c.schema)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, definition := range definitions {
		names = append(names, definition.Name)
	}
	sql := "SELECT name FROM " + host.QuoteIdentifier(c.schema, "sqlite_master") + " WHERE type IN ('table', 'view')"
	err = host.Query(c.conn, sql, nil, func(row []value.Value) error {
		names = append(names, row[0].String())
		return nil
	})
	return names, err
}
