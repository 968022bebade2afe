package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/inference/unroll"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// learnedCPD is a CPD with the rows estimated from the data, and the choices on which their meaning depends.
type learnedCPD struct {
	unroll.Estimate
	choices prm.Choices
}

// formatColumns declares no types, so that each value keeps the storage class of its source table.
func (c learnedCPD) formatColumns() string {
	names := make([]string, len(c.Columns))
	for i, name := range c.Columns {
		names[i] = host.QuoteIdentifier(name)
	}
	return "  " + strings.Join(names, " NOT NULL, ") + " NOT NULL,\n" +
		"  prob REAL NOT NULL CHECK (prob BETWEEN 0 AND 1),\n  UNIQUE (" + strings.Join(names, ", ") + ")\n)"
}

func (c learnedCPD) computeDigest() string { return computeDigest(c.formatColumns(), c.Rows) }

func (c learnedCPD) formatDefinition(program, name string) string {
	return "CREATE TABLE " + name + " (" + formatChoices(c.choices) + compiler.FormatMarker(program, c.Table) + digestLabel + c.computeDigest() + "\n" + c.formatColumns()
}

// installModel installs the relational model p with the CPD tables that Drop did not preserve, and returns a report.
func (p *Program) installModel() ([]Answer, error) {
	model, err := p.completeInstalledModel()
	if err != nil {
		return nil, err
	}
	objects, err := model.BuildObjects(p.Target)
	if err != nil {
		return nil, err
	}
	if err := model.Install(objects); err != nil {
		return nil, err
	}
	report, err := model.reportTables()
	if err != nil {
		return nil, err
	}
	learned, convergence, err := model.learnCPDs()
	for _, cpd := range learned {
		if err := model.createCPDTable(cpd); err != nil {
			return nil, err
		}
	}
	return slices.Concat(report, model.reportChoices(), reportLearning(learned, convergence)), err
}

// reportTables returns whether each CPD table is estimated or kept. It fails if one can be neither.
func (c *completedModel) reportTables() ([]Answer, error) {
	usedNames, err := c.listUsedNames()
	if err != nil {
		return nil, err
	}
	var report []Answer
	for _, cpd := range c.Model.CPDs {
		outcome := "counted"
		switch owner := usedNames[strings.ToLower(cpd.Table)]; {
		case slices.Contains(c.edited, cpd.Table):
			outcome, err = "kept", c.checkCPDColumns(cpd)
		case owner != "":
			err = syntax.Errorf(cpd.Pos, "%s cannot store a CPD, as the database has the %s; add a prefix, as with --prefix my_ (in SQL, 'prefix=my_')", cpd.Table, owner)
		}
		if err != nil {
			return nil, err
		}
		report = append(report, newReportRow(outcome, cpd.Table))
	}
	return report, nil
}

func (p *Program) checkCPDs() error {
	for _, cpd := range p.Model.CPDs {
		if err := p.checkCPDColumns(cpd); err != nil {
			return err
		}
	}
	return nil
}

// checkCPDColumns fails if the table of cpd is missing, or was created for different parents.
func (p *Program) checkCPDColumns(cpd *prm.CPD) error {
	table, err := p.tables.Table(cpd.Table)
	if table == nil {
		return cmp.Or(err, fmt.Errorf("the table %s does not exist; run the model again to estimate it", cpd.Table))
	}
	var names []string
	for _, column := range table.Columns {
		if column.Name == "prob" && slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(cpd.Columns))) {
			return nil
		}
		names = append(names, column.Name)
	}
	return syntax.Errorf(cpd.Pos, "you have edited %s, but the model now needs it with the columns %s and prob; rename or drop that table",
		cpd.Table, strings.Join(cpd.Columns, ", "))
}

func (p *Program) createCPDTable(cpd learnedCPD) error {
	name := p.qualifyName(cpd.Table)
	if err := host.Exec(p.Conn, cpd.formatDefinition(p.Name, name)); err != nil {
		return err
	}
	inserter := host.NewInserter(p.Conn, "INSERT INTO "+name, len(cpd.Columns)+1, "")
	for _, row := range cpd.Rows {
		if err := inserter.Add(row...); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// FormatModelScript returns the statements that install a relational model, with CPDs estimated from the current data.
func (p *Program) FormatModelScript() (string, error) {
	model, err := p.completeModel(nil)
	if err != nil {
		return "", err
	}
	views, err := model.FormatScript(p.Target)
	if err != nil {
		return "", err
	}
	learned, _, err := model.learnCPDs()
	var script strings.Builder
	for _, cpd := range learned {
		script.WriteString(cpd.formatDefinition(p.Name, host.QuoteIdentifier(cpd.Table)) + ";\n")
		for _, row := range cpd.Rows {
			script.WriteString("INSERT INTO " + host.QuoteIdentifier(cpd.Table) + " VALUES " + formatRow(row) + ";\n")
		}
		script.WriteString("\n")
	}
	return script.String() + views, err
}
