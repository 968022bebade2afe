package target

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/target/features"
)

// structure is a .prm model resolved against the tables.
type structure struct {
	addedSlots []*chains.Slot
	// parents is empty if the model leaves them to the search.
	parents []features.Parent
}

func readModelFile(conn host.Conn, path string) (string, error) {
	file, err := fileaccess.Open(conn.Context(), path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, syntax.MaxBytes+1))
	return string(text), err
}

// FormatStructure returns the parents of the task's stored model as a .prm file or, if it has none, those that a search finds.
func FormatStructure(conn host.Conn, request Request) (string, error) {
	var text string
	_, err := readTask(conn, request, func(t *task) error {
		if t.stored != nil && request.Exclude == nil {
			text = t.stored.Structure
			return nil
		}
		if err := t.loadFeatures(); err != nil {
			return err
		}
		text = t.formatStructure(nil)
		return nil
	})
	return text, err
}

// formatStructure lists the parents in their order, so that the file trains the same model again.
func (t *task) formatStructure(importances map[string]float64) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# The parents of %s. Edit them, and pass this file as --model.\n", formatComment(t.column.String()))
	for _, omission := range t.omissions {
		fmt.Fprintf(&text, "# Left out %s: %s.\n", formatComment(omission.Name), omission.Reason)
	}
	for _, slot := range t.structure.addedSlots {
		fmt.Fprintf(&text, "%s REFERENCES %s(%s);\n", dataset.ColumnName{Table: slot.Table, Column: slot.Columns[0]}, chains.QuoteName(slot.Target), chains.QuoteName(slot.TargetColumns[0]))
	}
	parents := t.set.ListParents()
	if len(parents) == 0 {
		return text.String()
	}
	fmt.Fprintf(&text, "%s <-\n", t.column)
	for i, parent := range parents {
		separator := ","
		if i == len(parents)-1 {
			separator = ";"
		}
		text.WriteString("    " + parent.String() + separator)
		if importances != nil {
			fmt.Fprintf(&text, "  # importance %.3f", importances[parent.String()])
		}
		text.WriteString("\n")
	}
	return text.String()
}

func formatComment(text string) string { return strings.ReplaceAll(text, "\n", " ") }

// resolveStructure sets t.structure from the .prm text of the file fileName, and returns the target.
func (t *task) resolveStructure(fileName, text string) (*dataset.Target, error) {
	parsed, err := prm.ParseStructure(&syntax.File{Name: fileName, Text: text})
	if err != nil {
		return nil, err
	}
	for _, reference := range parsed.References {
		slot := chains.Slot{Table: reference.Table.Text, Columns: []string{reference.Column.Text}, Target: reference.Target.Text}
		if reference.TargetColumn.Text != "" {
			slot.TargetColumns = []string{reference.TargetColumn.Text}
		}
		added, err := t.db.AddSlot(slot)
		if err != nil {
			return nil, syntax.Errorf(reference.Table.Pos, "%v", err)
		}
		t.structure.addedSlots = append(t.structure.addedSlots, added)
	}
	for _, dependency := range parsed.Dependencies {
		if !strings.EqualFold(dependency.Table.Text, t.column.Table) || !strings.EqualFold(dependency.Column.Text, t.column.Column) {
			return nil, syntax.Errorf(dependency.Table.Pos, "the model of a target gives parents to %s alone; remove this statement", t.column)
		}
		for _, path := range dependency.Parents {
			parent, err := t.resolveParent(path)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(t.structure.parents, func(other features.Parent) bool { return other.String() == parent.String() }) {
				t.structure.parents = append(t.structure.parents, parent)
			}
		}
	}
	target, err := t.db.FindTarget(t.column, t.settings.Among)
	if err != nil {
		return nil, err
	}
	target.AddedLabels, err = t.readAddedLabels()
	return target, err
}

