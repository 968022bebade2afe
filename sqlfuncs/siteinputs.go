package sqlfuncs

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

func connectSiteInputs(conn host.Conn, table host.TableName, args []string) (host.Table, error) {
	return siteInputTable{conn: conn, schema: table.Schema, stem: slices.Contains(args, "stem"), links: slices.Contains(args, "links")}, nil
}

// siteInputTable exposes the term counts or, if links is set, the links of one task, with their boilerplate discounted.
type siteInputTable struct {
	conn        host.Conn
	schema      string
	stem, links bool
}

func (t siteInputTable) Columns() []host.Column {
	task := host.Column{Name: "task", Type: "TEXT"}
	if t.links {
		return []host.Column{task, {Name: "origin", Type: "INTEGER"}, {Name: "destination", Type: "INTEGER"}, {Name: "prob_rel", Type: "REAL"}}
	}
	return []host.Column{task, {Name: "field", Type: "TEXT"}, {Name: "term", Type: "TEXT"}, {Name: "doc", Type: "INTEGER"}, {Name: "n", Type: "REAL"}}
}

// Plan requires the task, and gives the scan a high cost, so that a join reads the table once, in its outer loop.
func (siteInputTable) Plan(bindable []int) (host.Plan, bool) {
	const taskColumn = 0
	return host.Plan{Bound: []int{taskColumn}, Cost: 1e9, RowCount: 1e7}, slices.Contains(bindable, taskColumn)
}

func (t siteInputTable) Scan(_ []int, keys []value.Value) (host.Rows, error) {
	db, err := schema.Open(t.conn, schema.Location{Schema: t.schema})
	if err != nil {
		return nil, err
	}
	task := model.Task{DB: db, Name: keys[0].String(), Stem: t.stem}
	if t.links {
		return site.ScanLinks(task)
	}
	return site.ScanCounts(task)
}
