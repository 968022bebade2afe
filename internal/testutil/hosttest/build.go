//go:build cgo

package hosttest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Tests start in their package's directory, but may change the working directory.
var initialDirectory, _ = os.Getwd()

// BuildLibrary returns the path of the loadable extension, built from this checkout.
func BuildLibrary(t testing.TB) string {
	t.Helper()
	return mustBuild(t, getLibraryBuilder("./cmd/libprobrel"))
}

func mustBuild(t testing.TB, build func() (string, error)) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var libraryBuilders sync.Map

// getLibraryBuilder returns a function that builds packagePath as an extension, once per process.
func getLibraryBuilder(packagePath string) func() (string, error) {
	build, _ := libraryBuilders.LoadOrStore(packagePath, sync.OnceValues(func() (string, error) {
		return buildInCache(filepath.Base(packagePath)+".so", func(root, path string) error {
			_, err := runCommand(root, "go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", path, packagePath)
			return err
		})
	}))
	return build.(func() (string, error))
}

// buildServer builds testdata/server.c against the system's SQLite, or else against the copy in mattn's driver.
var buildServer = sync.OnceValues(func() (string, error) {
	return buildInCache("server", func(root, path string) error {
		source := filepath.Join(root, "internal/testutil/hosttest/testdata/server.c")
		if isNewer(path, source) {
			return nil
		}
		compiler, err := runCommand(root, "go", "env", "CC")
		if err != nil {
			return err
		}
		compile := append(strings.Fields(compiler), "-o", path, source)
		if _, err := runCommand(root, append(compile, "-lsqlite3")...); err == nil {
			return nil
		}
		driverDirectory, err := runCommand(root, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/mattn/go-sqlite3")
		if err != nil {
			return err
		}
		_, err = runCommand(root, append(compile, "-DBUNDLED", "-I", driverDirectory, filepath.Join(driverDirectory, "sqlite3-binding.c"), "-lpthread", "-ldl", "-lm")...)
		return err
	})
})

// buildInCache calls build for the file name in this checkout's cache directory, under a lock that other test processes
// share.
func buildInCache(name string, build func(root, path string) error) (string, error) {
	goMod, err := runCommand(initialDirectory, "go", "env", "GOMOD")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("probrel-test-%d-%.6x", os.Getuid(), sha256.Sum256([]byte(goMod))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	return path, build(filepath.Dir(goMod), path)
}

func isNewer(path, otherPath string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(otherPath)
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}

func runCommand(dir string, command ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
