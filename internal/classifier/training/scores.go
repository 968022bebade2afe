package training

import "github.com/probrel/probrel/internal/tensor"

// Scores is what the rules derive from an SVM's weights: a score for each page and class, and each page's text_support.
type Scores struct {
	Values  tensor.Dense
	Support []float64
}

func newScores(rowCount, classCount int) Scores {
	return Scores{tensor.NewDense(rowCount, classCount), make([]float64, rowCount)}
}

// copyRow overwrites a row of s with sourceRow of source.
func (s Scores) copyRow(row int, source Scores, sourceRow int) {
	copy(s.Values.Row(row), source.Values.Row(sourceRow))
	s.Support[row] = source.Support[sourceRow]
}
