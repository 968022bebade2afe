// Package graph provides adjacency lists, union-find and strongly connected components over small integers, with a
// constant number of allocations.
package graph

// Groups maps each key to its items, in compressed-row form.
type Groups struct{ start, items []int32 }

// GroupBy collects the (key, item) pairs that pairs emits, for keys below keyCount. It calls pairs twice.
func GroupBy(keyCount int, pairs func(add func(key, item int32))) Groups {
	start := make([]int32, keyCount+2)
	pairs(func(key, _ int32) { start[key+2]++ })
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	items := make([]int32, start[keyCount+1])
	pairs(func(key, item int32) {
		items[start[key+1]] = item
		start[key+1]++
	})
	return Groups{start, items}
}

// Items returns the items of key in insertion order.
func (g Groups) Items(key int32) []int32 { return g.items[g.start[key]:g.start[key+1]] }

// Partition is a union-find structure.
type Partition []int32

// NewPartition returns n singleton sets.
func NewPartition(n int) Partition {
	p := make(Partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

// Find returns the smallest member of x's set.
func (p Partition) Find(x int32) int32 {
	for p[x] != x {
		p[x] = p[p[x]]
		x = p[x]
	}
	return x
}

// Union merges the sets of a and b.
func (p Partition) Union(a, b int32) {
	a, b = p.Find(a), p.Find(b)
	p[max(a, b)] = min(a, b)
}
