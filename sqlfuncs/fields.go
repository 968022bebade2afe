package sqlfuncs

import (
	"slices"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func connectFields(conn host.Conn, table host.TableName, args []string) (host.Table, error) {
	return fieldDocTable{conn: conn, schema: table.Schema, stem: slices.Contains(args, "stem")}, nil
}

// fieldDocTable is termDocTable with separate counts for each field.
type fieldDocTable termDocTable

func (t fieldDocTable) Columns() []host.Column {
	return append([]host.Column{{Name: "field", Type: "TEXT"}}, termDocTable(t).Columns()...)
}

// Plan binds no column, because reading one page's anchor terms scans all the links.
func (fieldDocTable) Plan([]int) (host.Plan, bool) { return host.Plan{Cost: 1e9, RowCount: 1e7}, true }

func (t fieldDocTable) Scan([]int, []value.Value) (host.Rows, error) {
	reader, err := index.Open(t.conn, t.schema, t.stem)
	if err != nil {
		return nil, err
	}
	docs, err := reader.Docs()
	return &fieldDocRows{termDocRows{reader: reader, pendingDocs: docs}, docs}, err
}

type fieldDocRows struct {
	termDocRows
	allDocs []int64
}

func (f *fieldDocRows) Next(row []value.Value) (bool, error) {
	for {
		row[0] = value.Text(index.FieldNames[f.field])
		if more, err := f.termDocRows.Next(row[1:]); more || err != nil || f.field == index.Fields-1 {
			return more, err
		}
		f.termDocRows = termDocRows{reader: f.reader, pendingDocs: f.allDocs, field: f.field + 1}
	}
}
