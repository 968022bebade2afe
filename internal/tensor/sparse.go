package tensor

import (
	"context"

	"github.com/probrel/probrel/internal/parallel"
)

type entry[T float32 | float64] struct {
	Index int32
	Value T
}

// Entry is one element of a Vector.
type Entry = entry[float32]

// Vector is a sparse vector. Its indexes are distinct, and in any order.
type Vector []Entry

// Sparse is a single-precision matrix in compressed rows.
type Sparse struct {
	Rows []Vector
	Cols int
}

// Sum returns the sum of v's values.
func (v Vector) Sum() (sum float32) {
	for _, e := range v {
		sum += e.Value
	}
	return sum
}

// SquaredNorm returns the dot product of v with itself.
func (v Vector) SquaredNorm() (sum float32) {
	for _, e := range v {
		sum += e.Value * e.Value
	}
	return sum
}

// At returns the value at an index, by a linear search.
func (v Vector) At(index int) float32 {
	for _, e := range v {
		if int(e.Index) == index {
			return e.Value
		}
	}
	return 0
}

// Scale multiplies the vector in place.
func (v Vector) Scale(factor float32) {
	for i := range v {
		v[i].Value *= factor
	}
}

// Dot returns the dot product of v and dense.
func (v Vector) Dot(dense []float32) float32 {
	// Four independent sums hide the latency of an addition.
	var a, b, c, d float32
	for ; len(v) >= 4; v = v[4:] {
		a += v[0].Value * dense[v[0].Index]
		b += v[1].Value * dense[v[1].Index]
		c += v[2].Value * dense[v[2].Index]
		d += v[3].Value * dense[v[3].Index]
	}
	for _, e := range v {
		a += e.Value * dense[e.Index]
	}
	return (a + b) + (c + d)
}

// Accumulate adds factor × v to sums, in double precision.
func (v Vector) Accumulate(sums []float64, factor float64) {
	for _, e := range v {
		sums[e.Index] += factor * float64(e.Value)
	}
}

// AddTo adds factor × v to dense.
func (v Vector) AddTo(dense []float32, factor float32) {
	for _, e := range v {
		dense[e.Index] += factor * e.Value
	}
}

// Drain returns the non-zero cells of dense, and clears it.
func Drain[T float32 | float64](dense []T) Vector {
	count := 0
	for _, value := range dense {
		if value != 0 {
			count++
		}
	}
	v := make(Vector, 0, count)
	for i, value := range dense {
		if value != 0 {
			v = append(v, Entry{int32(i), float32(value)})
		}
	}
	clear(dense)
	return v
}

// Size returns the number of entries.
func (m Sparse) Size() int { return countEntries(m.Rows) }

func countEntries[V ~[]entry[T], T float32 | float64](rows []V) int {
	count := 0
	for _, row := range rows {
		count += len(row)
	}
	return count
}

// Gather returns the given rows, which share their cells with m.
func (m Sparse) Gather(rows []int) Sparse {
	gathered := Sparse{make([]Vector, len(rows)), m.Cols}
	for i, row := range rows {
		gathered.Rows[i] = m.Rows[row]
	}
	return gathered
}

// BuildSparse returns a matrix of the entries that enumerate adds, in any order. It calls enumerate twice, first to size the rows.
func BuildSparse(rows, cols int, enumerate func(add func(row, col int, value float32))) Sparse {
	return Sparse{buildRows[Vector](rows, enumerate), cols}
}

func buildRows[V ~[]entry[T], T float32 | float64](rowCount int, enumerate func(add func(row, col int, value T))) []V {
	sizes, total := make([]int32, rowCount), 0
	enumerate(func(row, _ int, _ T) { sizes[row]++; total++ })
	rows, entries := make([]V, rowCount), make(V, total)
	for row, size := range sizes {
		rows[row], entries = entries[:0:size], entries[size:]
	}
	enumerate(func(row, col int, value T) { rows[row] = append(rows[row], entry[T]{int32(col), value}) })
	return rows
}

// Transposed returns the transpose of m.
func (m Sparse) Transposed() Sparse { return Sparse{transposeRows(m.Rows, m.Cols), len(m.Rows)} }

func transposeRows[V ~[]entry[T], T float32 | float64](rows []V, colCount int) []V {
	return buildRows[V](colCount, func(add func(row, col int, value T)) {
		for i, row := range rows {
			for _, e := range row {
				add(int(e.Index), i, e.Value)
			}
		}
	})
}

// ForEachRow calls work for each row index below rowCount, on all cores. A panic in work is raised again in the caller.
func ForEachRow(rowCount int, work func(row int)) {
	ForEachRowRange(rowCount, func(from, to int) {
		for row := from; row < to; row++ {
			work(row)
		}
	})
}

// ForEachRowRange is ForEachRow for work on the consecutive rows [from, to).
func ForEachRowRange(rowCount int, work func(from, to int)) {
	err := forEachRange(context.Background(), rowCount, rowsPerTask, func(_, from, to int) error {
		work(from, to)
		return nil
	})
	if err != nil {
		panic(err)
	}
}

// Scratch has one dense vector for each worker, which must clear it after use.
type Scratch[T float32 | float64] struct {
	size    int
	vectors [][]T
}

// NewScratch returns vectors of length size, which are allocated on first use.
func NewScratch[T float32 | float64](size int) Scratch[T] {
	return Scratch[T]{size, make([][]T, parallel.WorkerCount())}
}

// ForWorker returns a worker's vector.
func (s Scratch[T]) ForWorker(worker int) []T {
	if s.vectors[worker] == nil {
		s.vectors[worker] = make([]T, s.size)
	}
	return s.vectors[worker]
}
