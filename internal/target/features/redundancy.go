package features

import (
	"hash/maphash"
	"math"
	"slices"
)

// dropUninformativeBlocks removes each attribute that is constant or equal to an earlier one, and the blocks left empty.
func (s *Set) dropUninformativeBlocks() {
	seed, seenHashes := maphash.MakeSeed(), map[uint64]bool{}
	s.Blocks = slices.DeleteFunc(s.Blocks, func(block *Block) bool {
		block.Attributes = slices.DeleteFunc(block.Attributes, func(attribute Attribute) bool {
			hash := hashValues(seed, attribute.Values)
			isDuplicate := seenHashes[hash]
			seenHashes[hash] = true
			return isDuplicate || !slices.ContainsFunc(attribute.Values, func(x float32) bool { return !areEqual(x, attribute.Values[0]) })
		})
		return len(block.Attributes) == 0 && block.Terms == nil
	})
}

func hashValues(seed maphash.Seed, values []float32) (hash uint64) {
	for _, x := range values {
		hash = maphash.Comparable(seed, hash^uint64(math.Float32bits(x)))
	}
	return hash
}

// areEqual treats two missing values as equal.
func areEqual(a, b float32) bool { return a == b || isMissing(a) && isMissing(b) }
