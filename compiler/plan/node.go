// Package plan defines the relational plan, a directed acyclic graph of operators over bags of weighted rows, and its
// optimizer. Package dialect prints a plan as SQL, and package executor evaluates it.
package plan

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/probrel/probrel/compiler/check"
)

// Node is a bag of weighted rows. Nodes are shared between plans, and immutable.
type Node struct {
	Name    string // derived from the program; names the step in generated SQL
	Op      Op
	Inputs  []*Node
	Columns []Column
	Traits

	aggregates map[string]*Node // cache of getEarlyAggregate
}

// Op is an operator. Join, Union, Aggregate, Normalise, Exp, Rank, WeightToColumn and Filter have inputs, and Parameter
// may have one. Any other is a leaf.
type Op any

// Column is an argument of a node's rows.
type Column struct {
	Name     string
	Affinity check.Affinity
}

// Traits are the properties of a node's rows that are known at compile time.
type Traits struct {
	Certain         bool // every weight is 1
	Unique          bool // one row for each atom
	HasMultiplicity bool // a row has a count of duplicates
	LogSpace        bool // a weight may underflow, so rows also store its logarithm
	Score           bool // a weight may lie outside 0..1
	Signed          bool // a weight may be negative
	Zero            bool // a weight may be 0
}

// WithInputs returns n with its inputs replaced by inputs, which must have the same columns and traits.
func (n *Node) WithInputs(inputs []*Node) *Node {
	for i, input := range inputs {
		if input != n.Inputs[i] {
			changed := *n
			changed.Inputs, changed.aggregates = inputs, nil
			return &changed
		}
	}
	return n
}

// Walk visits each node under root once, inputs first.
func Walk(root *Node, visit func(*Node)) {
	seen := map[*Node]bool{}
	var walk func(*Node)
	walk = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, input := range n.Inputs {
			walk(input)
		}
		visit(n)
	}
	walk(root)
}

// MakeSequence returns the integers 0 to n-1.
func MakeSequence(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Gather returns items[p] for each p in positions.
func Gather[T any](items []T, positions []int) []T {
	gathered := make([]T, len(positions))
	for i, position := range positions {
		gathered[i] = items[position]
	}
	return gathered
}

// assignColumnNames renames columns in place, so that the names differ from each other and from the columns that
// generated SQL adds.
func assignColumnNames(columns []Column) []Column {
	used := map[string]bool{"": true, "prob": true, "log_prob": true, "copies": true, "peak": true, "total": true}
	for i := range columns {
		name := toSnakeCase(columns[i].Name)
		for n := i + 1; used[name]; n++ {
			name = "arg" + strconv.Itoa(n)
		}
		used[name] = true
		columns[i].Name = name
	}
	return columns
}

func toSnakeCase(name string) string {
	if strings.HasPrefix(name, "_") {
		return ""
	}
	var out strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}
