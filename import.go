package probrel

import (
	"context"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/workflow"
)

// InputOptions control how files are read, and how their pages are merged with the stored ones.
type InputOptions struct {
	// As forces the kind of the rows: "pages", "links", "labels" or "keywords". By default the columns determine it.
	As string `option:"as"`
	// Columns assign roles to columns, each as "ROLE=HEADER".
	Columns []string `option:"column"`
	// Encoding names the encoding of tables, HTML and mail that declare none, such as "windows-1252".
	Encoding string `option:"encoding"`
	// LabelSeparators split a cell into several labels. The value "none" disables splitting.
	LabelSeparators []string `option:"label_separator"`
	// Replace deletes the pages and links that the files do not contain. Labels are preserved.
	Replace bool `option:"replace"`
	// Update allows a file to overwrite pages whose keys came from another file.
	Update bool `option:"update"`
	// KeyPrefix is prepended to every key that is not a URL.
	KeyPrefix string `option:"key_prefix"`
}

// ImportOptions are the options of [Import].
type ImportOptions struct {
	CommonOptions
	InputOptions
	// Files are the paths of files or directories. "-" is standard input.
	Files []string `option:"file"`
	// Task is the task of the imported labels.
	Task string `option:"task"`
	// Table loads the files into an ordinary table of this name, for rules to read.
	Table string `option:"table"`
}

// ImportResult describes an import.
type ImportResult struct {
	// PageCount is the number of distinct pages read. UpdatedCount of them were already stored.
	PageCount, UpdatedCount int
	// DuplicateCount is the number of records that a later record with the same key overwrote.
	DuplicateCount int
	// DeletedCount is the number of stored pages that were deleted.
	DeletedCount int
	// MovedCount is the number of stored pages that the target of their redirect superseded.
	MovedCount int
	// ReplacedLabelledCount is the number of labelled pages whose content was replaced by dissimilar content.
	ReplacedLabelledCount int
	// These count distinct links, labels and redirects.
	LinkCount, LabelCount, RedirectCount int
	// KeywordCount is the number of keywords read.
	KeywordCount int
	// RowCount is the number of rows loaded into [ImportOptions.Table].
	RowCount int
	// SkippedCounts is the number of skipped records for each reason.
	SkippedCounts map[string]int
	// Warnings describe input that may have been misread.
	Warnings []string
	// Indexed describes the indexing that followed.
	Indexed IndexResult
	// Report is the text that the command prints.
	Report string
}

// Import loads and indexes pages, links, labels or keywords.
func Import(ctx context.Context, db DB, options ImportOptions) (ImportResult, error) {
	result, err := callWorkflow(ctx, db, options, workflow.Import)
	if err != nil {
		return ImportResult{}, err
	}
	converted := convertImportSummary(result.Imported, result.Indexed)
	converted.Report = result.String()
	return converted, nil
}

func convertImportSummary(imported ingest.Summary, indexed index.Summary) ImportResult {
	return ImportResult{
		PageCount: imported.Pages, UpdatedCount: imported.Updated, DuplicateCount: imported.Repeated, DeletedCount: imported.Deleted,
		MovedCount: imported.Moved, ReplacedLabelledCount: imported.ReplacedLabelled,
		LinkCount: imported.Links, LabelCount: imported.Labels, RedirectCount: imported.Redirects, RowCount: imported.Rows,
		KeywordCount:  imported.Keywords,
		SkippedCounts: imported.Skipped, Warnings: imported.Warnings, Indexed: convertIndexSummary(indexed), Report: imported.String(),
	}
}

// IndexOptions are the options of [Index].
type IndexOptions struct {
	CommonOptions
	// Rebuild discards the index, and indexes every page again.
	Rebuild bool `option:"rebuild"`
}

// IndexResult describes an update of the index.
type IndexResult struct {
	PageCount, LinkCount int
	// RemovedCount is the number of deleted pages that were removed from the index.
	RemovedCount int
	// TruncatedCount is the number of pages that exceeded a size limit.
	TruncatedCount int
	// Report is the text that the command prints.
	Report string
}

// Index indexes the pages and links that were written with SQL. In a new database it creates the empty tables.
func Index(ctx context.Context, db DB, options IndexOptions) (IndexResult, error) {
	summary, err := callWorkflow(ctx, db, options, workflow.Index)
	if err != nil {
		return IndexResult{}, err
	}
	return convertIndexSummary(summary), nil
}

func convertIndexSummary(summary index.Summary) IndexResult {
	return IndexResult{
		PageCount: summary.Pages, LinkCount: summary.Links, RemovedCount: summary.Removed, TruncatedCount: summary.ExceededLimit,
		Report: summary.String(),
	}
}
