package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

const programTable = "probrel_program"

var errSparkDialect = errors.New("SQLite cannot run the spark dialect; print it with `probrel compile`, and give that to spark-sql")

// Run replaces the program named p.Name, and evaluates its queries. On any error the old program is preserved.
func (p Location) Run(source *syntax.Program) (answers []Answer, err error) {
	if p.Dialect == dialect.Spark {
		return nil, errSparkDialect
	}
	err = p.Conn.Atomically(func() error {
		// Drop comes first, so that a removed predicate's view is not resolved as a table.
		if _, err := p.Drop(); err != nil {
			return err
		}
		program, err := p.Compile(source)
		if err != nil {
			return err
		}
		if program.Model != nil {
			answers, err = program.installModel()
			return err
		}
		objects, err := program.BuildObjects(p.Target)
		if err != nil {
			return err
		}
		if err := program.Install(objects); err != nil {
			return err
		}

		answers, err = program.Answers()
		return err
	})
	return answers, err
}

// Install stores the program and creates objects. Call it inside a transaction, after Drop.
func (p *Program) Install(objects []compiler.Object) error {
	if err := p.storeSource(objects); err != nil {
		return err
	}
	for _, object := range objects {
		if err := p.createObject(object); err != nil {
			return syntax.Errorf(object.Predicate.Pos, "cannot create the view %s: %v", object.Name, err)
		}
	}
	return nil
}

// storeSource adds the program to probrel_program. It fails if the name of one of objects is in use.
func (p *Program) storeSource(objects []compiler.Object) error {
	exists, err := p.hasProgramTable()
	if err == nil && !exists {
		err = host.Exec(p.Conn, "CREATE TABLE "+p.qualifyName(programTable)+compiler.ProgramTable)
	}
	if err != nil {
		return err
	}
	if err := p.checkNames(objects); err != nil {
		return err
	}
	insert := "INSERT INTO " + p.qualifyName(programTable) + " " + compiler.ProgramColumns + " VALUES (?, ?, ?, ?)"
	return host.Exec(p.Conn, insert, p.BuildRow(p.Target)...)
}

func (p *Program) createObject(object compiler.Object) error {
	name := p.qualifyName(object.Name)
	if err := host.Exec(p.Conn, object.Create(name)); err != nil || object.Virtual != "" {
		return err
	}
	// SQLite validates a view only when a statement reads it.
	stmt, err := p.Conn.Prepare("SELECT * FROM " + name)
	if err == nil {
		stmt.Close()
	}
	return err
}

func (p Location) qualifyName(name string) string {
	return host.QuoteIdentifier(p.Schema) + "." + p.Dialect.Quote(name)
}

// listUsedNames maps each lower-case name in the database to its object's type and name.
func (p Location) listUsedNames() (map[string]string, error) {
	rows, err := host.QueryAll(p.Conn, "SELECT name, type FROM "+p.qualifyName("sqlite_master")+" WHERE type <> 'trigger'")
	usedNames := map[string]string{}
	for _, row := range rows {
		usedNames[strings.ToLower(row[0].String())] = row[1].String() + " " + row[0].String()
	}
	definitions, listErr := eponymous.ListTables(p.Conn, p.Schema)
	for _, definition := range definitions {
		usedNames[strings.ToLower(definition.Name)] = "table " + definition.Name
	}
	return usedNames, cmp.Or(err, listErr)
}

func (p Location) checkNames(objects []compiler.Object) error {
	usedNames, err := p.listUsedNames()
	for _, object := range objects {
		name := strings.ToLower(object.Name)
		if strings.HasPrefix(name, "probrel_") {
			return syntax.Errorf(object.Predicate.Pos, "names that begin with probrel_ are reserved; rename %s", object.Name)
		}
		if owner, isUsed := usedNames[name]; isUsed {
			return syntax.Errorf(object.Predicate.Pos, "%s cannot be a view, as the database has the %s; "+
				"rename the predicate, or add a prefix, as with --prefix my_ (in SQL, 'prefix=my_')", object.Name, owner)
		}
	}
	return err
}

// hasProgramTable fails if probrel_program has another definition, or has a trigger or index.
func (p Location) hasProgramTable() (bool, error) {
	if err := schema.CheckNotNewer(p.Conn, p.Schema); err != nil {
		return false, err
	}
	rows, err := host.QueryAll(p.Conn, "SELECT sql FROM "+p.qualifyName("sqlite_master")+
		" WHERE sql IS NOT NULL AND ? COLLATE NOCASE IN (name, tbl_name)", value.Text(programTable))
	if len(rows) > 1 || len(rows) == 1 && rows[0][0].String() != "CREATE TABLE "+programTable+compiler.ProgramTable {
		return false, fmt.Errorf("%s is not the table that probrel created; drop it, and run the programs again", programTable)
	}
	return len(rows) == 1, err
}

type object struct{ kind, name string }

// listObjects finds the program's views by the marker in their definitions, so that it never returns a user's object.
func (p Location) listObjects() ([]object, error) {
	var objects []object
	sql := "SELECT type, name, sql FROM " + p.qualifyName("sqlite_master") + " WHERE rootpage = 0 AND type IN ('view', 'table')"
	err := host.Query(p.Conn, sql, nil, func(row []value.Value) error {
		if name := row[1].String(); strings.Contains(row[2].String(), compiler.FormatMarker(p.Name, name)) {
			objects = append(objects, object{row[0].String(), name})
		}
		return nil
	})
	return objects, err
}

// Drop removes the program named p.Name with its views and unedited CPDs, and reports whether it existed. Call it
// inside a transaction.
func (p Location) Drop() (bool, error) {
	objects, err := p.listObjects()
	if err != nil {
		return false, err
	}
	for _, object := range objects {
		if err := host.Exec(p.Conn, "DROP "+object.kind+" "+p.qualifyName(object.name)); err != nil {
			return false, err
		}
	}
	if err := p.dropEponymousTables(); err != nil {
		return false, err
	}
	if err := p.dropCPDs(); err != nil {
		return false, err
	}
	if exists, err := p.hasProgramTable(); !exists {
		return len(objects) > 0, err
	}
	rows, err := host.QueryAll(p.Conn, "DELETE FROM "+p.qualifyName(programTable)+" WHERE name = ? RETURNING 1", value.Text(p.Name))
	return len(objects)+len(rows) > 0, err
}
