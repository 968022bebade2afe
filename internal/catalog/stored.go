package catalog

import (
	"fmt"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// storedProgram is an installed program, compiled for one connection.
type storedProgram struct {
	*Program
	generation, schemaVersion value.Value

	session     *executor.Session
	dataVersion uint32

	factTextsByNumber map[value.Value][]value.Value // nil until listEqualKeys needs it
}

type programCache struct{ byName map[[2]string]*storedProgram }

// LoadProgram returns an installed program, compiled against the current tables.
func LoadProgram(conn host.Conn, schema, name string) (*Program, error) {
	program, err := openStoredProgram(conn, schema, name)
	if err != nil {
		return nil, err
	}
	return program.Program, nil
}

func openStoredProgram(conn host.Conn, schema, name string) (*storedProgram, error) {
	location := Location{Conn: conn, Schema: schema, Target: compiler.Target{Name: name, Dialect: dialect.SQLite}}
	row, err := host.QueryRow(conn, "SELECT stamp, rewrite, approximate FROM "+location.qualifyName(programTable)+" WHERE name = ?", value.Text(name))
	if err != nil {
		return nil, err
	}
	if row == nil {
		return nil, fmt.Errorf("the program %q is not in %s; run it again", name, programTable)
	}
	version, err := host.QueryValue(conn, "PRAGMA "+host.QuoteIdentifier(schema)+".schema_version")
	if err != nil {
		return nil, err
	}
	cache, key := host.GetCache[programCache](conn), [2]string{schema, name}
	if cached := cache.byName[key]; cached != nil && cached.generation == row[0] && cached.schemaVersion == version {
		return cached, nil
	}
	location.DisableRewrite, location.Approximate = row[1].Int() == 0, row[2].Real()
	program, err := location.compileStored()
	if err == nil && program.Model != nil {
		err = program.checkCPDs()
	}
	if err != nil {
		return nil, err
	}
	if cache.byName == nil {
		cache.byName = map[[2]string]*storedProgram{}
	}
	cache.byName[key] = &storedProgram{Program: program, generation: row[0], schemaVersion: version}
	return cache.byName[key], nil
}

// compileStored expands no include, so that an untrusted database cannot cause a file to be read.
func (p Location) compileStored() (*Program, error) {
	if _, err := p.hasProgramTable(); err != nil {
		return nil, err
	}
	text, err := host.QueryValue(p.Conn, "SELECT source FROM "+p.qualifyName(programTable)+" WHERE name = ?", value.Text(p.Name))
	if err != nil {
		return nil, err
	}
	source, err := prm.Restore(p.Name, text.String())
	if err != nil {
		return nil, err
	}
	return p.Compile(source)
}

// acquireSession returns the previous session if the data that it read is unchanged, or else a new one.
func (s *storedProgram) acquireSession() *executor.Session {
	version, stable := s.Conn.DataVersion(s.Schema)
	if !stable || s.tables.isVolatile {
		s.session = nil
		return s.Session()
	}
	if s.session == nil || s.dataVersion != version {
		s.session, s.dataVersion = s.Session(), version
	}
	return s.session
}
