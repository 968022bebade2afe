package adapter

import (
	"errors"
	"slices"
	"time"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

var (
	errNotOneStatement = errors.New("expected exactly one SQL statement")
	errClosed          = errors.New("the statement is closed")
)

// compiledStmt is a prepared statement, which the statement cache stores between uses.
type compiledStmt struct {
	raw      Stmt
	sql      string
	readOnly bool
	row      []value.Value
}

func compileStmt(db DB, sql string) (*compiledStmt, error) {
	raw, rest, err := db.Prepare(sql)
	if err != nil {
		return nil, err
	}
	if raw == nil {
		return nil, errNotOneStatement
	}
	if rest != "" {
		if second, _, err := db.Prepare(rest); second != nil || err != nil {
			if second != nil {
				second.Finalize()
			}
			raw.Finalize()
			return nil, errNotOneStatement
		}
	}
	return &compiledStmt{raw: raw, sql: sql, readOnly: raw.ReadOnly()}, nil
}

// stmt is one use of a compiledStmt. It implements host.Stmt.
type stmt struct {
	*compiledStmt // nil once closed
	conn          *conn
	serial        uint64
	isFromCache   bool
	hasStepped    bool
	isDone        bool
	hasRow        bool // since the last Bind
}

func (c *conn) Prepare(sql string) (host.Stmt, error) {
	compiled := c.statements.remove(sql)
	isFromCache := compiled != nil
	if !isFromCache {
		var err error
		compiled, err = compileStmt(c.db, sql)
		if c.isWaitingToRead(err) {
			err = retryWhileBusy(time.Now(), err, func() (err error) {
				compiled, err = compileStmt(c.db, sql)
				return err
			})
		}
		if err != nil {
			return nil, err
		}
	}
	c.lastSerial++
	s := &stmt{compiledStmt: compiled, conn: c, serial: c.lastSerial, isFromCache: isFromCache}
	c.openStatements = append(c.openStatements, s)
	return s, nil
}

func (s *stmt) Bind(args ...value.Value) error {
	if s.compiledStmt == nil {
		return errClosed
	}
	s.isDone, s.hasRow = false, false
	return s.raw.Bind(args)
}

func (s *stmt) Step() (more bool, err error) {
	if s.compiledStmt == nil {
		return false, errClosed
	}
	if s.isDone { // SQLite would restart the statement.
		return false, nil
	}
	if err := s.conn.enterStatement(s.readOnly); err != nil {
		return false, err
	}
	s.row, more, err = s.raw.Step(s.row[:0])
	if err != nil && s.readOnly && !s.hasRow && s.conn.isWaitingToRead(err) {
		err = retryWhileBusy(time.Now(), err, func() (err error) {
			s.row, more, err = s.raw.Step(s.row[:0])
			return err
		})
	}
	s.hasStepped, s.isDone, s.hasRow = true, !more, more
	return more, s.conn.leaveStatement(err)
}

func (s *stmt) Row() []value.Value { return s.row }

func (s *stmt) Columns() []string {
	// SQLite recompiles a cached statement for a changed schema only when it steps.
	if s.isFromCache && !s.hasStepped {
		if recompiled, err := compileStmt(s.conn.db, s.sql); err == nil {
			defer recompiled.raw.Finalize()
			return recompiled.raw.Columns()
		}
	}
	return s.raw.Columns()
}

func (s *stmt) Close() {
	compiled := s.compiledStmt
	if compiled == nil {
		return
	}
	s.compiledStmt = nil
	for i, open := range slices.Backward(s.conn.openStatements) {
		if open == s {
			s.conn.openStatements = slices.Delete(s.conn.openStatements, i, i+1)
			break
		}
	}
	// A statement that never stepped was prepared to validate its SQL, so it must be compiled again next time.
	if s.hasStepped || s.isFromCache {
		s.conn.cacheStatement(compiled)
	} else {
		compiled.raw.Finalize()
	}
}
