package adapter

import (
	"slices"

	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Cursor reads a virtual table, one scan after another.
type Cursor struct {
	// Row contains the visible columns of the row that Next found.
	Row []value.Value

	table       *Table
	order       Order
	keyIterator keyIterator
	bound       []int         // the columns that the current scan binds
	keys        []value.Value // their values
	rows        host.Rows
	isScanning  bool
}

// Open returns a new cursor.
func (t *Table) Open() *Cursor {
	t.conn.requireCacheCheck()
	t.conn.watcher.activeCount.Add(1)
	t.cursorCount++
	return &Cursor{table: t, Row: make([]value.Value, t.VisibleColumnCount)}
}

// Close ends the current scan, if there is one.
func (c *Cursor) Close() {
	_ = parallel.CallWithRecover(func() error { c.closeRows(); return nil }) // xClose cannot fail.
	t := c.table
	t.conn.watcher.activeCount.Add(-1)
	t.cursorCount--
	if t.cursorCount == 0 {
		t.rowids.inexactValues = nil
	}
}

func (c *Cursor) closeRows() {
	if rows := c.rows; rows != nil {
		c.rows, c.isScanning = nil, false
		rows.Close()
	}
}

// Filter starts a scan with the plan planNumber, and retains keys. Where the plan takes a whole IN list as the
// argument at keyIndex, readList returns its values.
func (c *Cursor) Filter(planNumber int, keys []value.Value, readList func(keyIndex int) ([]value.Value, error)) (err error) {
	c.table.conn.enterCallback(true)
	defer c.table.conn.leaveCallback(true)
	defer recoverPanic(&err)
	plan := c.table.plans[planNumber]
	c.order, c.keyIterator = plan.order, keyIterator{bound: plan.bound, keys: keys}
	for _, keyIndex := range plan.listIndexes {
		values, err := readList(keyIndex)
		if err != nil || len(values) == 0 {
			c.endScan()
			return err
		}
		c.keyIterator.addList(c.table, keyIndex, values)
	}
	return c.startScan()
}

// startScan starts a scan for the current keys of c.keyIterator, or for the first later keys that can match.
func (c *Cursor) startScan() error {
	t := c.table
	for canMatch := false; !canMatch; {
		c.bound, c.keys, canMatch = t.applyAffinities(c.keyIterator.bound, c.keyIterator.currentKeys())
		if !canMatch && !c.keyIterator.advance() {
			c.endScan()
			return nil
		}
	}
	if rescanner, ok := c.rows.(host.Rescanner); ok {
		return c.setRows(rescanner.Rescan(c.bound, c.keys))
	}
	c.closeRows()
	serial := t.conn.lastSerial
	defer func() {
		if c.rows == nil {
			t.conn.closeStatementsAfter(serial)
		}
	}()
	if c.order.Descending {
		return c.setRows(t.table.(host.Sorter).ScanDescending(c.order.Column, c.bound, c.keys))
	}
	return c.setRows(t.table.Scan(c.bound, c.keys))
}

func (c *Cursor) setRows(rows host.Rows, err error) error {
	if err != nil {
		c.closeRows()
		return err
	}
	c.rows, c.isScanning = rows, true
	if inexact, ok := rows.(host.InexactRows); ok {
		c.table.rowids.keyColumnCount, c.table.rowids.isKeyUnique = inexact.RowKey()
	}
	return nil
}

// endScan ends the scan, but retains rows that the next scan can reuse.
func (c *Cursor) endScan() {
	c.isScanning = false
	if _, ok := c.rows.(host.Rescanner); !ok {
		c.closeRows()
	}
}

// Next moves to the next row, or to the first after Filter, and returns false after the last.
func (c *Cursor) Next() (more bool, err error) {
	c.table.conn.enterCallback(true)
	defer c.table.conn.leaveCallback(true)
	defer recoverPanic(&err)
	for c.isScanning && err == nil {
		more, err = c.rows.Next(c.Row)
		if more && err == nil {
			if c.keyIterator.matchesCurrent(c.Row) {
				return true, nil
			}
			continue
		}
		c.endScan()
		if err == nil && c.keyIterator.advance() {
			err = c.startScan()
		}
	}
	return false, err
}

// HiddenValue returns the value of a hidden column: the argument that was passed for it, or else the scan's value.
func (c *Cursor) HiddenValue(column int) value.Value {
	if valuer, ok := c.rows.(host.HiddenValuer); ok && !slices.Contains(c.bound, column) {
		return valuer.HiddenValue(column)
	}
	return c.getArgument(column)
}

// getArgument returns the value that the current scan binds column to, or NULL.
func (c *Cursor) getArgument(column int) value.Value {
	if i := slices.Index(c.bound, column); i >= 0 {
		return c.keys[i]
	}
	return value.Value{}
}
