package sqlfuncs

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/summary"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

var summaryModule = host.Module{Name: "probrel_summary", Function: true,
	Connect: func(conn host.Conn, _ host.TableName, _ []string) (host.Table, error) { return summaryTable{conn}, nil },
}

// The indexes of the columns of probrel_summary that a scan can bind.
const (
	summaryURLColumn         = 0
	firstSummaryOptionColumn = 3
)

// summaryTable has the title and an excerpt of each page.
type summaryTable struct{ conn host.Conn }

func (summaryTable) Columns() []host.Column {
	return []host.Column{
		{Name: "url", Type: "TEXT"}, {Name: "title", Type: "TEXT"}, {Name: "excerpt", Type: "TEXT"},
		{Name: "option1", Hidden: true}, {Name: "option2", Hidden: true},
	}
}

func (summaryTable) Plan(bindable []int) (host.Plan, bool) {
	bound := slices.DeleteFunc(slices.Clone(bindable), func(column int) bool { return column != summaryURLColumn && column < firstSummaryOptionColumn })
	if slices.Contains(bound, summaryURLColumn) {
		return host.Plan{Bound: bound, Cost: 100 / float64(len(bound)), RowCount: 1}, true
	}
	return host.Plan{Bound: bound, Cost: 1e9 / float64(1+len(bound)), RowCount: 1e6}, true
}

func (t summaryTable) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	sql := "SELECT url FROM {document}"
	var sqlArgs, optionArgs []value.Value
	for i, column := range bound {
		if column >= firstSummaryOptionColumn {
			optionArgs = append(optionArgs, keys[i])
		} else if sqlArgs == nil {
			sql, sqlArgs = sql+" WHERE url = ?", keys[i:i+1]
		}
	}
	return readTables(t.conn, option.Parse(optionArgs), func(db *schema.DB) (host.Rows, error) {
		urls, err := host.QueryAll(db.Conn, db.ExpandSQL(sql), sqlArgs...)
		return &summaryRows{db, urls}, err
	})
}

// summaryRows parses each page only when its row is read.
type summaryRows struct {
	db          *schema.DB
	pendingURLs [][]value.Value
}

func (r *summaryRows) Next(row []value.Value) (bool, error) {
	if len(r.pendingURLs) == 0 {
		return false, nil
	}
	url := r.pendingURLs[0][0]
	r.pendingURLs = r.pendingURLs[1:]
	page, err := summary.Read(r.db, url.String())
	row[0], row[1], row[2] = url, convertEmptyToNull(page.Title), convertEmptyToNull(page.Excerpt)
	return err == nil, err
}

func (*summaryRows) Close() {}

func convertEmptyToNull(text string) value.Value {
	if text == "" {
		return value.Value{}
	}
	return value.Text(text)
}
