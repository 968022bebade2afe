package parallel_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/parallel"
)

// Each runner applies work to the integers below n, and returns the results in order.
var runners = map[string]func(ctx context.Context, n int, work func(worker, i int) (int, error)) ([]int, error){
	"For": func(ctx context.Context, n int, work func(worker, i int) (int, error)) ([]int, error) {
		results := make([]int, n)
		return results, parallel.For(ctx, n, func(worker, i int) (err error) {
			results[i], err = work(worker, i)
			return err
		})
	},
	"Stream": func(ctx context.Context, n int, work func(worker, i int) (int, error)) (results []int, err error) {
		err = parallel.Stream(ctx, func(emit func(int) error) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = emit(i)
			}
			return err
		}, work, func(result int) error {
			results = append(results, result)
			return nil
		})
		return results, err
	},
}

func TestResultsAreOrdered(t *testing.T) {
	for name, run := range runners {
		callCounts := make([]int, parallel.WorkerCount()) // Unsynchronized, so that the race detector checks that no two goroutines use one worker index.
		actual, err := run(t.Context(), 1000, func(worker, i int) (int, error) {
			callCounts[worker]++
			return i * i, nil
		})
		if err != nil || len(actual) != 1000 || !slices.IsSorted(actual) || actual[999] != 999*999 {
			t.Errorf("%s: %d results, %v", name, len(actual), err)
		}
	}
}

func TestErrorPanicAndCancellationStopWorkers(t *testing.T) {
	for name, run := range runners {
		ctx, cancel := context.WithCancel(t.Context())
		for _, c := range []struct {
			expected string
			fail     func() error
		}{
			{"broken", func() error { return errors.New("broken") }},
			{"internal error in probrel at parallel_test.go", func() error { panic("broken") }},
			{"canceled", func() error { cancel(); return nil }},
		} {
			_, err := run(ctx, 1000, func(_, i int) (int, error) {
				if i == 100 {
					return 0, c.fail()
				}
				return i, nil
			})
			if err == nil || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("%s: the error is %v, expected %q", name, err, c.expected)
			}
		}
		cancel()
	}
}

func TestRunAlongsideWaitsForBothAndReportsPanic(t *testing.T) {
	started, isFinished := make(chan struct{}), false
	err := parallel.RunAlongside(t.Context(), func() error {
		close(started)
		return nil
	}, func() error {
		<-started
		isFinished = true
		panic("background failure")
	})
	if !isFinished || err == nil || !strings.Contains(err.Error(), "background failure") {
		t.Errorf("isFinished = %t and error = %v, expected true and the panic", isFinished, err)
	}
}
