// Package harness builds probrel, runs it and its peers as child processes, and measures them.
package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Bench is the state that the benchmarks of one invocation share.
type Bench struct {
	// Root is the directory of the probrel module.
	Root             string
	runCount         int
	scratchDirectory string
	tempCount        *int
	built            map[string]bool
}

// New returns a Bench that repeats each timing runCount times.
func New(runCount int) (*Bench, error) {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/probrel/probrel").Output()
	if err != nil {
		return nil, fmt.Errorf("run this from the bench directory: %w", err)
	}
	scratchDirectory, err := os.MkdirTemp("", "probrel-bench")
	if err != nil {
		return nil, err
	}
	return &Bench{Root: strings.TrimSpace(string(root)), runCount: runCount, scratchDirectory: scratchDirectory, tempCount: new(int), built: map[string]bool{}}, nil
}

// WithSingleRun returns a copy of b that runs each job once, for work that is not timed.
func (b *Bench) WithSingleRun() *Bench {
	once := *b
	once.runCount = 1
	return &once
}

// Close removes all temporary files.
func (b *Bench) Close() { _ = os.RemoveAll(b.scratchDirectory) }

// NewTempPath returns an unused path that ends in name.
func (b *Bench) NewTempPath(name string) string {
	*b.tempCount++
	return filepath.Join(b.scratchDirectory, fmt.Sprintf("%d-%s", *b.tempCount, name))
}

// FindDataPath returns the path of a file or directory under PROBREL_DATA, and an error if it does not exist.
func FindDataPath(parts ...string) (string, error) {
	directory := os.Getenv("PROBREL_DATA")
	if directory == "" {
		return "", errors.New("set PROBREL_DATA to the directory of data sets that bench/README.md describes")
	}
	path, err := filepath.Abs(filepath.Join(directory, filepath.Join(parts...)))
	if err == nil {
		_, err = os.Stat(path)
	}
	return path, err
}

// GetPythonPath returns the interpreter that has the peers installed.
func GetPythonPath() string { return cmp.Or(os.Getenv("PROBREL_PYTHON"), "python3") }

// BuildCLI builds the probrel command, once, and returns its path.
func (b *Bench) BuildCLI() (string, error) { return b.buildOnce("probrel", ".", "./cmd/probrel") }

// BuildExtension builds the loadable extension, once, and returns its path.
func (b *Bench) BuildExtension() (string, error) {
	return b.buildOnce("libprobrel.so", ".", "-buildmode=c-shared", "./cmd/libprobrel")
}

func (b *Bench) buildOnce(name, directory string, args ...string) (string, error) {
	path := filepath.Join(b.scratchDirectory, name)
	if b.built[name] {
		return path, nil
	}
	command := exec.Command("go", append([]string{"build", "-o", path}, args...)...)
	command.Dir = filepath.Join(b.Root, directory)
	_, err := Measure(command)
	b.built[name] = err == nil
	return path, err
}
