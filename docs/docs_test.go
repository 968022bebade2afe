// Package docs_test runs the examples of README.md and of each page here.
//
// A page's blocks run in order, in one shell, in a scratch directory that has a copy of examples/ and,
// with cgo, libprobrel.so. probrel is on the PATH, and replaces `go run ./cmd/probrel`.
//
//	```console          "$ command", then its output on both streams. A command continues after a
//	                    backslash, an open quote or a here-document. In the output, ... matches any
//	                    text, and runs of spaces match one another. Only a command with expected
//	                    output may fail.
//	```console ci       the same, but only under the build tag ci: for other programs, such as sqlite3
//	```pdl file=a.pdl   writes the block to that file, whatever its language
//
// No other block is run. To run one page: go test ./docs -run 'Examples/cli.md'
package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/probrel/probrel/sqlfuncs"
)

// Files with build tags set these.
var (
	runsCIExamples bool
	buildExtension func(testing.TB) string
)

var binaryDirectory string

func TestMain(m *testing.M) {
	var err error
	binaryDirectory, err = os.MkdirTemp("", "probrel-docs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDirectory)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binaryDirectory, "../cmd/probrel").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

func readPages(t *testing.T) map[string]string {
	t.Helper()
	_, _ = os.ReadDir("../cmd/probrel") // This prevents go test from reusing a result after the CLI changes.
	paths, _ := filepath.Glob("*.md")
	readme, _ := filepath.Glob("../README.md")
	texts := map[string]string{}
	for _, path := range append(paths, readme...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func TestExamples(t *testing.T) {
	for name, text := range readPages(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps := parseSteps(text)
			for i, actual := range runSteps(t, steps) {
				if step := steps[i]; !step.matchesOutcome(actual) {
					t.Errorf("%s:%d: $ %s\nexit status %s, and printed:\n%s\nbut the page shows:\n%s",
						name, step.line, step.command, actual.status, actual.output, step.output)
				}
			}
		})
	}
}

func TestEveryFunctionAndCommandIsDocumented(t *testing.T) {
	var names []string
	library := sqlfuncs.Library()
	for _, f := range library.Scalars {
		names = append(names, f.Name)
	}
	for _, f := range library.Aggregates {
		names = append(names, f.Name)
	}
	for _, m := range library.Modules {
		names = append(names, regexp.MustCompile(`_\d+$`).ReplaceAllString(m.Name, "_N")) // One entry covers a numbered family.
	}
	commands, err := exec.Command(filepath.Join(binaryDirectory, "probrel"), "__complete", "").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range regexp.MustCompile(`(?m)^(\w+)\t`).FindAllStringSubmatch(string(commands), -1) {
		if command[1] != "help" {
			names = append(names, "probrel "+command[1])
		}
	}
	var manual strings.Builder
	for name, text := range readPages(t) {
		if name != "README.md" {
			manual.WriteString(text)
		}
	}
	for _, name := range names {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(manual.String()) {
			t.Errorf("no page in docs/ describes %s", name)
		}
	}
}
