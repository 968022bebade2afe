package unroll_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file is a naive reference implementation of the manual. Its values are small integers, and its rows are numbered
// from 0.

type column struct{ table, name string }

type cell struct {
	column
	row int
	out bool // the [out] node
}

// world has no entry for an unobserved cell.
type world map[cell]int

type hop struct {
	key     column
	inverse bool
}

type parent struct {
	hops      []hop
	target    column // with no name, the rows are counted
	aggregate string
	boundary  float64 // or 0
}

type link struct{ from, to, strength int }

type model struct {
	rows      map[string]int
	observed  world
	parents   map[column][]parent
	reference bool // person.dept is uncertain, by dept.size
	links     []link
	supported bool // person.mood depends on its neighbours'
	exists    [][]parent
}

var (
	size, kind, mood, grade = column{"dept", "size"}, column{"person", "kind"}, column{"person", "mood"}, column{"task", "grade"}
	dept, boss, owner       = column{"person", "dept"}, column{"person", "boss"}, column{"task", "owner"}
	targets                 = map[column]string{dept: "dept", boss: "person", owner: "person", {"task", "payer"}: "dept"}
)

// followChain returns the rows that p reaches from row. determined is false if the chain crosses an unobserved
// reference.
func (m *model) followChain(w world, p parent, row int) (rows []int, determined bool) {
	rows = []int{row}
	for _, h := range p.hops {
		next := map[int]bool{}
		for from := range m.rows[h.key.table] {
			to, isSet := w[cell{column: h.key, row: from}]
			switch {
			case h.inverse && isSet && slices.Contains(rows, to):
				next[from] = true
			case h.inverse || !slices.Contains(rows, from):
			case isSet:
				next[to] = true
			case m.reference && h.key == dept:
				return nil, false
			}
		}
		rows = slices.Collect(maps.Keys(next))
	}
	return rows, true
}

// formatParentValues returns the values of parents as text, or ? if one is unobserved. out selects the cells to read at
// their [out] nodes.
func (m *model) formatParentValues(w world, parents []parent, row int, out func(cell) bool) (text string) {
	for _, p := range parents {
		rows, determined := m.followChain(w, p, row)
		values := make([]int, len(rows))
		for i := 0; i < len(rows) && p.target.name != ""; i++ {
			c := cell{column: p.target, row: rows[i]}
			c.out = out != nil && out(c)
			v, isSet := w[c]
			values[i], determined = v, determined && isSet
		}
		if !determined {
			return "?"
		}
		text += p.aggregateValues(values) + " "
	}
	return text
}

func (p parent) aggregateValues(values []int) string {
	n, counts, sum := len(values), [3]int{}, 0
	if n == 0 && p.target.name != "" {
		return "none"
	}
	slices.Sort(values)
	for _, v := range values {
		counts[v]++
		sum += v
	}
	results := map[string]int{"count": n, "any": min(1, n)}
	if p.target.name != "" {
		results = map[string]int{
			"": values[0], "min": values[0], "max": values[n-1], "median": values[(n-1)/2],
			"mode": slices.Index(counts[:], slices.Max(counts[:])), "count": counts[1], "any": min(1, sum),
		}
	}
	result := float64(results[p.aggregate])
	if p.aggregate == "mean" {
		result = float64(sum) / float64(n)
	}
	if p.boundary != 0 {
		return fmt.Sprint(result >= p.boundary)
	}
	return fmt.Sprint(result)
}

// cpd counts values by the formatted values of their parents.
type cpd map[string]map[int]float64

func (c cpd) add(parentKey string, value int) {
	if c[parentKey] == nil {
		c[parentKey] = map[int]float64{}
	}
	if !strings.Contains(parentKey, "?") {
		c[parentKey][value]++
	}
}

func (c cpd) getProb(parentKey string, value int, domain []int, smoothing float64) float64 {
	total := 0.0
	for _, v := range domain {
		total += c[parentKey][v] + smoothing
	}
	return (c[parentKey][value] + smoothing) / total
}

// getChildValue returns the value of c, or for the reference the partition of its target.
func (m *model) getChildValue(w world, c cell) (int, bool) {
	v, isSet := w[c]
	if c.column == dept && isSet {
		v, isSet = w[cell{column: size, row: v}]
	}
	return v, isSet
}

func (m *model) listCells(c column) (cells []cell) {
	for row := range m.rows[c.table] {
		cells = append(cells, cell{column: c, row: row})
	}
	return cells
}

func (m *model) countCPD(c column, parents []parent) cpd {
	counts := cpd{}
	for _, current := range m.listCells(c) {
		if v, isSet := m.getChildValue(m.observed, current); isSet {
			counts.add(m.formatParentValues(m.observed, parents, current.row, nil), v)
		}
	}
	return counts
}

func (m *model) listDomain(c column) (values []int) {
	if c == dept {
		c = size
	}
	for _, current := range m.listCells(c) {
		if v, isSet := m.observed[current]; isSet && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// listNeighbours returns, for each link to an observed neighbour of row, the neighbour's mood with the link's bin, and
// the link's strength.
func (m *model) listNeighbours(row, direction int) (kinds []string, strengths []float64) {
	for _, l := range m.links {
		ends, weaker := [2]int{l.from, l.to}, 0
		for _, other := range m.links {
			if other.strength < l.strength {
				weaker++
			}
		}
		if v, isSet := m.observed[cell{column: mood, row: ends[direction]}]; isSet && ends[1-direction] == row {
			kinds, strengths = append(kinds, fmt.Sprint(direction, v, 4*weaker/len(m.links), ":")), append(strengths, float64(l.strength))
		}
	}
	return kinds, strengths
}

func (m *model) forEachPair(w world, visit func(from, to int, parentKey string, linked int)) {
	for from := range m.rows["person"] {
		for to := range m.rows["person"] {
			if linked := 0; from != to && m.exists != nil {
				if slices.ContainsFunc(m.links, func(l link) bool { return l.from == from && l.to == to }) {
					linked = 1
				}
				visit(from, to, m.formatParentValues(w, m.exists[0], from, nil)+m.formatParentValues(w, m.exists[1], to, nil), linked)
			}
		}
	}
}

// computeReachability returns a function that reports whether edges contain a path between two nodes.
func computeReachability[T comparable](edges map[T][]T) func(from, to T) bool {
	paths := map[[2]T]bool{}
	for from := range edges {
		for stack := slices.Clone(edges[from]); len(stack) > 0; stack = stack[1:] {
			if path := [2]T{from, stack[0]}; !paths[path] {
				paths[path], stack = true, append(stack, edges[stack[0]]...)
			}
		}
	}
	return func(from, to T) bool { return paths[[2]T{from, to}] }
}

func (m *model) computeAncestry() (ofCells func(from, to cell) bool, ofColumns func(from, to column) bool) {
	cells, columns := map[cell][]cell{}, map[column][]column{}
	for c, parents := range m.parents {
		for _, p := range parents {
			columns[c] = append(columns[c], p.target)
			for _, current := range m.listCells(c) {
				rows, determined := m.followChain(m.observed, p, current.row)
				for _, other := range m.listCells(p.target) {
					if !determined || slices.Contains(rows, other.row) {
						cells[current] = append(cells[current], other)
					}
				}
			}
		}
	}
	return computeReachability(cells), computeReachability(columns)
}
