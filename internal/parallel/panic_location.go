package parallel

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// findPanicLocation returns the file and line of the current panic: the first frame below runtime.gopanic that is
// outside the runtime.
func findPanicLocation() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for panicking, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if panicking && !strings.Contains(frame.Function, "runtime") {
			return fmt.Sprintf(" at %s:%d", path.Base(frame.File), frame.Line)
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
	return ""
}
