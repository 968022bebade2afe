package tensor

import (
	"errors"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/memory"
)

// ErrRange reports that a Matrix kernel would underflow or overflow. The Bag kernels have no such limit.
var ErrRange = errors.New("a weight is outside the range of a float64")

// The magnitudes that Matrix kernels accept. MaxMagnitude leaves headroom for sums.
const (
	MinMagnitude = 0x1p-1022
	MaxMagnitude = 1e290
)

// HasMagnitudeBetween reports whether |x| is in [low, high], which are positive constants, with one comparison. It is false for NaN.
func HasMagnitudeBetween(x, low, high float64) bool {
	return math.Float64bits(x)<<1-math.Float64bits(low)<<1 <= (math.Float64bits(high)-math.Float64bits(low))<<1
}

// PresentZero is the dense representation of an entry whose value is 0. Positive zero means that there is no entry.
// The distinction matters to a maximum or a softmax, and this encoding needs no mask.
var PresentZero = math.Copysign(0, -1)

// IsPresent reports whether the dense cell x is an entry.
func IsPresent(x float64) bool { return math.Float64bits(x) != 0 }

// MarkPresent returns x as a dense cell that is an entry.
func MarkPresent(x float64) float64 {
	if x == 0 {
		return PresentZero
	}
	return x
}

// Matrix is a set of entries on two numbered axes, in a dense or a compressed-row layout. A vector has one column.
// It is immutable once built. Only Transposed and products with its transpose are unsafe for concurrent use.
type Matrix struct {
	Rows, Cols int
	// Rounded permits compressed-row results that are computed from this matrix to be rounded to single precision,
	// and wide products to be summed in it.
	// Other results use single precision only if that is lossless.
	Rounded bool

	// Exactly one layout is not nil.
	dense  []float64
	single []Vector
	double [][]entry[float64]
	packed []packedRow // only from a RowStore

	transposed      *Matrix
	transposedPanel []float32
}

// Cells are entries of a Matrix in coordinate form. Values use the dense representation; see PresentZero.
type Cells struct {
	Rows, Cols []int32
	Values     []float64

	unpacked Vector // a buffer for reading a packed row
}

// Append adds an entry.
func (c *Cells) Append(row, col int32, x float64) {
	c.Rows, c.Cols, c.Values = append(c.Rows, row), append(c.Cols, col), append(c.Values, MarkPresent(x))
}

// resize sets the number of entries, and retains the existing ones.
func (c *Cells) resize(length int) {
	extra := max(0, length-len(c.Values))
	c.Rows, c.Cols, c.Values = slices.Grow(c.Rows, extra)[:length], slices.Grow(c.Cols, extra)[:length], slices.Grow(c.Values, extra)[:length]
}

// FromDense returns a matrix that shares the cells of d. A cell that is 0 is not an entry.
func FromDense(d Dense) *Matrix {
	return &Matrix{Rows: d.Rows, Cols: d.Cols, dense: slices.Grow(d.Cells, laneCount)}
}

// FromVector returns a matrix with one column. A value that is 0 is not an entry.
func FromVector[T float32 | float64](values ...T) *Matrix {
	d := NewDense(len(values), 1)
	for i, x := range values {
		d.Cells[i] = float64(x)
	}
	return FromDense(d)
}

// FromSparse returns a matrix that shares the rows of s.
func FromSparse(s Sparse) *Matrix { return &Matrix{Rows: len(s.Rows), Cols: s.Cols, single: s.Rows} }

// FromCells returns a matrix of distinct cells in any order. It is dense if it is a vector or at least half full.
func FromCells(rows, cols int, cells *Cells) (*Matrix, error) {
	if cols == 1 || 2*len(cells.Values) >= rows*cols {
		m, err := newDenseMatrix(rows, cols)
		if err != nil {
			return nil, err
		}
		for i, x := range cells.Values {
			m.dense[int(cells.Rows[i])*cols+int(cells.Cols[i])] = x
		}
		return m, nil
	}
	double := buildRows[[]entry[float64]](rows, func(add func(row, col int, x float64)) {
		for i, x := range cells.Values {
			add(int(cells.Rows[i]), int(cells.Cols[i]), x)
		}
	})
	return &Matrix{Rows: rows, Cols: cols, double: double}, nil
}

