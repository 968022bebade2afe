package rules

import (
	"fmt"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// locateProgram returns the catalog entry of the model of task.
func locateProgram(task model.Task) catalog.Location {
	return catalog.Location{Conn: task.DB.Conn, Schema: task.DB.Schema,
		Name: "model of the task " + task.Name, Dialect: dialect.SQLite}
}

func loadProgram(task model.Task) (*catalog.Program, error) {
	location := locateProgram(task)
	return catalog.LoadProgram(location.Conn, location.Schema, location.Name)
}

// storeModel installs source as the model of task. The views include the model's name, as in cpd_multinomial_prior
// for cpd_prior, so that they do not collide with those of the same program under `probrel run`.
func (m Model) storeModel(task model.Task, source *syntax.Program) error {
	location := locateProgram(task)
	if _, err := location.Drop(); err != nil {
		return err
	}
	program, err := location.Compile(source)
	if err != nil {
		return err
	}
	if !isFitted(source) {
		if err := storeInputSnapshot(task, program); err != nil {
			return err
		}
	}
	var tables, views []compiler.Object
	for _, predicate := range program.Predicates {
		prefix, suffix, _ := strings.Cut(predicate.Name, "_")
		if prefix != "cpd" && prefix != "posterior" || suffix == "" || predicate.Hidden || task.Multilabel {
			continue
		}
		name := fmt.Sprintf("%s_%s_%s", prefix, strings.ReplaceAll(load.DeriveProgramName(m.Name), "-", "_"), suffix)
		if task.Name != schema.DefaultTask {
			name += "_" + task.Name
		}
		object, err := program.BuildObject(location.Target, predicate, task.DB.Name(name))
		if err != nil {
			return err
		}
		if m.IsFile() && object.Virtual == "" {
			views = append(views, object)
		} else {
			tables = append(tables, object)
		}
	}
	return program.InstallEponymous(task.DB, tables, views)
}

// DeleteModel removes everything that Run.Store stored for task.
func DeleteModel(task model.Task) error {
	if _, err := locateProgram(task).Drop(); err != nil {
		return err
	}
	for _, table := range []string{"{probrel_model_input}", "{probrel_duplicate}"} {
		if err := task.DB.Exec("DELETE FROM "+table+" WHERE task = ?", value.Text(task.Name)); err != nil {
			return err
		}
	}
	if err := columns.Delete(task); err != nil {
		return err
	}
	return fitted.DeleteWeights(task)
}
