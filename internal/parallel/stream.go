package parallel

import (
	"context"
	"sync"

	"github.com/probrel/probrel/internal/memory"
)

// Stream applies work, on all cores, to each item that produce emits, and passes the results to consume in order.
// produce and consume run on the calling goroutine, so both may use its connection. Only a few items per core
// are in flight, so emit batches if the items are small.
//
// The caller is worker 0 while it waits for a result. A goroutine for each core would instead starve produce and consume.
func Stream[In, Out any](
	ctx context.Context,
	produce func(emit func(In) error) error,
	work func(worker int, item In) (Out, error),
	consume func(Out) error,
) error {
	workerCtx, cancel := context.WithCancel(ctx)
	s := stream[In, Out]{ctx: ctx, workerCtx: workerCtx, work: work, consume: consume, queue: make(chan *job[In, Out], 16*WorkerCount())}
	var group sync.WaitGroup
	defer func() {
		cancel()
		close(s.queue)
		group.Wait()
	}()
	for worker := 1; worker < WorkerCount(); worker++ {
		group.Go(func() {
			for j := range s.queue {
				s.runJob(worker, j)
			}
		})
	}
	if err := produce(s.emit); err != nil {
		return err
	}
	return s.drainTo(0)
}

type job[In, Out any] struct {
	item   In
	result Out
	err    error
	done   chan struct{}
}

type stream[In, Out any] struct {
	ctx, workerCtx context.Context
	work           func(worker int, item In) (Out, error)
	consume        func(Out) error
	queue          chan *job[In, Out]
	inFlight       []*job[In, Out]
	emittedCount   int
}

func (s *stream[In, Out]) runJob(worker int, j *job[In, Out]) {
	defer close(j.done)
	j.err = context.Cause(s.workerCtx)
	if j.err == nil {
		j.err = CallWithRecover(func() (err error) {
			j.result, err = s.work(worker, j.item)
			return err
		})
	}
}

func (s *stream[In, Out]) emit(item In) error {
	const itemsPerMemoryCheck = 16
	if err := s.drainTo(cap(s.queue) - 1); err != nil {
		return err
	}
	s.emittedCount++
	if s.emittedCount%itemsPerMemoryCheck == 0 {
		// consume usually accumulates results, and a failed allocation would terminate the host program.
		if err := memory.CheckUsage(); err != nil {
			return err
		}
	}
	j := &job[In, Out]{item: item, done: make(chan struct{})}
	s.inFlight = append(s.inFlight, j)
	s.queue <- j
	return nil
}

// drainTo consumes the oldest results until at most maxInFlight jobs remain.
func (s *stream[In, Out]) drainTo(maxInFlight int) error {
	for len(s.inFlight) > maxInFlight {
		j := s.inFlight[0]
		s.runQueuedJobsUntil(j.done)
		waitAndPoll(s.ctx, j.done)
		if j.err == nil {
			j.err = s.consume(j.result)
		}
		if j.err != nil {
			return j.err
		}
		s.inFlight[0] = nil
		s.inFlight = s.inFlight[1:]
	}
	return nil
}

// runQueuedJobsUntil runs jobs on the calling goroutine until done is closed or the queue is empty.
func (s *stream[In, Out]) runQueuedJobsUntil(done <-chan struct{}) {
	for !isClosed(done) {
		_ = s.ctx.Err() // This runs the host's progress handler.
		select {
		case j := <-s.queue:
			s.runJob(0, j)
		default:
			return
		}
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
