package target

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/internal/target/store"
	"github.com/probrel/probrel/schema"
)

// task is a target column with its settings and, once loaded, its features.
type task struct {
	conn     host.Conn
	location schema.Location
	db       *dataset.Database
	column   dataset.ColumnName
	settings settings
	// stored is nil if the task was never classified.
	stored *store.Task

	structure structure
	encodings features.Encodings
	set       *features.Set
	omissions []features.Omission
	warnings  []string
}

// getName returns the task's name in probrel's tables.
func (t *task) getName() string { return t.column.Table + "." + t.column.Column }

// readTask opens a task and calls read on one snapshot. The snapshot ends on return, so fitting blocks no writer.
func readTask(conn host.Conn, request Request, read func(*task) error) (*task, error) {
	request.Location.Schema = cmp.Or(request.Location.Schema, "main")
	t := &task{conn: conn, location: request.Location, encodings: features.Encodings{}}
	err := host.ReadSnapshot(conn, t.location.Schema, func() error {
		if err := t.open(request); err != nil {
			return err
		}
		return read(t)
	})
	return t, err
}

func (t *task) open(request Request) (err error) {
	t.db, err = dataset.Open(t.conn, t.location.Schema, catalog.NewTableCatalog(t.conn, t.location.Schema))
	if err != nil {
		return err
	}
	t.column, err = t.db.ResolveColumn(request.Target)
	if err != nil {
		return err
	}
	t.stored, err = store.ReadTask(t.conn, t.location, t.getName())
	if err != nil {
		return err
	}
	// Classifying again must repair corrupt settings, so they count as none.
	if t.stored != nil && json.Unmarshal([]byte(t.stored.Settings), &t.settings) != nil {
		t.settings = settings{}
	}
	t.settings, err = request.mergeSettings(t.conn, t.settings)
	return err
}

// loadFeatures reads the parents that the settings call for, and computes their features.
func (t *task) loadFeatures() error {
	target, err := t.resolveStructure(t.settings.Model, t.settings.ModelText)
	if err != nil {
		return err
	}
	exclusions, err := t.db.ResolveExclusions(t.settings.Exclude)
	if err != nil {
		return err
	}
	if len(t.structure.parents) > 0 {
		return t.buildFeatures(target, slices.DeleteFunc(t.structure.parents, features.Exclusions(exclusions).ExcludesParent))
	}
	candidates, rowIDs := features.ListCandidates(t.db, target, exclusions)
	if err := t.loadInputs(target, candidates); err != nil {
		return err
	}
	t.set, t.omissions, err = features.Select(t.conn.Context(), t.db, target, candidates, t.encodings)
	t.omissions = append(rowIDs, t.omissions...)
	if err == nil && len(t.listUnlabelledRows()) == 0 {
		t.warnings = append(t.warnings, "every row has a label, so a column that is filled only once the answer is known cannot be detected; name any with --exclude")
	}
	if !slices.ContainsFunc(candidates, func(parent features.Parent) bool { return len(parent.Chain) > 0 }) && len(exclusions) == 0 {
		t.warnings = append(t.warnings, fmt.Sprintf(
			"no foreign key joins %s to other rows, so only its own columns are evidence; to add one, write %[1]s.other_id REFERENCES other; in a .prm file, and pass that as --model",
			t.column.Table))
	}
	return err
}

// loadStoredFeatures computes the features of the stored model from the tables as they are now.
func (t *task) loadStoredFeatures() error {
	if t.stored == nil {
		return fmt.Errorf("%s is not classified yet; run `probrel classify DB --target %[1]s` first", t.getName())
	}
	target, err := t.resolveStructure(t.getName()+".prm", t.stored.Structure)
	if err != nil {
		return fmt.Errorf("the stored model of %s no longer fits the tables, so classify it again: %w", t.getName(), err)
	}
	t.encodings = t.stored.Encodings
	return t.buildFeatures(target, t.structure.parents)
}

