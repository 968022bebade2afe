package ground

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
)

const none = -1

// internValue returns the symbol of v. Symbols are compared by symbol.Key, so that INTEGER 2 joins with REAL 2.0.
func (g *grounder) internValue(v value.Value) int32 {
	interned := g.symbols.Intern(v)
	g.hasIntegralReals = g.hasIntegralReals || interned != symbol.Key(interned)
	return interned
}

func (g *grounder) decodeTuple(tuple []int32) []value.Value {
	values := make([]value.Value, len(tuple))
	for i, cell := range tuple {
		values[i] = g.symbols.Value(cell)
	}
	return values
}

func areEqual(a, b int32) bool { return symbol.Key(a^b) == 0 }

// tuples is a set of rows of symbols, numbered in insertion order.
type tuples struct {
	width   int
	count   int32
	cells   []int32
	buckets []int32 // open addressing: a row index plus one
}

func (t *tuples) row(i int32) []int32 { return t.cells[int(i)*t.width:][:t.width] }

func (t *tuples) findBucket(tuple []int32) *int32 {
	var hash uint64
	for _, cell := range tuple {
		hash = (hash + uint64(symbol.Key(cell))) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	for mask := uint64(len(t.buckets) - 1); ; hash++ {
		if bucket := &t.buckets[hash&mask]; *bucket == 0 || slices.EqualFunc(t.row(*bucket-1), tuple, areEqual) {
			return bucket
		}
	}
}

// find returns the row index of tuple, or none.
func (t *tuples) find(tuple []int32) int32 {
	if t.count == 0 {
		return none
	}
	return *t.findBucket(tuple) - 1
}

func (t *tuples) add(tuple []int32) (row int32, added bool) {
	if 2*int(t.count) >= len(t.buckets) {
		t.buckets = make([]int32, max(8, 2*len(t.buckets)))
		for i := range t.count {
			*t.findBucket(t.row(i)) = i + 1
		}
	}
	bucket := t.findBucket(tuple)
	added = *bucket == 0
	if added {
		t.cells, t.count = append(t.cells, tuple...), t.count+1
		*bucket = t.count
	}
	return *bucket - 1, added
}

// index chains the rows that are equal in some columns, newest first. Rows may be added during a traversal.
type index struct {
	columns     []int
	keys        tuples
	first, next []int32
	key         []int32
}

// findChain returns the first row in the chain of key, or none.
func (x *index) findChain(rows *tuples, key []int32) int32 {
	for row := int32(len(x.next)); row < rows.count; row++ {
		x.key = x.key[:0]
		for _, column := range x.columns {
			x.key = append(x.key, rows.row(row)[column])
		}
		chain, added := x.keys.add(x.key)
		if added {
			x.first = append(x.first, none)
		}
		x.next, x.first[chain] = append(x.next, x.first[chain]), row
	}
	if chain := x.keys.find(key); chain != none {
		return x.first[chain]
	}
	return none
}