// NewDiagonal returns the square matrix that has the entries of vector on its diagonal.
func NewDiagonal(vector *Matrix) *Matrix {
	double := buildRows[[]entry[float64]](vector.Rows, func(add func(row, col int, x float64)) {
		vector.ForEachEntry(func(row, _ int32, x float64) { add(int(row), int(row), x) })
	})
	return &Matrix{Rows: vector.Rows, Cols: vector.Rows, double: double}
}

func newDenseMatrix(rows, cols int) (*Matrix, error) {
	if err := memory.Reserve(8 * rows * cols); err != nil {
		return nil, err
	}
	d := NewDense(rows, cols)
	// Kernels read a cell before they write it, which would fault twice on each page of new memory.
	const cellsPerPage = 512
	for i := 0; i < len(d.Cells); i += cellsPerPage {
		d.Cells[i] = 0
	}
	return FromDense(d), nil
}

// MarkAllPresent makes every cell of the dense matrix m an entry, in place, and returns m.
func (m *Matrix) MarkAllPresent() *Matrix {
	for i, x := range m.dense {
		m.dense[i] = MarkPresent(x)
	}
	return m
}

// IsDense reports whether m has the dense layout.
func (m *Matrix) IsDense() bool { return m.dense != nil }

// Dense returns m with 0 in place of absent entries. It shares the cells of a dense m.
func (m *Matrix) Dense() Dense {
	if m.IsDense() {
		return Dense{m.Rows, m.Cols, m.dense}
	}
	d := NewDense(m.Rows, m.Cols)
	m.ForEachEntry(func(row, col int32, x float64) { d.Cells[int(row)*m.Cols+int(col)] = x })
	return d
}

// Sparse returns m in single precision. It shares the rows of an m that has that layout.
func (m *Matrix) Sparse() Sparse {
	if m.single != nil {
		return Sparse{m.single, m.Cols}
	}
	return BuildSparse(m.Rows, m.Cols, func(add func(row, col int, value float32)) {
		m.ForEachEntry(func(row, col int32, x float64) { add(int(row), int(col), float32(x)) })
	})
}

// StoredCount returns the number of cells that m stores, which includes the absent ones of a dense matrix.
func (m *Matrix) StoredCount() int {
	return len(m.dense) + countEntries(m.single) + countEntries(m.double) + countPackedEntries(m.packed)
}

// ForEachEntry calls visit for each entry, by rows. The argument x uses the dense representation.
func (m *Matrix) ForEachEntry(visit func(row, col int32, x float64)) {
	var cells Cells
	for row := range m.Rows {
		m.ReadRows(row, row+1, &cells)
		for i, x := range cells.Values {
			visit(int32(row), cells.Cols[i], x)
		}
	}
}

// Min returns the smallest entry, or +Inf if there is none.
func (m *Matrix) Min() float64 {
	minimum := math.Inf(1)
	if !m.IsDense() {
		m.ForEachEntry(func(_, _ int32, x float64) { minimum = min(minimum, x) })
	}
	for _, x := range m.dense {
		if x < minimum && IsPresent(x) {
			minimum = x
		}
	}
	return minimum
}

// ReadRows replaces the contents of cells by the entries of the rows in [from, to).
func (m *Matrix) ReadRows(from, to int, cells *Cells) {
	switch {
	case m.single != nil:
		readRows(m.single[from:to], from, cells)
	case m.double != nil:
		readRows(m.double[from:to], from, cells)
	case m.packed != nil:
		cells.resize(countPackedEntries(m.packed[from:to]))
		for row, start := from, 0; row < to; row++ {
			cells.unpacked = m.packed[row].unpack(cells.unpacked)
			start = copyRow(cells, start, row, cells.unpacked)
		}
	default:
		cells.resize(0)
		for row := from; row < to; row++ {
			for col, x := range m.dense[row*m.Cols:][:m.Cols] {
				if IsPresent(x) {
					cells.Append(int32(row), int32(col), x)
				}
			}
		}
	}
}

