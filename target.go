package probrel

import (
	"context"

	"github.com/probrel/probrel/internal/workflow"
)

// TargetOptions select a column of any table in place of a crawl.
type TargetOptions struct {
	// Target is TABLE.COLUMN. Its filled cells are the labels, and its NULL cells are classified.
	Target string `option:"target"`
	// Exclude names the columns, as TABLE.COLUMN, and the tables that are not evidence.
	Exclude []string `option:"exclude"`
}

// StructureOptions are the options of [Structure].
type StructureOptions struct {
	CommonOptions
	TargetOptions
}

// Structure returns the parents of a target as a .prm file, which [ClassifyOptions.Model] accepts. They are those of
// the stored model or, if there is none, those that a search finds. It does not write.
func Structure(ctx context.Context, db DB, options StructureOptions) (string, error) {
	return callWorkflow(ctx, db, options, workflow.FormatStructure)
}
