// Package budget limits the time and memory of one inference, and detects cancellation.
package budget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/probrel/probrel/internal/memory"
)

// ErrExceeded is wrapped by the error of an inference that exceeded its Limits.
var ErrExceeded = errors.New("inference exceeded its budget")

// The defaults for the zero fields of Limits.
const (
	DefaultTime   = time.Minute
	DefaultMemory = 2 << 30
)

// Unlimited is a step limit that is never reached.
const Unlimited = math.MaxInt64 / 2

// stepsPerCheck is the interval between reads of the clock, which is too slow for inner loops.
const stepsPerCheck = 1 << 15

// Limits bounds one inference. A zero field takes its default.
type Limits struct {
	Time   time.Duration
	Memory int64 // bytes of working tables
}

// Meter counts the work of one goroutine. A step is about one lookup in a hash table.
type Meter struct {
	*clock
	stepLimit     int64
	reservedBytes int64
}

// clock is the state that a Meter shares with the meters derived by WithStepLimit.
type clock struct {
	ctx       context.Context
	limits    Limits
	deadline  time.Time
	steps     int64
	nextCheck int64
}

// Start returns a Meter that enforces limits from now on.
func Start(ctx context.Context, limits Limits) *Meter {
	limits = Limits{cmp.Or(limits.Time, DefaultTime), cmp.Or(limits.Memory, DefaultMemory)}
	return &Meter{clock: &clock{ctx: ctx, limits: limits, deadline: time.Now().Add(limits.Time)}, stepLimit: Unlimited}
}

// WithStepLimit returns a meter that also fails after the given number of steps, which unlike a timeout is
// deterministic. Memory reserved on it is not charged to m.
func (m *Meter) WithStepLimit(steps int64) *Meter {
	return &Meter{clock: m.clock, stepLimit: min(m.stepLimit, m.steps+min(steps, Unlimited)), reservedBytes: m.reservedBytes}
}

// AddSteps counts steps, and returns an error if a limit is exceeded or the context is cancelled.
func (m *Meter) AddSteps(steps int) error {
	m.steps += int64(steps)
	if m.steps < m.nextCheck && m.steps <= m.stepLimit {
		return nil
	}
	return m.Err()
}

// Err returns the cancellation cause or the exceeded limit, or nil.
func (m *Meter) Err() error {
	if m.ctx.Err() != nil {
		return context.Cause(m.ctx)
	}
	if time.Now().After(m.deadline) {
		return fmt.Errorf("%w of %v", ErrExceeded, m.limits.Time)
	}
	if m.steps > m.stepLimit {
		return fmt.Errorf("%w of steps", ErrExceeded)
	}
	m.nextCheck = m.steps + stepsPerCheck
	return nil
}

// Reserve charges bytes to the memory budget before they are allocated.
func (m *Meter) Reserve(bytes int64) error {
	if bytes > m.limits.Memory-m.reservedBytes {
		return m.NewMemoryError()
	}
	// The process may have less memory than the budget.
	if err := memory.Reserve(int(max(0, bytes))); err != nil {
		return fmt.Errorf("%w: %w", ErrExceeded, err)
	}
	m.reservedBytes += bytes
	return nil
}

// Release returns bytes to the memory budget.
func (m *Meter) Release(bytes int64) { m.reservedBytes -= bytes }

// NewMemoryError returns the error for work that exceeds the memory limit.
func (m *Meter) NewMemoryError() error {
	return fmt.Errorf("%w of %d MiB", ErrExceeded, m.limits.Memory>>20)
}
