// Package callback runs a Go function on the host.Conn behind a database/sql handle. Its results and
// errors stay Go values, where those of a SQL function would be reduced to text.
package callback

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ErrNotRegistered indicates that a connection does not have probrel's SQL functions.
var ErrNotRegistered = errors.New("the connection does not have probrel's functions; " +
	"import github.com/probrel/probrel/driver/modernc or github.com/probrel/probrel/driver/mattn before opening it")

// Queryer is a *sql.DB, *sql.Conn or *sql.Tx, or a wrapper of one.
type Queryer interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Function is the SQL function through which Run reaches the connection. Its argument is a single-use random token.
var Function = host.Scalar{Name: "probrel_callback", Args: 1, Call: invokePending}

// pendingCalls maps each token to a func(host.Conn).
var pendingCalls sync.Map

// Run calls function with a connection of db, and returns its error. Canceling ctx interrupts it.
func Run(ctx context.Context, db Queryer, function func(conn host.Conn) error) error {
	var functionErr error
	hasReturned := false
	token, done := rand.Text(), make(chan struct{})
	pendingCalls.Store(token, func(conn host.Conn) {
		defer close(done)
		functionErr = function(conn)
		hasReturned = true
	})
	err := db.QueryRowContext(ctx, "SELECT "+Function.Name+"(?)", token).Scan(new(any))
	if _, isPending := pendingCalls.LoadAndDelete(token); !isPending {
		<-done // After a cancellation the driver may return before function does.
	}
	switch {
	case hasReturned && functionErr == nil: // A late cancellation cannot undo a committed write.
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case hasReturned:
		return functionErr
	case err != nil && strings.Contains(err.Error(), "no such function: "+Function.Name):
		return ErrNotRegistered
	}
	return err
}

func invokePending(conn host.Conn, args []value.Value) (value.Value, error) {
	pending, _ := pendingCalls.LoadAndDelete(args[0].String())
	function, ok := pending.(func(host.Conn))
	if !ok {
		return value.Value{}, fmt.Errorf("probrel_callback is internal to the Go package; the token %q is not valid", args[0].String())
	}
	function(conn)
	return value.Value{}, nil
}
