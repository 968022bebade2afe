package compiler

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ProgramTable is the column list of CREATE TABLE probrel_program. A virtual table compiles its predicate
// from source, so no SQL stored in a database is executed. stamp is a version token that changes on every installation.
const ProgramTable = ` (
  name        TEXT NOT NULL PRIMARY KEY,
  stamp       INTEGER NOT NULL DEFAULT (random()),
  rewrite     INTEGER NOT NULL,
  approximate REAL NOT NULL,
  source      TEXT NOT NULL
)`

// ProgramColumns are the columns of probrel_program that Row fills.
const ProgramColumns = "(name, rewrite, approximate, source)"

// BuildRow returns the program's row of probrel_program.
func (p *Program) BuildRow(target Target) []value.Value {
	source := *p.Source
	source.Queries = nil
	text := pdl.Print(&source)
	if source.Model != nil {
		text = prm.Store(source.Model)
	}
	return []value.Value{value.Text(target.Name), value.Bool(!target.DisableRewrite), value.Real(target.Approximate), value.Text(text)}
}

// FormatScript returns the statements that install the program.
func (p *Program) FormatScript(target Target) (string, error) {
	objects, err := p.BuildObjects(target)
	if err != nil {
		return "", err
	}
	var statements []string
	if slices.ContainsFunc(objects, func(o Object) bool { return o.Virtual != "" }) {
		var cells []string
		for _, cell := range p.BuildRow(target) {
			cells = append(cells, host.FormatLiteral(cell))
		}
		statements = append(statements, "CREATE TABLE IF NOT EXISTS probrel_program"+ProgramTable+";\n",
			"INSERT OR REPLACE INTO probrel_program "+ProgramColumns+"\nVALUES ("+strings.Join(cells, ", ")+");\n")
	}
	for _, object := range objects {
		statements = append(statements, p.describeStrategy(target, object)+p.describeVirtualTable(target, object)+object.Create(target.Dialect.Quote(object.Name))+";\n")
	}
	return strings.Join(statements, "\n"), nil
}

// describeVirtualTable returns a SQL comment with the reason for a virtual table and, if it is short enough, the
// equivalent query.
func (p *Program) describeVirtualTable(target Target, object Object) string {
	if object.Virtual == "" {
		return ""
	}
	text := object.Name + " is a virtual table, because " + object.Virtual + "."
	if root := p.Plan(object.Predicate); plan.CountExpandedNodes(root) <= plan.MaxStatementNodes && !plan.ContainsNode(root, hasManyFacts) {
		if selection, err := target.Dialect.PrintView(root, object.Predicate.Columns); err == nil {
			text += " It stands for:\n" + selection
		}
	}
	return formatComment(text)
}
