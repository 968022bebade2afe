// Package clib connects package adapter to SQLite compiled as C. It does not link against SQLite: it calls through
// the sqlite3_api_routines table that an extension receives, so it serves both mattn's driver and libprobrel.
package clib

// #cgo unix LDFLAGS: -lm
// #include "glue.h"
import "C"

import (
	"sync"

	"github.com/probrel/probrel/internal/sqlite/adapter"
)

// db implements adapter.DB.
type db struct{ handle *C.sqlite3 }

func (d db) checkCode(code C.int) error {
	if code == C.SQLITE_OK {
		return nil
	}
	return &adapter.Error{Code: int(code), Message: C.GoString(C.probrel_errmsg(d.handle))}
}

func (d db) Prepare(sql string) (prepared adapter.Stmt, rest string, err error) {
	result := C.probrel_prepare(d.handle, toCString(sql))
	if result.stmt == 0 {
		return nil, "", d.checkCode(result.code)
	}
	return &stmt{db: d, handle: result.stmt, readOnly: result.read_only != 0}, sql[result.length:], nil
}

func (d db) Exec(sql string) error { return d.checkCode(C.probrel_exec(d.handle, toCString(sql))) }

func (d db) Interrupt() { C.probrel_interrupt(d.handle) }

var locateInterruptFlag = sync.OnceFunc(func() { C.probrel_locate_interrupt_flag() })

func (d db) Interrupted() bool {
	locateInterruptFlag()
	return C.probrel_is_interrupted(d.handle) != 0
}

// CanRunProgressHandler is false for mattn's driver, which has no API that sets one.
func (d db) CanRunProgressHandler() bool {
	return C.probrel_is_extension != 0 && C.probrel_is_calling_thread(d.handle) != 0
}

func (d db) AutoCommit() bool { return C.probrel_get_autocommit(d.handle) != 0 }

func (d db) TxnState(schema string) int {
	return int(C.probrel_get_txn_state(d.handle, toCString(schema)))
}

func (d db) DataVersion(schema string) uint32 {
	return uint32(C.probrel_get_data_version(d.handle, toCString(schema)))
}

func (d db) SizeLimit(schemaIndex int, newLimit int64) (limit int64, exists bool) {
	result := C.probrel_control_size_limit(d.handle, C.int(schemaIndex), C.int64_t(newLimit))
	return int64(result.limit), result.exists != 0
}

func (d db) TouchSchemaBlob() { C.probrel_touch_schema_blob(d.handle) }

func (d db) CreateScalar(name string, args, flags int, function adapter.Handle) error {
	return d.checkCode(C.probrel_create_scalar(d.handle, toCString(name), C.int(args), C.int(flags), C.uintptr_t(function)))
}

func (d db) CreateAggregate(name string, args, flags int, function adapter.Handle) error {
	return d.checkCode(C.probrel_create_aggregate(d.handle, toCString(name), C.int(args), C.int(flags), C.uintptr_t(function)))
}

func (d db) CreateModule(name string, eponymousOnly bool, module adapter.Handle) error {
	return d.checkCode(C.probrel_create_module(d.handle, toCString(name), toCBool(eponymousOnly), C.uintptr_t(module)))
}
