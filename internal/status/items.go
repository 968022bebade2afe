package status

import (
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Item is one row of probrel_status. Subject is the task, program or CPD table that it describes, if any.
type Item struct {
	Name, Subject string
	Value         value.Value
}

// Read returns a database's status as rows.
func Read(conn host.Conn, location schema.Location) ([]Item, error) {
	report, err := Collect(conn, location)
	if err != nil {
		return nil, err
	}
	return report.ListItems(), nil
}

// ListItems returns the rows of probrel_status.
func (r Report) ListItems() []Item {
	var items []Item
	addCount := func(name, subject string, count int) {
		items = append(items, Item{name, subject, value.Int(int64(count))})
	}
	addText := func(name, subject, text string) { items = append(items, Item{name, subject, value.Text(text)}) }
	if r.Prefix != "" {
		addText("prefix", "", r.Prefix)
	}
	if r.HasTables || len(r.Targets) == 0 {
		addCount("pages", "", r.PageCount)
	}
	if r.HasTables {
		addCount("pages to index", "", r.UnindexedPageCount)
		addCount("links", "", r.LinkCount)
		addCount("links waiting", "", r.UnresolvedLinkCount)
	}
	for _, task := range r.Tasks {
		addCount("labelled pages", task.Name, task.LabelledCount)
		addCount("labels waiting", task.Name, task.UnresolvedLabelCount)
		addCount("classes", task.Name, task.ClassCount)
		if task.Model != "" {
			addText("model", task.Name, task.Model)
		}
		addText("results", task.Name, task.describeResults())
	}
	for _, target := range r.Targets {
		addCount("labelled rows", target.Task, target.LabelledCount)
		addCount("unlabelled rows", target.Task, target.UnlabelledCount)
		addCount("classes", target.Task, target.ClassCount)
		addText("model", target.Task, target.Model)
		addText("results", target.Task, Task{Model: target.Model, IsUpToDate: target.IsUpToDate}.describeResults())
	}
	for _, program := range r.Programs {
		addText("program", program.Name, strings.Join(program.Tables, ", "))
		for _, cpd := range program.CPDs {
			addText("cpd", cpd.Table, cpd.State)
		}
	}
	return items
}

func (t Task) describeResults() string {
	switch {
	case t.Model == "":
		return "none: run classify"
	case t.IsUpToDate:
		return "up to date"
	}
	return "out of date: run classify"
}
