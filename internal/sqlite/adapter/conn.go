package adapter

import (
	"context"
	"errors"
	"fmt"

	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// maxStatementDepth limits the nesting of statements, because each level uses the host's C stack.
const maxStatementDepth = 250

// Transaction states, as in sqlite3.h.
const (
	txnNone  = 0
	txnWrite = 2
)

var (
	errTooDeep = fmt.Errorf("probrel's virtual tables are nested more than %d levels deep: "+
		"check for a table that reads itself, or materialize an intermediate result in a table", maxStatementDepth)
	errReadOnly = errors.New("a query may not write: call probrel's writing functions from a SELECT of their own")
)

// conn implements host.Conn.
type conn struct {
	db           DB
	state, cache map[any]any
	statements   statementCache
	watcher      interruptWatcher

	hasCloseHook    bool
	sentinel        Stmt // see pollSentinel
	needsCacheCheck bool // the host program has had control since Cache last checked the schemas

	openStatements   []*stmt // oldest first
	lastSerial       uint64  // the serial number of the newest statement
	statementDepth   int     // statements now stepping
	callbackDepth    int     // scalar functions and scans now running
	readOnlyDepth    int     // pure functions and scans now running, during which no statement may write
	transactionDepth int     // calls of Atomically now running
	rollbackCause    error   // the error on which SQLite rolled back the transaction of those calls
}

func newConn(db DB, fileDenialReason string) *conn {
	c := &conn{db: db, state: map[any]any{}, cache: map[any]any{}, needsCacheCheck: true}
	c.watcher.conn, c.watcher.baseContext = c, fileaccess.WithPolicy(context.Background(), fileDenialReason)
	return c
}

func (c *conn) State() map[any]any { return c.state }

func (c *conn) Context() context.Context { return c.watcher.getContext() }

func (c *conn) ExecScript(sql string) error {
	if err := c.enterStatement(false); err != nil {
		return err
	}
	c.statements.clear()
	return c.leaveStatement(c.db.Exec(sql))
}

func (c *conn) InTransaction() bool { return !c.db.AutoCommit() || c.db.TxnState("") != txnNone }

func (c *conn) DataVersion(schema string) (version uint32, stable bool) {
	state := c.db.TxnState(schema)
	// SQLite detects another connection's commit only when it starts a read transaction.
	if state == txnNone && host.Exec(c, "PRAGMA "+host.QuoteIdentifier(schema)+".data_version") != nil {
		return 0, false
	}
	return c.db.DataVersion(schema), state >= txnNone && state != txnWrite
}

// enterCallback and leaveCallback enclose each scalar function call and each step of a scan.
func (c *conn) enterCallback(readOnly bool) {
	c.callbackDepth++
	if readOnly {
		c.readOnlyDepth++
	}
}

func (c *conn) leaveCallback(readOnly bool) {
	c.callbackDepth--
	if readOnly {
		c.readOnlyDepth--
	}
	if c.callbackDepth == 0 && c.watcher.isAborted.Load() {
		c.watcher.isAborted.Store(false)
	}
}

// requireCacheCheck is called wherever the host program may have started a new statement.
func (c *conn) requireCacheCheck() {
	if c.callbackDepth == 0 {
		c.needsCacheCheck = true
	}
}

// enterStatement and leaveStatement enclose all SQL that runs on the connection.
func (c *conn) enterStatement(readOnly bool) error {
	switch {
	case c.statementDepth >= maxStatementDepth:
		return errTooDeep
	case c.readOnlyDepth > 0 && !readOnly:
		return errReadOnly
	case c.rollbackCause != nil:
		return c.rollbackCause
	case c.watcher.isAborted.Load():
		return errInterrupted
	}
	c.statementDepth++
	return nil
}

func (c *conn) leaveStatement(err error) error {
	c.statementDepth--
	if err == nil {
		return nil
	}
	// After some errors SQLite rolls back automatically. A later write would then commit on its own.
	if c.transactionDepth > 0 && c.db.AutoCommit() {
		c.rollbackCause = err
	}
	if c.callbackDepth > 0 && getResultCode(err) == codeInterrupt {
		c.watcher.abort()
	}
	return err
}

// closeStatementsAfter closes the statements newer than serial, which a failed call left open, and so releases their locks.
func (c *conn) closeStatementsAfter(serial uint64) {
	for i := 0; i < len(c.openStatements); {
		if s := c.openStatements[i]; s.serial > serial {
			s.Close()
		} else {
			i++
		}
	}
}
