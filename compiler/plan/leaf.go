package plan

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
)

// Scan reads a table.
type Scan struct {
	check.Source
	// In an Optional column, NULL becomes the empty blob. In any other column, it excludes the row.
	Optional []check.Column
}

// Facts are the facts of one predicate.
type Facts []syntax.Fact

// ExternalScan is the id of a source of rows that the executor exposes to SQL during a query.
type ExternalScan int64

// NewScan returns the rows of a table.
func NewScan(name string, scan Scan) *Node {
	columns := make([]Column, len(scan.Columns))
	var required []string
	for i, column := range scan.Columns {
		columns[i].Name = column.Name
		if !slices.Contains(scan.Optional, column) {
			columns[i].Affinity, required = column.Affinity, append(required, column.Name)
		}
	}
	uncertain, unique := scan.Prob != "", false
	for _, key := range scan.Table.Keys {
		unique = unique || scan.Count == "" && IsSubset(key, required)
	}
	return &Node{
		Name: name, Op: scan, Columns: assignColumnNames(columns),
		Certain: !uncertain, Unique: unique, Zero: uncertain, HasMultiplicity: scan.Count != "",
	}
}

// NewFacts returns the facts as rows. With none, it is the empty relation.
func NewFacts(name string, columns []string, facts []syntax.Fact) *Node {
	node := NewLeaf(name, columns, Facts(facts), Traits{Certain: true, Unique: len(facts) < 2})
	for _, fact := range facts {
		node.Certain = node.Certain && fact.Prob == 1
		node.Zero = node.Zero || fact.Prob == 0
	}
	return node
}

// NewLeaf returns a node without inputs, whose columns have the given names.
func NewLeaf(name string, names []string, op Op, traits Traits) *Node {
	columns := make([]Column, len(names))
	for i, column := range names {
		columns[i].Name = column
	}
	return &Node{Name: name, Op: op, Columns: assignColumnNames(columns), Traits: traits}
}

// AsExternalScan returns a leaf with n's columns and traits that reads the source id.
func (n *Node) AsExternalScan(id ExternalScan) *Node {
	return NewLeaf(n.Name, n.ColumnNames(), id, n.Traits)
}

// ColumnNames lists the names of n's columns.
func (n *Node) ColumnNames() []string {
	names := make([]string, len(n.Columns))
	for i, column := range n.Columns {
		names[i] = column.Name
	}
	return names
}
