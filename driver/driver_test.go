package driver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/driver/modernc"
	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestPathIsNotParsedAsURI(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		path := filepath.Join(t.TempDir(), "a b?c=1#d%41é.db")
		open(t, path).MustExec("CREATE TABLE t(a)")
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			t.Errorf("nothing was written to %s: %v", path, err)
		}
	})
}

func TestErrorNamesPathInMissingDirectory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "a.db")
	if _, err := modernc.Open(path); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("the error %v does not name the path", err)
	}
}
