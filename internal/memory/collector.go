package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// PaceCollector adjusts GOGC to the live heap, so that a large heap does not double between collections and a small
// one is not collected constantly. Call it only if probrel is the only Go code in the process. GOGC overrides it.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		isSoftLimitPaced.Store(os.Getenv("GOMEMLIMIT") == "")
		updateGCPercent(struct{}{})
	}
}

// updateGCPercent schedules itself to run again after the next collection.
func updateGCPercent(struct{}) {
	liveBytes := readMetric("/gc/heap/live:bytes")
	percent := computeGCPercent(liveBytes, readResourceLimit().bytes)
	debug.SetGCPercent(percent)
	if isSoftLimitPaced.Load() {
		debug.SetMemoryLimit(computeSoftLimit(liveBytes, percent))
	}
	runtime.AddCleanup(new(*int), updateGCPercent, struct{}{})
}

// computeGCPercent allows at least 32 MiB of garbage, and at most the larger of 160 MiB and 4% of liveBytes:
// so large a heap is mostly numbers, which the collector does not scan. It allows less close to limitBytes.
func computeGCPercent(liveBytes, limitBytes int64) int {
	liveBytes = max(liveBytes, 4*mebibyte) // Go's minimum heap size, which the percentage scales too
	garbageBytes := max(32*mebibyte, min(liveBytes/2, 160*mebibyte), liveBytes/25)
	return int(100 * min(garbageBytes, max(limitBytes-liveBytes, liveBytes/25)) / liveBytes)
}

// isSoftLimitPaced is set if the runtime's memory limit is the result of computeSoftLimit, and not the user's.
var isSoftLimitPaced atomic.Bool

// computeSoftLimit returns a memory limit just above the size at which a large heap is collected. Without it, the
// runtime would retain another tenth of the heap as free pages.
func computeSoftLimit(liveBytes int64, gcPercent int) int64 {
	const minLiveBytes, overheadPercent = 2048 * mebibyte, 4
	if liveBytes < minLiveBytes {
		return math.MaxInt64
	}
	return liveBytes / 100 * int64(100+gcPercent+overheadPercent)
}
