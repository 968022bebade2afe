package tensor

import (
	"context"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/parallel"
)

// Operand is a matrix or, if IsTransposed is set, its transpose.
type Operand struct {
	*Matrix
	IsTransposed bool
}

func (o Operand) orient() *Matrix {
	if o.IsTransposed {
		return o.Transposed()
	}
	return o.Matrix
}

// compress returns the operand in a compressed-row layout. It makes no dense transpose.
func (o Operand) compress() *Matrix {
	if !o.IsDense() {
		return o.orient()
	}
	compressed := &Matrix{Rows: o.Rows, Cols: o.Cols}
	if o.IsTransposed {
		compressed.Rows, compressed.Cols = o.Cols, o.Rows
	}
	compressed.double = buildRows[[]entry[float64]](compressed.Rows, func(add func(row, col int, x float64)) {
		for row := range o.Rows {
			for col, x := range o.dense[row*o.Cols:][:o.Cols] {
				switch {
				case !IsPresent(x):
				case o.IsTransposed:
					add(col, row, x)
				default:
					add(row, col, x)
				}
			}
		}
	})
	return compressed
}

// MaxDenseColumns is the width up to which a result is dense even if it is expected to be mostly empty.
const MaxDenseColumns = 4096

// minSafeSum is the magnitude above which terms that underflowed are below the rounding error of a sum.
const minSafeSum = 1e-290

// AddProduct adds left × right to the result, whose combiner must be Sum. It chooses the layout and the algorithm from
// the operands' sizes. Work is partitioned by rows, so the result does not depend on the number of cores.
func (a *Accumulator) AddProduct(ctx context.Context, left, right Operand) error {
	rows := left.Matrix
	if left.IsTransposed {
		rows = left.compress()
	}
	var panel *panelProduct
	if a.Rows > 1 && right.IsTransposed && right.single != nil && (rows.single != nil || rows.packed != nil) {
		panel = newPanelProduct(rows, right.Matrix)
	}
	if !a.isMutable && !a.prefersDense(rows, right.Matrix, panel) {
		product, err := multiplyCompressed(ctx, rows, right.compress())
		if err != nil {
			return err
		}
		return a.Add(ctx, product)
	}
	cells, err := a.DenseCells()
	if err != nil {
		return err
	}
	switch output := (Dense{a.Rows, a.Cols, cells}); {
	case panel != nil:
		return panel.addTo(ctx, output)
	case right.IsDense():
		return addDenseProduct(ctx, output, rows, right.orient().dense)
	case a.Rows == 1 && right.IsTransposed && right.getTransposedPanel() != nil:
		return addDenseProduct(ctx, output, rows, right.transposedPanel)
	case a.Rows > 1 && 2*right.StoredCount() >= right.Rows*right.Cols:
		return addDenseProduct(ctx, output, rows, right.orient().Dense().Cells)
	default:
		return addCompressedProduct(ctx, output, rows, right.orient())
	}
}

// prefersDense reports whether left × right fills much of the result. panel is that product, or nil.
func (a *Accumulator) prefersDense(left, right *Matrix, panel *panelProduct) bool {
	cellCount := float64(a.Rows) * float64(a.Cols)
	multiplications := float64(left.StoredCount()) * float64(right.StoredCount()) / float64(max(1, left.Cols))
	if panel != nil {
		multiplications = panel.estimateMultiplications()
	}
	return right.IsDense() && cellCount <= 4*float64(right.StoredCount()) ||
		a.Cols <= MaxDenseColumns && 8*multiplications >= cellCount ||
		a.Cols <= a.Rows && multiplications >= cellCount
}

// getTransposedPanel returns the transpose of m as dense single-precision cells, and caches it. A product reads those
// with one cache miss for each row. It returns nil if they would be over twice the size of compressed rows.
func (m *Matrix) getTransposedPanel() []float32 {
	const entryBytes, cellBytes = 8, 4
	if m.transposedPanel != nil || m.single == nil || m.transposed != nil {
		return m.transposedPanel
	}
	byteCount := cellBytes * m.Rows * m.Cols
	if byteCount > 2*(rowHeaderBytes*m.Cols+entryBytes*m.StoredCount()) || memory.Reserve(byteCount) != nil {
		return nil
	}
	m.transposedPanel = make([]float32, m.Rows*m.Cols+panelWidth)
	for col, row := range m.single {
		for _, e := range row {
			m.transposedPanel[int(e.Index)*m.Rows+col] = float32(MarkPresent(float64(e.Value)))
		}
	}
	return m.transposedPanel
}

// rowProduct computes rows of a product by Gustavson's algorithm.
type rowProduct struct {
	left, right *Matrix
	leftRow     Cells
	// sums has negative zero in every column between rows. Adding any term, even 0, changes that.
	sums []float64
	// prefetched keeps the loads that bring the rows of right into the cache. Their misses overlap in a loop of their own.
	prefetched int32
}

// getRowProduct returns the state of one worker from products, and creates it on first use.
func getRowProduct(products []*rowProduct, worker int, left, right *Matrix) *rowProduct {
	if products[worker] == nil {
		products[worker] = &rowProduct{left: left, right: right, sums: slices.Repeat([]float64{PresentZero}, right.Cols)}
	}
	return products[worker]
}

// appendRow appends one row of the product to output.
func (p *rowProduct) appendRow(row int, output *Cells) error {
	p.left.ReadRows(row, row+1, &p.leftRow)
	switch {
	case p.right.single != nil:
		return appendRowProduct(p, p.right.single, int32(row), output)
	case p.right.packed != nil:
		return p.appendPackedRowProduct(int32(row), output)
	}
	return appendRowProduct(p, p.right.double, int32(row), output)
}