func (t *task) resolveParent(path prm.ParentPath) (features.Parent, error) {
	parent := features.Parent{ColumnName: dataset.ColumnName{Table: t.column.Table}, Aggregate: features.Aggregate(path.Aggregate)}
	for i, written := range path.Steps {
		column, columnErr := t.db.GetTable(parent.Table).FindColumn(written.Name.Text)
		isLast := i == len(path.Steps)-1
		if isLast && written.Key.Text == "" && columnErr == nil {
			parent.Column = column.Name
			break
		}
		step, err := t.resolveStep(parent.Table, written)
		if isLast && written.Key.Text == "" && err != nil {
			err = syntax.Errorf(written.Name.Pos, "%v", columnErr)
		}
		if err != nil {
			return parent, err
		}
		parent.Chain, parent.Table = append(parent.Chain, step), step.Destination()
	}
	if problem := t.diagnoseParent(parent, path); problem != "" {
		return parent, syntax.Errorf(path.Pos, "%s", problem)
	}
	return parent, nil
}

// diagnoseParent returns why parent cannot be used, or "".
func (t *task) diagnoseParent(parent features.Parent, path prm.ParentPath) string {
	switch isAggregated := parent.Aggregate != features.NoAggregate; {
	case isAggregated && !slices.Contains(features.Aggregates, parent.Aggregate):
		return fmt.Sprintf("a parent of a target cannot use %s; choose from count, mode, mean, sum, min and max", parent.Aggregate)
	case path.HasTestOrBins:
		return "a parent of a target takes no test or bins, since mode gives the frequency of every value and the trees choose thresholds; remove them"
	case features.ReadsKey(parent.Chain, t.column), len(parent.Chain) == 0 && parent.ColumnName == t.column:
		return fmt.Sprintf("%s would show a row its own label; remove it", parent)
	case parent.Column == "" && parent.Aggregate != features.Count:
		return "this chain ends at a table; add a column, or count its rows with count"
	case parent.Chain.ReachesMany() && !isAggregated:
		return fmt.Sprintf("%s reaches many rows; wrap it in an aggregate, as in mode(%[1]s) or mean(%[1]s)", parent)
	case !parent.Chain.ReachesMany() && isAggregated:
		return "this chain reaches one row; remove the aggregate"
	}
	return ""
}

// resolveStep finds a forward step by its column or its target table, or else an inverse step by its table and key.
func (t *task) resolveStep(table string, written prm.PathStep) (chains.Step, error) {
	hasColumn := func(step chains.Step, name string) bool {
		return strings.EqualFold(step.Columns[len(step.Columns)-1], name)
	}
	isUnkeyed, steps := written.Key.Text == "", chains.ListSteps(t.db.Slots, table)
	for _, matches := range []func(chains.Step) bool{
		func(step chains.Step) bool { return isUnkeyed && !step.Inverse && hasColumn(step, written.Name.Text) },
		func(step chains.Step) bool {
			return isUnkeyed && !step.Inverse && strings.EqualFold(step.Target, written.Name.Text)
		},
		func(step chains.Step) bool {
			return step.Inverse && strings.EqualFold(step.Table, written.Name.Text) && (isUnkeyed || hasColumn(step, written.Key.Text))
		},
	} {
		matching := slices.DeleteFunc(slices.Clone(steps), func(step chains.Step) bool { return !matches(step) })
		if len(matching) == 1 {
			return matching[0], nil
		}
		if len(matching) > 1 {
			return chains.Step{}, syntax.Errorf(written.Name.Pos, "the slot %s is ambiguous; choose from %s", written.Name.Text, formatSteps(matching))
		}
	}
	return chains.Step{}, syntax.Errorf(written.Name.Pos, "%s has no slot %s; declare it with a REFERENCES statement, or choose from: %s",
		table, written.Name.Text, cmp.Or(formatSteps(steps), "(none)"))
}

func formatSteps(steps []chains.Step) string {
	var texts []string
	for _, step := range steps {
		texts = append(texts, step.String())
	}
	return strings.Join(texts, ", ")
}
