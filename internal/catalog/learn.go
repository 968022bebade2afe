package catalog

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/inference/unroll"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// completedModel is a relational model whose text contains the parents and bins that were chosen from the data.
type completedModel struct {
	*Program
	unrolled *unroll.Model
	choices  prm.Choices
	// edited names the CPD tables that are fixed during learning.
	edited []string
}

// completeModel makes the choices that the model of p omits. Those of the edited ones among tables are preserved.
func (p *Program) completeModel(tables []cpdTable) (*completedModel, error) {
	c := &completedModel{unrolled: p.newUnrolledModel(), edited: listEdited(tables)}
	previous := prm.Choices{}
	for _, table := range tables {
		if table.isEdited && slices.ContainsFunc(p.Model.CPDs, func(cpd *prm.CPD) bool { return cpd.Table == table.name }) {
			maps.Copy(previous, table.choices)
		}
	}
	revised, choices, err := c.unrolled.Complete(c.edited, previous, func(source *syntax.Model) (*compiler.Program, error) {
		return compiler.Compile(&syntax.Program{Model: source}, p.tables)
	})
	if err != nil {
		return nil, err
	}
	program := *p
	program.Program = revised
	c.Program, c.choices = &program, choices
	return c, nil
}

// completeInstalledModel is completeModel with the CPD tables that the database contains.
func (p *Program) completeInstalledModel() (*completedModel, error) {
	tables, err := p.listCPDTables()
	if err != nil {
		return nil, err
	}
	return p.completeModel(tables)
}

func (c *completedModel) listUnedited() []*prm.CPD {
	return slices.DeleteFunc(slices.Clone(c.Model.CPDs), func(cpd *prm.CPD) bool { return slices.Contains(c.edited, cpd.Table) })
}

// learnCPDs estimates the CPDs that are not edited. It can be called once.
func (c *completedModel) learnCPDs() ([]learnedCPD, *unroll.Convergence, error) {
	estimates, convergence, err := c.unrolled.Learn(c.listUnedited())
	learned := make([]learnedCPD, len(estimates))
	for i, estimate := range estimates {
		learned[i] = learnedCPD{estimate, c.choices.FilterByCPD(estimate.CPD)}
	}
	return learned, convergence, err
}

// newReportRow returns a row of the report that Run gives for a relational model.
func newReportRow(predicate string, args ...string) Answer {
	answer := newTruthAnswer(predicate, nil, true)
	for _, arg := range args {
		answer.Args = append(answer.Args, value.Text(arg))
	}
	return answer
}

// reportChoices returns a row for each searched parent list and each automatic binning, in the syntax of a model.
func (c *completedModel) reportChoices() (rows []Answer) {
	for _, a := range c.Model.Attributes {
		if _, found := c.choices[a.SearchSubject()]; found {
			rows = append(rows, newReportRow("found", a.FormatStatement()))
		}
	}
	for _, a := range c.Model.Attributes {
		if statement, found := c.choices[a.BinSubject()]; found {
			rows = append(rows, newReportRow("binned", statement))
		}
	}
	isReported := map[string]bool{}
	for _, cpd := range c.Model.CPDs {
		for _, p := range cpd.Parents {
			if clause, found := c.choices[p.BinSubject()]; found && !isReported[p.BinSubject()] {
				rows, isReported[p.BinSubject()] = append(rows, newReportRow("binned", p.Text+" "+clause)), true
			}
		}
	}
	return rows
}

// reportLearning returns the number of training rows of each of learned, and then convergence unless it is nil.
func reportLearning(learned []learnedCPD, convergence *unroll.Convergence) (rows []Answer) {
	for _, cpd := range learned {
		others := plural.Count(cpd.IncompleteCount, "incomplete row")
		if convergence == nil {
			others += " ignored"
		}
		rows = append(rows, newReportRow("learned_from", cpd.Table, plural.Count(cpd.CompleteCount, "complete row"), others))
	}
	if convergence == nil {
		return rows
	}
	predicate, method := "converged", "exact EM"
	if !convergence.Converged {
		predicate = "not_converged"
	}
	if convergence.Approximate {
		method = "approximate EM"
	}
	return append(rows, newReportRow(predicate, method, plural.Count(convergence.IterationCount, "iteration")))
}
