package clib

// #include "glue.h"
import "C"

import (
	"unsafe"

	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The batch size starts small and doubles, so that LIMIT and EXISTS read few extra rows.
const (
	initialBatchRows = 2
	maxBatchBytes    = 1 << 20
)

// batch is the Go side of a cursor: the values that its cells point into.
type batch struct {
	cursor   *adapter.Cursor
	values   []value.Value
	rowLimit int
	err      error // occurred after these rows, and is reported only if SQLite reads past them
}

func getBatch(c *C.cursor) *batch { return adapter.Get[batch](adapter.Handle(c.handle)) }

//export probrelOpenCursor
func probrelOpenCursor(table C.uintptr_t) C.uintptr_t {
	cursor := adapter.Get[adapter.Table](adapter.Handle(table)).Open()
	return C.uintptr_t(adapter.NewHandle(&batch{cursor: cursor}))
}

//export probrelCloseCursor
func probrelCloseCursor(handle C.uintptr_t) {
	adapter.Get[batch](adapter.Handle(handle)).cursor.Close()
	adapter.Handle(handle).Release()
}

//export probrelFilter
func probrelFilter(c *C.cursor, planNumber C.int, keys *C.cell, argv **C.sqlite3_value, argc C.int) C.int {
	b := getBatch(c)
	b.rowLimit = initialBatchRows
	b.err = b.cursor.Filter(int(planNumber), appendCells(make([]value.Value, 0, argc), keys, argc), func(keyIndex int) ([]value.Value, error) {
		return readInList(unsafe.Slice(argv, argc)[keyIndex])
	})
	return probrelFillBatch(c)
}

func readInList(list *C.sqlite3_value) (values []value.Value, err error) {
	var item C.cell
	for {
		switch code := C.probrel_read_list_item(list, toCBool(values == nil), &item); code {
		case C.SQLITE_OK:
			values = appendCells(values, &item, 1)
		case C.SQLITE_DONE:
			return values, nil
		default:
			return nil, adapter.NewInListError(int(code))
		}
	}
}

//export probrelFillBatch
func probrelFillBatch(c *C.cursor) C.int {
	b := getBatch(c)
	cells := unsafe.Slice(c.cells, c.row_capacity*c.visible_column_count)
	b.values = b.values[:0]
	rowCount, byteCount, more := 0, 0, true
	for b.err == nil && rowCount < b.rowLimit && byteCount < maxBatchBytes {
		more, b.err = b.cursor.Next()
		if !more {
			break
		}
		for i, v := range b.cursor.Row {
			cell := toCell(v)
			cells[len(b.values)+i], byteCount = cell, byteCount+int(cell.size)
		}
		b.values = append(b.values, b.cursor.Row...)
		rowCount++
	}
	b.rowLimit = min(2*b.rowLimit, int(c.row_capacity))
	c.row_index, c.row_count, c.is_last_batch = 0, C.int(rowCount), toCBool(!more && b.err == nil)
	if rowCount > 0 {
		return C.SQLITE_OK
	}
	return reportError(&c.base.vtab.message, b.err)
}

//export probrelGetHiddenValue
func probrelGetHiddenValue(c *C.cursor, column C.int) C.cell {
	return toCell(getBatch(c).cursor.HiddenValue(int(column)))
}

//export probrelGetRowid
func probrelGetRowid(c *C.cursor) C.int64_t {
	b := getBatch(c)
	return C.int64_t(b.cursor.Rowid(b.values[c.row_index*c.visible_column_count:][:c.visible_column_count]))
}
