package check

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

// Lineage describes how the rows of a table with a column prob depend on each other, and on those of other tables.
type Lineage struct {
	// If Program is set, the table shows its predicate Predicate. Origin names the program.
	Origin    string
	Program   *syntax.Program
	Predicate string
	// ReadsTable takes the marginal probabilities from the table, instead of recomputing them from Program.
	ReadsTable bool

	// Without a Program, rows that agree on the columns in Key are mutually exclusive.
	Key []string
	// Opaque is set if the other rows have an unknown dependence.
	Opaque *OpaqueDependence
}

// OpaqueDependence marks events whose joint distribution is unknown, so that a formula may read only one of them.
type OpaqueDependence struct {
	// Origins names the programs or models that the events derive from. Events with a common origin may be dependent.
	Origins []string
	// Reason completes the sentence "the rows of the table are dependent, because".
	Reason string
}

// importState is shared by the checker of a program and those of the programs that it imports.
type importState struct {
	tables map[string]*Table
	// importedPrograms has the checker of each origin. It is nil while that program is being checked.
	importedPrograms map[string]*checker
	keyedSources     []Source
}

// addSource makes source part of the definition of p. The view of an installed program becomes a rule that reads its
// underlying predicate, so that p keeps the dependence between its rows.
func (c *checker) addSource(p *Predicate, source Source) {
	lineage := c.loadLineage(source)
	if lineage != nil && lineage.Program != nil {
		if rule := c.buildImportRule(source, lineage); rule != nil {
			p.Rules = append(p.Rules, rule)
			return
		}
		lineage = &Lineage{Opaque: &OpaqueDependence{[]string{lineage.Origin}, "use reads the probabilities of " + lineage.Origin + " as arguments or counts"}}
	}
	if lineage != nil {
		source.Opaque, source.HasKey, source.IsKeyTrusted = lineage.Opaque, lineage.Key != nil, true
		for _, name := range lineage.Key {
			source.Key = append(source.Key, c.resolveColumn(source.Pos, source.Table, name))
		}
		if lineage.Key == nil { // The columns that p omits still distinguish the rows.
			source.Key = newDefaultSource(source.Pos, source.Table).Columns
		}
	}
	c.checkKey(source)
	p.Sources = append(p.Sources, source)
}

// loadLineage returns nil if the rows of source are independent, or if its KEY declares their dependence.
func (c *checker) loadLineage(source Source) *Lineage {
	if foldCase(source.Prob) != "prob" || source.HasKey || source.Table.LoadLineage == nil || c.err != nil {
		return nil
	}
	lineage, err := source.Table.LoadLineage()
	if err != nil {
		c.fail(source.Pos, "cannot read %s: %v", source.Table.Name, err)
	}
	return lineage
}

// checkKey requires one KEY for all readers of the same events.
func (c *checker) checkKey(source Source) {
	if !source.HasKey || source.IsKeyTrusted {
		return
	}
	for _, other := range c.keyedSources {
		isSameKey := slices.Equal(slices.Sorted(slices.Values(listColumnNames(other.Key))), slices.Sorted(slices.Values(listColumnNames(source.Key))))
		if other.Table == source.Table && other.Prob == source.Prob && other.Count == source.Count && source.Prob != "" && !isSameKey {
			c.fail(source.Pos, "the rows of %s have another KEY at %s; use the same columns in both", source.Table.Name, other.Pos)
		}
	}
	c.keyedSources = append(c.keyedSources, source)
}

// buildImportRule returns a rule that projects the predicate of lineage onto the columns of source. It returns nil if
// source reads the table in a way that no rule can.
func (c *checker) buildImportRule(source Source, lineage *Lineage) *Rule {
	view := newDefaultSource(source.Pos, source.Table)
	if source.Count != "" || slices.ContainsFunc(source.Columns, func(column Column) bool { return !slices.Contains(view.Columns, column) }) {
		return nil
	}
	toVariables := func(columns []Column) []syntax.Expr {
		variables := make([]syntax.Expr, len(columns))
		for i, column := range columns {
			variables[i] = syntax.Var{Pos: source.Pos, Name: "View_" + column.Name}
		}
		return variables
	}
	args := toVariables(view.Columns)
	newRule := func(head []syntax.Expr, target *Predicate) *Rule {
		return &Rule{Pos: source.Pos, Head: head, Positive: []Goal{{Goal: syntax.Goal{Pos: source.Pos, Args: args}, Target: target}}}
	}
	target := c.importPredicate(source.Pos, lineage, len(args))
	// A view has one row for each atom, which is what EXACT gives an assumption that reads it.
	exact := c.addPredicate(&Predicate{
		Name: lineage.Origin + "." + source.Table.Name + "/view", Pos: source.Pos, Columns: deriveColumnNames(listColumnNames(view.Columns)),
		Hidden: true, Aggregation: syntax.Exact, Rules: []*Rule{newRule(args, target)}, Origin: lineage.Origin,
	})
	if lineage.ReadsTable {
		exact.Marginals = &view
	}
	rule := newRule(toVariables(source.Columns), exact)
	rule.Text = "reads " + source.Table.Name + " of " + lineage.Origin
	return rule
}

// importPredicate adds the predicates and evidence of lineage.Program, once, and returns the predicate that lineage names.
func (c *checker) importPredicate(pos syntax.Pos, lineage *Lineage, arity int) *Predicate {
	imported, isStarted := c.importedPrograms[lineage.Origin]
	if isStarted && imported == nil {
		c.fail(pos, "the program %s reads its own views through another program; drop one of them", lineage.Origin)
		return nil
	}
	if !isStarted {
		c.importedPrograms[lineage.Origin] = nil
		imported = newChecker(c.catalog, c.importState)
		if err := imported.checkProgram(lineage.Program); err != nil {
			c.fail(pos, "cannot read a view of the program %s: %v", lineage.Origin, err)
			return nil
		}
		for _, p := range imported.program.Predicates {
			if p.Origin == "" {
				p.Name, p.Origin, p.Hidden = lineage.Origin+"."+p.Name, lineage.Origin, true
			}
		}
		c.importedPrograms[lineage.Origin] = imported
	}
	for _, p := range imported.program.Predicates {
		if !c.isImported[p] {
			c.isImported[p] = true
			c.addPredicate(p)
		}
	}
	for _, observation := range imported.program.Observations {
		if !slices.Contains(c.program.Observations, observation) {
			c.program.Observations = append(c.program.Observations, observation)
		}
	}
	target := imported.predicatesByName[foldCase(lineage.Predicate)]
	if target == nil || len(target.Columns) != arity {
		c.fail(pos, "the program %s no longer defines %s; run it again", lineage.Origin, lineage.Predicate)
	}
	return target
}

// markInlinedImports sets InlinesImport. The predicates must be in topological order.
func (c *checker) markInlinedImports(*syntax.Program) {
	for _, p := range c.program.Predicates {
		readsInlined := slices.ContainsFunc(listDependencies(p), func(edge dependency) bool { return edge.goal.Target.InlinesImport })
		p.InlinesImport = p.Marginals == nil && (p.Origin != "" || readsInlined)
	}
}

func formatColumnList(columns []Column) string { return strings.Join(listColumnNames(columns), ", ") }
