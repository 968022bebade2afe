package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// readResourceLimit returns the heap limit that RLIMIT_AS and RLIMIT_DATA imply.
func readResourceLimit() heapLimit {
	addressSpaceLimit, dataLimit := getSoftLimit(syscall.RLIMIT_AS), getSoftLimit(syscall.RLIMIT_DATA)
	if min(addressSpaceLimit, dataLimit) == math.MaxInt64 {
		return noLimit
	}
	// Go never unmaps heap memory, so free and released spans count against both limits, but can be reused.
	mappedHeapBytes := readMetric("/memory/classes/heap/objects:bytes", "/memory/classes/heap/unused:bytes",
		"/memory/classes/heap/free:bytes", "/memory/classes/heap/released:bytes")
	usage := readProcessUsage()
	limit := minLimit(
		heapLimit{addressSpaceLimit - max(0, usage.addressSpaceBytes-mappedHeapBytes), "RLIMIT_AS"},
		heapLimit{dataLimit - max(0, usage.dataBytes-mappedHeapBytes), "RLIMIT_DATA"},
	)
	// A third remains for garbage, fragmentation, thread stacks and SQLite.
	limit.bytes = max(0, limit.bytes) / 3 * 2
	return limit
}

func getSoftLimit(resource int) int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(resource, &limit) != nil {
		return math.MaxInt64
	}
	return int64(min(limit.Cur, math.MaxInt64))
}

// readProcessUsage parses /proc/self/statm, whose fields are page counts (see proc_pid_statm(5)).
func readProcessUsage() processUsage {
	var size, resident, shared, data, unused int64
	text, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(text), &size, &resident, &shared, &unused, &unused, &data)
	}
	if err != nil {
		return processUsage{}
	}
	pageSize := int64(os.Getpagesize())
	return processUsage{size * pageSize, data * pageSize, (resident - shared) * pageSize}
}
