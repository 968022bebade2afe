package schema

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

//go:embed sql
var sqlFiles embed.FS

// patternsByVersion matches the files that define the objects which each format added.
var patternsByVersion = [Version + 1]string{1: "sql/format1/*.sql", 2: "sql/*.sql"}

// object is a table, index, view or trigger that probrel creates.
type object struct {
	kind    string // as in CREATE kind
	name    string
	body    string // the SQL after the name
	version int    // the first format that has the object
}

// listObjects returns the objects of all formats in creation order.
var listObjects = sync.OnceValue(func() (objects []object) {
	for version := 1; version <= Version; version++ {
		objects = append(objects, parseObjects(patternsByVersion[version], version)...)
	}
	return objects
})

// parseObjects returns the objects that the files matching pattern define.
func parseObjects(pattern string, version int) (objects []object) {
	statement := regexp.MustCompile(`(?ms)^CREATE ([A-Z ]+) \{(\w+)\}(.*?);\n(?:\n|\z)`)
	paths, _ := fs.Glob(sqlFiles, pattern) // Reading embedded files cannot fail.
	for _, path := range paths {
		text, _ := sqlFiles.ReadFile(path)
		for _, match := range statement.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
			objects = append(objects, object{kind: match[1], name: match[2], body: match[3], version: version})
		}
	}
	return objects
}

// formatDefinition returns the statement that creates o as quotedName. Names in the body are
// unqualified, so that the definition is valid under any ATTACH alias.
func (db *DB) formatDefinition(o object, quotedName string) string {
	return "CREATE " + o.kind + " " + quotedName + expandNames(o.body, func(table string) string { return host.QuoteIdentifier(db.Name(table)) })
}

func (db *DB) createObject(o object) error {
	return host.Exec(db.Conn, db.formatDefinition(o, db.Table(o.name)))
}

// isUnmodified reports whether e has exactly the definition of o.
func (db *DB) isUnmodified(o object, e entry) bool {
	return e.sql == db.formatDefinition(o, host.QuoteIdentifier(db.Name(o.name)))
}

// entry is a row of sqlite_master.
type entry struct{ kind, name, table, sql string }

func (e entry) isOrdinaryTable() bool { return strings.HasPrefix(e.sql, "CREATE TABLE ") }

// catalog is a database's entries by lower-case name. Triggers have a separate namespace.
type catalog struct{ relations, triggers map[string]entry }

func readCatalog(conn host.Conn, schemaName string) (catalog, error) {
	entries := catalog{relations: map[string]entry{}, triggers: map[string]entry{}}
	sql := "SELECT type, name, tbl_name, sql FROM " + host.QuoteIdentifier(schemaName, "sqlite_master")
	err := host.Query(conn, sql, nil, func(row []value.Value) error {
		e := entry{row[0].String(), row[1].String(), row[2].String(), row[3].String()}
		entries.selectNamespace(e.kind)[strings.ToLower(e.name)] = e
		return nil
	})
	return entries, err
}

func (c catalog) selectNamespace(kind string) map[string]entry {
	if strings.EqualFold(kind, "trigger") {
		return c.triggers
	}
	return c.relations
}

func (c catalog) findEntry(db *DB, o object) (entry, bool) {
	e, found := c.selectNamespace(o.kind)[strings.ToLower(db.Name(o.name))]
	return e, found
}
