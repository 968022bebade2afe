package memory

import (
	"math"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"
)

func TestPoolPreservesStrings(t *testing.T) {
	var pool Pool
	var clones []string
	for n := range 3000 {
		clones = append(clones, pool.Clone(strings.Repeat(string(rune('a'+n%26)), n)))
	}
	for n, s := range clones {
		if s != strings.Repeat(string(rune('a'+n%26)), n) {
			t.Fatalf("string %d became %q", n, s)
		}
	}
}

func TestGCPercentFallsForLargeHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	PaceCollector()
	allocation := make([]byte, 128<<20)
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for range 1000 {
		runtime.GC()
		metrics.Read(percent)
		if percent[0].Value.Uint64() <= 50 {
			runtime.KeepAlive(allocation)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("a heap of 128 MiB may grow by %d%%", percent[0].Value.Uint64())
}

func TestSoftLimitAppliesOnlyToLargeHeap(t *testing.T) {
	if limit := computeSoftLimit(100*mebibyte, 50); limit != math.MaxInt64 {
		t.Errorf("the limit for 100 MiB is %d, expected none", limit)
	}
	if limit := computeSoftLimit(4000*mebibyte, 4); limit != 4320*mebibyte {
		t.Errorf("the limit for 4,000 MiB is %d MiB, expected 4,320", limit/mebibyte)
	}
}
