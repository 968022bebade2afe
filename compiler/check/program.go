// Package check resolves a program's names, and reports every error that is detectable without running it.
package check

import "github.com/probrel/probrel/compiler/syntax"

// Program is a program that passed the checks.
type Program struct {
	// Predicates are in topological order: dependencies first, except within cycles.
	Predicates   []*Predicate
	Observations []Observation
	Queries      []Query
}

// Predicate is the union of its facts, tables and rules.
type Predicate struct {
	Name    string
	Pos     syntax.Pos
	Columns []string // the view's columns, without prob and log_prob
	// Hidden predicates get no view. They are tables read by name, and predicates that the compiler generates.
	Hidden  bool
	Facts   []syntax.Fact
	Sources []Source
	Rules   []*Rule
	// External, if set, replaces Facts, Sources and Rules.
	External *syntax.External
	// Aggregation is shared by all heads. Disjoint is normalized to Sum.
	Aggregation syntax.Assumption
	// Estimation is shared by all heads, or None. Key has the indexes of its key arguments.
	Estimation syntax.Assumption
	Key        []int
	// Origin names the installed program that the predicate is imported from, or is "".
	Origin string
	// Marginals, if set, is a table with the predicate's exact probabilities.
	Marginals *Source
	// InlinesImport is set if the predicate's plan contains rules of another program, which may be replaced later.
	InlinesImport bool
	// Cycle lists the predicates that are recursive with this one, itself included, or is nil.
	Cycle []*Predicate
}

// Source is a table read as a predicate.
type Source struct {
	Pos     syntax.Pos
	Table   *Table
	Columns []Column // one for each argument
	Prob    string   // a column, or ""
	Count   string   // a column, or ""
	// If HasKey is set, rows that agree on Key are mutually exclusive. Otherwise Key identifies the rows of an Opaque source.
	HasKey bool
	Key    []Column
	// IsKeyTrusted is set if the catalog supplied the key, so that its totals need no check.
	IsKeyTrusted bool
	Opaque       *OpaqueDependence
}

// Rule is a rule whose variables are all bound. Each "_" has a name of its own, which starts with "_".
type Rule struct {
	Pos      syntax.Pos
	Text     string        // as PDatalog
	Weight   syntax.Expr   // a Const, a Var, or nil
	Head     []syntax.Expr // each a Var or a Const
	Positive []Goal        // those with a DEFAULT come last
	// Bindings assign variables. Each reads only variables of Positive and of earlier bindings.
	Bindings []Binding
	Tests    []syntax.Expr
	// Negative goals may also contain anonymous variables, which are existentially quantified inside the negation.
	Negative []Goal
	Choice   *syntax.Choice
}

// Goal is a subgoal with its predicate resolved. A Disjoint aggregation is normalized to Sum.
type Goal struct {
	syntax.Goal
	Target *Predicate
}

// Binding is V = expr for a variable that no subgoal binds.
type Binding struct {
	Variable string
	Expr     syntax.Expr
}

// Observation asserts that Target has the truth value Truth for every row of Rows.
type Observation struct {
	Pos    syntax.Pos
	Target *Predicate
	Truth  bool
	// Rows is hidden and has the arity of Target. A row with a probability below 1 is a runtime error.
	Rows *Predicate
}

// Query requests the atoms of Target that match Args. A conjunction has a hidden Target.
type Query struct {
	Pos    syntax.Pos
	Target *Predicate
	Args   []syntax.Expr // each a Var or a Const
}

// Catalog describes the database that a program will run in.
type Catalog interface {
	// Table finds a table or view, ignoring case. It returns nil if there is none.
	Table(name string) (*Table, error)
	// Names lists all tables and views, for suggestions in errors.
	Names() ([]string, error)
}

// Table is a table or view.
type Table struct {
	Name    string
	Columns []Column
	// Virtual tables break ALTER TABLE without their extension if a stored view names them.
	Virtual bool
	// Eponymous tables have no schema row, and take the schema name as an argument.
	Eponymous bool
	// Keys lists the column sets that have a unique constraint.
	Keys [][]string
	View bool
	// Collated is set if some column may have a collation other than BINARY.
	Collated bool
	// Primary is the declared primary key.
	Primary     []string
	Rowid       bool
	ForeignKeys []ForeignKey // single-column keys only
	// LoadLineage, if set, returns how the rows depend on each other, or nil if they are independent.
	LoadLineage func() (*Lineage, error)
}

// ForeignKey is a reference from Column to the column To of Table, or to its primary key if To is "".
type ForeignKey struct{ Column, Table, To string }

// Column is a column of a table.
type Column struct {
	Name     string
	Affinity Affinity
	// IsWeaklyTyped is set for a declared type such as DATE, which has numeric affinity but often stores text.
	IsWeaklyTyped bool
	NotNull       bool
	Indexed       bool // it is the rowid, or the first column of an index
}

// Affinity is the storage class that SQLite converts a column's values to.
type Affinity uint8

// The affinities that differ in comparisons.
const (
	AnyAffinity Affinity = iota
	TextAffinity
	NumberAffinity
)
