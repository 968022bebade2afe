//go:build unix

package schema_test

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
	"github.com/probrel/probrel/schema"
)

const killedDatabaseVariable = "PROBREL_TEST_KILLED_DATABASE"

// The child process migrates with a cache so small that the changes reach the file, and is killed before the commit.
func TestKilledMigrationLosesNothing(t *testing.T) {
	if path := os.Getenv(killedDatabaseVariable); path != "" {
		sqltest.OpenFile(t, path).MustExec("PRAGMA cache_size = 2", "BEGIN", migrateSQL)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	path := copyFixture(t, "complete1")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(child.Environ(), killedDatabaseVariable+"="+path)
	output, _ := child.CombinedOutput()
	content, err := os.ReadFile(path)
	if err != nil || child.ProcessState.Exited() || string(content) == string(readGzipFile(t, "testdata/complete1.db.gz")) {
		t.Fatalf("the child was not killed with a partly written file: %v, %v\n%s", child.ProcessState, err, output)
	}
	db := sqltest.OpenFile(t, path)
	db.ExpectRows("PRAGMA integrity_check", "ok")
	db.ExpectRows(versionSQL, "1")
	expectRecordedRows(db, "complete1")
	db.MustExec(migrateSQL)
	db.ExpectRows(versionSQL, strconv.Itoa(schema.Version))
}
