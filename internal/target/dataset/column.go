package dataset

import (
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// Column is the cells of one column. A cell is a number, a text or missing. Blank text is missing, as NULL is.
type Column struct {
	// Numbers is NaN where a cell is no number, and nil if none is.
	Numbers []float32
	// Codes is each cell's index in Texts, or -1. It is nil if no cell is text.
	Codes []int32
	// Texts lists the distinct texts and blobs.
	Texts []string
	// IsKey is set for a column that names rows of some table. Its numbers are stored as texts.
	IsKey bool
	// HasBlobs and HasFractions report whether any cell is a blob, and whether any is a number that is not an integer.
	HasBlobs, HasFractions bool

	codesByText map[string]int32
}

// appendCell stores the cell of row, which follows all the rows stored so far.
func (c *Column) appendCell(row int, cell value.Value) {
	switch {
	case cell.IsNull():
	case cell.IsNumber() && !c.IsKey:
		number := max(-math.MaxFloat32, min(math.MaxFloat32, cell.Real()))
		c.HasFractions = c.HasFractions || number != math.Trunc(number)
		c.Numbers = append(padTo(c.Numbers, row, float32(math.NaN())), float32(number))
	default:
		text := cell.Key().String()
		if cell.Kind() == value.BlobKind || strings.TrimSpace(text) != "" {
			c.HasBlobs = c.HasBlobs || cell.Kind() == value.BlobKind
			c.Codes = append(padTo(c.Codes, row, -1), c.internText(text))
		}
	}
}

func (c *Column) internText(text string) int32 {
	code, exists := c.codesByText[text]
	if !exists {
		code = int32(len(c.Texts))
		c.codesByText[text], c.Texts = code, append(c.Texts, text)
	}
	return code
}

func (c *Column) finishLoading(rowCount int) {
	if c.Numbers != nil {
		c.Numbers = padTo(c.Numbers, rowCount, float32(math.NaN()))
	}
	if c.Codes != nil {
		c.Codes = padTo(c.Codes, rowCount, -1)
	}
	c.codesByText = nil
}

// padTo extends cells to length with filler.
func padTo[T any](cells []T, length int, filler T) []T {
	cells = slices.Grow(cells, length-len(cells))
	for len(cells) < length {
		cells = append(cells, filler)
	}
	return cells
}
