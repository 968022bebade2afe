package tensor

import "context"

// laneCount is the number of columns that a product sums at once, in registers.
const laneCount = 8

// addDenseProduct adds left × right to output. The slice right is row-major, with laneCount cells of extra capacity.
func addDenseProduct[R float32 | float64](ctx context.Context, output Dense, left *Matrix, right []R) error {
	right = right[:cap(right)]
	return forEachRange(ctx, output.Rows, rowsPerTask, func(_, from, to int) error {
		var single Vector
		var double []entry[float64]
		for row := from; row < to; row++ {
			var isInRange bool
			switch {
			case left.IsDense():
				double = appendPresentCells(double[:0], left.Dense().Row(row))
				isInRange = addRowTimesDense(output.Row(row), double, right, output.Cols)
			case left.double != nil:
				isInRange = addRowTimesDense(output.Row(row), left.double[row], right, output.Cols)
			default:
				isInRange = addRowTimesDense(output.Row(row), left.ReadSingleRow(row, &single), right, output.Cols)
			}
			if !isInRange {
				return ErrRange
			}
		}
		return nil
	})
}

// addRowTimesDense adds row × right to output, and reports whether every term was in range. The rows of right are stride cells apart.
func addRowTimesDense[L, R float32 | float64](output []float64, row []entry[L], right []R, stride int) bool {
	width := len(output)
	var sums [laneCount]float64
	for first := 0; first < width && len(row) > 0; first += laneCount {
		cells := output[first:min(width, first+laneCount)]
		if len(cells) <= laneCount/2 {
			sumFourColumns(&sums, row, right[first:], stride)
		} else {
			sumEightColumns(&sums, row, right[first:], stride)
		}
		for lane, cell := range cells {
			isPresent := true
			if isSumOutOfRange(sums[lane]) {
				isPresent = false
				for _, e := range row {
					if x := float64(right[int(e.Index)*stride+first+lane]); IsPresent(x) {
						if isProductOutOfRange(float64(e.Value), x) {
							return false
						}
						isPresent = true
					}
				}
			}
			if isPresent {
				cells[lane] = MarkPresent(cell + sums[lane])
			}
		}
	}
	return true
}

func sumFourColumns[L, R float32 | float64](sums *[laneCount]float64, row []entry[L], right []R, stride int) {
	var s0, s1, s2, s3 float64
	for _, e := range row {
		c, x := (*[4]R)(right[int(e.Index)*stride:]), float64(e.Value)
		s0 += x * float64(c[0])
		s1 += x * float64(c[1])
		s2 += x * float64(c[2])
		s3 += x * float64(c[3])
	}
	sums[0], sums[1], sums[2], sums[3] = s0, s1, s2, s3
}

func sumEightColumns[L, R float32 | float64](sums *[laneCount]float64, row []entry[L], right []R, stride int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for _, e := range row {
		c, x := (*[laneCount]R)(right[int(e.Index)*stride:]), float64(e.Value)
		s0 += x * float64(c[0])
		s1 += x * float64(c[1])
		s2 += x * float64(c[2])
		s3 += x * float64(c[3])
		s4 += x * float64(c[4])
		s5 += x * float64(c[5])
		s6 += x * float64(c[6])
		s7 += x * float64(c[7])
	}
	sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7] = s0, s1, s2, s3, s4, s5, s6, s7
}
