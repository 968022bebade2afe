// Package diagram solves a program by building a binary decision diagram over its events for each atom. It suits
// programs with few events, whatever the treewidth of their rules.
package diagram

import (
	"math/bits"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/logspace"
)

// edge is twice the index of a node, plus one if it is complemented. Node 0 is false.
type edge uint32

const (
	falseEdge edge = 0
	trueEdge  edge = 1
)

// node branches on an event. Later events are closer to the root, so adding an event costs one node.
type node struct {
	event     int32 // from 1
	low, high edge  // low is never complemented
}

type conjunction struct{ a, b, result edge }

const (
	initialTableSize = 32
	// bytesPerSlot covers a slot of both tables, and half a node with its probability.
	bytesPerSlot = 32
	// Above missesPerSlot the cache is thrashing, which makes And exponential even on few nodes.
	missesPerSlot = 4
	// maxEvents bounds the depth of And's recursion.
	maxEvents = 1 << 17
)

// forest is a set of diagrams that share their nodes. After an error every operation returns falseEdge.
type forest struct {
	meter  *budget.Meter
	err    error
	events []logspace.Probability
	nodes  []node
	unique []int32       // open addressing; 0 is free
	cache  []conjunction // the same length as unique; entries may be overwritten
	shift  int
	misses int // cache misses since the last resize
}

func (f *forest) reset(meter *budget.Meter) {
	f.meter, f.err = meter, nil
	f.events, f.nodes = append(f.events[:0], logspace.Never), append(f.nodes[:0], node{})
	f.resize(initialTableSize)
}

func (f *forest) resize(size int) {
	f.unique, f.cache = append(f.unique[:0], make([]int32, size)...), append(f.cache[:0], make([]conjunction, size)...)
	f.shift, f.misses = 64-bits.TrailingZeros(uint(size)), 0
	for i := 1; i < len(f.nodes); i++ {
		*f.findSlot(f.nodes[i]) = int32(i)
	}
}

func (f *forest) hash(a, b edge, event int32) int {
	const golden = 0x9e3779b97f4a7c15
	h := (uint64(a)<<32 | uint64(b)) * golden
	return int((h ^ h>>32 + uint64(event)) * golden >> f.shift)
}

// findSlot returns the slot of the unique table that contains n, or the free slot for it.
func (f *forest) findSlot(n node) *int32 {
	i := f.hash(n.low, n.high, n.event)
	for f.unique[i] != 0 && f.nodes[f.unique[i]] != n {
		i = (i + 1) & (len(f.unique) - 1)
	}
	return &f.unique[i]
}

func (f *forest) makeNode(event int32, low, high edge) edge {
	if low == high || f.err != nil {
		return low
	}
	complement := low & 1
	n := node{event, low ^ complement, high ^ complement}
	slot := f.findSlot(n)
	if *slot == 0 {
		*slot, f.nodes = int32(len(f.nodes)), append(f.nodes, n)
	}
	result := edge(*slot)<<1 | complement
	if 2*len(f.nodes) > len(f.unique) {
		f.grow()
	}
	return result
}

func (f *forest) grow() {
	f.err = f.meter.Reserve(bytesPerSlot * int64(len(f.unique)))
	if f.err == nil {
		f.resize(2 * len(f.unique))
	}
}

// Event returns the diagram of a new event.
func (f *forest) Event(probability logspace.Probability) edge {
	if len(f.events) > maxEvents && f.err == nil {
		f.err = f.meter.NewMemoryError()
	}
	f.events = append(f.events, probability)
	return f.makeNode(int32(len(f.events)-1), falseEdge, trueEdge)
}

// Not returns the complement.
func (f *forest) Not(a edge) edge { return a ^ 1 }

// And returns the intersection.
func (f *forest) And(a, b edge) edge {
	a, b = min(a, b), max(a, b)
	switch {
	case a == falseEdge || a == b^1 || f.err != nil:
		return falseEdge
	case a == trueEdge || a == b:
		return b
	}
	if hit := f.cache[f.hash(a, b, 0)]; hit.a == a && hit.b == b {
		return hit.result
	}
	f.misses++
	f.err = f.meter.AddSteps(2)
	if f.err == nil && f.misses > missesPerSlot*len(f.cache) {
		f.grow()
	}
	event := max(f.nodes[a>>1].event, f.nodes[b>>1].event)
	aLow, aHigh := f.computeCofactors(a, event)
	bLow, bHigh := f.computeCofactors(b, event)
	result := f.makeNode(event, f.And(aLow, bLow), f.And(aHigh, bHigh))
	f.cache[f.hash(a, b, 0)] = conjunction{a, b, result}
	return result
}

// computeCofactors returns the diagrams of a with event false and true. event must not be below the root of a.
func (f *forest) computeCofactors(a edge, event int32) (low, high edge) {
	if n := f.nodes[a>>1]; n.event == event {
		return n.low ^ a&1, n.high ^ a&1
	}
	return a, a
}
