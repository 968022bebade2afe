package tensor

import (
	"slices"

	"github.com/probrel/probrel/internal/symbol"
)

// grouping numbers the distinct coordinates on some axes, in order of appearance.
type grouping struct {
	axes   []int
	groups []int32 // each entry's group
	first  []int32 // each group's first entry

	// A grouping by one axis numbers its coordinates. One by more numbers the pairs of left and right groups.
	numbers     numbering
	left, right *grouping

	start, members []int32 // set by sort; members is nil if the entries are already in group order
}

// numbering maps keys to consecutive numbers, with a table if the keys are dense and otherwise with a hash map.
type numbering struct {
	low    int64
	table  []int32 // the number plus one
	hashed map[int64]int32
}

const absent = -1

func newNumbering(low, high int64, entries int) numbering {
	if span := high - low + 1; span <= 16*int64(entries)+64 {
		return numbering{low: low, table: make([]int32, max(span, 0))}
	}
	return numbering{hashed: map[int64]int32{}}
}

func (n *numbering) find(key int64) int32 {
	if position := uint64(key - n.low); position < uint64(len(n.table)) {
		return n.table[position] - 1
	}
	return n.hashed[key] - 1
}

// allocateNumbers prepares g for keys in the range [low, high].
func (g *grouping) allocateNumbers(low, high int64) {
	const maxInitialGroups = 1 << 16
	g.numbers = newNumbering(low, high, len(g.groups))
	g.first = make([]int32, 0, min(high-low+1, int64(len(g.groups)), maxInitialGroups))
}

func (g *grouping) add(entry int, key int64) {
	group := g.numbers.find(key)
	if group == absent {
		group = g.addGroup(entry, key)
	}
	g.groups[entry] = group
}

func (g *grouping) addGroup(entry int, key int64) int32 {
	g.first = append(g.first, int32(entry))
	if n := &g.numbers; n.hashed != nil {
		n.hashed[key] = int32(len(g.first))
	} else {
		n.table[key-n.low] = int32(len(g.first))
	}
	return int32(len(g.first) - 1)
}

func (m *Bag) groupBy(axes []int) *grouping {
	for _, g := range m.groupings {
		if slices.Equal(g.axes, axes) {
			return g
		}
	}
	g := &grouping{axes: slices.Clone(axes), groups: make([]int32, m.Len)}
	switch last := len(axes) - 1; {
	case m.Len == 0:
	case last < 0:
		g.first = []int32{0}
	case last == 0:
		axis := m.Axes[axes[0]]
		low, high := findKeyRange(axis)
		g.allocateNumbers(int64(low), int64(high))
		for i, coordinate := range axis {
			g.add(i, int64(symbol.Key(coordinate)))
		}
	default:
		g.left, g.right = m.groupBy(axes[:last]), m.groupBy(axes[last:])
		width := int64(len(g.right.first))
		g.allocateNumbers(0, int64(len(g.left.first))*width-1)
		for i, left := range g.left.groups {
			g.add(i, int64(left)*width+int64(g.right.groups[i]))
		}
	}
	m.groupings = append(m.groupings, g)
	return g
}

// match returns the group of each of n other entries, or absent.
func (g *grouping) match(axes [][]int32, n int) []int32 {
	switch last := len(axes) - 1; {
	case len(g.first) == 0:
		return slices.Repeat([]int32{absent}, n)
	case last < 0:
		return make([]int32, n)
	case last == 0:
		groups := make([]int32, n)
		for i, coordinate := range axes[0] {
			groups[i] = g.numbers.find(int64(symbol.Key(coordinate)))
		}
		return groups
	default:
		groups, width := g.left.match(axes[:last], n), int64(len(g.right.first))
		for i, right := range g.right.match(axes[last:], n) {
			if groups[i] == absent || right == absent {
				groups[i] = absent
			} else {
				groups[i] = g.numbers.find(int64(groups[i])*width + int64(right))
			}
		}
		return groups
	}
}

// sort lists the entries group by group: those of group k are member(start[k]) to member(start[k+1]-1).
func (g *grouping) sort() {
	if g.start != nil {
		return
	}
	g.start = make([]int32, len(g.first)+1)
	for _, group := range g.groups {
		g.start[group+1]++
	}
	for k := range g.first {
		g.start[k+1] += g.start[k]
	}
	if slices.IsSorted(g.groups) {
		return
	}
	g.members = make([]int32, len(g.groups))
	next := slices.Clone(g.start)
	for i, group := range g.groups {
		g.members[next[group]] = int32(i)
		next[group]++
	}
}

func (g *grouping) getMember(position int32) int32 {
	if g.members == nil {
		return position
	}
	return g.members[position]
}

// Find lists the entries that have one of the given coordinates: keys[k][i] for each axis k, for some i.
func (m *Bag) Find(axes []int, keys [][]int32) []int32 {
	// Most bags are searched only once, for which a scan is cheaper than an index.
	if !m.wasSearched && m.groupings == nil && len(axes) == 1 && len(keys[0]) == 1 {
		m.wasSearched = true
		return findCoordinate(m.Axes[axes[0]], keys[0][0])
	}
	g := m.groupBy(axes)
	g.sort()
	groups := g.match(keys, len(keys[0]))
	slices.Sort(groups)
	var entries []int32
	for _, group := range slices.Compact(groups) {
		if group == absent {
			continue
		}
		for position := g.start[group]; position < g.start[group+1]; position++ {
			entries = append(entries, g.getMember(position))
		}
	}
	return entries
}

func findCoordinate(axis []int32, coordinate int32) []int32 {
	entries := make([]int32, 0, len(axis))
	for i, other := range axis {
		if symbol.Key(other) == symbol.Key(coordinate) {
			entries = append(entries, int32(i))
		}
	}
	return entries
}

// findKeyRange returns the smallest and the largest symbol key on a non-empty axis.
func findKeyRange(axis []int32) (low, high int32) {
	low, high = symbol.Key(axis[0]), symbol.Key(axis[0])
	for _, coordinate := range axis {
		low, high = min(low, symbol.Key(coordinate)), max(high, symbol.Key(coordinate))
	}
	return low, high
}

// GroupBy numbers the distinct coordinates on axes. It returns the group of each entry, and the first entry of each group.
func (m *Bag) GroupBy(axes []int) (groups, firstEntries []int32) {
	g := m.groupBy(axes)
	return g.groups, g.first
}
