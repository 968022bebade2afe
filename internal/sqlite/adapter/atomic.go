package adapter

import (
	"errors"
	"fmt"
	"time"

	"github.com/probrel/probrel/internal/parallel"
)

// Acquiring a lock is retried until lockTimeout, even if the host program has set no busy timeout.
const (
	lockTimeout       = 5 * time.Second
	lockRetryInterval = 10 * time.Millisecond
)

var errInsideWrite = errors.New("probrel cannot write while another statement is writing, because it could not " +
	"roll back a failure: call this function from a SELECT of its own, not from INSERT, UPDATE, DELETE or CREATE")

// transactionSQL is the SQL that ends a transaction or a savepoint.
type transactionSQL struct{ commit, rollback string }

var (
	outermostSQL = transactionSQL{commit: "COMMIT", rollback: "ROLLBACK"}
	// The SELECT reloads the schema, which an enclosing rollback needs after an interruption.
	savepointSQL = transactionSQL{
		commit:   "RELEASE probrel",
		rollback: "ROLLBACK TO probrel; RELEASE probrel; SELECT 1 FROM sqlite_master LIMIT 0",
	}
)

func (c *conn) Atomically(write func() error) error {
	transaction := savepointSQL
	if c.db.AutoCommit() {
		transaction = outermostSQL
	}
	if err := c.ExecScript("SAVEPOINT probrel"); getResultCode(err) == codeBusy {
		return errInsideWrite
	} else if err != nil {
		return err
	}
	c.transactionDepth++
	err := c.writeAndCommit(transaction, write)
	c.transactionDepth--
	if c.transactionDepth == 0 {
		c.rollbackCause = nil
	}
	if err != nil {
		return c.rollBack(transaction, err)
	}
	return nil
}

func (c *conn) writeAndCommit(transaction transactionSQL, write func() error) error {
	if err := c.acquireWriteLock(); err != nil {
		return err
	}
	serial := c.lastSerial
	err := parallel.CallWithRecover(write)
	c.closeStatementsAfter(serial)
	if err != nil {
		return err
	}
	return c.execWithBusyRetry(true, transaction.commit)
}

// acquireWriteLock runs before any read: in WAL mode a read transaction cannot be upgraded
// once another connection has committed.
func (c *conn) acquireWriteLock() error {
	// Retrying with a read lock would only block the other writer too.
	err := c.execWithBusyRetry(c.db.TxnState("") == txnNone, "BEGIN IMMEDIATE")
	if getResultCode(err) == codeError {
		return nil // BEGIN IMMEDIATE acquires the locks before it fails on the open transaction.
	}
	return err
}

func (c *conn) execWithBusyRetry(retry bool, sql string) error {
	start := time.Now()
	err := c.ExecScript(sql)
	if retry {
		err = retryWhileBusy(start, err, func() error { return c.ExecScript(sql) })
	}
	if getResultCode(err) == codeBusy {
		return fmt.Errorf("%w: another connection is using it; try again, "+
			"outside a transaction or after BEGIN IMMEDIATE, or raise PRAGMA busy_timeout", err)
	}
	return err
}

// retryWhileBusy repeats attempt, whose first result is err, while that is SQLITE_BUSY, until lockTimeout after start.
func retryWhileBusy(start time.Time, err error, attempt func() error) error {
	for getResultCode(err) == codeBusy && time.Since(start) < lockTimeout {
		time.Sleep(lockRetryInterval)
		err = attempt()
	}
	return err
}

// isWaitingToRead reports whether err is the failure to acquire the connection's first lock, which is safe to retry.
func (c *conn) isWaitingToRead(err error) bool {
	return err != nil && getResultCode(err) == codeBusy && c.db.TxnState("") == txnNone
}

// rollBack rolls back transaction, and returns cause, extended with a hint if the rollback fails.
func (c *conn) rollBack(transaction transactionSQL, cause error) error {
	if c.db.AutoCommit() {
		return cause // SQLite has rolled back already.
	}
	c.statements.clear()
	err := c.db.Exec(transaction.rollback)
	if getResultCode(err) == codeInterrupt && !c.db.AutoCommit() {
		c.db.Interrupt() // A progress handler stops the ROLLBACK without setting the interrupt flag.
	}
	if err != nil && c.db.Interrupted() {
		// No SQL compiles now, not even ROLLBACK. But SQLite rolls back the transaction of
		// an interrupted write, and opening a blob is a write that needs no compilation.
		c.db.TouchSchemaBlob()
	}
	if err != nil && !c.db.AutoCommit() {
		// cause is not wrapped, because ConvertError would replace an interruption's message, and drop the hint.
		return fmt.Errorf("%s; the rollback failed (%s): run ROLLBACK", cause.Error(), err.Error())
	}
	return cause
}
