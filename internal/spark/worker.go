package spark

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/probrel/probrel/internal/spark/submit"
)

// WorkerCommand is the subcommand of the probrel binary that calls RunWorker.
const WorkerCommand = "spark-worker"

const workerBinary = "probrel-worker"

// settings is the parameters that the driver sends to the workers of a step.
type settings struct {
	Version                  string
	As, Encoding, Task       string
	Columns, LabelSeparators []string
	Multilabel               bool
	// Frequencies has the fraction of the labelled pages in each of Classes.
	Classes     []string
	Frequencies []float64
	// Plans is the model's number of plans: one, or one for each round of a multilabel task.
	Plans int
}

// worker is one task of a step.
type worker struct {
	settings
	ctx context.Context
	in  io.Reader
	out *json.Encoder
}

var workerSteps = map[string]func(*worker) error{
	"read": (*worker).readRecords, "labels": (*worker).resolveConflicts, "strength": (*worker).computeStrengths, "stem": (*worker).stemTerms, "decide": (*worker).decidePages,
}

// RunWorker runs one task of step. The working directory must contain the step's settings file.
func RunWorker(ctx context.Context, step, version string, in io.Reader, out io.Writer) error {
	return submit.Serve(in, out, func(rows *json.Encoder) error {
		w := &worker{ctx: ctx, in: in, out: rows}
		text, err := os.ReadFile(getSettingsFileName(step))
		if err == nil {
			err = json.Unmarshal(text, &w.settings)
		}
		switch {
		case err != nil:
			return err
		case w.Version != version || workerSteps[step] == nil:
			return fmt.Errorf("the workers have probrel %s, but this is %s; give --worker a build of the same version", version, w.Version)
		}
		return workerSteps[step](w)
	})
}

func getSettingsFileName(step string) string { return "probrel-" + step + ".json" }

// distributeWorker sends a copy of the binary, so that its name needs no quoting and Spark does not change the mode of the
// original.
func (r *run) distributeWorker() error {
	binary, err := os.ReadFile(r.Worker)
	if err != nil {
		return err
	}
	return r.distributeFile(workerBinary, binary)
}

func (r *run) distributeFile(name string, content []byte) error {
	path := filepath.Join(r.Local, name)
	if err := os.WriteFile(path, content, 0o700); err != nil {
		return err
	}
	return r.DistributeFile(path)
}

// runWorkerStep streams the rows of the query input through the workers' step, and stores their output, which has the
// columns schema, as view.
func (r *run) runWorkerStep(view, step, input, schema string) error {
	text, err := json.Marshal(r.settings)
	if err != nil {
		return err
	}
	if err := r.distributeFile(getSettingsFileName(step), text); err != nil {
		return err
	}
	return r.Store(view, submit.Transform(fmt.Sprintf("./%s %s %s", workerBinary, WorkerCommand, step), input, schema))
}
