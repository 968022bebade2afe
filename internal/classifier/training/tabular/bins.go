package tabular

import (
	"slices"
)

const (
	// maxBinCount includes missingBin.
	maxBinCount = 64
	missingBin  = 0
)

// binnedColumn is an attribute quantised for split finding. Bin b holds the values up to thresholds[b-1].
type binnedColumn struct {
	attribute  int
	bins       []uint8
	thresholds []float32
	hasMissing bool
}

// binColumn divides the values of an attribute into bins of about equal size, at most binCount with missingBin.
func binColumn(attribute int, column []float32, binCount int) binnedColumn {
	sorted := slices.DeleteFunc(slices.Clone(column), isMissing)
	slices.Sort(sorted)
	binned := binnedColumn{attribute: attribute, bins: make([]uint8, len(column)), hasMissing: len(sorted) < len(column)}
	distinctCount := len(slices.Compact(slices.Clone(sorted)))
	for binStart, i := 0, 1; i < len(sorted); i++ {
		remainingBins := binCount - 1 - len(binned.thresholds)
		isFull := distinctCount < binCount || (i-binStart)*remainingBins >= len(sorted)-binStart
		if isFull && remainingBins > 1 && sorted[i] != sorted[i-1] {
			// The midpoint of adjacent floats can round up to the larger one.
			midpoint := sorted[i-1]/2 + sorted[i]/2
			if midpoint >= sorted[i] {
				midpoint = sorted[i-1]
			}
			binned.thresholds, binStart = append(binned.thresholds, midpoint), i
		}
	}
	for example, x := range column {
		if !isMissing(x) {
			index, _ := slices.BinarySearch(binned.thresholds, x)
			binned.bins[example] = uint8(index + 1)
		}
	}
	return binned
}
