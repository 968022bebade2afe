package tensor

import "context"

// Scaling is a dense matrix whose rows and columns are multiplied by the entries of two vectors.
type Scaling struct {
	// Matrix is nil for the outer product of the vectors. DropsZeros omits its entries that are 0.
	Matrix     *Matrix
	DropsZeros bool
	// ColumnFactors may be nil if Matrix is not.
	RowFactors, ColumnFactors *Matrix
}

// AddScaling adds the entries of s to the result, whose combiner must be Sum.
func (a *Accumulator) AddScaling(ctx context.Context, s Scaling) error {
	const cellsPerTask = 1 << 14
	cells, err := a.DenseCells()
	if err != nil {
		return err
	}
	output := Dense{a.Rows, a.Cols, cells}
	return forEachRange(ctx, a.Rows, 1+cellsPerTask/max(1, a.Cols), func(_, from, to int) error {
		buffer := make([]float64, a.Cols)
		for row := from; row < to; row++ {
			if factor := s.RowFactors.dense[row]; IsPresent(factor) && !s.addRow(output.Row(row), row, factor, buffer) {
				return ErrRange
			}
		}
		return nil
	})
}

// addRow adds a row of s to output, and reports whether every product was in range.
func (s Scaling) addRow(output []float64, row int, factor float64, buffer []float64) bool {
	if s.Matrix == nil {
		return addScaledRun(output, s.ColumnFactors.dense, factor, false)
	}
	values := s.Matrix.Dense().Row(row)
	if s.ColumnFactors == nil {
		return addScaledRun(output, values, factor, s.DropsZeros)
	}
	copy(buffer, s.ColumnFactors.dense)
	return MultiplyByEntries(buffer, values, s.DropsZeros) && addScaledRun(output, buffer, factor, false)
}

// addScaledRun adds factor times each entry of values to output, and reports whether every product was in range.
func addScaledRun(output, values []float64, factor float64, dropsZeros bool) bool {
	output = output[:len(values)]
	for i, x := range values {
		product := x * factor
		if !HasMagnitudeBetween(product, MinMagnitude, MaxMagnitude) {
			if IsDropped(x, dropsZeros) {
				continue
			}
			if !isSmallProductExact(x, factor) {
				return false
			}
		}
		output[i] = MarkPresent(output[i] + product)
	}
	return true
}

// MultiplyByEntries multiplies each of weights by its cell of values, and clears it if that is no entry.
// Both use the dense representation. It reports whether every product was in range.
func MultiplyByEntries(weights, values []float64, dropsZeros bool) bool {
	return multiplyWeights(weights, values, true, dropsZeros)
}

// MultiplyByFactors is MultiplyByEntries for factors that are all present, even if they are positive zero.
func MultiplyByFactors(weights, factors []float64) bool {
	return multiplyWeights(weights, factors, false, false)
}

func multiplyWeights(weights, values []float64, canBeAbsent, dropsZeros bool) bool {
	weights = weights[:len(values)]
	for i, x := range values {
		weight := weights[i]
		switch product := weight * x; {
		case HasMagnitudeBetween(product, MinMagnitude, MaxMagnitude):
			weights[i] = product
		case !IsPresent(weight) || canBeAbsent && IsDropped(x, dropsZeros):
			weights[i] = 0
		case isSmallProductExact(weight, x):
			weights[i] = MarkPresent(product)
		default:
			return false
		}
	}
	return true
}

// IsDropped reports whether the dense cell x is no entry, in a view that may drop zeros.
func IsDropped(x float64, dropsZeros bool) bool { return x == 0 && (dropsZeros || !IsPresent(x)) }

// isSmallProductExact reports whether x × y, which is out of range, is exact: one factor is 0, or one is 1 and the other subnormal.
func isSmallProductExact(x, y float64) bool {
	product := x * y
	return -1 < product && product < 1 && (x == 0 || y == 0 || x == 1 || y == 1)
}
