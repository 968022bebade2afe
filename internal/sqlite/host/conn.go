// Package host is the interface through which probrel uses SQLite. Each driver's adapter implements it.
package host

import (
	"context"
	"errors"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// The errors that SQLITE_BUSY and SQLITE_READONLY match with errors.Is.
var (
	ErrBusy     = errors.New("the database is locked")
	ErrReadOnly = errors.New("the database is read-only")
)

// Conn is the connection that called a function. Only the goroutine of that call may use it.
type Conn interface {
	// Prepare compiles one statement. Closed statements are cached by their text,
	// so preparing the same one again is cheap.
	Prepare(sql string) (Stmt, error)
	// ExecScript runs statements that are separated by semicolons.
	ExecScript(sql string) error
	// Atomically acquires the write lock, and runs write inside the caller's transaction, if there
	// is one. An error, a panic or an interruption rolls back all changes of write. Calls may nest.
	Atomically(write func() error) error
	// InTransaction reports whether the connection has an open transaction, even one that only reads.
	InTransaction() bool
	// Context is canceled when the calling statement is interrupted, and carries the policy for package fileaccess.
	// Any goroutine may use it. Long work must check it on the calling goroutine too, and not only through a derived
	// context, because that check runs the host's progress handler.
	Context() context.Context
	// DataVersion changes whenever an attached database's content does. It is not
	// stable inside a write transaction, where a rollback would not change it.
	DataVersion(schema string) (version uint32, stable bool)
	// State stores values between calls, until the connection closes.
	State() map[any]any
	// Cache is like State, but is cleared when a schema name may refer to another database, as after DETACH.
	Cache() map[any]any
	// RegisterModule adds module to this connection. Its name must be new.
	RegisterModule(module Module) error
}

// Stmt is a prepared statement. Close it before the call or scan that prepared it ends.
type Stmt interface {
	// Bind resets the statement and sets its parameters.
	Bind(args ...value.Value) error
	// Step advances to the next row, and returns false after the last.
	Step() (bool, error)
	// Row returns the current row. The next Step reuses the slice, but not its values' bytes.
	Row() []value.Value
	// Columns returns the names of the result columns.
	Columns() []string
	// Close releases the statement.
	Close()
}
