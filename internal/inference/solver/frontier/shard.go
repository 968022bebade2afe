package frontier

// shard is a partition of a join. No other shard yields the same rows, so it has its own small index and runs on its
// own core.
type shard struct {
	rowIndexes []int32 // in the larger side
	out        []row
	products   [3][]int32 // the row indexes in the larger side, in the smaller side, and in out
	// index is a hash table over out. An entry is the top half of the hash, then the row index plus one.
	index         []uint64
	reservedBytes int64
}

func (s *shard) countBytes() int64 {
	return int64(productBytes*cap(s.products[0]) + rowBytes*cap(s.out) + 8*cap(s.index))
}

// internRow returns the index of r in s.out, and appends r if it is new.
func (s *shard) internRow(r *row) int32 {
	tag, mask := r.hash()>>32, uint64(len(s.index)-1)
	i := tag & mask
	for ; s.index[i] != 0; i = (i + 1) & mask {
		if rowIndex := int32(s.index[i]) - 1; s.index[i]>>32 == tag && s.out[rowIndex].equals(r) {
			return rowIndex
		}
	}
	if len(s.out) == cap(s.out) {
		s.out = doubleCapacity(s.out)
	}
	s.out = append(s.out, *r)
	s.index[i] = tag<<32 | uint64(len(s.out))
	if 3*len(s.out) > 2*len(s.index) {
		s.growIndex()
	}
	return int32(len(s.out) - 1)
}

func (s *shard) growIndex() {
	old := s.index
	s.index = make([]uint64, 2*len(old))
	mask := uint64(len(s.index) - 1)
	for _, entry := range old {
		if entry != 0 {
			i := entry >> 32 & mask
			for s.index[i] != 0 {
				i = (i + 1) & mask
			}
			s.index[i] = entry
		}
	}
}
