// Package spark implements classify on Apache Spark. Spark shuffles, joins and groups the rows, and runs the model's
// program. Its workers run the probrel binary for all other steps, with the same code as for a database.
package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/spark/submit"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Request is the parameters of one run.
type Request struct {
	// OutputDirectory is for the results, and Paths are the inputs. Both are Spark paths.
	OutputDirectory string
	Paths           []string
	// Options are those of classify, as name=value.
	Options []string
	// Sample is the maximum number of unlabelled pages to download for fitting.
	Sample int
	// Submit is the options of spark-submit, and Log is the file for its output.
	Submit []string
	Log    string
	// Worker is the probrel binary for the workers, and Version is the version of this process.
	Worker, Version string
}

type run struct {
	Request
	*submit.Session
	settings settings
	classify classifier.Request
	needsFit bool
	task     model.Task
	// writePage writes a page to the scratch database.
	writePage func(record.Page) error

	// counts has the number of records of each kind.
	counts         map[string]int
	indexed        index.Summary
	labels         classifier.Labels // without its Rows
	stepsByQuery   map[string]plan.ExternalScan
	providedTables map[string]bool // the tables whose views exist
	report         []string
}

// Run executes request, and returns a report. scratch is an empty database, for compiling the program and fitting its
// weights.
func Run(ctx context.Context, scratch *schema.DB, request Request) (_ string, err error) {
	r := &run{Request: request, writePage: ingest.NewPageWriter(scratch), stepsByQuery: map[string]plan.ExternalScan{}, providedTables: map[string]bool{}}
	if err := r.readOptions(scratch); err != nil {
		return "", err
	}
	progress.Report("starting Spark", 0, 0)
	r.Session, err = submit.Start(ctx, r.Submit, r.Log)
	if err != nil {
		return "", err
	}
	defer r.Close()
	for _, stage := range []struct {
		name string
		run  func() error
	}{
		{"listing files", func() error { return r.Stage(r.OutputDirectory) }},
		{"listing files", r.applySettings},
		{"listing files", r.distributeWorker},
		{"indexing pages", r.readFiles},
		{"resolving URLs", r.resolveURLs},
		{"resolving labels", r.resolveLabels},
		{"computing link strengths", r.computeLinkStrengths},
		{"learning", r.fitWeights},
		{"classifying", r.uploadCorrections},
		{"classifying", r.classifyPages},
		{"writing results", r.Publish},
	} {
		progress.Report(stage.name, 0, 0)
		if err := stage.run(); err != nil {
			return "", err
		}
	}
	return strings.Join(r.report, "\n"), nil
}

// applySettings overrides the cluster settings that the queries depend on.
func (r *run) applySettings() error {
	return cmp.Or(
		r.Exec("SET spark.sql.constraintPropagation.enabled = false"), // This optimization takes exponential time on long expressions.
		r.Exec("SET spark.sql.variable.substitute = false"),           // A user's text may contain ${name}.
		r.Exec("SET spark.sql.parser.escapedStringLiterals = false"),  // Quotes in literals are escaped by backslashes.
		r.Exec("SET spark.sql.files.ignoreCorruptFiles = false"),      // Otherwise pages would be lost without an error.
	)
}

// readOptions parses and validates the options and the program before Spark starts.
func (r *run) readOptions(scratch *schema.DB) error {
	options := option.NewSet(r.Options...)
	r.settings = settings{
		Version: r.Version, As: options.String("as", ""), Columns: options.Strings("column"), LabelSeparators: options.Strings("label_separator"),
		Encoding: options.String("encoding", ""), Task: options.String("task", ""),
	}
	r.classify = classifier.ParseRequest(options)
	r.settings.Multilabel = r.classify.Multilabel
	r.task = r.classify.NewTask(scratch, []string{"a", "b"})
	if strings.TrimRight(r.OutputDirectory, "/") == "" || strings.ContainsAny(r.OutputDirectory, `*?[]{}\`) {
		return fmt.Errorf("%q cannot be the output directory; name a new directory first, with none of *?[]{}\\ in its name", r.OutputDirectory)
	}
	if r.Sample < 0 {
		return errors.New("--sample is a number of pages, 0 or more")
	}
	if _, err := columns.ParseOverrides(r.settings.As, r.settings.Columns); err != nil {
		return err
	}
	if err := options.Err(); err != nil {
		return err
	}
	needsFit, err := r.classify.Model.NeedsFit(r.task)
	if err != nil {
		return err
	}
	r.needsFit = needsFit
	return r.checkProgram()
}

func (r *run) appendReport(lines ...string) { r.report = append(r.report, lines...) }

// queryCount runs sql, which must return one row with the column n.
func (r *run) queryCount(sql string) (int, error) {
	var rows []struct{ N int }
	if err := r.Query(&rows, sql); err != nil {
		return 0, err
	}
	return rows[0].N, nil
}

func quoteLiteral(text string) string { return dialect.Spark.FormatLiteral(value.Text(text)) }
