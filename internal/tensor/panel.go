package tensor

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
)

const (
	// panelWidth is the number of single-precision columns that fill a cache line.
	panelWidth = 2 * laneCount
	// maxNarrowColumns is the width up to which a call to BLAS for each entry costs more than it saves.
	maxNarrowColumns = 2 * panelWidth
	// maxPanelCells makes the panel of a very large vocabulary narrower, down to half of laneCount columns.
	maxPanelCells = 32 << 20
)

// AddDots adds to d the dot product of each row of m with each row of other. Their values must be finite.
func (d Dense) AddDots(m, other Sparse) {
	if err := newPanelProduct(FromSparse(m), FromSparse(other)).addTo(context.Background(), d); err != nil {
		panic(err)
	}
}

// panelProduct computes left × columnsᵀ, both in single precision, so that no term is out of range. It expands the
// transpose of columns to a dense panel, without the inner indexes that have no entry. If there are many columns,
// the inner indexes that have few entries get compressed rows instead.
type panelProduct struct {
	left, columns *Matrix
	// entryCounts has the number of entries of columns at each inner index.
	entryCounts []int32
}

func newPanelProduct(left, columns *Matrix) *panelProduct {
	p := &panelProduct{left: left, columns: columns, entryCounts: make([]int32, columns.Cols)}
	for _, row := range columns.single {
		for _, e := range row {
			p.entryCounts[e.Index]++
		}
	}
	return p
}

// estimateMultiplications counts the multiplications for a sample of the rows, since frequent terms dominate their number.
func (p *panelProduct) estimateMultiplications() float64 {
	const sampleSize = 256
	var buffer Vector
	stride, count := max(1, p.left.Rows/sampleSize), 0
	for row := 0; row < p.left.Rows; row += stride {
		for _, e := range p.left.ReadSingleRow(row, &buffer) {
			count += int(p.entryCounts[e.Index])
		}
	}
	return float64(count) * float64(stride)
}

// numberRows converts p.entryCounts to the number of each inner index: a row of the panel, -1 if it has no entry, or
// -2 minus its index in the compressed rows.
func (p *panelProduct) numberRows() (numbers []int32, panelRowCount int, compressed []Vector) {
	const maxCellsPerEntry = 4
	numbers, compressedCount := p.entryCounts, 0
	for i, count := range numbers {
		switch {
		case count == 0:
			numbers[i] = -1
		case p.columns.Rows > maxNarrowColumns && maxCellsPerEntry*int(count) < p.columns.Rows:
			numbers[i], compressedCount = int32(-2-compressedCount), compressedCount+1
		default:
			numbers[i], panelRowCount = int32(panelRowCount), panelRowCount+1
		}
	}
	if compressedCount == 0 {
		return numbers, panelRowCount, nil
	}
	return numbers, panelRowCount, buildRows[Vector](compressedCount, func(add func(row, col int, value float32)) {
		for col, column := range p.columns.single {
			for _, e := range column {
				if number := numbers[e.Index]; number < -1 {
					add(int(-2-number), col, e.Value)
				}
			}
		}
	})
}

// addTo adds the product to output. It consumes p.
func (p *panelProduct) addTo(ctx context.Context, output Dense) error {
	numbers, panelRowCount, compressed := p.numberRows()
	width := max(1, min(p.columns.Rows, max(laneCount/2, maxPanelCells/max(1, panelRowCount))))
	panel := make([]float32, panelRowCount*width+laneCount)
	for first := 0; first < p.columns.Rows; first += width {
		if first > 0 {
			clear(panel)
			compressed = nil
		}
		columns := p.columns.single[first:min(first+width, p.columns.Rows)]
		fillPanel(panel, columns, numbers)
		usesBLAS := len(columns) > maxNarrowColumns && p.left.Rounded && p.columns.Rounded
		err := forEachRange(ctx, output.Rows, rowsPerTask, func(_, from, to int) error {
			var buffer, renumbered Vector
			sums := make([]float32, len(columns))
			for row := from; row < to; row++ {
				entries, cells := p.left.ReadSingleRow(row, &buffer), output.Row(row)[first:][:len(columns)]
				renumbered = renumberEntries(renumbered, entries, numbers)
				if usesBLAS {
					addRowTimesWidePanel(cells, renumbered, panel, sums)
				} else {
					addRowTimesDense(cells, renumbered, panel, len(columns))
				}
				if compressed != nil {
					addRowTimesCompressed(output.Row(row), entries, numbers, compressed)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fillPanel writes the entries of columns to the rows of panel that numbers gives.
func fillPanel(panel []float32, columns []Vector, numbers []int32) {
	for col, column := range columns {
		for _, e := range column {
			if number := numbers[e.Index]; number >= 0 {
				panel[int(number)*len(columns)+col] = float32(MarkPresent(float64(e.Value)))
			}
		}
	}
}

// addRowTimesCompressed adds to output the terms of the entries of row for which numbers gives one of compressed.
func addRowTimesCompressed(output []float64, row Vector, numbers []int32, compressed []Vector) {
	for _, e := range row {
		if number := numbers[e.Index]; number < -1 {
			for _, other := range compressed[-2-number] {
				output[other.Index] = MarkPresent(output[other.Index] + float64(e.Value)*float64(other.Value))
			}
		}
	}
}

// renumberEntries returns the entries of row with each index replaced by its element of numbers, unless that is
// negative. It reuses buffer.
func renumberEntries(buffer, row Vector, numbers []int32) Vector {
	if cap(buffer) < len(row) {
		buffer = make(Vector, 2*len(row))
	}
	buffer, size := buffer[:len(row)], 0
	for _, e := range row {
		// The unconditional store avoids an unpredictable branch.
		number := numbers[e.Index]
		buffer[size] = Entry{number, e.Value}
		size += int(1 + number>>31)
	}
	return buffer[:size]
}

// addRowTimesWidePanel adds row × panel to output, with sums in single precision. The panel and the buffer sums have the width of output.
func addRowTimesWidePanel(output []float64, row Vector, panel, sums []float32) {
	// A sum outside this range may have overflowed, lost a term to underflow, or have no term.
	const minSum, maxSum = 1e-25, 1e38
	if len(row) == 0 {
		return
	}
	clear(sums)
	for _, e := range row {
		gonum.Implementation{}.Saxpy(len(sums), e.Value, panel[int(e.Index)*len(sums):], 1, sums, 1)
	}
	for col, sum := range sums {
		if HasMagnitudeBetween(float64(sum), minSum, maxSum) {
			output[col] = MarkPresent(output[col] + float64(sum))
		} else if slices.ContainsFunc(row, func(e Entry) bool { return math.Float32bits(panel[int(e.Index)*len(sums)+col]) != 0 }) {
			addRowTimesDense(output[col:col+1], row, panel[col:], len(sums))
		}
	}
}
