package memory

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
)

// ErrExhausted is wrapped by the error for work that would not fit in memory.
var ErrExhausted = errors.New("an intermediate result does not fit in memory")

// checkIntervalBytes is how many bytes may be reserved between two checks of the heap size.
const checkIntervalBytes = 16 * mebibyte

var uncheckedBytes atomic.Int64

// Reserve returns an error if the heap cannot grow by byteCount. Call it before allocating anything that may be far
// larger than the input: Go cannot recover from a failed allocation, and would terminate the host program.
func Reserve(byteCount int) error {
	return ReserveWithHint(byteCount, "check for subgoals that share no variable, aggregate earlier, as with SUM, or query fewer keys")
}

// ReserveWithHint is Reserve for work other than rules. hint describes how to reduce the memory use.
func ReserveWithHint(byteCount int, hint string) error {
	if byteCount < checkIntervalBytes && uncheckedBytes.Add(int64(byteCount)) < checkIntervalBytes {
		return nil
	}
	uncheckedBytes.Store(0)
	return checkHeapGrowth(byteCount, readHeapLimit(), hint)
}

// CheckUsage returns an error if the heap is close to a limit at which the process would be terminated. Call it
// periodically from work that grows in small steps. It ignores GOMEMLIMIT, which Go may exceed.
func CheckUsage() error {
	return checkHeapGrowth(0, minLimit(readPhysicalLimit(90), readResourceLimit()), "raise the limit, or process less input at a time")
}

func checkHeapGrowth(byteCount int, limit heapLimit, hint string) error {
	if int64(byteCount) <= limit.bytes-readHeapSize() {
		return nil
	}
	runtime.GC()
	if int64(byteCount) <= limit.bytes-readHeapSize() {
		return nil
	}
	return fmt.Errorf("%w (%s limits the heap to %d MiB); %s", ErrExhausted, limit.source, limit.bytes/mebibyte, hint)
}

func readHeapSize() int64 { return readMetric("/memory/classes/heap/objects:bytes") }
