package unroll

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
)

// searchDimensions is the number of binned parents that is assumed for a table whose parents are not yet known.
const searchDimensions = 2

// Compiler compiles a revised model against the same tables.
type Compiler func(source *syntax.Model) (*compiler.Program, error)

// Complete chooses what the model's text omits: the parents for each *, and the bins of continuous columns and
// aggregates. It switches m to the revised program, and returns that program with the choices in it.
//
// The tables named in edited keep their meaning. previous contains the choices under which they were learned, and
// nothing else in them is binned.
func (m *Model) Complete(edited []string, previous prm.Choices, compile Compiler) (program *compiler.Program, all prm.Choices, err error) {
	defer recoverFailure(&err)
	all = prm.Choices{}
	revise := func(choices prm.Choices) {
		// The parents in one revision can add columns, whose bins apply in the next.
		for {
			source, applied := m.program.Model.Revise(m.program.Source.Model, choices)
			maps.Copy(all, applied)
			if len(applied) == 0 {
				return
			}
			maps.DeleteFunc(choices, func(subject, _ string) bool { _, isApplied := applied[subject]; return isApplied })
			m.setProgram(must(compile(source)))
		}
	}
	revise(maps.Clone(previous))
	c := &completion{Model: m, choices: prm.Choices{}, isFixed: map[string]bool{}}
	for _, cpd := range m.program.Model.CPDs {
		if slices.Contains(edited, cpd.Table) {
			c.fixSubjects(cpd)
		}
	}
	c.chooseBins()
	c.searchParents()
	revise(c.choices)
	return m.program, all, nil
}

// completion collects the choices for one model.
type completion struct {
	*Model
	choices prm.Choices
	// isFixed contains the subjects that must not be chosen.
	isFixed map[string]bool
}

func (c *completion) fixSubjects(cpd *prm.CPD) {
	for _, a := range cpd.ListAttributes() {
		c.isFixed[a.BinSubject()] = true
	}
	for _, p := range cpd.Parents {
		c.isFixed[p.BinSubject()] = true
	}
}

// chooseBins bins the continuous columns and aggregates of the model, as coarsely as their widest table requires.
func (c *completion) chooseBins() {
	dimensions := map[string]int{}
	for _, cpd := range c.program.Model.CPDs {
		var subjects []string
		for _, p := range cpd.Parents {
			if p.IsComputed() && p.Boundaries == nil {
				subjects = append(subjects, p.BinSubject())
			} else if p.Target != nil && c.isContinuous(p.Target) {
				subjects = append(subjects, p.Target.BinSubject())
			}
		}
		for _, subject := range subjects {
			dimensions[subject] = max(dimensions[subject], len(subjects))
		}
	}
	for _, a := range c.program.Model.Attributes {
		c.binIfContinuous(a, max(1, dimensions[a.BinSubject()]))
	}
	for _, cpd := range c.program.Model.CPDs {
		for _, p := range cpd.Parents {
			isBinnable := p.IsComputed() && (p.Aggregate != prm.Count || !c.program.Source.Model.UsesCounting)
			if !isBinnable || p.Boundaries != nil || c.isFixed[p.BinSubject()] {
				continue
			}
			if boundaries := c.chooseAggregateBoundaries(c.evaluateParent(p, true), dimensions[p.BinSubject()]); boundaries != nil {
				c.choices[p.BinSubject()] = prm.FormatBoundaries(boundaries)
			}
		}
	}
}

func (c *completion) binIfContinuous(a *prm.Attribute, dimensions int) {
	if c.isFixed[a.BinSubject()] {
		return
	}
	c.isFixed[a.BinSubject()] = true
	if c.isContinuous(a) {
		if statement := c.binColumn(a, dimensions); statement != "" {
			c.choices[a.BinSubject()] = statement
		}
	}
}
