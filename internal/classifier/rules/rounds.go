package rules

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// round is one run of a program: for all classes, or with oneVsRest for one class against the others.
type round struct {
	oneVsRest bool
	class     int
	className string
	// isNormalised marks the only run of a fitted multilabel program, whose values are already probabilities.
	isNormalised bool
}

func listRounds(task model.Task) []round {
	if !task.Multilabel {
		return []round{{}}
	}
	rounds := make([]round, len(task.Classes))
	for class, name := range task.Classes {
		rounds[class] = round{oneVsRest: true, class: class, className: name}
	}
	return rounds
}

// listClasses returns the sorted classes that the program outputs in r.
func (r round) listClasses(task model.Task) []string {
	if r.oneVsRest {
		return []string{"in", "out"}
	}
	return task.Classes
}

// compileRound compiles source for r, and returns its output: p_c_d, or else the head of the last rule.
func (m Model) compileRound(task model.Task, source *syntax.Program, r round) (*catalog.Program, *check.Predicate, error) {
	roundSource := *source
	roundSource.Facts = slices.Clone(source.Facts)
	for i, fact := range roundSource.Facts {
		if fact.Predicate == positiveClassPredicate {
			roundSource.Facts[i].Args = []value.Value{value.Text(r.className)}
		}
	}
	program, err := locateProgram(task).Compile(&roundSource)
	if err != nil {
		return nil, nil, err
	}
	output := program.FindPredicate("p_c_d")
	if output == nil && len(source.Rules) > 0 {
		output = program.FindPredicate(source.Rules[len(source.Rules)-1].Head.Predicate)
	}
	if output == nil || len(output.Columns) != 2 || output.Pos.File != nil && output.Pos.File.Name == inputsFileName {
		return nil, nil, fmt.Errorf("%s gives no classes; define p_c_d(Class, Doc), or end it with a rule for a class and a document", m.Name)
	}
	return program, output, nil
}

// CompilePlans returns a plan for each round of task, for another engine to run. A row has a class and a document, in either order.
func (m Model) CompilePlans(task model.Task) ([]*plan.Node, error) {
	source, err := m.buildSource(task)
	if err != nil {
		return nil, err
	}
	rounds := listRounds(task)
	if isFitted(source) {
		rounds = rounds[:1]
	}
	plans := make([]*plan.Node, len(rounds))
	for i, r := range rounds {
		program, output, err := m.compileRound(task, source, r)
		if err != nil {
			return nil, err
		}
		plans[i] = program.Plan(output)
	}
	return plans, nil
}
