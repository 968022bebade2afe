package harness

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"
)

// Result is the output and resource usage of a child process.
type Result struct {
	Wall time.Duration
	// CPU covers the whole process, start-up included.
	CPU        time.Duration
	PeakMemory Bytes
	Stdout     []byte
}

// Bytes is an amount of memory.
type Bytes int64

func (b Bytes) String() string { return fmt.Sprintf("%d MiB", b>>20) }

// Add returns the total usage of r and next, with the output of next.
func (r Result) Add(next Result) Result {
	return Result{r.Wall + next.Wall, r.CPU + next.CPU, max(r.PeakMemory, next.PeakMemory), next.Stdout}
}

// DivideBy returns the mean time of n jobs whose total is r.
func (r Result) DivideBy(n int) Result {
	r.Wall, r.CPU = r.Wall/time.Duration(n), r.CPU/time.Duration(n)
	return r
}

// Measure runs command, and waits for it to exit.
func Measure(command *exec.Cmd) (Result, error) {
	// On Linux a child inherits the peak RSS of its parent, so reset that.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o600)

	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return Result{}, fmt.Errorf("%.300s: %w\n%s", command, err, stderr.Bytes())
	}
	state := command.ProcessState
	result := Result{Wall: time.Since(start), CPU: state.UserTime() + state.SystemTime(), Stdout: stdout.Bytes()}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		result.PeakMemory = Bytes(usage.Maxrss)
	}
	if runtime.GOOS != "darwin" {
		result.PeakMemory <<= 10
	}
	return result, nil
}

// MeasureMedian repeats job, and returns the run with the median wall time.
func (b *Bench) MeasureMedian(job func() (Result, error)) (Result, error) {
	medians, err := b.MeasureMedians(job)
	return medians[0], err
}

// MeasureMedians interleaves the runs of jobs, so that a drift in the machine's speed affects all equally.
func (b *Bench) MeasureMedians(jobs ...func() (Result, error)) ([]Result, error) {
	medians, results := make([]Result, len(jobs)), make([][]Result, len(jobs))
	for range b.runCount {
		for i, job := range jobs {
			result, err := job()
			if err != nil {
				return medians, err
			}
			results[i] = append(results[i], result)
		}
	}
	for i, runs := range results {
		slices.SortFunc(runs, func(x, y Result) int { return cmp.Compare(x.Wall, y.Wall) })
		medians[i] = runs[len(runs)/2]
	}
	return medians, nil
}

// RunCLI runs the CLI with args. The time includes its start-up.
func (b *Bench) RunCLI(args ...string) (Result, error) {
	cli, err := b.BuildCLI()
	if err != nil {
		return Result{}, err
	}
	return Measure(exec.Command(cli, args...))
}

// Query returns the rows of a query, as text and without their header.
func (b *Bench) Query(db, query string) ([][]string, error) {
	result, err := b.RunCLI("sql", db, query, "--format", "csv")
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(result.Stdout)).ReadAll()
	return rows[min(1, len(rows)):], err
}

// RunPeer runs a Python script in bench/peers. The script prints one JSON object, which is decoded into output unless
// that is nil. Its field "seconds" replaces the wall time, so that imports are excluded.
func (b *Bench) RunPeer(output any, script string, args ...string) (Result, error) {
	path := filepath.Join(b.Root, "bench", "peers", script)
	return runSelfTimed(exec.Command(GetPythonPath(), append([]string{"-B", path}, args...)...), output)
}

func runSelfTimed(command *exec.Cmd, output any) (Result, error) {
	result, err := Measure(command)
	if err != nil {
		return Result{}, err
	}
	var timing struct{ Seconds float64 }
	if err := json.Unmarshal(result.Stdout, &timing); err != nil {
		return Result{}, fmt.Errorf("%.300s printed no JSON object: %w", command, err)
	}
	result.Wall = time.Duration(timing.Seconds * float64(time.Second))
	if output != nil {
		err = json.Unmarshal(result.Stdout, output)
	}
	return result, err
}
