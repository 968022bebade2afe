package rules

import (
	"fmt"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/memory"
)

// The peak number of float64 matrices with a row for each page and a column for each class.
const (
	countingMatrixCount = 3
	fittedMatrixCount   = 10
)

// reserveMemory returns an error if the matrices of job would exceed the memory limit.
func reserveMemory(job *model.Job, isFitted bool) error {
	matrixCount := countingMatrixCount
	if isFitted {
		matrixCount = fittedMatrixCount
	}
	byteCount := 8 * matrixCount * len(job.Docs) * len(job.Classes)
	if err := memory.ReserveWithHint(byteCount, "raise the limit, or use fewer classes or pages"); err != nil {
		return fmt.Errorf("classifying %d pages into %d classes needs about %d MiB: %w", len(job.Docs), len(job.Classes), byteCount>>20, err)
	}
	return nil
}
