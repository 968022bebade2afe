package ingest

import (
	"context"

	"github.com/probrel/probrel/internal/parallel"
)

// runPipeline runs produce on a new goroutine, and consume on the calling goroutine, which owns the connection. After
// an error it does not wait for produce, which may be blocked on a pipe.
func runPipeline[T any](ctx context.Context, produce func(ctx context.Context, emit func(T) error) error, consume func(T) error) error {
	produceCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	items := make(chan T, 4)
	var produceErr error
	go func() {
		defer close(items)
		produceErr = parallel.CallWithRecover(func() error {
			return produce(produceCtx, func(item T) error {
				select {
				case items <- item:
					return nil
				case <-produceCtx.Done():
					return produceCtx.Err()
				}
			})
		})
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case item, more := <-items:
			if !more {
				return produceErr
			}
			// Only Err on the connection's own context runs the progress handler of the host.
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := consume(item); err != nil {
				return err
			}
		}
	}
}
