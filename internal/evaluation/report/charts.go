package report

import (
	"fmt"
	"math"
	"strconv"
)

// The plotting area of a chart, in the units of its viewBox.
const (
	plotWidth  = 420
	plotHeight = 250
)

// chart has a line for each model, with coordinates in the units of the viewBox.
type chart struct {
	XTitle, YTitle string
	XTicks, YTicks []tick
	Lines          []line
	Diagonal       bool
}

type tick struct {
	Position float64
	Label    string
}

type line struct {
	Model string
	Dots  []dot
}

type dot struct {
	X, Y, Radius float64
	Tooltip      string
	// Faint dots have too few predictions to be part of the line.
	Faint bool
}

// axis maps a range of values onto a side of the plotting area.
type axis struct{ low, high, step, from, to float64 }

func (a axis) scaleValue(value float64) float64 {
	return math.Round(10*(a.from+(value-a.low)/(a.high-a.low)*(a.to-a.from))) / 10
}

func (a axis) buildTicks(formatLabel func(float64) string) (ticks []tick) {
	for value := a.low; value < a.high+a.step/2; value += a.step {
		ticks = append(ticks, tick{a.scaleValue(value), formatLabel(value)})
	}
	return ticks
}

// newAxis returns an axis that covers low to high in about five round steps of at least minStep.
func newAxis(low, high, minStep, from, to float64) axis {
	step := minStep
	for i := 0; (high-low)/step > 5; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	low = math.Floor(low/step) * step
	return axis{low, max(math.Ceil(high/step)*step, low+step), step, from, to}
}

func formatIntegerPercent(fraction float64) string {
	return strconv.FormatFloat(100*fraction, 'f', 0, 64) + "%"
}

// Calibration plots the accuracy of the predictions against their probability.
func (s Split) Calibration() chart {
	x, y := axis{0, 1, 0.2, 0, plotWidth}, axis{0, 1, 0.2, plotHeight, 0}
	c := chart{
		XTitle: "stated probability", YTitle: "observed accuracy",
		XTicks: x.buildTicks(formatIntegerPercent), YTicks: y.buildTicks(formatIntegerPercent), Diagonal: true,
	}
	for _, result := range s.Results {
		total := 0
		for _, bin := range result.Calibration {
			total += bin.PredictionCount
		}
		series := line{Model: result.Model}
		for _, bin := range result.Calibration {
			if predictionCount := float64(bin.PredictionCount); predictionCount > 0 {
				meanProb, accuracy := bin.Expected/predictionCount, bin.CorrectCount/predictionCount
				tooltip := fmt.Sprintf("%s%% stated, %s%% right, of %s", formatPercent(meanProb), formatPercent(accuracy), formatRounded(predictionCount))
				radius := math.Round(28+52*math.Sqrt(predictionCount/float64(total))) / 10
				series.Dots = append(series.Dots, dot{x.scaleValue(meanProb), y.scaleValue(accuracy), radius, tooltip, predictionCount < 10})
			}
		}
		c.Lines = append(c.Lines, series)
	}
	return c
}

// Learning plots micro F1 against the number of training labels.
func (s Split) Learning() chart {
	maxLabels, minF1, maxF1 := 0.0, 0.99, 0.0
	for _, result := range s.Results {
		for _, point := range result.Curve {
			maxLabels, minF1, maxF1 = max(maxLabels, point.Labels), min(minF1, point.MicroF1), max(maxF1, point.MicroF1)
		}
	}
	x, y := newAxis(0, maxLabels, 1, 0, plotWidth), newAxis(minF1, maxF1, 0.01, plotHeight, 0)
	c := chart{XTitle: "labelled pages learned from", YTitle: "micro F1", XTicks: x.buildTicks(formatRounded), YTicks: y.buildTicks(formatIntegerPercent)}
	for _, result := range s.Results {
		series := line{Model: result.Model}
		for _, point := range result.Curve {
			tooltip := fmt.Sprintf("%s%% from %s labels", formatPercent(point.MicroF1), formatRounded(point.Labels))
			series.Dots = append(series.Dots, dot{x.scaleValue(point.Labels), y.scaleValue(point.MicroF1), 3.5, tooltip, false})
		}
		c.Lines = append(c.Lines, series)
	}
	return c
}