// appendPackedRowProduct is appendRowProduct with one pass over the rows of right, since each pass decodes them.
func (p *rowProduct) appendPackedRowProduct(row int32, output *Cells) error {
	// The product of such a factor and any non-zero float32 is in range.
	const minFactor, maxFactor = 1e-240, 1e240
	sums, start := p.sums, len(output.Values)
	for i, inner := range p.leftRow.Cols {
		x := p.leftRow.Values[i]
		if x != 0 && !HasMagnitudeBetween(x, minFactor, maxFactor) {
			return ErrRange
		}
		for _, e := range p.right.ReadSingleRow(int(inner), &output.unpacked) {
			if math.Float64bits(sums[e.Index]) == 1<<63 {
				output.Cols = append(output.Cols, e.Index)
			}
			sums[e.Index] += x*float64(e.Value) + 0
		}
	}
	count := len(output.Cols) - start
	if 16*count > len(sums) { // Listing the columns in order is then cheap, and speeds up later passes over the row.
		output.Cols = output.Cols[:start]
		for col, sum := range sums {
			if math.Float64bits(sum) != 1<<63 {
				output.Cols = append(output.Cols, int32(col))
			}
		}
	}
	output.Rows, output.Values = slices.Grow(output.Rows, count), slices.Grow(output.Values, count)
	for _, col := range output.Cols[start:] {
		output.Rows, output.Values = append(output.Rows, row), append(output.Values, MarkPresent(sums[col]))
		sums[col] = PresentZero
	}
	return nil
}

func appendRowProduct[V ~[]entry[T], T float32 | float64](p *rowProduct, right []V, row int32, output *Cells) error {
	sums, start := p.sums, len(output.Values)
	multiplicationCount := 0
	for _, inner := range p.leftRow.Cols {
		if entries := right[inner]; len(entries) > 0 {
			multiplicationCount += len(entries)
			p.prefetched += entries[0].Index + entries[len(entries)-1].Index
		}
	}
	for i, inner := range p.leftRow.Cols {
		x := p.leftRow.Values[i]
		for _, e := range right[inner] {
			sums[e.Index] += x*float64(e.Value) + 0 // Adding 0 turns a negative zero into a positive one.
		}
	}
	output.resize(start + min(multiplicationCount, len(sums)))
	end := start
	drain := func(col int32) {
		if sum := sums[col]; math.Float64bits(sum) != 1<<63 {
			output.Rows[end], output.Cols[end], output.Values[end], sums[col] = row, col, MarkPresent(sum), PresentZero
			end++
		}
	}
	if multiplicationCount > len(sums) {
		for col := range int32(len(sums)) {
			drain(col)
		}
	} else {
		for _, inner := range p.leftRow.Cols {
			for _, e := range right[inner] {
				drain(e.Index)
			}
		}
	}
	output.resize(end)
	if !slices.ContainsFunc(output.Values[start:], isSumOutOfRange) {
		return nil
	}
	for i, inner := range p.leftRow.Cols {
		for _, e := range right[inner] {
			if isProductOutOfRange(p.leftRow.Values[i], float64(e.Value)) {
				return ErrRange
			}
		}
	}
	return nil
}

// isSumOutOfRange reports whether sum may be wrong because a term underflowed or overflowed.
func isSumOutOfRange(sum float64) bool {
	return !HasMagnitudeBetween(sum, minSafeSum, MaxMagnitude)
}

func isProductOutOfRange(x, y float64) bool {
	return x != 0 && y != 0 && !HasMagnitudeBetween(x*y, MinMagnitude, MaxMagnitude)
}

// multiplyCompressed returns left × right in compressed rows. The matrix right has that layout too.
func multiplyCompressed(ctx context.Context, left, right *Matrix) (*Matrix, error) {
	const entryBytes = 16
	return BuildCompressed(left.Rows, right.Cols, left.Rounded || right.Rounded, func(product *Matrix) error {
		products, outputs := make([]*rowProduct, parallel.WorkerCount()), make([]Cells, parallel.WorkerCount())
		return forEachRange(ctx, left.Rows, min(rowsPerTask, 1+left.Rows/rowsPerTask), func(worker, from, to int) error {
			p, output := getRowProduct(products, worker, left, right), &outputs[worker]
			output.resize(0)
			for row := from; row < to; row++ {
				if err := p.appendRow(row, output); err != nil {
					return err
				}
			}
			if err := memory.Reserve(entryBytes * len(output.Values)); err != nil {
				return err
			}
			return product.WriteRows(output)
		})
	})
}

// addCompressedProduct adds left × right to output. The matrix right has compressed rows.
func addCompressedProduct(ctx context.Context, output Dense, left, right *Matrix) error {
	products, sum := make([]*rowProduct, parallel.WorkerCount()), Accumulator{By: Sum}
	const entriesPerTask = 16 * rowsPerTask
	taskSize := min(rowsPerTask, 1+entriesPerTask*left.Rows/(1+left.StoredCount()))
	return forEachRange(ctx, output.Rows, taskSize, func(worker, from, to int) error {
		var cells Cells
		p := getRowProduct(products, worker, left, right)
		for row := from; row < to; row++ {
			cells.resize(0)
			if err := p.appendRow(row, &cells); err != nil {
				return err
			}
			sum.AddCells(output.Row(row), cells.Cols, cells.Values)
		}
		return nil
	})
}