func readRows[V ~[]entry[T], T float32 | float64](rows []V, firstRow int, cells *Cells) {
	cells.resize(countEntries(rows))
	start := 0
	for i, row := range rows {
		start = copyRow(cells, start, firstRow+i, row)
	}
}

// copyRow copies entries, those of one row, to cells from the index start on, and returns the next index.
func copyRow[V ~[]entry[T], T float32 | float64](cells *Cells, start, row int, entries V) int {
	rows, cols, values := cells.Rows[start:][:len(entries)], cells.Cols[start:][:len(entries)], cells.Values[start:][:len(entries)]
	for k, e := range entries {
		rows[k], cols[k], values[k] = int32(row), e.Index, MarkPresent(float64(e.Value))
	}
	return start + len(entries)
}

// Transposed returns the transpose of m in the same layout, and caches it.
func (m *Matrix) Transposed() *Matrix {
	if m.transposed == nil {
		m.transposed = m.transpose()
	}
	return m.transposed
}

func (m *Matrix) transpose() *Matrix {
	t := &Matrix{Rows: m.Cols, Cols: m.Rows, Rounded: m.Rounded}
	switch {
	case m.single != nil || m.packed != nil:
		t.single = transposeRows(m.Sparse().Rows, m.Cols)
	case m.double != nil:
		t.double = transposeRows(m.double, m.Cols)
	default:
		t.dense = NewDense(t.Rows, t.Cols).Cells
		for row := range m.Rows {
			for col, x := range m.dense[row*m.Cols:][:m.Cols] {
				t.dense[col*m.Rows+row] = x
			}
		}
	}
	return t
}

// rowHeaderBytes is the size of an empty compressed row.
const rowHeaderBytes = 24

// errPrecision makes BuildCompressed restart in double precision.
var errPrecision = errors.New("a value does not fit single precision")

// BuildCompressed returns a compressed-row matrix on which fill has called WriteRows. It tries single precision first,
// and calls fill again if a value does not fit. The argument rounded becomes Matrix.Rounded.
func BuildCompressed(rows, cols int, rounded bool, fill func(m *Matrix) error) (*Matrix, error) {
	if err := memory.Reserve(rowHeaderBytes * rows); err != nil {
		return nil, err
	}
	m := &Matrix{Rows: rows, Cols: cols, Rounded: rounded, single: make([]Vector, rows)}
	err := fill(m)
	if errors.Is(err, errPrecision) {
		m.single, m.double = nil, make([][]entry[float64], rows)
		err = fill(m)
	}
	return m, err
}

// WriteRows stores the present cells, which are sorted by row and include whole rows.
// Calls for different rows may be concurrent.
func (m *Matrix) WriteRows(cells *Cells) error {
	presentCount := 0
	for _, x := range cells.Values {
		if !IsPresent(x) {
			continue
		}
		presentCount++
		isRoundable := m.Rounded && math.Abs(x) > 1e-37 && math.Abs(x) < 1e37
		if !isRoundable && m.single != nil && float64(float32(x)) != x {
			return errPrecision
		}
	}
	if m.single != nil {
		writeRows(m.single, cells, presentCount)
	} else {
		writeRows(m.double, cells, presentCount)
	}
	return nil
}

func writeRows[V ~[]entry[T], T float32 | float64](rows []V, cells *Cells, presentCount int) {
	entries, start := make(V, 0, presentCount), 0
	for i, x := range cells.Values {
		if IsPresent(x) {
			entries = append(entries, entry[T]{cells.Cols[i], T(x)})
		}
		if i+1 == len(cells.Rows) || cells.Rows[i+1] != cells.Rows[i] {
			rows[cells.Rows[i]], start = entries[start:len(entries):len(entries)], len(entries)
		}
	}
}
