package frontier

// relation is a bit matrix with a 16-bit lane for each recursive slot. It is a struct, not an array, so that it stays
// in registers.
type relation struct{ w0, w1, w2, w3 uint64 }

var diagonal = relation{diagonalWord, diagonalWord << 4, diagonalWord << 8, diagonalWord << 12}

const diagonalWord = 1 | 1<<17 | 1<<34 | 1<<51

func (r relation) union(s relation) relation {
	return relation{r.w0 | s.w0, r.w1 | s.w1, r.w2 | s.w2, r.w3 | s.w3}
}

func (r relation) subtract(s relation) relation {
	return relation{r.w0 &^ s.w0, r.w1 &^ s.w1, r.w2 &^ s.w2, r.w3 &^ s.w3}
}

// filterSources returns r with only the sources in mask.
func (r relation) filterSources(mask uint32) relation {
	columns := uint64(mask&laneMask) * lanes
	return relation{r.w0 & columns, r.w1 & columns, r.w2 & columns, r.w3 & columns}
}

func (r relation) getSources(slot uint) uint64 {
	word := r.w0
	switch slot >> 2 {
	case 1:
		word = r.w1
	case 2:
		word = r.w2
	case 3:
		word = r.w3
	}
	return word >> (slot & 3 * recursiveSlots) & laneMask
}

// addSourcesViaPivot adds sources to each slot that has pivot as a source.
func (r relation) addSourcesViaPivot(pivot uint, sources uint64) relation {
	return relation{r.w0 | r.w0>>pivot&lanes*sources, r.w1 | r.w1>>pivot&lanes*sources,
		r.w2 | r.w2>>pivot&lanes*sources, r.w3 | r.w3>>pivot&lanes*sources}
}

// expandLanes returns the relation in which the slots in mask have every source.
func expandLanes(mask uint32) relation {
	x := uint64(uint16(mask))
	x |= x << 15
	x |= x << 30
	return relation{x & lanes * laneMask, x >> 4 & lanes * laneMask, x >> 8 & lanes * laneMask, x >> 12 & lanes * laneMask}
}

// markNonEmptyLanes returns the top bit of each non-empty lane of word.
func markNonEmptyLanes(word uint64) uint64 {
	return (word&(0x7fff*lanes) + 0x7fff*lanes | word) & (0x8000 * lanes)
}

// getTargets returns the slots that have a source.
func (r relation) getTargets() uint32 {
	x := markNonEmptyLanes(r.w0)>>15 | markNonEmptyLanes(r.w1)>>11 | markNonEmptyLanes(r.w2)>>7 | markNonEmptyLanes(r.w3)>>3
	x |= x >> 30
	return uint32(x|x>>15) & laneMask
}

// getAllSources returns the slots that are a source of any slot.
func (r relation) getAllSources() uint32 {
	x := r.w0 | r.w1 | r.w2 | r.w3
	x |= x >> 32
	return uint32(x|x>>16) & laneMask
}
