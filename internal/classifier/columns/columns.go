// Package columns makes evidence of the other columns of document, such as a word count or an embedding. The learner of
// target columns fits a correction to the logits that the text and the links give.
package columns

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/internal/target/store"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/schema"
)

// Correction is a fitted model of the columns, bound to the pages of a job. A nil Correction changes nothing.
type Correction struct {
	job       *model.Job
	set       *features.Set
	labels    learner.Labels
	predictor *learner.Predictor
	// rows has the row of set for each page.
	rows []int
}

// Inputs is the columns of the pages of a job, in memory.
type Inputs struct {
	correction *Correction
	db         *dataset.Database
	target     *dataset.Target
	parents    []features.Parent
}

// Read returns the other columns of document, or nil if it has none. It appends the omitted columns to job.Warnings.
// hasLinks reports whether the model follows any link.
func Read(job *model.Job, hasLinks func() (bool, error)) (*Inputs, error) {
	db, document, err := openDocuments(job.Task)
	if err != nil {
		return nil, err
	}
	exclusions, err := resolveExclusions(db, document, job.Exclude)
	if err != nil {
		return nil, err
	}
	columns, folders := listColumns(document, exclusions)
	job.Warnings = append(job.Warnings, features.FormatOmissions(folders)...)
	if len(columns) == 0 {
		return nil, nil
	}
	readsLinks, err := hasLinks()
	if err != nil {
		return nil, err
	}
	in := &Inputs{correction: &Correction{job: job}, db: db}
	in.target, in.parents, err = in.correction.loadPages(db, document, columns, readsLinks)
	return in, err
}

// Fit returns the correction to heldOutLogits, which has a model's out-of-fold logits for labelled pages. It returns nil if in
// is nil, or the columns do not help. It appends the omitted columns to the job's warnings. Only a dry run reads a table.
func (in *Inputs) Fit(heldOutLogits map[int][]float32) (*Correction, error) {
	if in == nil || len(heldOutLogits) == 0 {
		return nil, nil
	}
	c, job, target := in.correction, in.correction.job, in.target
	baseLogits, err := c.markLabels(target, heldOutLogits)
	if err != nil {
		return nil, err
	}
	var omissions []features.Omission
	c.set, omissions, err = features.Select(job.DB.Conn.Context(), in.db, target, in.parents, features.Encodings{})
	if err != nil {
		return nil, err
	}
	job.Warnings = append(job.Warnings, features.FormatOmissions(omissions)...)
	// The neighbour counts only put the columns in context.
	if !slices.ContainsFunc(c.set.Blocks, func(block *features.Block) bool { return block.Column != "" }) {
		return nil, nil
	}
	fitted, err := learner.TrainCorrection(job.DB.Conn.Context(), c.set, c.labels, baseLogits)
	if fitted == nil {
		return nil, err
	}
	c.predictor = fitted.Bind(c.set, c.labels)
	return c, nil
}

// Load returns the task's stored correction, or nil, bound to the columns as they are now. A dropped column is missing.
func Load(job *model.Job) (*Correction, error) {
	stored, err := store.ReadTask(job.DB.Conn, schema.Location{Schema: job.DB.Schema}, store.CrawlTaskPrefix+job.Name)
	if stored == nil {
		return nil, err
	}
	fitted, err := stored.LoadModel()
	if err != nil {
		return nil, err
	}
	if len(stored.Classes) != len(job.Classes) {
		return nil, fmt.Errorf("the stored model of the columns does not match the classes of the task %q; classify it again", job.Name)
	}
	db, document, err := openDocuments(job.Task)
	if err != nil {
		return nil, err
	}
	columns, _ := listColumns(document, nil)
	columns = slices.DeleteFunc(columns, func(column dataset.ColumnName) bool {
		_, isUsed := stored.Encodings[column.String()]
		return !isUsed
	})
	c, readsLinks := &Correction{job: job}, stored.Structure == linkedStructure
	if err := restrictRows(db, job, readsLinks); err != nil {
		return nil, err
	}
	target, parents, err := c.loadPages(db, document, columns, readsLinks)
	if err != nil {
		return nil, err
	}
	c.set, err = features.Build(job.DB.Conn.Context(), db, target, parents, stored.Encodings)
	if err != nil {
		return nil, err
	}
	c.predictor = fitted.Bind(c.set, c.labels)
	return c, nil
}

// linkedStructure is stored in place of a .prm file if the parents follow links.
const linkedStructure = "links"

func openDocuments(task model.Task) (*dataset.Database, *dataset.Table, error) {
	db := dataset.New(task.DB.Conn, task.DB.Schema, catalog.NewTableCatalog(task.DB.Conn, task.DB.Schema))
	document, err := db.FindTable(task.DB.Name("document"))
	return db, document, err
}

