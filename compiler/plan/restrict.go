package plan

import (
	"slices"
	"strconv"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Restrictor pushes a query's keys down to the leaves, which SQLite does through at most one GROUP BY. It also pushes
// down a rule's constants, and passes the values of a small subgoal sideways to the large subgoals of its join.
type Restrictor struct {
	// SmallDomain returns all values in a column of a leaf or a filtered leaf, if it has few rows. If it is nil,
	// nothing is passed sideways.
	SmallDomain func(leaf *Node, column int) ([]value.Value, bool)
	// IsOpaque, if it is not nil, identifies the nodes that are filtered as a whole and never rewritten.
	IsOpaque func(*Node) bool

	unfiltered   map[*Node]*Node
	isUnfiltered map[*Node]bool
	filtered     map[filterKey]*Node
}

type filterKey struct {
	node *Node
	keys string
}

// Restrict returns a node with at least those rows of n that match keys. Its other rows may be wrong.
func (r *Restrictor) Restrict(n *Node, keys []Keys) *Node {
	if r.unfiltered == nil {
		r.unfiltered, r.isUnfiltered = map[*Node]*Node{}, map[*Node]bool{}
	}
	r.filtered = map[filterKey]*Node{}
	return r.restrict(n, keys)
}

// GetUnfiltered returns the earlier result of Restrict(n, nil), or nil.
func (r *Restrictor) GetUnfiltered(n *Node) *Node { return r.unfiltered[n] }

// IsUnfiltered reports whether n is a result of Restrict with no keys, which later queries can reuse.
func (r *Restrictor) IsUnfiltered(n *Node) bool { return r.isUnfiltered[n] }

func (r *Restrictor) restrict(n *Node, keys []Keys) *Node {
	if len(keys) == 0 {
		if r.unfiltered[n] == nil {
			r.unfiltered[n] = r.pushKeys(n, nil)
			r.isUnfiltered[r.unfiltered[n]] = true
		}
		return r.unfiltered[n]
	}
	id := filterKey{n, encodeKeys(keys)}
	if r.filtered[id] == nil {
		r.filtered[id] = r.pushKeys(n, keys)
	}
	return r.filtered[id]
}

func (r *Restrictor) isOpaque(n *Node) bool { return r.IsOpaque != nil && r.IsOpaque(n) }

func encodeKeys(keys []Keys) string {
	var text []byte
	for _, key := range keys {
		text = append(strconv.AppendInt(text, int64(key.Column), 10), '=')
		for _, v := range key.Values {
			text = strconv.AppendQuote(append(text, byte(v.Kind())), v.String())
		}
	}
	return string(text)
}

func (r *Restrictor) pushKeys(n *Node, keys []Keys) *Node {
	if r.isOpaque(n) && len(keys) == 0 {
		return n
	} else if r.isOpaque(n) {
		return newFilter(n.Name+"_filtered", Filter{Keys: keys}, n)
	}
	var pushed, residual []Keys
	for _, key := range keys {
		if column, ok := n.findInputColumn(key.Column); ok {
			pushed = append(pushed, Keys{column, key.Values})
		} else {
			residual = append(residual, key)
		}
	}
	join, isJoin := n.Op.(Join)
	switch {
	case len(residual) > 0:
		rest := slices.DeleteFunc(slices.Clone(keys), func(key Keys) bool { _, ok := n.findInputColumn(key.Column); return !ok })
		return newFilter(n.Name+"_filtered", Filter{Keys: residual}, r.restrict(n, rest))
	case isJoin:
		return n.WithInputs(r.pushKeysThroughJoin(join, n.Inputs, keys))
	}
	inputs := make([]*Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = r.restrict(input, pushed)
	}
	return n.WithInputs(inputs)
}

// findInputColumn reports whether n's rows with a value in column depend only on input rows with that value, and
// returns the input's column.
func (n *Node) findInputColumn(column int) (int, bool) {
	switch op := n.Op.(type) {
	case Union, Filter, Exp:
		return column, true
	case Aggregate:
		return op.GroupColumns[column], true
	case Normalise:
		return column, slices.Contains(op.Key, column)
	case Rank:
		return column, slices.Contains(op.Key, column)
	case WeightToColumn:
		return column, column < len(n.Inputs[0].Columns)
	case Join:
		if variable, ok := op.Head[column].(syntax.Var); ok {
			_, column, ok := op.Find(variable.Name)
			return column, ok
		}
	}
	return 0, false
}

func (r *Restrictor) pushKeysThroughJoin(join Join, inputs []*Node, keys []Keys) []*Node {
	demand := map[string][]value.Value{}
	for _, key := range keys {
		demand[join.Head[key.Column].(syntax.Var).Name] = key.Values
	}
	restricted := make([]*Node, len(inputs))
	for changed := true; changed; changed = r.passSideways(join, restricted, demand) {
		for i, goal := range join.Goals {
			restricted[i] = r.restrict(inputs[i], goal.selectKeys(demand))
		}
	}
	r.pushDownLimits(join, restricted)
	return restricted
}

func (g Goal) selectKeys(demand map[string][]value.Value) []Keys {
	var keys []Keys
	for column, arg := range g.Args {
		if constant, ok := arg.(syntax.Const); ok {
			keys = append(keys, Keys{column, []value.Value{constant.Value}})
		} else if values, ok := demand[arg.(syntax.Var).Name]; ok {
			keys = append(keys, Keys{column, values})
		}
	}
	return keys
}

// passSideways adds to demand one variable that has few values in one goal and many in another, and reports whether it
// found one.
func (r *Restrictor) passSideways(join Join, inputs []*Node, demand map[string][]value.Value) bool {
	if r.SmallDomain == nil {
		return false
	}
	for _, variable := range join.findSharedVariables() {
		if _, done := demand[variable]; done {
			continue
		}
		var smallestDomain []value.Value
		var small, large bool
		for i, goal := range join.Goals {
			column := FindPosition(goal.Args, variable)
			if column < 0 {
				continue
			}
			values, isSmall := r.findColumnValues(inputs[i], column)
			large = large || !isSmall
			if isSmall && !goal.Negated && (!small || len(values) < len(smallestDomain)) {
				smallestDomain, small = values, true
			}
		}
		if small && large {
			demand[variable] = smallestDomain
			return true
		}
	}
	return false
}

// findSharedVariables returns the variables that occur in more than one goal.
func (j Join) findSharedVariables() []string {
	var seen, shared []string
	for _, goal := range j.Goals {
		variables := ListVariables(goal.Args...)
		shared = SetUnion(shared, SetIntersection(variables, seen)...)
		seen = SetUnion(seen, variables...)
	}
	return shared
}

// findColumnValues returns a superset of the values in a column of n, if the leaf that they come from has few rows.
func (r *Restrictor) findColumnValues(n *Node, column int) ([]value.Value, bool) {
	for {
		if base, _ := SplitKeyFilter(n); r.isOpaque(base) {
			return nil, false
		}
		if filter, ok := n.Op.(Filter); len(n.Inputs) == 0 || ok && len(filter.Keys) > 0 && len(n.Inputs[0].Inputs) == 0 {
			return r.SmallDomain(n, column)
		}
		input := 0
		switch op := n.Op.(type) {
		case Normalise, Rank:
		case Union:
			return nil, false
		default:
			inputColumn, ok := n.findInputColumn(column)
			if !ok {
				return nil, false
			}
			if join, ok := op.(Join); ok {
				input, _, _ = join.Find(join.Head[column].(syntax.Var).Name)
			}
			column = inputColumn
		}
		n = n.Inputs[input]
	}
}
