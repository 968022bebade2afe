package tensor

import (
	"math"
	"slices"
)

// MaxUnpackedEntries is the size above which a RowStore packs its rows.
const MaxUnpackedEntries = 8 << 20

// RowStore is a single-precision matrix in compressed rows that may be too large for a Sparse. Once it has more than
// MaxUnpackedEntries entries it packs each into about 4 bytes instead of 8, if a row's indexes ascend. Packing changes a
// value by at most 1 part in 8,192, and leaves integers up to 8,192 exact.
type RowStore struct {
	Cols     int
	rowCount int
	// At most one layout is not nil. A store without entries needs none.
	single []Vector
	packed []packedRow
	// appendedCount is the number of entries that Append has received.
	appendedCount int
}

// ToStore returns a store that shares the rows of m.
func (m Sparse) ToStore() RowStore {
	return RowStore{Cols: m.Cols, rowCount: len(m.Rows), single: m.Rows}
}

// ToMatrix returns a matrix that shares the rows of s.
func (s RowStore) ToMatrix() *Matrix {
	s.allocateRows()
	return &Matrix{Rows: s.rowCount, Cols: s.Cols, single: s.single, packed: s.packed}
}

// allocateRows gives s a layout if it has none.
func (s *RowStore) allocateRows() {
	if s.single == nil && s.packed == nil {
		s.single = make([]Vector, s.rowCount)
	}
}

// RowCount returns the number of rows.
func (s RowStore) RowCount() int { return s.rowCount }

// Size returns the number of entries.
func (s RowStore) Size() int { return countEntries(s.single) + countPackedEntries(s.packed) }

// RowSize returns the number of entries in a row.
func (s RowStore) RowSize(row int) int {
	if s.packed == nil {
		return len(s.ReadRow(row, nil))
	}
	return countPackedEntries(s.packed[row : row+1])
}

// ReadRow returns a row, which is read-only. A packed row is decoded into buffer, and is valid until that is reused.
func (s RowStore) ReadRow(row int, buffer *Vector) Vector {
	switch {
	case s.single != nil:
		return s.single[row]
	case s.packed != nil:
		*buffer = s.packed[row].unpack(*buffer)
		return *buffer
	}
	return nil
}

// ForEachRow calls visit with each row in order. The entries are read-only, and valid only during the call.
func (s RowStore) ForEachRow(visit func(row int, entries Vector)) {
	var buffer Vector
	for row := range s.RowCount() {
		visit(row, s.ReadRow(row, &buffer))
	}
}

// Gather returns the given rows, which are read-only.
func (s RowStore) Gather(rows []int) Sparse {
	gathered := Sparse{make([]Vector, len(rows)), s.Cols}
	for i, row := range rows {
		var buffer Vector
		gathered.Rows[i] = s.ReadRow(row, &buffer)
	}
	return gathered
}

// SelectRows returns a store of the shape of s in which all but the given rows are empty.
func (s RowStore) SelectRows(rows []int) RowStore {
	return RowStore{Cols: s.Cols, rowCount: s.rowCount, single: selectItems(s.single, rows), packed: selectItems(s.packed, rows)}
}

func selectItems[T any](items []T, indexes []int) []T {
	if items == nil {
		return nil
	}
	selected := make([]T, len(items))
	for _, index := range indexes {
		selected[index] = items[index]
	}
	return selected
}

// Append adds rows after the last one. It may retain them.
func (s *RowStore) Append(rows []Vector) {
	s.appendedCount += countEntries(rows)
	switch {
	case s.packed != nil:
		s.packed = append(s.packed, packRows(rows)...)
	case s.single != nil || s.appendedCount > 0:
		s.allocateRows()
		s.single = append(s.single, rows...)
	}
	s.rowCount += len(rows)
	if s.packed == nil && s.appendedCount > MaxUnpackedEntries {
		s.packed, s.single = packRows(s.single), nil
	}
}

// Replace overwrites the rows from first on with rows, which it may retain.
func (s *RowStore) Replace(first int, rows []Vector) {
	if s.packed != nil {
		copy(s.packed[first:], packRows(rows))
	} else if s.single != nil || countEntries(rows) > 0 {
		s.allocateRows()
		copy(s.single[first:], rows)
	}
}

