package tensor

// Dense is a row-major matrix that stores every cell.
type Dense struct {
	Rows, Cols int
	Cells      []float64
}

// NewDense returns a matrix of zeros. Its extra capacity lets a product read laneCount cells past any column.
func NewDense(rows, cols int) Dense {
	return Dense{rows, cols, make([]float64, rows*cols, rows*cols+laneCount)}
}

// Row returns the cells of one row, which alias those of d.
func (d Dense) Row(row int) []float64 {
	return d.Cells[row*d.Cols:][:d.Cols:d.Cols]
}

// Gather returns a copy of the given rows.
func (d Dense) Gather(rows []int) Dense {
	gathered := NewDense(len(rows), d.Cols)
	for i, row := range rows {
		copy(gathered.Row(i), d.Row(row))
	}
	return gathered
}

// FindRunnerUp returns the first index other than skip with the largest value, or -1 if there is none.
func FindRunnerUp(values []float64, skip int) int {
	best := -1
	for i, value := range values {
		if i != skip && (best < 0 || value > values[best]) {
			best = i
		}
	}
	return best
}
