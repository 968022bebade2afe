package frontier

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/weights"
	"github.com/probrel/probrel/internal/parallel"
)

const (
	rowBytes     = 40
	productBytes = 12
	// A join whose larger side has at least minShardedRows is partitioned into shards.
	minShardedRows = 1 << 12
	shardBits      = 5
	// stepsPerReport is the interval between meter updates, which keeps the lock out of the inner loop.
	stepsPerReport = 1 << 12
)

// joiner is a hash join that reuses its buffers across joins.
type joiner struct {
	meter    *budget.Meter
	lock     sync.Mutex // guards meter
	products [3][]int32
	// first and next chain the rows of the smaller side by their shared truth values. Indexes start at 1.
	first, next []int32
	shards      [1 << shardBits]shard
}

func resizeZeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// doubleCapacity grows s by a factor of 2, which copies far less in total than the 1.25 of append.
func doubleCapacity[T any](s []T) []T { return slices.Grow(s, len(s)+1) }

// hashBucket hashes the truth values of r in mask to the given number of bits.
func (r *row) hashBucket(mask uint32, bits int) uint32 {
	return r.truth & mask * 0x9e3779b1 >> (32 - bits)
}

// join returns the distinct combinations of left and right, and fills j.products with the source rows of each.
func (j *joiner) join(masks joinMasks, left, right []row) ([]row, error) {
	large, small, sides := left, right, [3]int{weights.Left, weights.Right, weights.Result}
	if len(left) < len(right) {
		large, small, sides = right, left, [3]int{weights.Right, weights.Left, weights.Result}
	}
	chainBits := bits.Len(uint(len(small))) + 1
	j.first, j.next = resizeZeroed(j.first, 1<<chainBits), resizeZeroed(j.next, len(small))
	for i := range small {
		chain := small[i].hashBucket(masks.shared, chainBits)
		j.first[chain], j.next[i] = int32(i+1), j.first[chain]
	}
	shards := j.partitionRows(large, masks.open)
	joinOneShard := func(_, i int) error { return j.joinShard(&shards[i], &masks, large, small, chainBits) }
	var err error
	if len(shards) == 1 {
		err = joinOneShard(0, 0)
	} else {
		err = parallel.For(context.Background(), len(shards), joinOneShard) // The meter detects cancellation.
	}
	if err != nil {
		return nil, err
	}
	return j.concatenateShards(shards, sides)
}

// partitionRows assigns rows to shards by the truth values in resultMask. The shards are sorted by descending size, so
// that the largest starts first and only its buffers grow that large.
func (j *joiner) partitionRows(rows []row, resultMask uint32) []shard {
	width := 0
	if len(rows) >= minShardedRows {
		width = shardBits
	}
	shards := j.shards[:1<<width]
	groups := graph.GroupBy(len(shards), func(add func(key, item int32)) {
		for i := range rows {
			add(int32(rows[i].hashBucket(resultMask, width)), int32(i))
		}
	})
	var rowIndexes [len(j.shards)][]int32
	for i := range shards {
		rowIndexes[i] = groups.Items(int32(i))
	}
	slices.SortStableFunc(rowIndexes[:len(shards)], func(a, b []int32) int { return len(b) - len(a) })
	for i := range shards {
		shards[i].rowIndexes = rowIndexes[i]
	}
	return shards
}

func (j *joiner) joinShard(s *shard, masks *joinMasks, large, small []row, chainBits int) error {
	s.out, s.index = s.out[:0], resizeZeroed(s.index, 2<<bits.Len(uint(len(s.rowIndexes))))
	largeRows, smallRows, results := s.products[0][:0], s.products[1][:0], s.products[2][:0]
	var r row
	steps := 0
	for position, i := range s.rowIndexes {
		a := &large[i]
		for k := j.first[a.hashBucket(masks.shared, chainBits)]; k != 0; k = j.next[k-1] {
			steps++
			if b := &small[k-1]; (a.truth^b.truth)&masks.shared == 0 && masks.combine(&r, a, b) {
				if len(results) == cap(results) {
					largeRows, smallRows, results = doubleCapacity(largeRows), doubleCapacity(smallRows), doubleCapacity(results)
				}
				largeRows, smallRows, results = append(largeRows, i), append(smallRows, k-1), append(results, s.internRow(&r))
			}
		}
		steps++
		if steps >= stepsPerReport || position == len(s.rowIndexes)-1 {
			s.products = [3][]int32{largeRows, smallRows, results}
			if err := j.chargeMeter(s, steps); err != nil {
				return err
			}
			steps = 0
		}
	}
	s.products = [3][]int32{largeRows, smallRows, results}
	return nil
}

func (j *joiner) chargeMeter(s *shard, steps int) error {
	j.lock.Lock()
	defer j.lock.Unlock()
	if err := j.meter.Reserve(s.countBytes() - s.reservedBytes); err != nil {
		return err
	}
	s.reservedBytes = s.countBytes()
	return j.meter.AddSteps(steps)
}

// concatenateShards concatenates the rows and the products of shards.
func (j *joiner) concatenateShards(shards []shard, sides [3]int) ([]row, error) {
	rows, products := 0, 0
	for i := range shards {
		rows, products = rows+len(shards[i].out), products+len(shards[i].products[0])
	}
	if err := j.meter.Reserve(int64(rowBytes*rows + productBytes*max(0, products-cap(j.products[0])))); err != nil {
		return nil, err
	}
	out := make([]row, 0, rows)
	for side := range j.products {
		j.products[side] = slices.Grow(j.products[side][:0], products)
	}
	for i := range shards {
		start := len(j.products[weights.Result])
		for k, side := range sides {
			j.products[side] = append(j.products[side], shards[i].products[k]...)
		}
		results := j.products[weights.Result][start:]
		for k := range results {
			results[k] += int32(len(out))
		}
		out = append(out, shards[i].out...)
	}
	return out, nil
}
