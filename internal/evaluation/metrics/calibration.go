package metrics

import "math"

// Calibration is a histogram of predictions by probability, in ten bins of equal width.
type Calibration [10]Bin

// Bin counts the predictions whose probability is above its lower bound and at most its upper bound.
type Bin struct {
	PredictionCount int
	// Expected is the sum of their probabilities, and CorrectCount the number that were correct.
	Expected, CorrectCount float64
}

func (c *Calibration) add(prob float64, isCorrect bool) {
	binIndex := int(math.Ceil(prob*float64(len(c)))) - 1
	bin := &c[min(max(binIndex, 0), len(c)-1)]
	bin.PredictionCount++
	bin.Expected += prob
	if isCorrect {
		bin.CorrectCount++
	}
}

// computeExpectedError returns the expected calibration error: the difference between each bin's mean probability and
// its accuracy, weighted by its size.
func (c *Calibration) computeExpectedError() float64 {
	totalDifference, predictionCount := 0.0, 0
	for _, bin := range c {
		totalDifference, predictionCount = totalDifference+math.Abs(bin.Expected-bin.CorrectCount), predictionCount+bin.PredictionCount
	}
	return divideOrZero(totalDifference, predictionCount)
}
