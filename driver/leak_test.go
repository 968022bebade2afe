//go:build ci

package driver_test

import (
	"database/sql"
	"runtime"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/sqlite/adapter"
)

func TestTenThousandConnectionsLeakNothing(t *testing.T) {
	for _, name := range []string{"sqlite", "sqlite3"} {
		db, err := sql.Open(name, ":memory:")
		if err != nil {
			t.Fatal(err)
		}
		db.SetMaxIdleConns(0) // Each statement opens a connection, and closes it.
		measureAfter := func(connectionCount int) (handles, goroutines int, heap int64) {
			for range connectionCount {
				if _, err := db.Exec("SELECT probrel_or(0.5) OVER () FROM probrel_terms('some words')"); err != nil {
					t.Fatal(err)
				}
			}
			time.Sleep(50 * time.Millisecond)
			runtime.GC()
			runtime.GC() // The first collection only queues finalizers.
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			return adapter.CountLiveHandles(), runtime.NumGoroutine(), int64(memory.HeapAlloc)
		}
		handles, goroutines, heap := measureAfter(10)
		if h, g, m := measureAfter(10_000); h != handles || g > goroutines || m-heap > 200_000 {
			t.Errorf("%s gained %d handles, %d goroutines and %d bytes", name, h-handles, g-goroutines, m-heap)
		}
		db.Close()
	}
}
