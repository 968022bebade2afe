package layout_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fileSystemCall matches the functions that access a file by its path, and standard input.
var fileSystemCall = regexp.MustCompile(`\b(os\.(Open\w*|Create|ReadFile|ReadDir|Readlink|WriteFile|L?[sS]tat|DirFS|CopyFS|Mkdir(All)?|Remove\w*|Rename|Stdin)|` +
	`filepath\.(Walk\w*|Glob|EvalSymlinks)|zip\.OpenReader|excelize\.OpenFile|exec\.Command\w*)\b`)

func TestSQLFunctionsAccessFilesOnlyThroughFileaccess(t *testing.T) {
	exemptPackages := []string{"internal/fileaccess", "internal/memory"} // memory reads a fixed path under /proc.
	const format = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	listing, err := exec.Command("go", "list", "-deps", "-f", format, module+"sqlfuncs").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list printed %d bytes: %v", len(listing), err)
	}
	for line := range strings.Lines(string(listing)) {
		importPath, path, found := strings.Cut(strings.TrimSpace(line), " ")
		if !found || slices.Contains(exemptPackages, strings.TrimPrefix(importPath, module)) {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if call := fileSystemCall.Find(source); call != nil {
			t.Errorf("%s uses %s, which bypasses the connection's policy; use package fileaccess", path, call)
		}
	}
}
