package prm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

func (r *resolver) newCPD(pos syntax.Pos, stem string) *CPD {
	name := Predicate(r.reserveName(pos, stem+"_cpd"))
	cpd := &CPD{Pos: pos, Table: r.prefix + string(name), Counted: name + " counted", Rows: name + " rows", Values: name + " values"}
	r.CPDs = append(r.CPDs, cpd)
	return cpd
}

func (c *CPD) addParent(parent *Parent) {
	if slices.ContainsFunc(c.Parents, func(other *Parent) bool { return other.Text == parent.Text }) {
		raiseError(parent.Pos, "%s is a parent twice; drop one", parent.Text)
	}
	if len(c.Parents) == maxParents {
		raiseError(parent.Pos, "over the limit of %d parents; drop some", maxParents)
	}
	c.Parents = append(c.Parents, parent)
}

// nameColumns gives each parent its short column name, or its long one if the short one is ambiguous.
func (c *CPD) nameColumns() {
	reserved := slices.Concat(c.Columns, []string{"value", "prob"})
	for _, parent := range c.Parents {
		name := parent.names[0]
		if slices.Contains(reserved, name) || slices.ContainsFunc(c.Parents, func(p *Parent) bool { return p != parent && p.names[0] == name }) {
			name = parent.names[1]
		}
		for slices.Contains(reserved, name) || slices.Contains(c.Columns, name) {
			name = "parent_" + name
		}
		c.Columns = append(c.Columns, name)
	}
	c.Columns = append(c.Columns, "value")
}

// family contains the rule bodies from which a CPD is counted, excluding its parents. Both bind Value and the variables
// in conditions.
type family struct {
	conditions []string
	// observed also binds Id. It has a row for each case to count.
	observed string
	// values has a row for each combination to smooth, or is "".
	values string
}

func numberVariables(stem string, count int) []string {
	variables := make([]string, count)
	for i := range variables {
		variables[i] = stem + strconv.Itoa(i+1)
	}
	return variables
}

// appendObservedGoals appends to body the goals that bind variables to the observed values of parents in the row id.
func appendObservedGoals(body, id string, parents []*Parent, variables []string) string {
	for i, parent := range parents {
		body += " & " + formatAtom(parent.Observed, id, variables[i])
	}
	return body
}

func (c *CPD) getCountPredicate() Predicate { return c.Counted + " cases" }

func (r *resolver) writeCountRules(cpd *CPD, source family) {
	parents := numberVariables("P", len(cpd.Parents))
	conditions := slices.Concat(source.conditions, parents)
	r.write("%s SUM%s :- %s;", cpd.getCountPredicate(), formatArgsWithValue(conditions), appendObservedGoals(source.observed, "Id", cpd.Parents, parents))
	r.writeNormalizationRules(cpd, conditions, source.values)
}

func formatArgsWithValue(conditions []string) string {
	return formatTuple(append(slices.Clip(conditions), "Value")...)
}

// writeNormalizationRules writes the rules that add 1 to every count and normalize, and those that read and normalize
// the stored table.
func (r *resolver) writeNormalizationRules(cpd *CPD, conditions []string, values string) {
	args, stored := formatArgsWithValue(conditions), cpd.Rows+" stored"
	if values != "" {
		goals := []string{values}
		for i, parent := range cpd.Parents {
			goals = append(goals, formatAtom(parent.States, conditions[len(conditions)-len(cpd.Parents)+i]))
		}
		r.write("%s SUM%s :- %s;", cpd.getCountPredicate(), args, strings.Join(goals, " & "))
	}
	cpd.nameColumns()
	r.tables.declareCPDTable(cpd)
	r.addUse(syntax.Use{Predicate: string(stored), Table: cpd.Table, Columns: cpd.Columns, Prob: "prob"})
	r.useTable(cpd.Values, cpd.Table, "value")
	const normalise = "%s SUM%s :- %s%[2]s | %[4]s;"
	r.write(normalise, cpd.Counted, args, cpd.getCountPredicate(), formatTuple(conditions...))
	r.write(normalise, cpd.Rows, args, stored, formatTuple(conditions...))
}
