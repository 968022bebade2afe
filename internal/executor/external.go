package executor

import (
	"errors"
	"slices"
	"strconv"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Source provides rows from Go to SQL, in the row layout of the ExternalScan node that reads it. See Evaluation.OpenRows.
type Source interface {
	// Scan returns at least the rows in which column bound[i] is keys[i].
	Scan(bound []int, keys []value.Value) (host.Rows, error)
}

// sourceRegistry has the sources that a connection's SQL can currently read. Registration writes nothing, so it works on a read-only database.
type sourceRegistry struct {
	sources map[plan.ExternalScan]Source
	lastID  plan.ExternalScan
}

// RegisterSource returns the Op of a leaf that reads source, which is valid until the evaluation closes.
func (e *Evaluation) RegisterSource(source Source) plan.ExternalScan {
	registry := host.GetState[sourceRegistry](e.Conn)
	if registry.sources == nil {
		registry.sources = map[plan.ExternalScan]Source{}
	}
	registry.lastID++
	registry.sources[registry.lastID], e.sourceIDs = source, append(e.sourceIDs, registry.lastID)
	return registry.lastID
}

// ListModules returns the table-valued functions through which SQL reads sources.
func ListModules() []host.Module {
	var modules []host.Module
	for _, width := range dialect.ExternalScanWidths {
		modules = append(modules, host.Module{
			Name: "probrel_rows_" + strconv.Itoa(width), Function: true,
			Connect: func(conn host.Conn, _ host.TableName, _ []string) (host.Table, error) {
				return sourceTable{conn, width}, nil
			},
		})
	}
	return modules
}

type sourceTable struct {
	conn  host.Conn
	width int
}

func (t sourceTable) Columns() []host.Column {
	columns := make([]host.Column, t.width)
	for i := range columns {
		columns[i].Name = "c" + strconv.Itoa(i+1)
	}
	return append(columns, host.Column{Name: "source_id", Hidden: true})
}

func (t sourceTable) Plan(bindable []int) (host.Plan, bool) {
	bound := slices.Compact(slices.Sorted(slices.Values(bindable)))
	if len(bound) <= 1 {
		return host.Plan{Bound: bound, Cost: 1e4, RowCount: 1e4}, slices.Contains(bound, t.width)
	}
	return host.Plan{Bound: bound, Cost: 40 / float64(len(bound)), RowCount: int64(1 + 12/len(bound))}, slices.Contains(bound, t.width)
}

func (t sourceTable) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	last := len(bound) - 1
	source := host.GetState[sourceRegistry](t.conn).sources[plan.ExternalScan(keys[last].Int())]
	if source == nil {
		return nil, errors.New("probrel_rows serves probrel's own queries; read the predicate's view instead")
	}
	return source.Scan(bound[:last], keys[:last])
}
