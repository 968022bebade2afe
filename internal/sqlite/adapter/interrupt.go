package adapter

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/probrel/probrel/internal/sqlite/host"
)

const pollInterval = 5 * time.Millisecond

// progressSQL runs about 2,500 VDBE instructions. SQLite invokes a progress handler only between instructions, and
// counts them across the runs of a statement, so repeating this one reaches a handler of any period.
const progressSQL = "WITH RECURSIVE probrel_progress(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM probrel_progress WHERE i < 150) " +
	"SELECT count(*) FROM probrel_progress"

// interruptWatcher cancels a context after sqlite3_interrupt, which only sets a flag, or when the progress handler
// returns non-zero. It polls only while a call that requested the context is running.
type interruptWatcher struct {
	conn          *conn
	baseContext   context.Context
	activeCount   atomic.Int32 // running functions plus open cursors
	isProgressDue atomic.Bool
	isAborted     atomic.Bool // a statement was interrupted during the outermost callback that is now running

	mutex     sync.Mutex
	ctx       context.Context
	cancel    context.CancelFunc
	isPolling bool
	isClosed  bool
}

// progressContext runs the progress handler when the calling thread checks for cancellation. No other thread
// can run it: the calling thread has the connection's mutex, and the handler need not be thread-safe.
type progressContext struct {
	context.Context
	watcher *interruptWatcher
}

func (p *progressContext) Err() error {
	p.watcher.runProgressHandlerIfDue()
	return p.Context.Err()
}

func (p *progressContext) Done() <-chan struct{} {
	p.watcher.runProgressHandlerIfDue()
	return p.Context.Done()
}

func (w *interruptWatcher) runProgressHandlerIfDue() {
	if w.isProgressDue.Load() && w.conn.db.CanRunProgressHandler() {
		w.isProgressDue.Store(false)
		_ = host.Exec(w.conn, progressSQL) // Only an interruption matters, and leaveStatement handles it.
	}
}

func (w *interruptWatcher) getContext() context.Context {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.ctx == nil || w.ctx.Err() != nil {
		w.ctx, w.cancel = context.WithCancel(w.baseContext)
	}
	if w.isClosed || w.isAborted.Load() || w.conn.db.Interrupted() {
		w.cancel()
	} else if !w.isPolling {
		w.isPolling = true
		time.AfterFunc(pollInterval, w.poll)
	}
	return &progressContext{w.ctx, w}
}

func (w *interruptWatcher) poll() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.isClosed || w.conn.db.Interrupted() {
		w.cancel()
	}
	w.isPolling = w.ctx.Err() == nil && w.activeCount.Load() > 0
	w.isProgressDue.Store(w.isPolling)
	if w.isPolling {
		time.AfterFunc(pollInterval, w.poll)
	}
}

// abort cancels the context, and makes every statement fail until the outermost callback returns.
func (w *interruptWatcher) abort() {
	w.isAborted.Store(true)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.cancel != nil {
		w.cancel()
	}
}

// close must return before SQLite frees the connection.
func (w *interruptWatcher) close() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.isClosed = true
}
