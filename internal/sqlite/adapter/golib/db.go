// Package golib connects package adapter to modernc's translation of SQLite into Go. It calls that module's
// lib package directly, so go.mod must require exactly the libc version that lib was generated with.
package golib

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// pointerSize is large enough for an out-parameter on any platform.
const pointerSize = 8

var servedLibrary host.Library

// Serve registers library on every connection that the process opens. Call it from an init function.
func Serve(library host.Library) {
	servedLibrary = library
	tls := libc.NewTLS()
	defer tls.Close()
	lib.Xsqlite3_auto_extension(tls, toFunctionPointer(onOpen))
}

func onOpen(tls *libc.TLS, handle, message, _ uintptr) int32 {
	if _, err := adapter.Register(&db{tls, handle}, servedLibrary, ""); err != nil {
		return reportError(tls, toPointer[uintptr](message), err)
	}
	return lib.SQLITE_OK
}

// Open opens the database at path without a database/sql driver, and registers library on it.
func Open(path string, library host.Library) (conn host.Conn, closeConn func() error, err error) {
	tls := libc.NewTLS()
	name, out := allocateCString(tls, path), tls.Alloc(pointerSize)
	code := lib.Xsqlite3_open_v2(tls, name, out, lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_CREATE|lib.SQLITE_OPEN_URI, 0)
	d := &db{tls, *toPointer[uintptr](out)}
	tls.Free(pointerSize)
	lib.Xsqlite3_free(tls, name)
	closeConn = func() error {
		defer tls.Close()
		return d.checkCode(lib.Xsqlite3_close(tls, d.handle))
	}
	err = d.checkCode(code)
	if err == nil {
		conn, err = adapter.Register(d, library, "")
	}
	if err != nil {
		_ = closeConn() // The first error is the one to report.
		return nil, nil, err
	}
	return conn, closeConn, nil
}

// db implements adapter.DB. A connection uses one TLS for its lifetime.
type db struct {
	tls    *libc.TLS
	handle uintptr
}

func (d *db) checkCode(code int32) error {
	if code == lib.SQLITE_OK {
		return nil
	}
	return &adapter.Error{Code: int(code), Message: libc.GoString(lib.Xsqlite3_errmsg(d.tls, d.handle))}
}

// callWithCString passes a temporary C copy of s to call, and returns its result code.
func (d *db) callWithCString(s string, call func(text uintptr) int32) int32 {
	text := allocateCString(d.tls, s)
	if text == 0 {
		return lib.SQLITE_NOMEM
	}
	defer lib.Xsqlite3_free(d.tls, text)
	return call(text)
}

func (d *db) Prepare(sql string) (prepared adapter.Stmt, rest string, err error) {
	out := d.tls.Alloc(2 * pointerSize)
	defer d.tls.Free(2 * pointerSize)
	err = d.checkCode(d.callWithCString(sql, func(text uintptr) int32 {
		code := lib.Xsqlite3_prepare_v2(d.tls, d.handle, text, -1, out, out+pointerSize)
		if handle := *toPointer[uintptr](out); handle != 0 {
			prepared, rest = &stmt{d, handle}, sql[*toPointer[uintptr](out + pointerSize)-text:]
		}
		return code
	}))
	return prepared, rest, err
}

func (d *db) Exec(sql string) error {
	return d.checkCode(d.callWithCString(sql, func(text uintptr) int32 { return lib.Xsqlite3_exec(d.tls, d.handle, text, 0, 0, 0) }))
}

func (d *db) Interrupt() { lib.Xsqlite3_interrupt(d.tls, d.handle) }

// Interrupted passes a nil TLS: d.tls belongs to another goroutine, and the function does not use it.
func (d *db) Interrupted() bool { return lib.Xsqlite3_is_interrupted(nil, d.handle) != 0 }

// CanRunProgressHandler is false, because modernc's driver has no API that sets one.
func (d *db) CanRunProgressHandler() bool { return false }

func (d *db) AutoCommit() bool { return lib.Xsqlite3_get_autocommit(d.tls, d.handle) != 0 }

func (d *db) TxnState(schema string) int {
	if schema == "" {
		return int(lib.Xsqlite3_txn_state(d.tls, d.handle, 0))
	}
	return int(d.callWithCString(schema, func(name uintptr) int32 { return lib.Xsqlite3_txn_state(d.tls, d.handle, name) }))
}

func (d *db) DataVersion(schema string) uint32 {
	out := d.tls.Alloc(pointerSize)
	defer d.tls.Free(pointerSize)
	*toPointer[uint32](out) = 0
	d.callWithCString(schema, func(name uintptr) int32 {
		return lib.Xsqlite3_file_control(d.tls, d.handle, name, lib.SQLITE_FCNTL_DATA_VERSION, out)
	})
	return *toPointer[uint32](out)
}

func (d *db) SizeLimit(schemaIndex int, newLimit int64) (limit int64, exists bool) {
	schema := lib.Xsqlite3_db_name(d.tls, d.handle, int32(schemaIndex))
	out := d.tls.Alloc(pointerSize)
	defer d.tls.Free(pointerSize)
	*toPointer[int64](out) = newLimit
	if schema == 0 || lib.Xsqlite3_file_control(d.tls, d.handle, schema, lib.SQLITE_FCNTL_SIZE_LIMIT, out) != lib.SQLITE_OK {
		return -1, schema != 0
	}
	return *toPointer[int64](out), true
}

func (d *db) TouchSchemaBlob() {
	out := d.tls.Alloc(pointerSize)
	defer d.tls.Free(pointerSize)
	*toPointer[uintptr](out) = 0
	const schema, table, column = "main\x00", "sqlite_master\x00", "sql"
	d.callWithCString(schema+table+column, func(names uintptr) int32 {
		return lib.Xsqlite3_blob_open(d.tls, d.handle, names, names+uintptr(len(schema)), names+uintptr(len(schema+table)), -1, 1, out)
	})
	lib.Xsqlite3_blob_close(d.tls, *toPointer[uintptr](out))
}
