package dialect

import (
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tolerance"
)

// newline is a placeholder for a line break until the statement is complete, so that indentation does not change string
// literals.
// No name or literal contains this byte.
const newline = "\x00"

const lineWidth = 100

// selection is a SELECT statement.
type selection struct {
	columns, from, where, groupBy []string
	having                        string
}

func (s *selection) addColumn(expression, name string) {
	if table, ok := strings.CutSuffix(expression, "."+name); expression != name && (!ok || !bareIdentifier.MatchString(table)) {
		expression += " AS " + name
	}
	s.columns = append(s.columns, expression)
}

func (s selection) String() string {
	lines := []string{"SELECT " + formatList(s.columns, ",", "")}
	if len(s.columns) == 0 {
		lines[0] = "SELECT 1 AS is_true"
	}
	for _, clause := range [][2]string{
		{"FROM ", strings.Join(s.from, newline)},
		{"WHERE ", formatList(s.where, "", "AND ")},
		{"GROUP BY ", formatList(s.groupBy, ",", "")},
		{"HAVING ", s.having},
	} {
		if clause[1] != "" {
			lines = append(lines, clause[0]+clause[1])
		}
	}
	return strings.Join(lines, newline)
}

// formatList joins items on one line if they fit in lineWidth, and otherwise puts each on its own line.
func formatList(items []string, after, before string) string {
	if line := strings.Join(items, after+" "+before); len(line) <= lineWidth {
		return line
	}
	return strings.Join(items, after+newline+"  "+before)
}

// maxParameters is below SQLite's limit of 32,766.
const maxParameters = 30000

func (p *printer) bindParameter(v value.Value) string {
	if !p.usesParameters || len(p.args) >= maxParameters {
		return p.literal(v)
	}
	p.args = append(p.args, v)
	return "?" + strconv.Itoa(len(p.args))
}

// source is a plan node as an item of a FROM clause.
type source struct {
	*plan.Node
	*printer
	name string
	// qualifier is the prefix of each column in a join.
	qualifier string
}

func (s source) formatColumn(i int) string { return s.qualifier + s.Quote(s.Columns[i].Name) }

func (s source) formatColumns(indexes []int) []string {
	columns := make([]string, len(indexes))
	for i, position := range indexes {
		columns[i] = s.formatColumn(position)
	}
	return columns
}

// selectArguments returns a selection of all the source's argument columns.
func (s source) selectArguments() selection {
	return selection{columns: s.formatColumns(plan.MakeSequence(len(s.Columns))), from: []string{s.name}}
}

func (s source) formatProb() string {
	if s.Certain {
		return s.one
	}
	return s.qualifier + "prob"
}

// formatLog returns the logarithm of the weight's magnitude, which is NULL for 0.
func (s source) formatLog() string {
	switch {
	case s.Certain:
		return s.zero
	case s.LogSpace:
		return s.qualifier + "log_prob"
	}
	return formatLogOfWeight(s.formatProb(), s.Signed)
}

func formatLogOfWeight(weight string, signed bool) string {
	if signed {
		return "ln(abs(" + weight + "))"
	}
	return "ln(" + weight + ")"
}

func (s source) formatMultiplicity() string {
	if s.HasMultiplicity {
		return s.qualifier + "copies"
	}
	return s.one
}

// addWeightColumns adds the weight columns that rows with traits have.
func (s *selection) addWeightColumns(traits plan.Traits, prob, log, copies string) {
	if !traits.Certain {
		s.addColumn(prob, "prob")
	}
	if traits.LogSpace {
		s.addColumn(log, "log_prob")
	}
	if traits.HasMultiplicity {
		s.addColumn(copies, "copies")
	}
}

// formatRoundedScore rounds a score to 1 if it is within the rounding tolerance of 1.
func formatRoundedScore(traits plan.Traits, prob string) string {
	if !traits.Score {
		return prob
	}
	return "CASE WHEN abs(" + prob + " - 1) <= " + formatNumber(tolerance.Rounding) + " THEN 1.0 ELSE " + prob + " END"
}
