package workflow

import (
	"errors"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/evaluation"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/schema"
)

// ClassifyResult is the result of Classify.
type ClassifyResult struct {
	// Imported is nil if no file was named.
	Imported *ingest.Summary
	classifier.Result

	targetReport string
}

// String returns the report of the command classify.
func (r ClassifyResult) String() string {
	if r.targetReport != "" {
		return r.targetReport
	}
	if r.Imported == nil {
		return r.Result.String()
	}
	return r.Imported.String() + "\n" + r.Result.String()
}

// errNoPages rolls back a Classify that has nothing to store.
var errNoPages = errors.New("there are no pages")

// Classify imports the files that options names, and classifies the unlabelled pages. If there are no pages and
// nothing was imported or removed, the database is unchanged.
func Classify(conn host.Conn, options *option.Set) (ClassifyResult, error) {
	if target.IsRequested(options) {
		return classifyTarget(conn, options)
	}
	files, location := ingest.ParseRequest(options), schema.ParseLocation(options)
	request := classifier.ParseRequest(options)
	if err := options.Err(); err != nil {
		return ClassifyResult{}, err
	}
	if len(files.Paths) == 0 {
		if result, err := classifier.RunUnlocked(conn, location, request); !errors.Is(err, classifier.ErrNeedsLock) {
			return ClassifyResult{Result: result}, err
		}
	}
	result, err := writeAtomically(conn, location, func(db *schema.DB) (ClassifyResult, error) { return importAndClassify(db, files, request) })
	if errors.Is(err, errNoPages) {
		return result, nil
	}
	return result, err
}

func importAndClassify(db *schema.DB, files ingest.Request, request classifier.Request) (result ClassifyResult, err error) {
	request, err = request.MergeStoredSettings(db)
	if err != nil {
		return result, err
	}
	if err := request.Model.Validate(db.Conn.Context()); err != nil {
		return result, err
	}
	if len(files.Paths) > 0 {
		imported, err := files.Import(db)
		if err != nil {
			return result, err
		}
		result.Imported = &imported
	}
	result.Result, err = classifier.Run(db, request)
	if err == nil && result.Imported == nil && result.IsEmptyRun {
		err = errNoPages
	}
	return result, err
}

// Index updates the index or, with the option rebuild, recreates it.
func Index(conn host.Conn, options *option.Set) (index.Summary, error) {
	location, update := schema.ParseLocation(options), index.Update
	if options.Bool("rebuild", false) {
		update = index.Rebuild
	}
	if err := options.Err(); err != nil {
		return index.Summary{}, err
	}
	return writeAtomically(conn, location, update)
}

// Evaluate tests models on held-out labels, and replaces the task's rows in the tables probrel_evaluation*.
func Evaluate(conn host.Conn, options *option.Set) (evaluation.Result, error) {
	if target.IsRequested(options) {
		return evaluateTarget(conn, options)
	}
	location := schema.ParseLocation(options)
	request, err := evaluation.ParseRequest(conn.Context(), options)
	if err != nil {
		return evaluation.Result{}, err
	}
	return writeAtomically(conn, location, func(db *schema.DB) (evaluation.Result, error) { return evaluation.EvaluatePages(db, request) })
}

// writeAtomically calls write in one transaction, after creating or migrating the tables at location.
func writeAtomically[Result any](conn host.Conn, location schema.Location, write func(db *schema.DB) (Result, error)) (result Result, err error) {
	err = host.Atomically(conn, func() error {
		db, err := schema.Ensure(conn, location)
		if err == nil {
			result, err = write(db)
		}
		return err
	})
	return result, err
}
