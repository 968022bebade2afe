package tensor

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type entriesByCell map[[2]int32]float64

func listEntries(m *Matrix) entriesByCell {
	entries := entriesByCell{}
	m.ForEachEntry(func(row, col int32, x float64) { entries[[2]int32{row, col}] = x })
	return entries
}

// newRandomMatrix returns a matrix in any layout. Its values are small integers, including 0, so sums are exact.
func newRandomMatrix(random *rand.Rand, rows, cols int) *Matrix {
	var cells Cells
	density := []float64{0.02, 0.3, 0.9}[random.IntN(3)]
	for cell := range rows * cols {
		if random.Float64() < density {
			cells.Append(int32(cell/cols), int32(cell%cols), float64(random.IntN(5)-2))
		}
	}
	m, _ := FromCells(rows, cols, &cells)
	switch random.IntN(3) {
	case 0:
		return FromSparse(m.Sparse())
	case 1:
		return RowStore{Cols: cols, rowCount: rows, packed: packRows(m.Sparse().Rows)}.ToMatrix()
	}
	return m
}

func newRandomOperand(random *rand.Rand, rows, cols int) Operand {
	if random.IntN(2) == 0 {
		return Operand{newRandomMatrix(random, cols, rows), true}
	}
	return Operand{newRandomMatrix(random, rows, cols), false}
}

func TestMatrixProductsMatchDefinitionIncludingZeroEntries(t *testing.T) {
	for seed := range 300 {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		rows, innerSize, cols := []int{1, 5, 300}[seed%3], 1+random.IntN(8), []int{1, 3, 9, 40}[random.IntN(4)]
		sum, expected := Accumulator{By: Sum, Rows: rows, Cols: cols}, entriesByCell{}
		for range 2 {
			left, right := newRandomOperand(random, rows, innerSize), newRandomOperand(random, innerSize, cols)
			left.Rounded, right.Rounded = seed%2 == 0, seed%2 == 0
			if err := sum.AddProduct(t.Context(), left, right); err != nil {
				t.Fatal(err)
			}
			var rightRow Cells
			rightMatrix := right.orient()
			left.orient().ForEachEntry(func(row, inner int32, x float64) {
				rightMatrix.ReadRows(int(inner), int(inner)+1, &rightRow)
				for i, col := range rightRow.Cols {
					expected[[2]int32{row, col}] += x * rightRow.Values[i]
				}
			})
		}
		if actual := listEntries(sum.Result()); !maps.Equal(actual, expected) {
			t.Fatalf("seed %d: the product has %d entries, expected %d, or a value differs", seed, len(actual), len(expected))
		}
	}
}

func TestScalingMatchesDefinitionIncludingZeroEntries(t *testing.T) {
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		newDense := func(rows, cols int) *Matrix { return FromDense(newRandomMatrix(random, rows, cols).Dense()) }
		s := Scaling{Matrix: newDense(5, 4), DropsZeros: seed%2 == 0, RowFactors: newDense(5, 1), ColumnFactors: newDense(4, 1)}
		entries, rowFactors, columnFactors := listEntries(s.Matrix), listEntries(s.RowFactors), listEntries(s.ColumnFactors)
		sum, expected := Accumulator{By: Sum, Rows: 5, Cols: 4}, entriesByCell{}
		for cell, x := range entries {
			rowFactor, hasRow := rowFactors[[2]int32{cell[0], 0}]
			columnFactor, hasColumn := columnFactors[[2]int32{cell[1], 0}]
			if hasRow && hasColumn && (x != 0 || !s.DropsZeros) {
				expected[cell] = rowFactor * x * columnFactor
			}
		}
		if err := sum.AddScaling(t.Context(), s); err != nil || !maps.Equal(listEntries(sum.Result()), expected) {
			t.Fatalf("seed %d: the result is %v, expected %v (error %v)", seed, listEntries(sum.Result()), expected, err)
		}
	}
	sum, tiny := Accumulator{By: Sum, Rows: 1, Cols: 1}, FromVector(1e-200)
	if err := sum.AddScaling(t.Context(), Scaling{RowFactors: tiny, ColumnFactors: tiny}); !errors.Is(err, ErrRange) {
		t.Errorf("1e-200 × 1e-200: error = %v, expected ErrRange", err)
	}
}

