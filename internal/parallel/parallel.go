// Package parallel runs work on all cores. It converts a panic in the work to an error,
// because an unrecovered panic in a goroutine would terminate the host program.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// WorkerCount returns the number of worker goroutines. Worker indexes are less than it.
func WorkerCount() int { return getWorkerCount() }

// The count is fixed, because callers size per-worker state by it, and GOMAXPROCS can change.
var getWorkerCount = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// CallWithRecover calls work, and returns its panic as an error.
func CallWithRecover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = NewPanicError(cause)
		}
	}()
	return work()
}

// NewPanicError describes a recovered panic. Call it from the deferred function, so that it finds the panic's location.
func NewPanicError(cause any) error {
	return fmt.Errorf("internal error in probrel%s: %v; please report it, with the input", findPanicLocation(), cause)
}

// For calls work for each i in [0, n), and stops at the first error or when ctx is canceled.
// Calls with the same worker index never run concurrently.
func For(ctx context.Context, n int, work func(worker, i int) error) error {
	workerCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var nextIndex atomic.Int64
	runWorker := func(worker int) {
		err := CallWithRecover(func() error {
			// Checking ctx as well runs the host's progress handler; see host.Conn.Context.
			for i := int(nextIndex.Add(1)) - 1; i < n && ctx.Err() == nil && workerCtx.Err() == nil; i = int(nextIndex.Add(1)) - 1 {
				if err := work(worker, i); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			cancel(err)
		}
	}
	goroutineCount := max(0, min(n, WorkerCount())-1)
	done := make(chan struct{}, goroutineCount)
	for i := range goroutineCount {
		go func() {
			defer func() { done <- struct{}{} }()
			runWorker(i + 1)
		}()
	}
	runWorker(0)
	for range goroutineCount {
		waitAndPoll(ctx, done)
	}
	if err := context.Cause(workerCtx); err != nil {
		return err
	}
	return context.Cause(ctx) // The cancellation of ctx may not have reached workerCtx yet.
}

// RunAlongside calls foreground on the calling goroutine, which may use its connection, and meanwhile background on
// another. It waits for both.
func RunAlongside(ctx context.Context, foreground, background func() error) error {
	var backgroundErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		backgroundErr = CallWithRecover(background)
	}()
	err := CallWithRecover(foreground)
	waitAndPoll(ctx, done)
	return cmp.Or(err, backgroundErr)
}

// waitAndPoll receives from done, and meanwhile checks ctx periodically, which runs the host's progress handler.
func waitAndPoll(ctx context.Context, done <-chan struct{}) {
	const pollInterval = 5 * time.Millisecond
	for {
		_ = ctx.Err() // The workers handle a cancellation.
		if isClosed(done) {
			return
		}
		select {
		case <-done:
			return
		case <-time.After(pollInterval):
		}
	}
}

// ForRanges is For over consecutive ranges of size items, for items that are too cheap to schedule individually.
// The ranges do not depend on the number of cores.
func ForRanges(ctx context.Context, n, size int, work func(worker, from, to int) error) error {
	return For(ctx, (n+size-1)/size, func(worker, i int) error {
		return work(worker, i*size, min(n, (i+1)*size))
	})
}
