package tensor

// ReadSingleRow returns a row of m in single precision. It is read-only, and valid until buffer is reused.
func (m *Matrix) ReadSingleRow(row int, buffer *Vector) Vector {
	switch {
	case m.IsDense():
		*buffer = appendPresentCells((*buffer)[:0], m.Dense().Row(row))
	case m.double != nil:
		*buffer = (*buffer)[:0]
		for _, e := range m.double[row] {
			*buffer = append(*buffer, Entry{e.Index, float32(e.Value)})
		}
	default:
		return RowStore{single: m.single, packed: m.packed}.ReadRow(row, buffer)
	}
	return *buffer
}

// ToVector returns the entries of m, which has one column, in single precision.
func (m *Matrix) ToVector() Vector {
	cells := m.Dense().Cells
	return appendPresentCells(make(Vector, 0, countPresentCells(cells)), cells)
}

func appendPresentCells[V ~[]entry[T], T float32 | float64](entries V, cells []float64) V {
	for i, x := range cells {
		if IsPresent(x) {
			entries = append(entries, entry[T]{int32(i), T(x)})
		}
	}
	return entries
}

func countPresentCells(cells []float64) (count int) {
	for _, x := range cells {
		if IsPresent(x) {
			count++
		}
	}
	return count
}
