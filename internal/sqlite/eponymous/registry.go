// Package eponymous serves virtual tables that have no row in sqlite_master, so that a database which
// has them opens in tools without the extension. Each table name is registered as an eponymous module.
package eponymous

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/probrel/probrel/internal/sqlite/host"
)

// Definition is the equivalent of CREATE VIRTUAL TABLE Name USING Module(Args).
type Definition struct {
	Name, Module string
	Args         []string
}

// Config describes the tables of a connection.
type Config struct {
	// Modules are the modules that a Definition may name.
	Modules []host.Module
	// ListTables returns the tables of one attached database.
	ListTables func(conn host.Conn, schemaName string) ([]Definition, error)
	// DefaultTables are registered before any database defines them, so that their names resolve after
	// ATTACH or after a write by another connection. Only their columns are used.
	DefaultTables []Definition
}

// Init runs before the host sets a busy timeout, so it retries by itself.
const (
	lockTimeout       = 5 * time.Second
	lockRetryInterval = 10 * time.Millisecond
)

// registry is the state of one connection.
type registry struct {
	Config
	// registered has the most recently read definition of each lower-case name.
	registered map[string]Definition
}

// definitionCache prevents a correlated subquery from reading the definitions for each row. Its keys are schema names.
type definitionCache map[string]cachedDefinitions

type cachedDefinitions struct {
	dataVersion uint32
	definitions []Definition
}

// Init registers the default tables and those of the attached databases on a new connection.
// It ignores errors: an unreadable database must open, and fail at its first statement.
func Init(conn host.Conn, config Config) {
	r := host.GetState[registry](conn)
	*r = registry{config, map[string]Definition{}}
	for _, definition := range config.DefaultTables {
		_ = r.registerTable(conn, definition)
	}
	deadline := time.Now().Add(lockTimeout)
	for errors.Is(refreshAll(conn), host.ErrBusy) && time.Now().Before(deadline) {
		time.Sleep(lockRetryInterval)
	}
}

func refreshAll(conn host.Conn) error {
	schemaNames, err := listSchemas(conn)
	for _, schemaName := range schemaNames {
		err = errors.Join(err, Refresh(conn, schemaName))
	}
	return err
}

// Refresh registers the table names of one attached database. SQLite has no hook for an unknown
// table name, so a name that is not a default resolves only after this call.
func Refresh(conn host.Conn, schemaName string) error {
	_, err := ListTables(conn, schemaName)
	return err
}

// ListTables returns the tables of one attached database, and registers their names. Before Init there are none.
func ListTables(conn host.Conn, schemaName string) ([]Definition, error) {
	r := host.GetState[registry](conn)
	if r.ListTables == nil {
		return nil, nil
	}
	cache := host.GetCache[definitionCache](conn)
	dataVersion, isStable := conn.DataVersion(schemaName)
	if cached, exists := (*cache)[schemaName]; exists && isStable && cached.dataVersion == dataVersion {
		return cached.definitions, nil
	}
	definitions, err := r.ListTables(conn, schemaName)
	for _, definition := range definitions {
		if err := r.registerTable(conn, definition); err != nil {
			return nil, err
		}
	}
	if err == nil && isStable {
		if *cache == nil {
			*cache = definitionCache{}
		}
		(*cache)[schemaName] = cachedDefinitions{dataVersion, definitions}
	}
	return definitions, err
}

// FindTable returns the table of one attached database that has the given name, or nil.
func FindTable(conn host.Conn, schemaName, name string) (*Definition, error) {
	definitions, err := ListTables(conn, schemaName)
	for _, definition := range definitions {
		if len(definition.Name) == len(name) && foldCase(definition.Name) == foldCase(name) {
			return &definition, nil
		}
	}
	return nil, err
}

func (r *registry) registerTable(conn host.Conn, definition Definition) error {
	_, isRegistered := r.registered[foldCase(definition.Name)]
	r.registered[foldCase(definition.Name)] = definition
	if isRegistered {
		return nil
	}
	return conn.RegisterModule(host.Module{Name: definition.Name, Function: true, Connect: connectTable})
}

// connectDefinition opens the table that definition describes in the database schemaName.
func connectDefinition(conn host.Conn, schemaName string, definition Definition) (host.Table, error) {
	modules := host.GetState[registry](conn).Modules
	module := modules[slices.IndexFunc(modules, func(module host.Module) bool { return module.Name == definition.Module })]
	return module.Connect(conn, host.TableName{Schema: schemaName, Name: definition.Name}, definition.Args)
}

// foldCase lower-cases ASCII letters only, as SQLite does for identifiers.
func foldCase(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

func listSchemas(conn host.Conn) ([]string, error) {
	rows, err := host.QueryAll(conn, "PRAGMA database_list")
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[1].String()
	}
	return names, err
}
