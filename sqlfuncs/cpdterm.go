package sqlfuncs

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

func connectCPDTerm(conn host.Conn, table host.TableName, args []string) (host.Table, error) {
	return cpdTermTable{conn: conn, schema: table.Schema, idfs: slices.Contains(args, "idf")}, nil
}

// cpdTermTable exposes one database's learned term weights or, if idfs is set, its idfs as rows.
type cpdTermTable struct {
	conn   host.Conn
	schema string
	idfs   bool
}

func (t cpdTermTable) Columns() []host.Column { return fitted.ListTermColumns(t.idfs) }

// Plan gives every scan a high cost, so that a join reads the table once, in its outer loop.
func (cpdTermTable) Plan(bindable []int) (host.Plan, bool) {
	const taskColumn = 0
	if slices.Contains(bindable, taskColumn) {
		return host.Plan{Bound: []int{taskColumn}, Cost: 5e8, RowCount: 5e5}, true
	}
	return host.Plan{Cost: 1e9, RowCount: 1e6}, true
}

func (t cpdTermTable) Scan(_ []int, keys []value.Value) (host.Rows, error) {
	db, err := schema.Open(t.conn, schema.Location{Schema: t.schema})
	if err != nil {
		return nil, err
	}
	var task value.Value
	if len(keys) > 0 {
		task = keys[0]
	}
	return fitted.ScanTermRows(db, task, t.idfs)
}