// loadPages reads columns, and the links if readsLinks is set. It sets c.rows, and c.labels to no labels.
func (c *Correction) loadPages(db *dataset.Database, document *dataset.Table, columns []dataset.ColumnName, readsLinks bool) (*dataset.Target, []features.Parent, error) {
	target, err := db.FindUnlabelledRows(document)
	if err != nil {
		return nil, nil, err
	}
	parents, err := listParents(db, c.job.Task, columns, readsLinks)
	if err != nil {
		return nil, nil, err
	}
	inputColumns, slots := features.ListInputs(target, parents)
	if err := db.Load(target, inputColumns, slots); err != nil {
		return nil, nil, err
	}
	c.labels.ByRow = slices.Clone(target.Labels)
	for _, class := range c.job.Classes {
		c.labels.Classes = append(c.labels.Classes, value.Text(class))
	}
	for _, doc := range c.job.Docs {
		row, exists := slices.BinarySearchFunc(target.IDs, value.Int(doc), value.Compare)
		if !exists {
			return nil, nil, fmt.Errorf("the index has the page %d, which %s lacks; run `probrel index DB --rebuild`", doc, document.Name)
		}
		c.rows = append(c.rows, row)
	}
	return target, parents, nil
}

// markLabels gives c.labels the likeliest label of each page in heldOutLogits, and returns those logits by row.
// It marks every labelled page in target, for the detection of leaks.
func (c *Correction) markLabels(target *dataset.Target, heldOutLogits map[int][]float32) (map[int][]float32, error) {
	for row := range target.Labels {
		target.Labels[row] = dataset.OutOfScope
	}
	for _, row := range c.rows {
		target.Labels[row] = dataset.Unlabelled
	}
	if c.job.Multilabel {
		c.labels.Multilabel = map[int]tensor.Vector{}
	}
	baseLogits, bestProbs := map[int][]float32{}, map[int]float64{}
	for _, label := range c.job.Labels {
		row := c.rows[label.Page]
		target.Labels[row] = label.Class
		if c.job.Multilabel {
			c.labels.Multilabel[row] = append(c.labels.Multilabel[row], tensor.Entry{Index: label.Class, Value: float32(label.Prob)})
		}
		if logits := heldOutLogits[int(label.Page)]; logits != nil && label.Prob > bestProbs[row] {
			c.labels.ByRow[row], baseLogits[row], bestProbs[row] = label.Class, logits, label.Prob
		}
	}
	if !c.job.DryRun {
		return baseLogits, nil
	}
	// The pages whose labels an evaluation hides have the columns of labelled pages. They form a class of their own.
	docs, err := c.job.DB.QueryInts("SELECT id FROM {document} WHERE url IN (SELECT url FROM {label})")
	for _, doc := range docs {
		if row, exists := slices.BinarySearchFunc(target.IDs, value.Int(doc), value.Compare); exists && target.Labels[row] == dataset.Unlabelled {
			target.Labels[row] = int32(len(c.job.Classes))
		}
	}
	return baseLogits, err
}

// Store writes the correction of a task that has none. Call it inside a transaction.
func (c *Correction) Store(task model.Task) error {
	if c == nil {
		return nil
	}
	db, err := schema.EnsureTargetTables(task.DB.Conn, schema.Location{Schema: task.DB.Schema})
	if err != nil {
		return err
	}
	record := store.Record{Task: store.CrawlTaskPrefix + task.Name, Set: c.set, Model: c.predictor.Model, Importances: c.predictor.MeasureImportances(c.set, c.labels)}
	if slices.ContainsFunc(c.set.Blocks, func(block *features.Block) bool { return len(block.Chain) > 0 }) {
		record.Structure = linkedStructure
	}
	if err := store.WriteModel(db, record); err != nil {
		return err
	}
	return store.WriteClasses(db, record.Task, c.labels.Classes)
}

// IsStored reports whether the task has a stored correction.
func IsStored(task model.Task) (bool, error) {
	stored, err := store.ReadTask(task.DB.Conn, schema.Location{Schema: task.DB.Schema}, store.CrawlTaskPrefix+task.Name)
	return stored != nil, err
}

// Delete removes the task's stored correction, if it has one.
func Delete(task model.Task) error {
	_, err := store.DeleteTask(task.DB.Conn, task.DB.Schema, task.Name, false)
	return err
}

// Apply corrects probs, which has a row for each page, in place.
func (c *Correction) Apply(probs tensor.Dense) error {
	if c == nil {
		return nil
	}
	return c.predictor.ForEachLogits(c.job.DB.Conn.Context(), c.rows, func(page int, logits []float32) {
		AddLogits(probs.Row(page), logits, c.job.Multilabel)
	})
}

// Explain divides the correction to the log odds of class against runnerUp, which is negative in a multilabel task.
func (c *Correction) Explain(page, class, runnerUp int) learner.Explanation {
	if c == nil {
		return learner.Explanation{}
	}
	return c.predictor.ExplainLogOdds(c.rows[page], class, runnerUp)
}