// packedRow is empty, or else two header words and then the entries. The header has the entry count above a shift of
// shiftBits bits, and then a base. An entry is a word with the index's delta in its high half, and a code in its low half.
// The bits of its value are (base + code) << shift.
type packedRow []uint32

const (
	shiftBits = 5
	// maxShift retains 13 significant bits of a value. A row that would need more has the shift exactShift, and two
	// words for each entry: the index and the value.
	maxShift, exactShift = 11, 1<<shiftBits - 1
	// escapeDelta is the delta of an entry whose index is in the next word.
	escapeDelta = math.MaxUint16
)

func countPackedEntries(rows []packedRow) (count int) {
	for _, row := range rows {
		if len(row) > 0 {
			count += int(row[0] >> shiftBits)
		}
	}
	return count
}

// packRows allocates rowsPerTask rows together, so that replacing a range of rows frees their memory.
func packRows(rows []Vector) []packedRow {
	packed := make([]packedRow, len(rows))
	ForEachRowRange(len(rows), func(from, to int) {
		words := make([]uint32, 0, 2*(to-from+countEntries(rows[from:to])))
		for row := from; row < to; row++ {
			start := len(words)
			words = appendPackedRow(words, rows[row])
			packed[row] = words[start:]
		}
		words = slices.Clone(words)
		for row := from; row < to; row++ {
			packed[row], words = words[:len(packed[row])], words[len(packed[row]):]
		}
	})
	return packed
}

func appendPackedRow(words []uint32, row Vector) []uint32 {
	if len(row) == 0 {
		return words
	}
	base, shift := chooseQuantization(row)
	words = append(words, uint32(len(row))<<shiftBits|shift, base)
	previous := int32(0)
	for _, e := range row {
		valueBits := math.Float32bits(e.Value)
		switch code, delta := roundBits(valueBits, shift)-base, uint32(e.Index-previous); {
		case shift == exactShift:
			words = append(words, uint32(e.Index), valueBits)
		case delta >= escapeDelta:
			words = append(words, escapeDelta<<16|code, uint32(e.Index))
		default:
			words = append(words, delta<<16|code)
		}
		previous = e.Index
	}
	return words
}

// chooseQuantization returns the smallest shift that gives each value of row a 16-bit code, or else exactShift.
func chooseQuantization(row Vector) (base, shift uint32) {
	// The bits of positive floats are ordered as their values. Those of negative ones are above maxBits.
	const minBits, maxBits = 1 << 23, 0x7f00_0000
	low, high := uint32(math.MaxUint32), uint32(0)
	for _, e := range row {
		valueBits := math.Float32bits(e.Value)
		low, high = min(low, valueBits), max(high, valueBits)
	}
	for ; shift <= maxShift && low >= minBits && high <= maxBits; shift++ {
		if roundBits(high, shift)-roundBits(low, shift) <= math.MaxUint16 {
			return roundBits(low, shift), shift
		}
	}
	return 0, exactShift
}

func roundBits(valueBits, shift uint32) uint32 { return (valueBits + 1<<shift>>1) >> shift }

// unpack returns the entries of r, in buffer if that has the capacity.
func (r packedRow) unpack(buffer Vector) Vector {
	if len(r) == 0 {
		return buffer[:0]
	}
	count, shift, base, words := int(r[0]>>shiftBits), r[0]&exactShift, r[1], r[2:]
	row := slices.Grow(buffer[:0], count)[:count]
	if shift == exactShift {
		for i := range row {
			row[i] = Entry{int32(words[2*i]), math.Float32frombits(words[2*i+1])}
		}
		return row
	}
	index, next := uint32(0), 0
	for i := range row {
		word := words[next]
		index, next = index+word>>16, next+1
		if word>>16 == escapeDelta {
			index, next = words[next], next+1
		}
		row[i] = Entry{int32(index), math.Float32frombits((base + word&math.MaxUint16) << shift)}
	}
	return row
}
