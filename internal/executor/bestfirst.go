package executor

import (
	"container/heap"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// bestFirstRows returns the rows of a bag by descending weight. It is a heap, because a top-k query reads few of them.
type bestFirstRows struct {
	source  bagSource
	pending []weightedEntry
}

type weightedEntry struct {
	weight float64
	entry  int
}

func newBestFirstRows(source bagSource) *bestFirstRows {
	b := &bestFirstRows{source, make([]weightedEntry, source.bag.Len)}
	for entry := range b.pending {
		b.pending[entry] = weightedEntry{source.bag.Weights.At(entry).Float(), entry}
	}
	heap.Init(b)
	return b
}

func (b *bestFirstRows) Next(row []value.Value) (bool, error) {
	if len(b.pending) == 0 {
		return false, nil
	}
	best := b.pending[0].entry
	heap.Pop(b)
	return b.source.readEntry(row, best)
}

func (*bestFirstRows) Close() {}

func (b *bestFirstRows) Len() int           { return len(b.pending) }
func (b *bestFirstRows) Less(i, j int) bool { return b.pending[i].weight > b.pending[j].weight }
func (b *bestFirstRows) Swap(i, j int)      { b.pending[i], b.pending[j] = b.pending[j], b.pending[i] }
func (b *bestFirstRows) Push(entry any)     { b.pending = append(b.pending, entry.(weightedEntry)) }

func (b *bestFirstRows) Pop() any {
	b.pending = b.pending[:len(b.pending)-1]
	return nil
}
