//go:build ci

package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// installPythonPackage returns a directory for PYTHONPATH that contains the package probrel and the extension.
func installPythonPackage(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	err := os.CopyFS(directory, os.DirFS("../../packaging/python"))
	if err == nil {
		err = os.Symlink(hosttest.BuildLibrary(t), filepath.Join(directory, "probrel", "libprobrel.so"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return directory
}

func TestPythonHost(t *testing.T) {
	python := exec.Command(os.Getenv("PROBREL_PYTHON"), "testdata/python_host_test.py", hosttest.BuildLibrary(t), "../../examples/site")
	python.Env = append(python.Environ(), "PYTHONPATH="+installPythonPackage(t))
	if output, err := python.CombinedOutput(); err != nil {
		t.Errorf("%v (is PROBREL_PYTHON set?)\n%s", err, output)
	}
}

func runShell(t *testing.T, db string, lines ...string) string {
	t.Helper()
	cmd := exec.Command("sqlite3", db)
	cmd.Stdin = strings.NewReader(strings.ReplaceAll(strings.Join(lines, "\n"), "LIBRARY", hosttest.BuildLibrary(t)))
	out, err := cmd.CombinedOutput()
	if len(out) == 0 && err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestLoadingIsIdempotent(t *testing.T) {
	const load = "SELECT load_extension('LIBRARY');"
	if out := runShell(t, ":memory:", load, load, ".load LIBRARY", "SELECT probrel_or(0.5);"); strings.TrimSpace(out) != "0.5" {
		t.Errorf("the shell printed %q", out)
	}
}

func TestSchemaParsedBeforeLoadCannotCallDirectFunction(t *testing.T) {
	for column, query := range map[string]string{
		"b AS (CALL)":    "SELECT b FROM t;",
		"b CHECK (CALL)": "PRAGMA integrity_check;",
	} {
		db := filepath.Join(t.TempDir(), "untrusted.db")
		runShell(t, db, "CREATE TABLE t(a, "+strings.ReplaceAll(column, "CALL", "char()")+"); INSERT OR IGNORE INTO t(a) VALUES (1);",
			".dbconfig defensive off", "PRAGMA writable_schema = ON;", "UPDATE sqlite_master SET sql = replace(sql, 'char', 'probrel_index');")
		if out := runShell(t, db, "SELECT a FROM t;", ".load LIBRARY", query); !strings.Contains(out, "unsafe use of probrel_index") {
			t.Errorf("%s: the shell printed %q", column, out)
		}
	}
}
