// Package probrel classifies pages and evaluates probabilistic rules in a SQLite database.
//
// Each function runs the same code as the SQL function and the command of that name, with typed options and results.
// Open the database with one of the two drivers:
//
//   - [github.com/probrel/probrel/driver/modernc] needs no cgo.
//   - [github.com/probrel/probrel/driver/mattn] is faster.
//
// A function that writes is atomic, and joins the transaction if db is a *sql.Tx. Canceling the context
// interrupts it and rolls it back. The zero value of each option selects its default.
package probrel

import (
	"context"
	"database/sql"
	"slices"
	"sync"

	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/sqlfuncs"
)

// DB is a *sql.DB, *sql.Conn or *sql.Tx of either driver, or its sqlx wrapper.
type DB interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// CommonOptions are accepted by every function.
type CommonOptions struct {
	// Schema is the name of an attached database. The default is main.
	Schema string `option:"schema"`
	// Prefix is prepended to the names of the tables and views that probrel creates.
	Prefix string `option:"prefix"`
	// Extra contains further options as the SQL functions accept them, such as a model's "smoothing=0.1".
	// They override the fields.
	Extra []string `option:"*"`
}

// callWorkflow runs function on a connection of db, with the options that the tags of the struct options define.
func callWorkflow[T any](ctx context.Context, db DB, options any, function func(host.Conn, *option.Set) (T, error)) (T, error) {
	var result T
	err := callback.Run(ctx, db, func(conn host.Conn) (err error) {
		result, err = function(conn, option.NewSet(option.Encode(options)...))
		return err
	})
	if err != nil {
		var zero T
		return zero, convertError(err)
	}
	return result, nil
}

// row is a result row by column name.
type row map[string]value.Value

var listModules = sync.OnceValue(func() []host.Module { return sqlfuncs.Library().Modules })

// callTableFunction returns the converted rows of the table-valued function name, whose arguments are args and
// then options. It scans the function directly, because a SQL statement would reduce its errors to text.
func callTableFunction[T any](ctx context.Context, db DB, name string, args []string, options any, convert func(row) T) ([]T, error) {
	var results []T
	err := callback.Run(ctx, db, func(conn host.Conn) error {
		return scanTableFunction(conn, name, append(args, option.Encode(options)...), func(r row) { results = append(results, convert(r)) })
	})
	if err != nil {
		return nil, convertError(err)
	}
	return results, nil
}

func scanTableFunction(conn host.Conn, name string, args []string, visit func(row)) error {
	module := listModules()[slices.IndexFunc(listModules(), func(module host.Module) bool { return module.Name == name })]
	table, err := module.Connect(conn, host.TableName{Schema: "main", Name: name}, nil)
	if err != nil {
		return err
	}
	columns := table.Columns()
	visibleCount := slices.IndexFunc(columns, func(column host.Column) bool { return column.Hidden })
	if maxArgs := len(columns) - visibleCount; len(args) > maxArgs {
		return option.Errorf("%s accepts at most %d arguments, not %d", name, maxArgs, len(args))
	}
	bound, keys := make([]int, len(args)), make([]value.Value, len(args))
	for i, arg := range args {
		bound[i], keys[i] = visibleCount+i, value.Text(arg)
	}
	rows, err := table.Scan(bound, keys)
	if err != nil {
		return err
	}
	defer rows.Close()
	cells, current := make([]value.Value, visibleCount), row{}
	for {
		if hasRow, err := rows.Next(cells); !hasRow || err != nil {
			return err
		}
		for i, cell := range cells {
			current[columns[i].Name] = cell
		}
		visit(current)
	}
}

// convertValue returns nil, an int64, a float64, a string or a []byte.
func convertValue(v value.Value) any {
	switch v.Kind() {
	case value.IntKind:
		return v.Int()
	case value.RealKind:
		return v.Real()
	case value.TextKind:
		return v.String()
	case value.BlobKind:
		return []byte(v.String())
	default:
		return nil
	}
}

func convertNullableFloat(v value.Value) *float64 {
	if v.IsNull() {
		return nil
	}
	return new(v.Real())
}
