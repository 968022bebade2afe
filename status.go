package probrel

import (
	"context"

	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/status"
	"github.com/probrel/probrel/schema"
)

// StatusOptions are the options of [Status].
type StatusOptions struct {
	CommonOptions
}

// StatusResult describes a database's contents. An unresolved link or label has a URL that matches no page.
type StatusResult struct {
	Prefix                         string
	PageCount, UnindexedPageCount  int
	LinkCount, UnresolvedLinkCount int
	Tasks                          []TaskStatus
	Programs                       []ProgramStatus
	// Items is the same information as the rows of probrel_status.
	Items []StatusItem
}

// TaskStatus describes a task that has labels or results.
type TaskStatus struct {
	Name                                            string
	LabelledCount, UnresolvedLabelCount, ClassCount int
	// Model is empty if the task has not been classified.
	Model string
	// IsUpToDate reports whether the pages, links and labels are unchanged since the task was classified.
	IsUpToDate bool
}

// ProgramStatus describes an installed program.
type ProgramStatus struct {
	Name string
	// Tables are the names of its views and virtual tables.
	Tables []string
	// CPDStates maps each CPD table of a relational model to its state, such as "up to date" or "edited".
	CPDStates map[string]string
}

// StatusItem is a row of probrel_status. Value is an int64 or a string.
type StatusItem struct {
	Item, Subject string
	Value         any
}

// Status reports what a database contains, and which results are out of date. It does not write.
func Status(ctx context.Context, db DB, options StatusOptions) (StatusResult, error) {
	return callWorkflow(ctx, db, options, func(conn host.Conn, args *option.Set) (StatusResult, error) {
		location := schema.ParseLocation(args)
		if err := args.Err(); err != nil {
			return StatusResult{}, err
		}
		report, err := status.Collect(conn, location)
		return convertStatus(report), err
	})
}

func convertStatus(report status.Report) StatusResult {
	result := StatusResult{
		Prefix: report.Prefix, PageCount: report.PageCount, UnindexedPageCount: report.UnindexedPageCount,
		LinkCount: report.LinkCount, UnresolvedLinkCount: report.UnresolvedLinkCount,
	}
	for _, task := range report.Tasks {
		result.Tasks = append(result.Tasks, TaskStatus(task))
	}
	for _, target := range report.Targets {
		result.Tasks = append(result.Tasks, TaskStatus{
			Name: target.Task, LabelledCount: target.LabelledCount, ClassCount: target.ClassCount, Model: target.Model, IsUpToDate: target.IsUpToDate,
		})
	}
	for _, program := range report.Programs {
		states := map[string]string{}
		for _, cpd := range program.CPDs {
			states[cpd.Table] = cpd.State
		}
		result.Programs = append(result.Programs, ProgramStatus{program.Name, program.Tables, states})
	}
	for _, item := range report.ListItems() {
		result.Items = append(result.Items, StatusItem{item.Name, item.Subject, convertValue(item.Value)})
	}
	return result
}
