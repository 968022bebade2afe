package memory

import (
	"errors"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
)

// expectLimit checks that a reservation of 64 MiB succeeds, and that one of 2 GiB fails and names source.
func expectLimit(t *testing.T, source string) {
	t.Helper()
	if err := Reserve(64 * mebibyte); err != nil {
		t.Errorf("%s: %v", source, err)
	}
	if err := Reserve(2047 * mebibyte); !errors.Is(err, ErrExhausted) || !strings.Contains(err.Error(), source) {
		t.Errorf("reserving 2 GiB returned %v; expected an error that names %s", err, source)
	}
}

func TestReserveEnforcesResourceLimits(t *testing.T) {
	usage := readProcessUsage()
	for _, c := range []struct {
		name      string
		resource  int
		usedBytes int64
	}{{"RLIMIT_AS", syscall.RLIMIT_AS, usage.addressSpaceBytes}, {"RLIMIT_DATA", syscall.RLIMIT_DATA, usage.dataBytes}} {
		var original syscall.Rlimit
		err := syscall.Getrlimit(c.resource, &original)
		if err == nil {
			err = syscall.Setrlimit(c.resource, &syscall.Rlimit{Cur: uint64(c.usedBytes + 512*mebibyte), Max: original.Max})
		}
		if err != nil {
			t.Fatal(err)
		}
		expectLimit(t, c.name)
		if err := syscall.Setrlimit(c.resource, &original); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReserveEnforcesGOMEMLIMIT(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 * mebibyte))
	expectLimit(t, "GOMEMLIMIT")
}
