package host

import (
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// A batch is written when it reaches any of these limits.
const (
	maxBatchRows       = 100
	maxBatchParameters = 999
	maxBatchBytes      = 1 << 20
)

// Inserter writes rows in batches, with one statement per batch. It needs no closing,
// but only Flush writes the last batch.
type Inserter struct {
	conn           Conn
	prefix, suffix string
	columnCount    int
	// statements are ordered by descending rowCount, down to 1.
	statements   [3]insertStatement
	pending      []value.Value
	pendingBytes int
}

// insertStatement writes rowCount rows. Its sql is formatted on first use.
type insertStatement struct {
	rowCount int
	sql      string
}

// smallBatchRows is the size of the batches into which an incomplete batch is divided.
const smallBatchRows = 8

// NewInserter returns an Inserter that runs `prefix VALUES (?, ...), ... suffix`, where prefix is
// like `INSERT INTO t(a, b)` and suffix is empty or an ON CONFLICT clause.
func NewInserter(conn Conn, prefix string, columnCount int, suffix string) *Inserter {
	in := &Inserter{conn: conn, prefix: prefix, suffix: suffix, columnCount: columnCount}
	batchRowCount := max(1, min(maxBatchRows, maxBatchParameters/columnCount))
	in.statements = [...]insertStatement{{rowCount: batchRowCount}, {rowCount: min(batchRowCount, smallBatchRows)}, {rowCount: 1}}
	return in
}

// Add queues a copy of row. An error may be caused by an earlier row.
func (in *Inserter) Add(row ...value.Value) error {
	if len(row) != in.columnCount {
		return fmt.Errorf("%s takes %d values, not %d", in.prefix, in.columnCount, len(row))
	}
	in.pending = append(in.pending, row...)
	for _, v := range row {
		if !v.IsNumber() {
			in.pendingBytes += len(v.String())
		}
	}
	if len(in.pending) < in.statements[0].rowCount*in.columnCount && in.pendingBytes < maxBatchBytes {
		return nil
	}
	return in.Flush()
}

// Flush writes the queued rows.
func (in *Inserter) Flush() error {
	values := in.pending
	in.pending, in.pendingBytes = in.pending[:0], 0
	// A statement for each number of remaining rows would take longer to compile than to run.
	for i := range in.statements {
		statement := &in.statements[i]
		for size := statement.rowCount * in.columnCount; len(values) >= size; values = values[size:] {
			if statement.sql == "" {
				statement.sql = in.formatSQL(statement.rowCount)
			}
			if err := Exec(in.conn, statement.sql, values[:size]...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Inserter) formatSQL(rowCount int) string {
	row := "(?" + strings.Repeat(",?", in.columnCount-1) + ")"
	return in.prefix + " VALUES " + row + strings.Repeat(","+row, rowCount-1) + " " + in.suffix
}

// Flush flushes inserters in order, and stops at the first error.
func Flush(inserters ...*Inserter) error {
	for _, in := range inserters {
		if err := in.Flush(); err != nil {
			return err
		}
	}
	return nil
}
