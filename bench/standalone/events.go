package standalone

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// Events summarizes an application's event log.
type Events struct {
	// TaskCPU excludes the child processes of tasks, and the threads that write to them.
	TaskCPU                     time.Duration
	ShuffledBytes, WrittenBytes int64
	// HasShuffled reports, by job description, whether the job has written shuffle data.
	HasShuffled map[string]bool
	// The executors that exited early, and the tasks that had to be rerun.
	RemovedExecutorCount, LostTaskCount int

	currentJob string
}

type event struct {
	Event      string
	Properties map[string]string
	Reason     struct{ Reason string } `json:"Task End Reason"`
	Metrics    struct {
		CPU     time.Duration `json:"Executor CPU Time"`
		Shuffle struct {
			Bytes int64 `json:"Shuffle Bytes Written"`
		} `json:"Shuffle Write Metrics"`
		Output struct {
			Bytes int64 `json:"Bytes Written"`
		} `json:"Output Metrics"`
	} `json:"Task Metrics"`
}

// ReadEvents reads the log in directory, which may be missing or incomplete.
func ReadEvents(directory string) Events {
	events := Events{HasShuffled: map[string]bool{}}
	paths, _ := filepath.Glob(filepath.Join(directory, "app-*"))
	for _, path := range paths {
		log, _ := os.ReadFile(path)
		for line := range bytes.Lines(log) {
			var e event
			if bytes.HasPrefix(line, []byte(`{"Event":"SparkListener`)) && json.Unmarshal(line, &e) == nil {
				events.add(e)
			}
		}
	}
	return events
}

func (events *Events) add(e event) {
	switch e.Event {
	case "SparkListenerJobStart":
		events.currentJob = e.Properties["spark.job.description"]
	case "SparkListenerExecutorRemoved":
		events.RemovedExecutorCount++
	case "SparkListenerTaskEnd":
		events.HasShuffled[events.currentJob] = events.HasShuffled[events.currentJob] || e.Metrics.Shuffle.Bytes > 0
		events.TaskCPU += e.Metrics.CPU
		events.ShuffledBytes += e.Metrics.Shuffle.Bytes
		events.WrittenBytes += e.Metrics.Output.Bytes
		if e.Reason.Reason != "Success" && e.Reason.Reason != "TaskKilled" {
			events.LostTaskCount++
		}
	}
}
