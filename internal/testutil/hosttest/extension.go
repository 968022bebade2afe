//go:build cgo

package hosttest

import (
	"bufio"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
)

// NewExtensionOpener returns an Open whose connections run in a C program that loads the main package packagePath as an
// extension. Each connection is a separate process, like a user's program.
func NewExtensionOpener(packagePath string) Open {
	return func(t testing.TB, path string) *sqlx.DB {
		t.Helper()
		program, extension := mustBuild(t, buildServer), mustBuild(t, getLibraryBuilder(packagePath))
		return wrapWithCleanup(func(path string) (*sqlx.DB, error) {
			db := sqlx.NewDb(sql.OpenDB(connector{program, path, extension}), "sqlite3")
			if path == ":memory:" {
				db.SetMaxOpenConns(1)
			}
			return db, db.Ping()
		})(t, path)
	}
}

type connector struct{ program, database, extension string }

func (c connector) Driver() driver.Driver { return nil }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	cmd := exec.Command(c.program, c.database, c.extension)
	cmd.Stderr = os.Stderr
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, in: in, out: bufio.NewReader(out)}
	if _, err := p.readReply(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// process is a connection of database/sql to testdata/server.c.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// Close fails if sqlite3_close does.
func (p *process) Close() error { return errors.Join(p.in.Close(), p.cmd.Wait()) }

func (p *process) sendRequest(ctx context.Context, query string, args []driver.NamedValue) (*reply, error) {
	if err := p.writeRequest(query, args); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() { p.interruptUntil(done) })()
	return p.readReply()
}

// interruptUntil sends SIGINT repeatedly until done is closed, because SQLite ignores an interruption before the
// statement starts.
func (p *process) interruptUntil(done <-chan struct{}) {
	for {
		_ = p.cmd.Process.Signal(os.Interrupt)
		select {
		case <-done:
			return
		case <-time.After(500 * time.Millisecond):
		}
	}
}

func (p *process) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return p.sendRequest(ctx, query, args)
}

func (p *process) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return p.sendRequest(ctx, query, args)
}

func (p *process) exec(query string) error {
	_, err := p.sendRequest(context.Background(), query, nil)
	return err
}

func (p *process) Begin() (driver.Tx, error) { return p, p.exec("BEGIN") }
func (p *process) Commit() error             { return p.exec("COMMIT") }
func (p *process) Rollback() error           { return p.exec("ROLLBACK") }

func (p *process) Prepare(query string) (driver.Stmt, error) { return statement{p, query}, nil }

// statement is recompiled on each execution.
type statement struct {
	process *process
	query   string
}

func (s statement) Close() error  { return nil }
func (s statement) NumInput() int { return -1 }

func (s statement) Exec(args []driver.Value) (driver.Result, error) { return s.sendQuery(args) }
func (s statement) Query(args []driver.Value) (driver.Rows, error)  { return s.sendQuery(args) }

func (s statement) sendQuery(args []driver.Value) (*reply, error) {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i].Value = arg
	}
	return s.process.sendRequest(context.Background(), s.query, named)
}
