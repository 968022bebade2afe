package clib

// #include "glue.h"
import "C"

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// appendCells copies count cells from SQLite's memory, and appends them to values.
func appendCells(values []value.Value, cells *C.cell, count C.int) []value.Value {
	for _, c := range unsafe.Slice(cells, count) {
		var v value.Value
		switch c.kind {
		case C.SQLITE_INTEGER:
			v = value.Int(int64(c.bits))
		case C.SQLITE_FLOAT:
			v = value.Real(math.Float64frombits(uint64(c.bits)))
		case C.SQLITE_TEXT:
			v = value.Text(copyBytes(c))
		case C.SQLITE_BLOB:
			v = value.Blob(copyBytes(c))
		}
		values = append(values, v)
	}
	return values
}

func copyBytes(c C.cell) string {
	address := uintptr(c.bits)
	if address == 0 {
		return ""
	}
	return string(unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), c.size))
}

// toCell returns a cell that points to v's bytes, so the caller must keep v alive until C has read them.
// The bytes do not move: every Value has escaped through an interface, so they are not on a stack.
func toCell(v value.Value) C.cell {
	kind := C.uint32_t(C.SQLITE_BLOB)
	switch v.Kind() {
	case value.NullKind:
		return C.cell{kind: C.SQLITE_NULL}
	case value.IntKind:
		return C.cell{kind: C.SQLITE_INTEGER, bits: C.uint64_t(v.Int())}
	case value.RealKind:
		return C.cell{kind: C.SQLITE_FLOAT, bits: C.uint64_t(math.Float64bits(v.Real()))}
	case value.TextKind:
		kind = C.SQLITE_TEXT
	}
	bytes := v.String()
	size := min(uint64(len(bytes)), math.MaxUint32) // SQLite rejects that size with SQLITE_TOOBIG.
	return C.cell{kind: kind, size: C.uint32_t(size), bits: C.uint64_t(uintptr(unsafe.Pointer(unsafe.StringData(bytes))))}
}

// setResult sets err, a text or a blob as the result of ctx, and returns a NULL cell.
// It returns a number for the C caller to set, which saves a cgo call.
func setResult(ctx *C.sqlite3_context, v value.Value, err error) C.cell {
	switch {
	case err != nil:
		code, message := adapter.ConvertError(err)
		C.probrel_set_error(ctx, C.int(code), toCString(message))
	case v.IsNumber():
		return toCell(v)
	case !v.IsNull():
		C.probrel_set_result(ctx, toCell(v))
		runtime.KeepAlive(v)
	}
	return C.cell{kind: C.SQLITE_NULL}
}

// reportError stores the message of err in *out, and returns its result code.
func reportError(out **C.char, err error) C.int {
	if err == nil {
		return C.SQLITE_OK
	}
	code, message := adapter.ConvertError(err)
	C.probrel_set_message(out, toCString(message))
	return C.int(code)
}

// toCString returns a NUL-terminated copy of s in Go's memory, for a C function that does not retain it.
func toCString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

func toCBool(b bool) C.int {
	if b {
		return 1
	}
	return 0
}
