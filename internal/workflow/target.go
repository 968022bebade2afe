package workflow

import (
	"cmp"
	"errors"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/suggest"
	"github.com/probrel/probrel/internal/classifier/summary"
	"github.com/probrel/probrel/internal/evaluation"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target"
)

func classifyTarget(conn host.Conn, options *option.Set) (ClassifyResult, error) {
	if len(options.Positional())+len(options.Strings("file")) > 0 {
		return ClassifyResult{}, errors.New("with a target, classify imports no file; load the file first with `probrel import DB FILE --table NAME`")
	}
	request, classify := target.ParseRequest(options), target.Classify
	request.Model, request.Among, request.Reset = options.String("model", ""), options.Strings("among"), options.Bool("reset", false)
	if options.Bool("skip_training", false) {
		classify = target.ApplyStoredModel
	}
	if err := options.Err(); err != nil {
		return ClassifyResult{}, err
	}
	result, err := classify(conn, request)
	return ClassifyResult{
		Result: classifier.Result{
			Task: result.Task, Model: result.Model, Classes: result.Classes, Warnings: result.Warnings,
			ClassifiedCount: result.ClassifiedCount, LabelledCount: result.LabelledCount,
		},
		targetReport: result.String(),
	}, err
}

func evaluateTarget(conn host.Conn, options *option.Set) (evaluation.Result, error) {
	request := target.ParseRequest(options)
	request.Among = options.Strings("among")
	evaluationRequest, err := evaluation.ParseRequest(conn.Context(), options)
	if err != nil {
		return evaluation.Result{}, err
	}
	return target.Evaluate(conn, request, evaluationRequest)
}

// SuggestRows returns the rows to label next for the target that options names. It does not write.
func SuggestRows(conn host.Conn, options *option.Set) ([]target.Suggestion, error) {
	request, count := target.ParseRequest(options), options.Int("count", suggest.DefaultCount)
	request.Among = options.Strings("among")
	if err := cmp.Or(options.Err(), suggest.CheckCount(count)); err != nil {
		return nil, err
	}
	return target.Suggest(conn, request, count)
}

func suggestRowsWithDetails(conn host.Conn, options *option.Set) (detailed []DetailedSuggestion, err error) {
	options.Bool("details", true) // The caller selected this function by that option.
	rows, err := SuggestRows(conn, options)
	for _, row := range rows {
		detailed = append(detailed, DetailedSuggestion{
			suggest.Suggestion{URL: row.ID.String(), Predicted: row.Class.String()}, summary.Summary{Title: row.Title, Excerpt: row.Excerpt},
		})
	}
	return detailed, err
}

// FormatStructure returns the parents of the target that options names, as a .prm file.
func FormatStructure(conn host.Conn, options *option.Set) (string, error) {
	request := target.ParseRequest(options)
	if err := options.Err(); err != nil {
		return "", err
	}
	return target.FormatStructure(conn, request)
}