func TestCompressedResultKeepsItsEntries(t *testing.T) {
	sum := Accumulator{By: Sum, Rows: 100, Cols: 100}
	cells, _ := sum.DenseCells()
	cells[3], cells[507] = 0.1, PresentZero
	sum.CompressIfSparse()
	if err := sum.Add(t.Context(), NewDiagonal(FromVector(append([]float64{2}, make([]float64, 99)...)...))); err != nil {
		t.Fatal(err)
	}
	actual, expected := listEntries(sum.Result()), entriesByCell{{0, 0}: 2, {0, 3}: 0.1, {5, 7}: 0}
	if sum.Result().IsDense() || !maps.Equal(actual, expected) {
		t.Errorf("the result is %v, expected %v in compressed rows", actual, expected)
	}
}

func TestWideProductIsExactOutsideTheRangeOfSinglePrecision(t *testing.T) {
	const width = maxNarrowColumns + 1
	for _, x := range []float32{0x1p-100, 3, 0x1p100} {
		left := FromSparse(Sparse{Rows: slices.Repeat([]Vector{{{0, x}}}, 2), Cols: 1})
		right := FromSparse(Sparse{Rows: slices.Repeat([]Vector{{{0, x}}}, width), Cols: 1})
		left.Rounded, right.Rounded = true, true
		output := NewDense(2, width)
		err := newPanelProduct(left, right).addTo(t.Context(), output)
		if expected := slices.Repeat([]float64{float64(x) * float64(x)}, 2*width); err != nil || !slices.Equal(output.Cells, expected) {
			t.Errorf("%g squared is %v, expected %g (error %v)", x, output.Cells, expected[0], err)
		}
	}
}

func TestRowSoftmaxSkipsAbsentCellsAndReportsUnderflow(t *testing.T) {
	softmax, err := FromDense(Dense{3, 3, []float64{PresentZero, 0, math.Log(3), 0, 0, 0, -900, 0, -900}}).ComputeRowSoftmax(t.Context())
	expected := entriesByCell{{0, 0}: 0.25, {0, 2}: 0.75, {2, 0}: 0.5, {2, 2}: 0.5}
	if err != nil || !maps.EqualFunc(listEntries(softmax), expected, func(x, y float64) bool { return math.Abs(x-y) < 1e-15 }) {
		t.Errorf("softmax = %v, expected %v (error %v)", listEntries(softmax), expected, err)
	}
	if _, err := FromDense(Dense{1, 2, []float64{1, 1001}}).ComputeRowSoftmax(t.Context()); !errors.Is(err, ErrRange) {
		t.Errorf("error = %v, expected ErrRange", err)
	}
}

func TestMaximumDistinguishesZeroFromAbsent(t *testing.T) {
	maximum := Accumulator{By: Max, Rows: 3, Cols: 1}
	for _, m := range []*Matrix{FromVector(-1.0, -2, 0), FromVector(PresentZero, 0, 0)} {
		if err := maximum.Add(t.Context(), m); err != nil {
			t.Fatal(err)
		}
	}
	if actual, expected := listEntries(maximum.Result()), (entriesByCell{{0, 0}: 0, {1, 0}: -2}); !maps.Equal(actual, expected) {
		t.Errorf("maximum = %v, expected %v", actual, expected)
	}
}

func TestProductReportsUnderflow(t *testing.T) {
	tiny := FromVector(1e-200)
	for _, right := range []*Matrix{tiny, Operand{Matrix: tiny}.compress()} {
		sum := Accumulator{By: Sum, Rows: 1, Cols: 1}
		if err := sum.AddProduct(t.Context(), Operand{Matrix: tiny}, Operand{Matrix: right}); !errors.Is(err, ErrRange) {
			t.Errorf("1e-200 × 1e-200: error = %v, expected ErrRange", err)
		}
	}
}

func TestSinglePrecisionIsUsedOnlyWherePermitted(t *testing.T) {
	for _, c := range []struct {
		x, expected float64
		isRounded   bool
	}{{0.1, 0.1, false}, {0.1, float64(float32(0.1)), true}, {1e-50, 1e-50, true}} {
		m, err := BuildCompressed(1, 1, c.isRounded, func(m *Matrix) error {
			return m.WriteRows(&Cells{Rows: []int32{0}, Cols: []int32{0}, Values: []float64{c.x}})
		})
		if err != nil || m.Min() != c.expected {
			t.Errorf("%g with isRounded = %t is stored as %g, expected %g (error %v)", c.x, c.isRounded, m.Min(), c.expected, err)
		}
	}
}
