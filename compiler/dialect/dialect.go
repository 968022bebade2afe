// Package dialect prints a plan as SQL: a flat chain of common table expressions, one for each node.
package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Dialect is a SQL dialect.
type Dialect struct {
	Name string
	// hasExtension is set if the SQL may call probrel's functions.
	hasExtension bool
	*sqlSyntax
}

// The dialects.
var (
	SQLite   = Dialect{Name: "sqlite", hasExtension: true, sqlSyntax: sqliteSyntax}
	Portable = Dialect{Name: "portable", sqlSyntax: sqliteSyntax}
	Spark    = Dialect{Name: "spark", sqlSyntax: sparkSyntax}
)

// Lookup returns the dialect of that name.
func Lookup(name string) (Dialect, error) {
	var names []string
	for _, d := range []Dialect{SQLite, Portable, Spark} {
		if strings.EqualFold(d.Name, name) {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return Dialect{}, fmt.Errorf("there is no dialect %q; choose from %s", name, strings.Join(names, ", "))
}

// Query is a SELECT statement with its bound parameters.
type Query struct {
	SQL  string
	Args []value.Value
}

// PrintView returns the SELECT of a predicate's view: the named columns, then prob and log_prob.
// It names no schema, so it reads the tables of the database that it is stored in.
func (d Dialect) PrintView(root *plan.Node, columns []string) (string, error) {
	p := newPrinter(d, root)
	rows := p.getSource(root)
	s := selection{from: []string{rows.name}}
	for i, column := range columns {
		s.addColumn(p.Quote(rows.Columns[i].Name), p.Quote(column))
	}
	s.addColumn(formatRoundedScore(rows.Traits, rows.formatProb()), "prob")
	if rows.Signed {
		s.addColumn(fmt.Sprintf("CASE WHEN %s >= 0 THEN %s END", rows.formatProb(), rows.formatLog()), "log_prob")
	} else {
		s.addColumn(rows.formatLog(), "log_prob")
	}
	return p.formatStatement(s), p.err
}

// PrintRowsQuery returns a query over the tables of the attached database schema. Its columns are those of root, then the
// weight unless root is Certain, the logarithm of its magnitude if LogSpace, and the multiplicity if HasMultiplicity.
func (d Dialect) PrintRowsQuery(root *plan.Node, schema string) (Query, error) {
	p := newPrinter(d, root)
	p.schema, p.usesParameters = schema, !d.isStaticallyTyped
	rows := p.getSource(root)
	return Query{p.formatStatement(selection{columns: []string{"*"}, from: []string{rows.name}}), p.args}, p.err
}

type printer struct {
	Dialect
	schema         string
	usesParameters bool // keys become parameters, so that the statement is prepared once
	args           []value.Value

	names        map[*plan.Node]string
	barriers     map[*plan.Node]bool
	isTaken      map[string]bool
	kinds        map[*plan.Node][]check.Affinity
	commonTables []string
	err          error
}

func newPrinter(d Dialect, root *plan.Node) *printer {
	p := &printer{Dialect: d, names: map[*plan.Node]string{}, kinds: map[*plan.Node][]check.Affinity{}, barriers: plan.FindBarriers(root), isTaken: map[string]bool{}}
	plan.Walk(root, func(n *plan.Node) {
		if scan, ok := n.Op.(plan.Scan); ok {
			p.isTaken[strings.ToLower(scan.Table.Name)] = true // a common table expression of this name would shadow the table
		}
	})
	if !d.isStaticallyTyped {
		for _, barrier := range p.findTypeCheckBarriers(root) {
			p.barriers[barrier] = true
		}
	}
	return p
}

func (p *printer) formatStatement(last selection) string {
	return strings.ReplaceAll("WITH\n"+strings.Join(p.commonTables, ",\n")+"\n"+last.String(), newline, "\n")
}

// getSource returns the FROM item for n, and prints its common table expression on first use.
func (p *printer) getSource(n *plan.Node) source {
	if p.names[n] == "" {
		if p.isStaticallyTyped {
			p.inferColumnKinds(n)
		}
		body := p.printNode(n)
		p.names[n] = p.addCommonTable(n.Name, body, p.getMaterializationHint(n))
	}
	return source{Node: n, name: p.names[n], printer: p}
}

func (p *printer) getMaterializationHint(n *plan.Node) string {
	if p.isStaticallyTyped {
		return ""
	}
	if _, isScan := n.Op.(plan.Scan); isScan {
		return "NOT MATERIALIZED " // otherwise a table that is read twice is copied without its indexes
	}
	if p.barriers[n] {
		return "MATERIALIZED "
	}
	return ""
}

func (p *printer) addCommonTable(name, body, hint string) string {
	name = p.Quote(reserveName(name, p.isTaken))
	p.commonTables = append(p.commonTables, fmt.Sprintf("  %s AS %s(\n    %s)", name, hint, strings.ReplaceAll(body, newline, newline+"    ")))
	return name
}

func reserveName(name string, isTaken map[string]bool) string {
	candidate := name
	for n := 2; isTaken[strings.ToLower(candidate)]; n++ {
		candidate = name + "_" + strconv.Itoa(n)
	}
	isTaken[strings.ToLower(candidate)] = true
	return candidate
}

func (p *printer) printNode(n *plan.Node) string {
	switch op := n.Op.(type) {
	case plan.Scan:
		return p.printScan(n, op).String()
	case plan.Facts:
		return p.printFacts(n, op).String()
	case plan.ExternalScan:
		if p.isStaticallyTyped {
			return "SELECT * FROM " + FormatStepViewName(op)
		}
		return p.printExternalScan(n, op).String()
	case plan.Join:
		return p.printJoin(n, op).String()
	case plan.Union:
		return p.printUnion(n)
	case plan.Aggregate:
		return p.printAggregate(n, op).String()
	case plan.Normalise:
		return p.printNormalise(n, op).String()
	case plan.Exp:
		return p.printExp(n).String()
	case plan.Rank:
		return p.printRank(n, op).String()
	case plan.WeightToColumn:
		return p.printWeightToColumn(n, op).String()
	case plan.Filter:
		return p.printFilter(n, op).String()
	}
	p.err = fmt.Errorf("%s needs the exact solver, which plain SQL does not have", n.Name)
	return ""
}

// formatFailure returns an expression that raises an error. message is a SQL expression.
func (p *printer) formatFailure(message string) string {
	if p.hasExtension {
		return "probrel_fail(" + message + ")"
	}
	return fmt.Sprintf(p.raise, message)
}

func (p *printer) formatFailuref(format string, args ...any) string {
	return p.formatFailure(p.formatText(fmt.Sprintf(format, args...)))
}

func (p *printer) formatText(text string) string { return p.literal(value.Text(text)) }
