// Package progress reports the progress of long operations to a listener, such as the command line's progress bar.
package progress

import "sync/atomic"

// Watcher receives progress reports. total is 0 if it is unknown.
type Watcher func(stage string, done, total int64)

var watcher atomic.Pointer[Watcher]

// Watch sets the process-wide Watcher, which any goroutine may call.
func Watch(w Watcher) { watcher.Store(&w) }

// Report reports that done of the total units of stage are complete. It does nothing if no Watcher is set.
func Report(stage string, done, total int64) {
	if w := watcher.Load(); w != nil {
		(*w)(stage, done, total)
	}
}
