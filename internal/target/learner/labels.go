package learner

import (
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/tensor"
)

// maxFractionClassCount is the most classes for which related labels are also attributes, one for each class.
const maxFractionClassCount = 12

// Labels are the labels that a model may see.
type Labels struct {
	Classes []value.Value
	// ByRow has an index into Classes for each row, or a negative number.
	ByRow []int32
	// Multilabel, unless nil, has all the classes of each labelled row, with their probabilities. ByRow then only stratifies the folds.
	Multilabel map[int]tensor.Vector
}

// Hide returns the labels without those of rows.
func (l Labels) Hide(rows []int) Labels {
	l.ByRow = slices.Clone(l.ByRow)
	for _, row := range rows {
		l.ByRow[row] = -1
	}
	return l
}

// ListLabelledRows returns the rows that have a label, in ascending order.
func (l Labels) ListLabelledRows() (rows []int) {
	for row, label := range l.ByRow {
		if label >= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func (l Labels) computeLogPriors() []float32 {
	counts, total := slices.Repeat([]float64{0.5}, len(l.Classes)), 0.5*float64(len(l.Classes))
	for _, label := range l.ByRow {
		if label >= 0 {
			counts[label]++
			total++
		}
	}
	logPriors := make([]float32, len(counts))
	for class, count := range counts {
		logPriors[class] = float32(math.Log(count / total))
	}
	return logPriors
}

// nameFractions returns the name of the attribute that has each class's fraction of a parent's labels.
func nameFractions(parent features.Parent, classes []value.Value) (names []string) {
	if len(classes) <= maxFractionClassCount {
		for _, class := range classes {
			names = append(names, fmt.Sprintf("mean(%s = %s)", parent.Chain.Format(parent.Column), host.FormatLiteral(class)))
		}
	}
	return names
}

// computeFraction returns the fraction of counts that class has, or NaN if there are none.
func computeFraction(counts tensor.Vector, class int) float32 { return counts.At(class) / counts.Sum() }

// addLabelLogits adds scale times the log ratio of the related labels' smoothed frequencies to the priors.
// It omits a term that all classes share.
func addLabelLogits(counts tensor.Vector, logPriors []float32, scale float32, logits []float32) {
	for _, count := range counts {
		logits[count.Index] += scale * float32(math.Log1p(float64(count.Value)/math.Exp(float64(logPriors[count.Index]))))
	}
}