// loadLabels reads the target without any parent.
func (t *task) loadLabels() error {
	target, err := t.resolveStructure(t.settings.Model, "")
	if err != nil {
		return err
	}
	return t.buildFeatures(target, nil)
}

func (t *task) buildFeatures(target *dataset.Target, parents []features.Parent) (err error) {
	if err := t.loadInputs(target, parents); err != nil {
		return err
	}
	t.set, err = features.Build(t.conn.Context(), t.db, target, parents, t.encodings)
	if err != nil {
		return err
	}
	usedParents := t.set.ListParents()
	for _, parent := range parents {
		if !slices.ContainsFunc(usedParents, func(used features.Parent) bool { return used.String() == parent.String() }) {
			t.omissions = append(t.omissions, features.Omission{Name: parent.String(), Reason: "its cells give no feature; mode reads text and categories, and the other aggregates read numbers and dates"})
		}
	}
	return nil
}

func (t *task) loadInputs(target *dataset.Target, parents []features.Parent) error {
	columns, slots := features.ListInputs(target, parents)
	return t.db.Load(target, columns, slots)
}

// ensureTables opens the tables of targets for writing, with the task's prefix, which a later crawl need not share.
func (t *task) ensureTables() (*schema.DB, error) {
	db, err := schema.EnsureTargetTables(t.conn, t.location)
	if err == nil {
		db.Prefix = cmp.Or(t.settings.Prefix, db.Prefix)
	}
	return db, err
}

// readTitle returns the start of the first of the row's text columns that is filled, and of the others.
func (t *task) readTitle(row int) (title, excerpt string) {
	var texts []string
	for _, block := range t.set.Blocks {
		if len(block.Chain) > 0 || !block.IsText {
			continue
		}
		if column := t.db.GetTable(block.Table).GetColumn(block.Column); column.Codes[row] >= 0 {
			texts = append(texts, strings.Join(strings.Fields(column.Texts[column.Codes[row]]), " "))
		}
	}
	if texts == nil {
		return "", ""
	}
	return fmt.Sprintf("%.200s", texts[0]), fmt.Sprintf("%.200s", strings.Join(texts[1:], " · "))
}

// getLabels returns the labels as the table has them now.
func (t *task) getLabels() learner.Labels {
	return learner.Labels{Classes: t.set.Target.Classes, ByRow: t.set.Target.Labels}
}

// mapLabels returns the current labels as indexes into classes. A label that classes lacks is hidden.
func (t *task) mapLabels(classes []value.Value) learner.Labels {
	indexes := make([]int32, len(t.set.Target.Classes))
	for i, class := range t.set.Target.Classes {
		indexes[i] = int32(findClass(classes, class))
	}
	labels := learner.Labels{Classes: classes, ByRow: slices.Clone(t.set.Target.Labels)}
	for row, label := range labels.ByRow {
		if label >= 0 {
			labels.ByRow[row] = indexes[label]
		}
	}
	return labels
}

func findClass(classes []value.Value, class value.Value) int {
	return slices.IndexFunc(classes, func(other value.Value) bool { return other.Key() == class.Key() })
}

// listUnlabelledRows returns the rows to predict, in ascending order.
func (t *task) listUnlabelledRows() (rows []int) {
	for row, label := range t.set.Target.Labels {
		if label == dataset.Unlabelled {
			rows = append(rows, row)
		}
	}
	return rows
}

// checkClassCount fails unless there are two classes to learn.
func (t *task) checkClassCount() error {
	const hint = "fill it in for some rows of at least two classes; `probrel suggest DB --target %[1]s` lists rows to label"
	switch classes := t.set.Target.Classes; len(classes) {
	case 0:
		return fmt.Errorf("%[1]s has no labels; "+hint, t.getName())
	case 1:
		return fmt.Errorf("every label in %[1]s is %[2]s; "+hint, t.getName(), host.FormatLiteral(classes[0]))
	}
	return nil
}
