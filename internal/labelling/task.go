// Package labelling serves the page on which a user labels the items of a task, while its model is refitted in the background.
package labelling

import (
	"context"
	"errors"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
)

// errItemNotFound indicates an id that the task does not cover.
var errItemNotFound = errors.New("there is no such item")

// task is the items to label: the pages of a crawl, or the rows of a target. Its methods take the database to use,
// which is the user's or the snapshot.
type task interface {
	describe() taskInfo
	// getOptions returns the options that select the task in the workflows.
	getOptions() (probrel.CommonOptions, probrel.TaskOptions, probrel.TargetOptions)
	// prepareSnapshot reads what later calls need from a new snapshot.
	prepareSnapshot(ctx context.Context, snapshot *sqlx.DB) error

	readItem(ctx context.Context, db *sqlx.DB, id string) (item, error)
	readNeighbours(ctx context.Context, db *sqlx.DB, id string) ([]neighbour, error)
	// readLabels returns the labels of all labelled items, by id.
	readLabels(ctx context.Context, db *sqlx.DB) (map[string][]label, error)
	readItemLabels(ctx context.Context, db sqlx.QueryerContext, id string) ([]label, error)
	writeItemLabels(ctx context.Context, tx *sqlx.Tx, id string, labels []label) error
	// copyLabels replaces the task's labels in snapshot by those in db.
	copyLabels(ctx context.Context, db *sqlx.DB, snapshot *sqlx.Tx) error
	// listIDs returns the id of every item in the snapshot.
	listIDs() []string
	// findID returns the SQL value of the id with this text.
	findID(text string) any
	// search returns up to limit ids of items that contain text.
	search(ctx context.Context, db *sqlx.DB, text string, limit int) ([]string, error)

	// formatPosteriorSQL returns a query of the id, class and prob of the unlabelled items, and its arguments.
	formatPosteriorSQL() (string, []any)
	// readNovelty returns the novelty of the unlabelled items, or nil if the task has no such score.
	readNovelty(ctx context.Context, snapshot *sqlx.DB) (map[string]float64, error)
	// loadExplainer returns an explainer for the model that snapshot stores. The explainer does not use the database.
	loadExplainer(ctx context.Context, snapshot *sqlx.DB) (explainer, error)
}

// explainer returns the words or features that most favour class for an item, strongest first.
type explainer func(item item, class string) []string

// maxReasonCount is the number of words or features shown for a prediction.
const maxReasonCount = 8

type taskInfo struct {
	Name string `json:"name"`
	// Noun is "page" or "row".
	Noun       string `json:"noun"`
	Multilabel bool   `json:"multilabel"`
	// KeywordClasses are the classes that have keywords, and perhaps no label yet.
	KeywordClasses []string `json:"keywordClasses"`
}

type label struct {
	Class string  `json:"class" db:"class"`
	Prob  float64 `json:"prob" db:"prob"`
}

// item is a page or a row, as plain text.
type item struct {
	ID         string      `json:"id"`
	Title      string      `json:"title"`
	Paragraphs []string    `json:"paragraphs"`
	Fields     []field     `json:"fields"`
	Neighbours []neighbour `json:"neighbours"`
	Labels     []label     `json:"labels"`
	// IsLocked marks a row whose label is in the user's own column.
	IsLocked bool `json:"isLocked"`

	Predictions []label  `json:"predictions"`
	Reasons     []string `json:"reasons"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type neighbour struct {
	Relation string `json:"relation"`
	Title    string `json:"title"`
	// ID is empty unless the neighbour is an item too. Class is then its label or its prediction.
	ID         string `json:"id"`
	Class      string `json:"class"`
	IsLabelled bool   `json:"isLabelled"`
}
