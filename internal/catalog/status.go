package catalog

import (
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// ProgramStatus describes an installed program.
type ProgramStatus struct {
	Name string
	// Tables are the names of its views and virtual tables.
	Tables []string
	CPDs   []CPDStatus
}

// CPDStatus reports whether a relational model's CPD table is up to date, out of date, edited or broken.
type CPDStatus struct{ Table, State string }

// ListPrograms returns the installed programs that have views. It omits a task's model that has none.
func ListPrograms(conn host.Conn, schemaName string) ([]ProgramStatus, error) {
	location := Location{Conn: conn, Schema: schemaName, Dialect: dialect.SQLite}
	if exists, err := location.hasProgramTable(); !exists {
		return nil, err
	}
	rows, err := host.QueryAll(conn, "SELECT name FROM "+location.qualifyName(programTable)+" ORDER BY name")
	if err != nil {
		return nil, err
	}
	var programs []ProgramStatus
	for _, row := range rows {
		location.Name = row[0].String()
		objects, err := location.listObjects()
		if err != nil {
			return nil, err
		}
		program := ProgramStatus{Name: location.Name}
		program.Tables, err = location.listEponymousTables()
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			program.Tables = append(program.Tables, object.name)
		}
		if len(program.Tables) == 0 {
			continue
		}
		program.CPDs, err = location.readCPDStatus()
		if err != nil {
			return nil, err
		}
		programs = append(programs, program)
	}
	return programs, nil
}
