package golib_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Translated C is compatible only with the libc version that it was generated with, and the Go toolchain does not check
// that.
func TestLibcVersionMatchesSQLiteModule(t *testing.T) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Version}}\n{{.GoMod}}", "modernc.org/libc", "modernc.org/sqlite").Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(out), "\n")
	goMod, err := os.ReadFile(lines[3])
	if err != nil {
		t.Fatal(err)
	}
	if expected := string(regexp.MustCompile(`modernc\.org/libc (\S+)`).FindSubmatch(goMod)[1]); lines[0] != expected {
		t.Errorf("libc is %s: run go get modernc.org/libc@%s", lines[0], expected)
	}
}
