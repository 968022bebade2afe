package classifier

import (
	"math"
	"slices"
	"strconv"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// isInTask is a condition on a row of probrel_belief_row, for the task ?1. The + keeps SQLite from seeking each class of a URL.
const isInTask = "+class_id IN (SELECT id FROM {probrel_belief_class} WHERE task = ?1)"

// usesRowLayout reports whether a task with classCount classes and parents stores its distributions in probrel_belief_row.
func usesRowLayout(classCount int) bool { return classCount <= schema.MaxRowLayoutClasses }

// distribution is a page's probabilities in the order of probrel_class: probs in the row layout, and otherwise json.
type distribution struct {
	probs []float64
	json  string
}

// encodeDistribution returns a copy of probs in their layout. It reuses buffer.
func encodeDistribution(probs []float64, buffer *[]byte) distribution {
	if usesRowLayout(len(probs)) {
		return distribution{probs: slices.Clone(probs)}
	}
	text, maxProb := append((*buffer)[:0], '['), slices.Max(probs)
	for _, prob := range probs {
		if prob < minRoundedProb || prob >= min(maxProb, maxRoundedProb) {
			text = strconv.AppendFloat(text, prob, 'g', -1, 64)
		} else {
			text = appendRounded(text, prob)
		}
		text = append(text, ',')
	}
	text[len(text)-1], *buffer = ']', text
	return distribution{json: string(text)}
}

// In an array, the probabilities in this range are rounded, except the largest. That halves its size and its formatting time.
const minRoundedProb, maxRoundedProb = 1e-300, 0.01

// appendRounded appends prob with 7 or 8 significant digits, as in 1234567e-11.
func appendRounded(text []byte, prob float64) []byte {
	_, binaryExponent := math.Frexp(prob)
	decimalPlaces := 7 + int(float64(1-binaryExponent)*(math.Ln2/math.Ln10))
	text = strconv.AppendUint(text, uint64(prob*math.Pow10(decimalPlaces)+0.5), 10)
	return strconv.AppendUint(append(text, "e-"...), uint64(decimalPlaces), 10)
}

// posteriorInserter writes the distributions of one task.
type posteriorInserter struct {
	*host.Inserter
	task         value.Value
	firstClassID int64
}

// newPosteriorInserter also adds classes, which include their parents, to probrel_belief_class if the task needs that.
func newPosteriorInserter(db *schema.DB, task string, classes []string) (*posteriorInserter, error) {
	in := &posteriorInserter{task: value.Text(task)}
	if !usesRowLayout(len(classes)) {
		in.Inserter = db.NewInserter("INSERT INTO {probrel_belief}", 3)
		return in, nil
	}
	firstID, err := db.QueryValue(`SELECT coalesce((SELECT min(id) FROM {probrel_belief_class} WHERE task = ?),
		(SELECT max(id) + 1 FROM {probrel_belief_class}), 0)`, in.task)
	if err != nil {
		return nil, err
	}
	in.Inserter, in.firstClassID = db.NewInserter("INSERT INTO {probrel_belief_row}", 3), firstID.Int()
	classInserter := db.NewInserter("INSERT OR IGNORE INTO {probrel_belief_class}", 3)
	for position, class := range classes {
		if err := classInserter.Add(value.Int(in.firstClassID+int64(position)), in.task, value.Text(class)); err != nil {
			return nil, err
		}
	}
	return in, classInserter.Flush()
}

func (in *posteriorInserter) addPage(url value.Value, d distribution) error {
	if d.probs == nil {
		return in.Add(url, in.task, value.Text(d.json))
	}
	for position, prob := range d.probs {
		if err := in.Add(url, value.Int(in.firstClassID+int64(position)), value.Real(prob)); err != nil {
			return err
		}
	}
	return nil
}

// deleteDistributions deletes the rows of posterior for task.
func deleteDistributions(db *schema.DB, task string) error {
	if err := deleteTaskRows(db, task, "{probrel_belief}", "{probrel_belief_class}"); err != nil {
		return err
	}
	otherTask, err := db.QueryRow("SELECT 1 FROM {probrel_belief_class} LIMIT 1")
	if err != nil {
		return err
	}
	if otherTask == nil {
		return db.Exec("DELETE FROM {probrel_belief_row}") // SQLite truncates the table, which is much faster.
	}
	return db.Exec("DELETE FROM {probrel_belief_row} WHERE class_id NOT IN (SELECT id FROM {probrel_belief_class})")
}
