// Package adapter implements package host on SQLite's C interface. It contains all the logic, and its two
// subpackages only marshal calls and values: clib for SQLite compiled as C, golib for SQLite translated to Go.
package adapter

import (
	"fmt"

	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// DB is a sqlite3 handle. Its errors are of type *Error.
type DB interface {
	// Prepare compiles the first statement of sql. It returns a nil stmt if sql contains none.
	Prepare(sql string) (stmt Stmt, rest string, err error)
	Exec(sql string) error
	Interrupt()
	// Interrupted reads the flag that sqlite3_interrupt sets. Any goroutine may call it.
	Interrupted() bool
	// CanRunProgressHandler reports whether the host program may have set a progress handler, and the
	// current thread is the one on which SQLite called probrel. Any goroutine may call it.
	CanRunProgressHandler() bool
	AutoCommit() bool
	// TxnState is sqlite3_txn_state. An empty schema selects all schemas.
	TxnState(schema string) int
	DataVersion(schema string) uint32
	// SizeLimit is SQLITE_FCNTL_SIZE_LIMIT on the schema at schemaIndex: a negative newLimit only reads the limit.
	// The result is negative unless the schema uses the memdb VFS, and exists is false past the last schema.
	SizeLimit(schemaIndex int, newLimit int64) (limit int64, exists bool)
	// TouchSchemaBlob calls sqlite3_blob_open for writing, on a row of sqlite_master that does not exist.
	TouchSchemaBlob()
	// The Create methods release the handle when SQLite destroys the function or module.
	CreateScalar(name string, args, flags int, function Handle) error
	CreateAggregate(name string, args, flags int, function Handle) error
	CreateModule(name string, eponymousOnly bool, module Handle) error
}

// Stmt is a sqlite3_stmt handle.
type Stmt interface {
	// Bind resets the statement and binds args. Any further parameter becomes NULL.
	Bind(args []value.Value) error
	// Step appends the next row to row.
	Step(row []value.Value) (next []value.Value, more bool, err error)
	Columns() []string
	ReadOnly() bool
	// ReprepareCount is SQLITE_STMTSTATUS_REPREPARE.
	ReprepareCount() int
	Finalize()
}

// Function flags, as in sqlite3.h.
const (
	flagUTF8          = 0x1
	flagDeterministic = 0x800
	flagDirectOnly    = 0x80000
	flagInnocuous     = 0x200000

	pureFlags     = flagUTF8 | flagDeterministic | flagInnocuous
	readOnlyFlags = flagUTF8 | flagInnocuous
	// SQLite 3.40 rejects a direct-only function in a CHECK constraint only if it is also deterministic.
	directFlags = flagUTF8 | flagDeterministic | flagDirectOnly
)

// Register adds every function and module of library to db. Unless fileDenialReason is empty,
// the functions cannot access files for the lifetime of the connection.
func Register(db DB, library host.Library, fileDenialReason string) (host.Conn, error) {
	c := newConn(db, fileDenialReason)
	for _, function := range library.Scalars {
		flags := map[host.Effect]int{host.Direct: directFlags, host.Pure: pureFlags, host.ReadOnly: readOnlyFlags}[function.Effect]
		if err := db.CreateScalar(function.Name, function.Args, flags, NewHandle(&Scalar{conn: c, definition: function})); err != nil {
			return nil, fmt.Errorf("registering %s: %w", function.Name, err)
		}
	}
	for _, function := range library.Aggregates {
		if err := db.CreateAggregate(function.Name, function.Args, pureFlags, NewHandle(&Aggregate{definition: function})); err != nil {
			return nil, fmt.Errorf("registering %s: %w", function.Name, err)
		}
	}
	for _, module := range append([]host.Module{c.newCloseHookModule()}, library.Modules...) {
		if err := c.RegisterModule(module); err != nil {
			return nil, err
		}
	}
	if library.OnOpen != nil {
		if err := parallel.CallWithRecover(func() error { library.OnOpen(c); return nil }); err != nil {
			return nil, err
		}
		// sqlite3_open fails if an automatic extension leaves an error code on the connection. This clears it.
		return c, db.Exec("")
	}
	return c, nil
}

func (c *conn) RegisterModule(module host.Module) error {
	if err := c.db.CreateModule(module.Name, module.Function, NewHandle(&Module{conn: c, definition: module})); err != nil {
		return fmt.Errorf("registering %s: %w", module.Name, err)
	}
	return nil
}
