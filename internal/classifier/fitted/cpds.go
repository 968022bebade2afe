package fitted

import (
	"fmt"
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// stage refers to one part of a model. Its name is the column stage of cpd_auto.
type stage struct {
	name    string
	bias    *[]float32
	weights *map[string]cpd.Weights
}

func listStages(m *training.Model) []stage {
	return []stage{
		{"svm", &m.SVM.Bias, new(map[string]cpd.Weights)}, {"text", &m.Text.Bias, &m.Text.Weights}, {"full", &m.Full.Bias, &m.Full.Weights},
		{"fallback", &m.Fallback.Bias, &m.Fallback.Weights}, {"field", &m.Fields.Bias, &m.Fields.Weights},
	}
}

func storeCPDs(task model.Task, learned *training.Model) (err error) {
	rows := task.DB.NewInserter("INSERT INTO {cpd_auto} (task, stage, feature, class, source, weight)", 6)
	for _, s := range listStages(learned) {
		add := func(feature, class, source string, weight float32) {
			if err == nil {
				err = rows.Add(value.Text(task.Name), value.Text(s.name), value.Text(feature), value.Text(class), value.Text(source), value.Real(float64(weight)))
			}
		}
		for class, weight := range *s.bias {
			add(bias, task.Classes[class], "", weight)
		}
		for _, feature := range slices.Sorted(maps.Keys(*s.weights)) {
			weights := (*s.weights)[feature]
			add(feature, "", "", weights.Shared)
			for class, pairs := range weights.Pairs {
				for _, pair := range pairs {
					add(feature, task.Classes[class], task.Classes[pair.Index], pair.Value)
				}
			}
		}
	}
	if err != nil {
		return err
	}
	return rows.Flush()
}

func loadCPDs(task model.Task, learned *training.Model) error {
	stages := listStages(learned)
	for _, s := range stages {
		*s.bias, *s.weights = make([]float32, len(task.Classes)), map[string]cpd.Weights{}
	}
	const sql = "SELECT stage, feature, class, source, weight FROM {cpd_auto} WHERE task = ?"
	return task.DB.Query(sql, []value.Value{value.Text(task.Name)}, func(row []value.Value) error {
		index := slices.IndexFunc(stages, func(s stage) bool { return s.name == row[0].String() })
		if index < 0 || !stages[index].addRow(task.Classes, row[1].String(), row[2].String(), row[3].String(), float32(row[4].Real())) {
			return fmt.Errorf("%s has a row that does not match the classes of the task %q; classify again", task.DB.Name("cpd_auto"), task.Name)
		}
		return nil
	})
}

// addRow adds one row of cpd_auto to s. It returns false if the row names a class that is not among classes.
func (s stage) addRow(classes []string, feature, class, source string, weight float32) bool {
	to, hasClass := slices.BinarySearch(classes, class)
	from, hasSource := slices.BinarySearch(classes, source)
	weights := (*s.weights)[feature]
	switch {
	case feature == bias && hasClass && source == "":
		(*s.bias)[to] += weight
		return true
	case class == "" && source == "":
		weights.Shared += weight
	case hasClass && hasSource:
		if weights.Pairs == nil {
			weights.Pairs = make([]tensor.Vector, len(classes))
		}
		weights.Pairs[to] = append(weights.Pairs[to], tensor.Entry{Index: int32(from), Value: weight})
	default:
		return false
	}
	(*s.weights)[feature] = weights
	return true
}
