package schema

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// builtinTables are the virtual tables of every database. Format 1 stored them in sqlite_master,
// which made tools without the extension fail. Since format 2 they are eponymous.
var builtinTables = []eponymous.Definition{
	{Name: "term_doc", Module: "probrel_term_doc"},
	{Name: "probrel_stem_doc", Module: "probrel_term_doc", Args: []string{"stem"}},
	{Name: "probrel_field_doc", Module: "probrel_fields"},
	{Name: "probrel_stem_field_doc", Module: "probrel_fields", Args: []string{"stem"}},
	{Name: "probrel_task_field_doc", Module: "probrel_site_inputs"},
	{Name: "probrel_task_stem_field_doc", Module: "probrel_site_inputs", Args: []string{"stem"}},
	{Name: "probrel_task_link", Module: "probrel_site_inputs", Args: []string{"links"}},
	{Name: "cpd_term", Module: "probrel_cpd_term"},
	{Name: "cpd_idf", Module: "probrel_cpd_term", Args: []string{"idf"}},
}

// modelTablePattern matches the name of a model's table after the prefix. An untrusted
// database must not be able to register the name of another module.
var modelTablePattern = regexp.MustCompile(`(?s)(?:cpd|posterior)_.+_.`)

// ListBuiltinTables returns the virtual tables that every database has, with unprefixed names.
func ListBuiltinTables() []eponymous.Definition { return slices.Clone(builtinTables) }

// ListVirtualTables returns the eponymous virtual tables of an attached database. It runs whenever
// a connection opens, so unlike Open it validates only the two tables that it reads.
func ListVirtualTables(conn host.Conn, schemaName string) ([]eponymous.Definition, error) {
	db := &DB{Conn: conn, Schema: schemaName}
	isValid, err := db.validateTables("probrel_format", "probrel_model_table")
	if _, exists := isValid["probrel_format"]; err != nil || !exists {
		return nil, err
	}
	if isValid["probrel_format"] { // Otherwise a scan reports the error.
		prefix, err := db.QueryValue("SELECT coalesce(prefix, '') FROM {probrel_format}")
		if err != nil {
			return nil, err
		}
		db.Prefix = prefix.String()
	}
	tables := ListBuiltinTables()
	for i := range tables {
		tables[i].Name = db.Name(tables[i].Name)
	}
	if !isValid["probrel_model_table"] {
		return tables, nil
	}
	err = db.Query("SELECT name, args FROM {probrel_model_table}", nil, func(row []value.Value) error {
		table := eponymous.Definition{Name: row[0].String(), Module: "probrel"}
		if modelTablePattern.MatchString(table.Name) && json.Unmarshal([]byte(row[1].String()), &table.Args) == nil {
			tables = append(tables, table)
		}
		return nil
	})
	return tables, err
}

// validateTables maps each of two private tables that exists to whether it has its original definition.
func (db *DB) validateTables(first, second string) (map[string]bool, error) {
	isValid := map[string]bool{}
	const sql = "SELECT name, sql FROM {sqlite_master} WHERE name IN (?, ?) AND type <> 'trigger'"
	err := db.Query(sql, []value.Value{value.Text(first), value.Text(second)}, func(row []value.Value) error {
		name := row[0].String()
		isValid[name] = slices.ContainsFunc(listObjects(), func(o object) bool {
			return o.name == name && db.isUnmodified(o, entry{sql: row[1].String()})
		})
		return nil
	})
	return isValid, err
}

// AddModelTable defines name as an eponymous table of the module probrel, with args, that belongs to program.
func (db *DB) AddModelTable(name, program string, args []string) error {
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	return db.Exec("INSERT INTO {probrel_model_table} VALUES (?, ?, ?)", value.Text(name), value.Text(program), value.Text(string(encoded)))
}

var (
	// storedModelTable matches a predicate's virtual table in format 1: comment lines, then the arguments.
	storedModelTable = regexp.MustCompile(`(?s)^CREATE VIRTUAL TABLE .*? USING probrel\((?:\n-- [^\n]*)+\n  ('.*')\)$`)
	stringLiteral    = regexp.MustCompile(`'(?:[^']|'')*'`)
)

// convertStoredVirtualTables replaces the virtual tables that import and classify created in format 1 by eponymous ones.
func (db *DB) convertStoredVirtualTables(entries catalog) error {
	for _, table := range builtinTables {
		o := object{kind: "VIRTUAL TABLE", name: table.Name, body: " USING " + table.Module}
		if len(table.Args) > 0 {
			o.body += "(" + strings.Join(table.Args, ", ") + ")"
		}
		if e, _ := entries.findEntry(db, o); db.isUnmodified(o, e) {
			if err := host.Exec(db.Conn, "DROP TABLE "+db.Table(o.name)); err != nil {
				return err
			}
		}
	}
	programs, err := host.QueryAll(db.Conn, db.ExpandSQL("SELECT 'model of the task ' || task FROM {probrel_task}"))
	if err != nil {
		return err
	}
	for _, e := range entries.relations {
		match := storedModelTable.FindStringSubmatch(e.sql)
		if match == nil {
			continue
		}
		args := stringLiteral.FindAllString(match[1], -1)
		index := slices.IndexFunc(programs, func(row []value.Value) bool { return host.FormatLiteral(row[0]) == args[0] })
		if index < 0 {
			continue
		}
		if err := host.Exec(db.Conn, "DROP TABLE "+host.QuoteIdentifier(db.Schema, e.name)); err != nil {
			return err
		}
		if err := db.AddModelTable(e.name, programs[index][0].String(), args); err != nil {
			return err
		}
	}
	return nil
}
