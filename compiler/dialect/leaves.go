package dialect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func (p *printer) printScan(n *plan.Node, scan plan.Scan) selection {
	// Columns are qualified: SQLite reads an unqualified quoted name as a string if the column is dropped.
	table := p.Quote(scan.Table.Name)
	s := selection{from: []string{table}}
	if p.schema != "" {
		s.from[0] = p.Quote(p.schema) + "." + table
		if scan.Table.Eponymous {
			s.from[0] += "(" + p.literal(value.Text(p.schema)) + ")"
		}
	}
	row := p.literal(value.Text(scan.Table.Name + "("))
	for i, column := range scan.Columns {
		cell := table + "." + p.Quote(column.Name)
		if i > 0 {
			row += " || ', '"
		}
		row += " || " + fmt.Sprintf(p.text, cell)
		if optional := slices.Contains(scan.Optional, column); optional && !p.isStaticallyTyped {
			cell = "coalesce(" + cell + ", x'')"
		} else if !optional && !column.NotNull {
			s.where = append(s.where, cell+" IS NOT NULL")
		}
		if scan.Table.Collated && !p.isStaticallyTyped {
			cell += " COLLATE BINARY"
		}
		s.addColumn(cell, p.Quote(n.Columns[i].Name))
	}
	if n.HasMultiplicity {
		s.where = append(s.where, table+"."+p.Quote(scan.Count)+" <> "+p.castToReal("0"))
	}
	s.addWeightColumns(n.Traits,
		p.formatNumberColumn(scan.Table, scan.Prob, "1.0", row, "a probability, from 0 to 1"), "",
		p.formatNumberColumn(scan.Table, scan.Count, "1e308", row, "a count, 0 or more"))
	return s
}

// formatNumberColumn reads the column name, which must be a number or numeric text from 0 to upperBound.
func (p *printer) formatNumberColumn(table *check.Table, name, upperBound, row, expected string) string {
	cell := p.Quote(table.Name) + "." + p.Quote(name)
	tested, bound := cell, p.float // in SQLite, a cast applies its affinity to the comparison
	if p.isStaticallyTyped {
		tested, bound = p.castToReal(cell), "%s"
	} else if slices.ContainsFunc(table.Columns, func(c check.Column) bool { return c.Name == name && c.Affinity == check.NumberAffinity }) {
		bound = "%s"
	}
	formatBetween := func(low, high string) string {
		return fmt.Sprintf("WHEN %s BETWEEN "+bound+" AND "+bound, tested, low, high)
	}
	lines := []string{"CASE " + formatBetween("0.0", upperBound) + " THEN " + p.castToReal(cell)}
	if upperBound == "1.0" {
		lines = append(lines, formatBetween("1.0", maxProbability)+" THEN 1.0")
	}
	message := fmt.Sprintf("%s || %s || %s || %s",
		row, p.literal(value.Text("): "+name+" is ")), fmt.Sprintf(p.text, cell), p.literal(value.Text("; it must be "+expected)))
	return strings.Join(append(lines, "ELSE "+p.formatFailure(message)+" END"), newline+"    ")
}

func (p *printer) printFacts(n *plan.Node, facts plan.Facts) selection {
	rows := make([]string, len(facts))
	for i, fact := range facts {
		cells := make([]string, 0, len(fact.Args)+1)
		for _, arg := range fact.Args {
			cells = append(cells, p.literal(arg))
		}
		if !n.Certain || len(cells) == 0 {
			cells = append(cells, p.literal(value.Real(fact.Prob)))
		}
		rows[i] = "(" + strings.Join(cells, ", ") + ")"
	}
	s := selection{from: []string{"(VALUES " + formatList(rows, ",", "") + ")"}}
	for i, column := range n.Columns {
		s.addColumn(p.values+strconv.Itoa(i+1), p.Quote(column.Name))
	}
	s.addWeightColumns(n.Traits, p.values+strconv.Itoa(len(n.Columns)+1), "", "")
	return s
}

// ExternalScanWidths are the column counts of the table-valued functions probrel_rows_1, probrel_rows_2, ..., which
// read rows from Go.
// A function's columns are fixed, and the cost of a row grows with their count.
var ExternalScanWidths = []int{1, 2, 3, 4, 6, 8, 16, 128}

// CountColumns is the number of columns that Rows gives for a node.
func CountColumns(n *plan.Node) int {
	width := len(n.Columns)
	for _, present := range []bool{!n.Certain, n.LogSpace, n.HasMultiplicity} {
		if present {
			width++
		}
	}
	return width
}

// printExternalScan reads rows that have the column layout of Rows.
func (p *printer) printExternalScan(n *plan.Node, id plan.ExternalScan) selection {
	size, _ := slices.BinarySearch(ExternalScanWidths, CountColumns(n))
	s := selection{from: []string{fmt.Sprintf("probrel_rows_%d(%s)", ExternalScanWidths[size], p.bindParameter(value.Int(int64(id))))}}
	nextColumn := func() string { return "c" + strconv.Itoa(len(s.columns)+1) }
	for _, column := range n.Columns {
		s.addColumn(nextColumn(), p.Quote(column.Name))
	}
	for _, only := range []plan.Traits{{Certain: n.Certain}, {Certain: true, LogSpace: n.LogSpace}, {Certain: true, HasMultiplicity: n.HasMultiplicity}} {
		s.addWeightColumns(only, nextColumn(), nextColumn(), nextColumn())
	}
	return s
}
