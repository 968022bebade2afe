// Package prm compiles a probabilistic relational model to rules over a database's tables. The rules follow slots, bin,
// count and normalize. The predicates that need the unrolled network are external, and the fields of Model document
// them.
package prm

import (
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Predicate is the name of a generated predicate. Its String method returns PDatalog syntax.
type Predicate string

func (p Predicate) String() string { return pdl.PrintAtom(string(p), nil) }

// None is the state of a parent whose slot reaches no row.
var None = value.Text("(none)")

// LinkBins is the number of bins for the strengths of a support.
const LinkBins = 4

// Model is a model whose names are resolved.
type Model struct {
	Attributes []*Attribute
	Existences []*Existence
	CPDs       []*CPD
	// Joint (Approximate) is external: the probability of all observed cells.
	Joint Predicate

	// Text is the source of the rules, and Program their syntax tree with the external predicates.
	Text    string
	Program *syntax.Program
	// Views maps each visible predicate to the position of its statement.
	Views map[Predicate]syntax.Pos

	tables *schemaCatalog
}

// Entity is a table whose rows have attributes.
type Entity struct {
	Name, ID string
	Rows     Predicate // (Id)
	table    *check.Table
}

// Attribute is a column, each of whose cells is a variable.
type Attribute struct {
	Name   string // table.column
	Entity *Entity
	Column string
	// HasStatement is false for a column that occurs only as a parent.
	HasStatement bool
	// IsForeignKey is true if the column's values identify rows of another table.
	IsForeignKey bool
	// BinCount is 0 unless Binned is set. IsRaw makes every numeric aggregate read the numbers instead of the bins.
	Binned, IsRaw bool
	BinCount      int
	// Numbers (Number, Id) contains the observed cells of a binned column before binning.
	Numbers Predicate
	// Search is nil unless the parents include *.
	Search *Search
	// Cells (Id, Value) contains the observed cells. For a reference, Value is the id of a row of By's entity.
	Cells Predicate
	// Posterior (Id, Value, Approximate) is external.
	Posterior Predicate
	CPD       *CPD
	// Out is the CPD of the [out] nodes. It is nil unless the attribute depends on itself, directly or indirectly.
	Out     *CPD
	Support *Support
	// By marks an uncertain reference. The CPD is then over By's values.
	By *Attribute

	pos       syntax.Pos
	statement string // without the semicolon
	bins      binStatement
	values    Predicate // (Value), distinct
}

// CPDs returns every CPD over the values of a.
func (a *Attribute) CPDs() []*CPD {
	cpds := []*CPD{a.CPD}
	if a.Out != nil {
		cpds = append(cpds, a.Out)
	}
	if a.Support != nil {
		cpds = append(cpds, a.Support.CPD)
	}
	return cpds
}

// Aggregate is a function of the cells that a slot chain reaches.
type Aggregate string

// The aggregates.
const (
	Mode   Aggregate = "mode"
	Median Aggregate = "median"
	Min    Aggregate = "min"
	Max    Aggregate = "max"
	Mean   Aggregate = "mean"
	Sum    Aggregate = "sum"
	Count  Aggregate = "count"
	Any    Aggregate = "any"
)

var aggregates = []Aggregate{Mode, Median, Min, Max, Mean, Sum, Count, Any}

const aggregateNames = "mode, median, min, max, mean, sum, count, any"

// Comparison is the test that Count and Any apply to each cell. Operator is "" if there is none.
type Comparison struct {
	Operator string
	Operand  value.Value
}

// IsOrdering reports whether the operator is one of <, <=, > and >=.
func (c Comparison) IsOrdering() bool { return strings.ContainsAny(c.Operator, "<>") }

// Parent is a value that each row of an entity takes from the cells that a chain of slots reaches.
type Parent struct {
	Pos      syntax.Pos
	Text     string
	From     *Entity
	Segments []Segment
	// Target is nil if the parent counts rows.
	Target     *Attribute
	Aggregate  Aggregate
	Comparison Comparison
	// Boundaries, if any, bin the aggregate.
	Boundaries []value.Value
	// Observed (Id, Value) is external: the rows for which every cell that the parent reads is observed.
	Observed Predicate
	// States (Value) is external: the values that the CPD must list.
	States Predicate

	// names are the candidate names for the parent's column in a CPD, shortest first.
	names []string
	slots string
	end   int // the offset after the parent's text
}

// ReadsNumbers reports whether p aggregates the numbers of a binned column instead of its bins.
func (p *Parent) ReadsNumbers() bool {
	if p.Target == nil || !p.Target.Binned {
		return false
	}
	return p.Aggregate == Sum || p.Comparison.IsOrdering() || p.Target.IsRaw && (p.IsComputed() || p.Aggregate == Any || p.Boundaries != nil)
}

// IsComputed reports whether the values of p are an unbounded set of numbers, unless it has boundaries.
func (p *Parent) IsComputed() bool {
	return p.Aggregate == Mean || p.Aggregate == Sum || p.Aggregate == Count
}

// Segment is a part of a slot chain. Each segment except the last ends at an uncertain reference.
type Segment struct {
	Steps []SlotStep
	To    *Entity
	Key   *Attribute
}

// SlotStep follows a foreign key from the rows of From to those of To.
type SlotStep struct {
	// Pairs is (From, To), or (To, From) if Inverse is set.
	Pairs    Predicate
	Inverse  bool
	From, To *Entity
}

// CPD is a table of conditional probabilities that the user may edit.
type CPD struct {
	Pos   syntax.Pos
	Table string
	// Columns come before prob: a support's three, one for each parent, and value.
	Columns []string
	Parents []*Parent
	// Counted is the estimate from the data, and Rows the normalized content of the table. Both have Columns.
	Counted, Rows Predicate
	// Child is the attribute whose values it gives, or nil for an Existence.
	Child *Attribute
	// Support is nil unless the first three columns are via, neighbour and bin.
	Support *Support
	// Values (Value) contains the distinct values in the table.
	Values Predicate
}

// Support makes an attribute depend on its neighbours'.
type Support struct {
	Table     string
	Neighbour *Attribute
	// InvalidStrengths (Value), unless "", contains the strengths that are negative or not numbers.
	InvalidStrengths Predicate
	// Via names the slot that refers to the neighbour: in B_x, then in B_y.
	Via [2]string
	// Fractions (Id, Via, Neighbour, Bin) sum to 1 for each row and Via.
	Fractions Predicate
	// LinkCounts (Id, Via, Neighbour, Bin) is the number of such links.
	LinkCounts Predicate
	// CPD has the columns via, neighbour and bin.
	CPD *CPD

	link *link
}

// Existence has a Boolean variable for every pair of rows, which is true if they are linked.
type Existence struct {
	Name  string
	Links Predicate // (From, To), distinct
	Sides [2]*Side
	// CPD has the parents of the first side, then those of the second, and the values 0 and 1.
	CPD *CPD
	// Probabilities (Group, Group) is external: the probability of a link between two combinations of the sides'
	// parents.
	Probabilities Predicate

	link *link
}

// Side is one end of an Existence.
type Side struct {
	Entity  *Entity
	Parents []*Parent
	// Beliefs (Id, Group, Uncertainty) is external. Uncertainty is 0 for an observed row, 1 for an exact posterior, and
	// otherwise 2.
	Beliefs Predicate
}
