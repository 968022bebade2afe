package host

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// Query runs sql with args, and calls visitRow for each row. The row's slice is reused.
func Query(conn Conn, sql string, args []value.Value, visitRow func(row []value.Value) error) error {
	stmt, err := conn.Prepare(sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	return RunStatement(stmt, args, visitRow)
}

// RunStatement binds args to stmt, and calls visitRow, which may be nil, for each row.
func RunStatement(stmt Stmt, args []value.Value, visitRow func(row []value.Value) error) error {
	if err := stmt.Bind(args...); err != nil {
		return err
	}
	for {
		more, err := stmt.Step()
		if !more {
			return err
		}
		if visitRow == nil {
			continue
		}
		if err := visitRow(stmt.Row()); err != nil {
			return err
		}
	}
}

// Exec runs one statement, and ignores its rows.
func Exec(conn Conn, sql string, args ...value.Value) error {
	return Query(conn, sql, args, nil)
}

// QueryAll returns every row of a statement.
func QueryAll(conn Conn, sql string, args ...value.Value) ([][]value.Value, error) {
	var rows [][]value.Value
	err := Query(conn, sql, args, func(row []value.Value) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return rows, err
}

// QueryRow returns the first row of a statement, or nil if it has none.
func QueryRow(conn Conn, sql string, args ...value.Value) ([]value.Value, error) {
	rows, err := Select(conn, sql, args...)
	if err != nil {
		return nil, err
	}
	defer rows.stmt.Close()
	if more, err := rows.stmt.Step(); !more {
		return nil, err
	}
	return slices.Clone(rows.stmt.Row()), nil
}

// QueryValue returns the first value of a statement's first row, or NULL if it has none.
func QueryValue(conn Conn, sql string, args ...value.Value) (value.Value, error) {
	row, err := QueryRow(conn, sql, args...)
	if len(row) == 0 {
		return value.Value{}, err
	}
	return row[0], nil
}

// GetState returns the connection's single instance of T, which starts as the zero value.
func GetState[T any](conn Conn) *T { return getOrCreate[T](conn.State()) }

// GetCache is State for data derived from a database. It returns a new T after a database has been detached or deserialized.
func GetCache[T any](conn Conn) *T { return getOrCreate[T](conn.Cache()) }

func getOrCreate[T any](instances map[any]any) *T {
	key := any((*T)(nil))
	instance, ok := instances[key].(*T)
	if !ok {
		instance = new(T)
		instances[key] = instance
	}
	return instance
}
