package clib

// #include "glue.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// stmt implements adapter.Stmt, with one cgo call for each Bind or Step.
type stmt struct {
	db        db
	handle    C.uintptr_t
	readOnly  bool
	args, row []C.cell
}

func (s *stmt) Bind(args []value.Value) error {
	s.args = s.args[:0]
	for _, v := range args {
		s.args = append(s.args, toCell(v))
	}
	code := C.probrel_bind(s.handle, unsafe.SliceData(s.args), C.int(len(args)))
	runtime.KeepAlive(args)
	return s.db.checkCode(code)
}

func (s *stmt) Step(row []value.Value) ([]value.Value, bool, error) {
	switch result := C.probrel_step(s.handle, unsafe.SliceData(s.row), C.int(len(s.row))); result.code {
	case C.SQLITE_ROW:
		if int(result.column_count) > len(s.row) {
			s.row = make([]C.cell, result.column_count)
			C.probrel_read_row(s.handle, unsafe.SliceData(s.row), result.column_count)
		}
		return appendCells(row, unsafe.SliceData(s.row), result.column_count), true, nil
	case C.SQLITE_DONE:
		return row, false, nil
	default:
		return row, false, s.db.checkCode(result.code)
	}
}

func (s *stmt) Columns() []string {
	var names []string
	for {
		name := C.probrel_get_column_name(s.handle, C.int(len(names)))
		if name == nil {
			return names
		}
		names = append(names, C.GoString(name))
	}
}

func (s *stmt) ReadOnly() bool { return s.readOnly }

func (s *stmt) ReprepareCount() int { return int(C.probrel_get_reprepare_count(s.handle)) }

func (s *stmt) Finalize() { C.probrel_finalize(s.handle) }
