package probrel

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/workflow"
)

// TaskOptions select a task's labels, and how to read them and the pages.
type TaskOptions struct {
	// Task names one of several classifications of the same pages. The default is "default".
	Task string `option:"task"`
	// Multilabel allows several classes for a page. If it is nil, the task's stored setting applies.
	Multilabel *bool `option:"multilabel"`
	// Stem counts English words by their stems. If it is nil, the task's stored setting applies.
	Stem *bool `option:"stem"`
}

// ClassifyOptions are the options of [Classify].
type ClassifyOptions struct {
	CommonOptions
	InputOptions
	TaskOptions
	TargetOptions
	// Files are imported first, in the same transaction.
	Files []string `option:"file"`
	// Model is the name of a shipped model, or the path of a .pdl file. The default is
	// the task's previous model, or "auto". The model's own options go in Extra.
	Model string `option:"model"`
	// Reset discards the task's stored model and options.
	Reset bool `option:"reset"`
	// Among is a table or view whose column url restricts the task to those pages, or whose column id restricts a target to those rows.
	Among string `option:"among"`
	// SkipTraining applies the stored model to the new and changed pages, or to the current rows of a target.
	SkipTraining bool `option:"skip_training"`
}

// ClassifyResult describes a classification. The classes of the pages are in the views classification and posterior.
type ClassifyResult struct {
	Task, Model string
	// ClassifiedCount is the number of unlabelled pages that were assigned a class. It is 0 until two classes have labels or keywords.
	ClassifiedCount int
	// LabelledCount is the number of labelled pages.
	LabelledCount int
	// SeedCount is the number of unlabelled pages that keywords made training examples.
	SeedCount int
	// DissimilarCount is the number of classified pages that resemble no labelled page or seed. The table probrel_novelty ranks them.
	DissimilarCount int
	Classes         []string
	// Warnings describe input that may have been misread, and labels that were ignored.
	Warnings []string
	// Hint is empty if the model ran. Otherwise it gives the reason, such as too few labels, and the next step.
	Hint string
	// Imported is nil if there were no Files.
	Imported *ImportResult
	Indexed  IndexResult
	// Report is the text that the command prints.
	Report string
}

// Classify imports options.Files, learns from the labels, and classifies the unlabelled pages.
func Classify(ctx context.Context, db DB, options ClassifyOptions) (ClassifyResult, error) {
	result, err := callWorkflow(ctx, db, options, workflow.Classify)
	if err != nil {
		return ClassifyResult{}, err
	}
	converted := ClassifyResult{
		Task: result.Task, Model: result.Model, ClassifiedCount: result.ClassifiedCount, LabelledCount: result.LabelledCount,
		SeedCount: result.SeedCount, DissimilarCount: result.DissimilarCount,
		Classes: result.Classes, Warnings: result.Warnings, Hint: result.Hint, Indexed: convertIndexSummary(result.Indexed), Report: result.String(),
	}
	if result.Imported != nil {
		converted.Imported = new(convertImportSummary(*result.Imported, result.Indexed))
		converted.Warnings = slices.Concat(converted.Imported.Warnings, converted.Warnings)
	}
	return converted, nil
}

// PredictOptions are the options of [Predict].
type PredictOptions struct {
	CommonOptions
	Task string `option:"task"`
	// URL and Title are further features of the page, for the models that use them.
	URL   string `option:"url"`
	Title string `option:"title"`
	// HTML specifies whether the page is HTML. If it is nil, a page that starts with < is HTML.
	HTML *bool `option:"html"`
}

// Prediction is the probability of one class.
type Prediction struct {
	Class string
	Prob  float64
}

// Predict applies a task's stored model to the text or HTML of a page that is not in the database.
// The result is sorted by descending probability. It does not write.
func Predict(ctx context.Context, db DB, page string, options PredictOptions) ([]Prediction, error) {
	return callTableFunction(ctx, db, "probrel_predict", []string{page}, options, func(r row) Prediction {
		return Prediction{r["class"].String(), r["prob"].Real()}
	})
}

// SuggestOptions are the options of [Suggest].
type SuggestOptions struct {
	CommonOptions
	TaskOptions
	TargetOptions
	// Count is the number of pages to return.
	Count int `option:"count"`
	// Among is a table or view whose url column restricts the candidates.
	Among string `option:"among"`
	// Details fills in the Title, Excerpt and Predicted of each page.
	Details bool `option:"details"`
}

// Suggestion is a page to label.
type Suggestion struct {
	// URL is the id of the row, for a target.
	URL            string
	Title, Excerpt string
	// Predicted is the most probable class, or "" if the labels have fewer than two classes.
	Predicted string
}

// Suggest returns the unlabelled pages whose labels would improve the model most, best first. It does not write.
func Suggest(ctx context.Context, db DB, options SuggestOptions) ([]Suggestion, error) {
	if options.Details {
		pages, err := callWorkflow(ctx, db, options, workflow.SuggestWithDetails)
		suggestions := make([]Suggestion, len(pages))
		for i, page := range pages {
			suggestions[i] = Suggestion{page.URL, page.Title, page.Excerpt, page.Predicted}
		}
		return suggestions, err
	}
	return callTableFunction(ctx, db, "probrel_suggest", nil, options, func(r row) Suggestion {
		return Suggestion{URL: r["url"].String()}
	})
}
