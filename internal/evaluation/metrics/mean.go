package metrics

// AverageScores averages each metric over one or more runs, and pools their calibration bins.
// A class is averaged over the runs in which it occurs.
func AverageScores(runs []Scores) Scores {
	mean := Scores{Classes: make([]ClassScores, len(runs[0].Classes))}
	for i, run := range runs {
		n := float64(i + 1)
		updateMean(&mean.Pages, run.Pages, n)
		updateMean(&mean.Accuracy, run.Accuracy, n)
		updateMean(&mean.MicroF1, run.MicroF1, n)
		updateMean(&mean.MacroF1, run.MacroF1, n)
		updateMean(&mean.LogLoss, run.LogLoss, n)
		updateMean(&mean.CalibrationError, run.CalibrationError, n)
		for binIndex, bin := range run.Calibration {
			pooled := &mean.Calibration[binIndex]
			*pooled = Bin{pooled.PredictionCount + bin.PredictionCount, pooled.Expected + bin.Expected, pooled.CorrectCount + bin.CorrectCount}
		}
	}
	for class := range mean.Classes {
		mean.Classes[class] = averageClassScores(runs, class)
	}
	return mean
}

func averageClassScores(runs []Scores, class int) (mean ClassScores) {
	n := 0.0
	for _, run := range runs {
		if scores := run.Classes[class]; scores.Occurs() {
			n++
			updateMean(&mean.Labelled, scores.Labelled, n)
			updateMean(&mean.Predicted, scores.Predicted, n)
			updateMean(&mean.Precision, scores.Precision, n)
			updateMean(&mean.Recall, scores.Recall, n)
			updateMean(&mean.F1, scores.F1, n)
		}
	}
	return mean
}

// updateMean adds value, the nth observation, to the running mean.
func updateMean(mean *float64, value, n float64) { *mean += (value - *mean) / n }
