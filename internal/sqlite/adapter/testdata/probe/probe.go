// Package probe is a library of SQL functions that exercise each part of package host.
package probe

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Library lists the functions.
var Library = host.Library{
	Scalars: []host.Scalar{
		{Name: "query_value", Args: host.Variadic, Call: queryValue},
		{Name: "pure_query_value", Args: host.Variadic, Effect: host.Pure, Call: queryValue},
		{Name: "run_steps", Args: host.Variadic, Call: runSteps},
		{Name: "get_data_version", Call: func(conn host.Conn, _ []value.Value) (value.Value, error) {
			if version, stable := conn.DataVersion("main"); stable {
				return value.Int(int64(version)), nil
			}
			return value.Value{}, nil
		}},
		{Name: "count_cache_hits", Call: func(conn host.Conn, _ []value.Value) (value.Value, error) {
			hitCount := host.GetCache[int64](conn)
			*hitCount++
			return value.Int(*hitCount - 1), nil
		}},
		{Name: "count_handles", Call: func(host.Conn, []value.Value) (value.Value, error) {
			return value.Int(int64(adapter.CountLiveHandles())), nil
		}},
		{Name: "pop_scans", Call: func(conn host.Conn, _ []value.Value) (value.Value, error) {
			scans := host.GetState[[]string](conn)
			defer func() { *scans = nil }()
			return value.Text(strings.Join(*scans, " ")), nil
		}},
	},
	Aggregates: []host.Aggregate{{Name: "concatenate", Args: 1, New: func() host.Accumulator { return new(concatenation) }}},
	Modules: []host.Module{
		{Name: "mirror", Connect: func(conn host.Conn, _ host.TableName, args []string) (host.Table, error) {
			return mirror{conn, args[0]}, nil
		}},
		host.TableFunction{Name: "series", Columns: []string{"i INTEGER"}, Args: []string{"stop", "panic_at"}, Required: 1, Call: generateSeries}.Module(),
	},
}

// queryValue implements query_value(sql, args...), which returns the first value of a query.
func queryValue(conn host.Conn, args []value.Value) (value.Value, error) {
	return host.QueryValue(conn, args[0].String(), args[1:]...)
}

// runSteps implements run_steps(step...), which runs its steps atomically. A step is SQL or a keyword.
func runSteps(conn host.Conn, steps []value.Value) (value.Value, error) {
	return value.Text("done"), host.Atomically(conn, func() error {
		for _, step := range steps {
			var err error
			switch verb, sql, _ := strings.Cut(step.String(), " "); verb {
			case "fail":
				err = errors.New("requested failure")
			case "panic":
				panic("requested panic")
			case "wait":
				ctx := conn.Context()
				err = parallel.For(ctx, 2, func(_, i int) error {
					for i == 1 && ctx.Err() == nil { // The calling goroutine runs either this loop or none.
						time.Sleep(time.Millisecond)
					}
					return nil
				})
			case "ignore":
				_ = host.Exec(conn, sql)
			case "leak":
				_, err = host.Select(conn, sql)
			default:
				err = host.Exec(conn, step.String())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// generateSeries implements series(stop, panic_at), which counts from 1 to stop, and panics at panic_at.
func generateSeries(_ host.Conn, args []value.Value) (host.Rows, error) {
	return host.NewIndexedRows(int(args[0].Int()), func(i int, row []value.Value) {
		row[0] = value.Int(int64(i + 1))
		if row[0] == args[1] {
			panic("requested panic")
		}
	}), nil
}

// concatenation implements the aggregate concatenate(x).
type concatenation struct{ parts []string }

func (j *concatenation) Add(args []value.Value) error {
	if args[0].String() == "panic" {
		panic("requested panic")
	}
	j.parts = append(j.parts, args[0].String())
	return nil
}

func (j *concatenation) Remove([]value.Value) error {
	j.parts = slices.Delete(j.parts, 0, 1)
	return nil
}

func (j *concatenation) Result() (value.Value, error) {
	return value.Text(strings.Join(j.parts, "")), nil
}

// mirror(source) returns the columns n and s of the table source, and compares keys without conversion.
type mirror struct {
	conn   host.Conn
	source string
}

func (mirror) Columns() []host.Column {
	return []host.Column{{Name: "n", Type: "INTEGER"}, {Name: "s", Type: "TEXT"}}
}

func (mirror) Plan(bindable []int) (host.Plan, bool) {
	if len(bindable) == 0 {
		return host.Plan{Cost: 1e6, RowCount: 1e6}, true
	}
	return host.Plan{Bound: bindable, Cost: 1, RowCount: 1}, true
}

func (m mirror) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	where, scan := "", "all"
	for _, column := range bound {
		scan = m.Columns()[column].Name
		where += " AND +" + scan + " = ?"
	}
	scans := host.GetState[[]string](m.conn)
	*scans = append(*scans, scan)
	return host.Select(m.conn, "SELECT n, s FROM "+host.QuoteIdentifier(m.source)+" WHERE 1"+where, keys...)
}
