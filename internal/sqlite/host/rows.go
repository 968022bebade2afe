package host

import "github.com/probrel/probrel/internal/sqlite/value"

// NewSliceRows returns a scan of rows that are already in memory.
func NewSliceRows(rows [][]value.Value) Rows {
	return NewIndexedRows(len(rows), func(i int, row []value.Value) { copy(row, rows[i]) })
}

// NewIndexedRows returns a scan of rowCount rows, which calls fill for each row on demand.
func NewIndexedRows(rowCount int, fill func(i int, row []value.Value)) Rows {
	return &indexedRows{rowCount: rowCount, fill: fill}
}

type indexedRows struct {
	next, rowCount int
	fill           func(i int, row []value.Value)
}

func (r *indexedRows) Next(row []value.Value) (bool, error) {
	if r.next >= r.rowCount {
		return false, nil
	}
	r.fill(r.next, row)
	r.next++
	return true, nil
}

func (r *indexedRows) Close() {}

// Selection is the Rows of a statement.
type Selection struct{ stmt Stmt }

// Select prepares sql, binds args, and returns its result as a scan.
func Select(conn Conn, sql string, args ...value.Value) (Selection, error) {
	stmt, err := conn.Prepare(sql)
	if err != nil {
		return Selection{}, err
	}
	if err := stmt.Bind(args...); err != nil {
		stmt.Close()
		return Selection{}, err
	}
	return Selection{stmt}, nil
}

// Next implements Rows.
func (s Selection) Next(row []value.Value) (bool, error) {
	more, err := s.stmt.Step()
	if more {
		copy(row, s.stmt.Row())
	}
	return more, err
}

// Close implements Rows.
func (s Selection) Close() { s.stmt.Close() }
