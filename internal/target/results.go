package target

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/target/store"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/schema"
)

// declaredTypes give a result column the affinity of the user's, so that joins compare alike and use the index.
var declaredTypes = map[check.Affinity]string{check.AnyAffinity: "BLOB", check.TextAffinity: "TEXT", check.NumberAffinity: "NUMERIC"}

func (t *task) nameView(db *schema.DB, suffix string) string {
	return db.Prefix + t.column.Table + "_" + t.column.Column + "_" + suffix
}

// storeResults writes a row for each covered row. probs has the unlabelled rows' probabilities of learnedClasses.
func (t *task) storeResults(db *schema.DB, learnedClasses []value.Value, probs tensor.Dense) error {
	classes := slices.Clone(learnedClasses)
	for _, class := range t.set.Target.Classes {
		if findClass(classes, class) < 0 {
			classes = append(classes, class)
		}
	}
	if err := store.WriteClasses(db, t.getName(), classes); err != nil {
		return err
	}
	taskID, err := store.WriteRun(db, t.getName(), t.settings, t.set.ComputeDigest())
	if err != nil {
		return err
	}
	resultTable := "probrel_target_result_" + strconv.FormatInt(taskID, 10)
	posteriorTable := resultTable + "_probs"
	if err := t.createResultObjects(db, taskID, resultTable, posteriorTable); err != nil {
		return err
	}
	inserter := host.NewInserter(db.Conn, "INSERT INTO "+host.QuoteIdentifier(db.Schema, resultTable), 4, "")
	posteriors := host.NewInserter(db.Conn, "INSERT INTO "+host.QuoteIdentifier(db.Schema, posteriorTable), 3, "")
	labels, unlabelledCount := t.mapLabels(classes).ByRow, 0
	rowProbs := make([]float64, len(classes))
	for row, label := range t.set.Target.Labels {
		clear(rowProbs)
		switch label {
		case dataset.OutOfScope:
			continue
		case dataset.Unlabelled:
			copy(rowProbs, probs.Row(unlabelledCount))
			unlabelledCount++
		default:
			rowProbs[labels[row]] = 1
		}
		id, best := t.set.Target.IDs[row], floats.MaxIdx(rowProbs)
		if err := inserter.Add(id, classes[best], value.Real(rowProbs[best]), value.Bool(label >= 0)); err != nil {
			return err
		}
		for position, prob := range rowProbs {
			if err := posteriors.Add(id, value.Int(int64(position)), value.Real(prob)); err != nil {
				return err
			}
		}
	}
	return host.Flush(inserter, posteriors)
}

// createResultObjects leaves resultTable and posteriorTable empty, with the task's views over them.
// Each view reads one table, so that SQLite uses its index on the right of a LEFT JOIN.
func (t *task) createResultObjects(db *schema.DB, taskID int64, resultTable, posteriorTable string) error {
	classType := declaredTypes[t.set.Target.ClassAffinity]
	// NUMERIC would store the class 1.0 as the integer 1.
	if slices.ContainsFunc(t.set.Target.Classes, func(class value.Value) bool { return class.Kind() == value.RealKind }) && classType == "NUMERIC" {
		classType = "REAL"
	}
	objects := []store.Object{
		{Kind: "TABLE", Name: resultTable, TaskID: taskID, Body: fmt.Sprintf(`(
  id       %s NOT NULL PRIMARY KEY,
  class    %s NOT NULL,
  prob     REAL NOT NULL,
  labelled INTEGER NOT NULL
)`, declaredTypes[t.set.Target.IDAffinity], classType)},
		{Kind: "TABLE", Name: posteriorTable, TaskID: taskID, Body: fmt.Sprintf(`(
  id       %s NOT NULL,
  position INTEGER NOT NULL,
  prob     REAL NOT NULL,
  PRIMARY KEY (id, position)
) WITHOUT ROWID`, declaredTypes[t.set.Target.IDAffinity])},
		{Kind: "VIEW", Name: t.nameView(db, "classification"), TaskID: taskID, Body: "(id, class, prob, labelled) AS\nSELECT id, class, prob, labelled FROM " + resultTable},
		{Kind: "VIEW", Name: t.nameView(db, "posterior"), TaskID: taskID, Body: fmt.Sprintf(`(id, class, prob) AS
SELECT id, (SELECT class FROM probrel_target_class AS c WHERE c.task = %s AND c.position = p.position), prob
FROM %s AS p`, host.FormatLiteral(value.Text(t.getName())), posteriorTable)},
	}
	for _, object := range objects {
		if err := object.CreateOrReplace(db); err != nil {
			return err
		}
	}
	return db.Conn.ExecScript("DELETE FROM " + host.QuoteIdentifier(db.Schema, resultTable) + "; DELETE FROM " + host.QuoteIdentifier(db.Schema, posteriorTable))
}
