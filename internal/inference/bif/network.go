// Package bif reads and writes Bayesian networks in the Bayesian Interchange Format and in its XML form, XMLBIF.
package bif

import (
	"fmt"
	"math"
	"slices"
)

// The limits of a network.
const (
	maxEntries = 1 << 25 // in all tables together
	maxParents = 60
)

// Network is an acyclic Bayesian network with a complete table for each variable.
type Network struct {
	// Variables is in the order of declaration.
	Variables []*Variable
	// TopologicalOrder lists each variable after its parents.
	TopologicalOrder []*Variable

	byName     map[string]*Variable
	entryCount int
}

// Variable is a node of a network.
type Variable struct {
	Name    string
	Index   int // in Network.Variables
	Offset  int // of the variable's table in its file
	States  []string
	Parents []*Variable
	// Table has a row for each joint state of Parents, in which the last parent varies fastest. Each row sums to 1.
	Table []float64

	// indexByState is nil if States is short enough for a linear search.
	indexByState map[string]int
	// rawLengths has the distinct lengths of States in descending order, if a state is not a single token of BIF.
	rawLengths []int
}

// Error is an error in a network.
type Error struct {
	Offset  int // in bytes
	Message string
}

func (e *Error) Error() string { return e.Message }

func newError(offset int, format string, args ...any) error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// NewNetwork validates variables, which need Name, States, Parents and Table. It sets their Index and normalizes their rows.
func NewNetwork(variables []*Variable) (*Network, error) {
	n := &Network{}
	for _, v := range variables {
		if err := n.addVariable(v); err != nil {
			return nil, err
		}
	}
	for _, v := range variables {
		entries := v.Table
		v.Table = nil
		if err := n.setTable(v, v.Parents, entries); err != nil {
			return nil, err
		}
	}
	return n, n.sortTopologically()
}

// FindVariable returns the variable called name, or nil.
func (n *Network) FindVariable(name string) *Variable { return n.byName[name] }

// FindState returns the index of the state called name, or -1.
func (v *Variable) FindState(name string) int {
	if v.indexByState == nil {
		return slices.Index(v.States, name)
	}
	if index, found := v.indexByState[name]; found {
		return index
	}
	return -1
}

// ListRowLabels returns the state of each parent in the given row of the table.
func (v *Variable) ListRowLabels(row int) []string {
	labels := make([]string, len(v.Parents))
	for i, parent := range slices.Backward(v.Parents) {
		labels[i], row = parent.States[row%len(parent.States)], row/len(parent.States)
	}
	return labels
}

// addVariable declares v, which has its Name and States.
func (n *Network) addVariable(v *Variable) error {
	const maxLinearSearch = 8
	switch {
	case v.Name == "":
		return newError(v.Offset, "this variable has no name; add one")
	case n.byName[v.Name] != nil:
		return newError(v.Offset, "%s is declared twice; remove or rename one", v.Name)
	case len(v.States) == 0:
		return newError(v.Offset, "%s has no states; declare at least one", v.Name)
	case len(v.States) > maxLinearSearch:
		v.indexByState = make(map[string]int, len(v.States))
		for i, state := range v.States {
			v.indexByState[state] = i
		}
	}
	for i, state := range v.States {
		if state == "" || v.FindState(state) != i {
			return newError(v.Offset, "%s has the state %q twice, or without a name; rename it, or put a state with spaces in quotes", v.Name, state)
		}
	}
	if n.byName == nil {
		n.byName = map[string]*Variable{}
	}
	v.Index, n.byName[v.Name], n.Variables = len(n.Variables), v, append(n.Variables, v)
	return nil
}

// allocateTable sets the parents of v, and gives it a table of zeros.
func (n *Network) allocateTable(v *Variable, parents []*Variable) error {
	if v.Table != nil {
		return newError(v.Offset, "%s has two tables; remove one", v.Name)
	}
	size := len(v.States)
	for i, parent := range parents {
		size *= len(parent.States)
		switch {
		case n.byName[parent.Name] != parent:
			return newError(v.Offset, "%s is not declared; add it to the network", parent.Name)
		case parent == v || slices.Contains(parents[:i], parent):
			return newError(v.Offset, "%s is named twice here; remove one", parent.Name)
		case n.entryCount+size > maxEntries || i == maxParents:
			return newError(v.Offset, "the network is over the limit of %d probabilities, or %d parents of a variable; give %s fewer parents",
				maxEntries, maxParents, v.Name)
		}
	}
	v.Parents, v.Table, n.entryCount = parents, make([]float64, size), n.entryCount+size
	return nil
}

// setTable is allocateTable for entries that are already in the order of Variable.Table.
func (n *Network) setTable(v *Variable, parents []*Variable, entries []float64) error {
	if err := n.allocateTable(v, parents); err != nil {
		return err
	}
	if len(entries) != len(v.Table) || slices.ContainsFunc(entries, func(entry float64) bool { return !(entry >= 0) }) {
		return newError(v.Offset, "the table of %s has %d numbers, and needs %d that are not negative", v.Name, len(entries), len(v.Table))
	}
	copy(v.Table, entries)
	for row := range slices.Chunk(v.Table, len(v.States)) {
		if err := normalizeRow(v.Offset, row); err != nil {
			return err
		}
	}
	return nil
}

func normalizeRow(offset int, row []float64) error {
	total := 0.0
	for _, entry := range row {
		total += entry
	}
	if total == 0 || math.IsInf(total, 0) {
		return newError(offset, "a row here totals %v; make it total 1", total)
	}
	for i := range row {
		row[i] /= total
	}
	return nil
}

// sortTopologically fills TopologicalOrder by a depth-first search, which also detects cycles and missing tables.
func (n *Network) sortTopologically() error {
	const unvisited, onPath, finished = 0, 1, 2
	states, stack := make([]byte, len(n.Variables)), slices.Clone(n.Variables)
	slices.Reverse(stack)
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		if states[v.Index] != unvisited {
			stack = stack[:len(stack)-1]
			if states[v.Index] == onPath {
				states[v.Index], n.TopologicalOrder = finished, append(n.TopologicalOrder, v)
			}
			continue
		}
		if v.Table == nil {
			return newError(v.Offset, "%s has no table; add its probabilities", v.Name)
		}
		states[v.Index] = onPath
		for _, parent := range v.Parents {
			if states[parent.Index] == onPath {
				return newError(v.Offset, "%s and %s depend on each other; remove an arc of the cycle", v.Name, parent.Name)
			}
			stack = append(stack, parent)
		}
	}
	return nil
}
