//go:build cgo

package adapter_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// openExtension returns a session on the one host that sets progress handlers and signal handlers.
func openExtension(t *testing.T) session {
	return session{T: t, open: probeExtension, path: filepath.Join(t.TempDir(), "probe.db")}.openAnother()
}

func TestProgressHandlerStopsGoCodeAndRollsBack(t *testing.T) {
	s := openExtension(t)
	s.mustExec(setupSQL)
	// With a period of 1, the handler stops the ROLLBACK too.
	for _, instructionCount := range []int{1, 1000, 50_000} {
		for _, begin := range []string{"", "BEGIN;"} {
			s.expectError(fmt.Sprintf("%s SELECT set_time_limit(100, %d); SELECT run_steps(%s, 'wait')", begin, instructionCount, writeSteps), "interrupted")
			s.expectRows(contentQuery, "1")
			_, _ = s.db.Exec("COMMIT") // It fails if no transaction is open any more.
			s.openAnother().expectRows(contentQuery, "1")
		}
	}
	s.expectRows("SELECT run_steps("+writeSteps+")", "done")
}

func TestSignalHandlersInstalledAfterLoadingGetOnStackFlag(t *testing.T) {
	s := openExtension(t)
	s.expectRows("SELECT has_onstack_flag(1)", "0")
	time.Sleep(20 * time.Millisecond) // The check is rate-limited.
	s.expectRows("SELECT query_value('SELECT 1')", "1")
	s.expectRows("SELECT has_onstack_flag(0)", "1")
}
