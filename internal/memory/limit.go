package memory

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const mebibyte = 1 << 20

// heapLimit is a maximum size of Go's heap, and the setting that it is derived from.
type heapLimit struct {
	bytes  int64
	source string
}

var noLimit = heapLimit{bytes: math.MaxInt64}

func minLimit(a, b heapLimit) heapLimit {
	if b.bytes < a.bytes {
		return b
	}
	return a
}

// readHeapLimit returns GOMEMLIMIT or, if that is not set, three quarters of the physical memory that the host
// program does not use. A lower resource limit overrides both.
func readHeapLimit() heapLimit {
	limit := heapLimit{debug.SetMemoryLimit(-1), "GOMEMLIMIT"}
	if limit.bytes == math.MaxInt64 || isSoftLimitPaced.Load() {
		limit = readPhysicalLimit(75)
	}
	return minLimit(limit, readResourceLimit())
}

// readPhysicalLimit returns percent of the container's or machine's memory that the host program does not use.
func readPhysicalLimit(percent int64) heapLimit {
	limit := getPhysicalMemory()
	goResidentBytes := readMetric("/memory/classes/total:bytes") - readMetric("/memory/classes/heap/released:bytes")
	hostBytes := max(0, readProcessUsage().anonymousResidentBytes-goResidentBytes)
	limit.bytes = max(0, limit.bytes-hostBytes) / 100 * percent
	return limit
}

var getPhysicalMemory = sync.OnceValue(func() heapLimit {
	limit := noLimit
	for source, provider := range map[string]memlimit.Provider{"the cgroup": memlimit.FromCgroup, "physical memory": memlimit.FromSystem} {
		if bytes, err := provider(); err == nil {
			limit = minLimit(limit, heapLimit{int64(min(bytes, math.MaxInt64)), source})
		}
	}
	return limit
})

// processUsage is the memory use of the whole process. A field is 0 if the platform does not report it.
type processUsage struct{ addressSpaceBytes, dataBytes, anonymousResidentBytes int64 }

// readMetric returns the sum of the named runtime metrics.
func readMetric(names ...string) (sum int64) {
	samples := make([]metrics.Sample, len(names))
	for i, name := range names {
		samples[i].Name = name
	}
	metrics.Read(samples)
	for _, sample := range samples {
		sum += int64(sample.Value.Uint64())
	}
	return sum
}
