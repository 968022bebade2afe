package report

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// view adds derived values to a Report, for the templates.
type view struct{ *Report }

// colourCount is the number of series colours in the style sheet.
const colourCount = 6

var templateFuncs = template.FuncMap{
	"percent":        formatPercent,
	"integerPercent": formatIntegerPercent,
	"decimal":        func(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) },
	"count":          func(n int) string { return humanize.Comma(int64(n)) },
	"rounded":        formatRounded,
	"series":         func(i int) string { return fmt.Sprint("series", i%colourCount) },
	"isWeb":          func(url string) bool { return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://") },
}

func formatPercent(fraction float64) string { return strconv.FormatFloat(100*fraction, 'f', 1, 64) }

func formatRounded(x float64) string { return humanize.Comma(int64(math.Round(x))) }

// Detail is the split that the charts show.
func (v view) Detail() Split { return v.Splits[0] }

// Best returns the result with the highest micro F1. The first wins a tie.
func (s Split) Best() Result {
	return slices.MaxFunc(s.Results, func(a, b Result) int { return cmp.Compare(a.MicroF1, b.MicroF1) })
}

// BySize returns the classes by descending number of labels.
func (v view) BySize() []int {
	order := make([]int, len(v.Classes))
	for class := range order {
		order[class] = class
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(v.Classes[b].Labelled, v.Classes[a].Labelled) })
	return order
}

// heatmap is a matrix over the largest classes, shaded by each cell's fraction of its row.
type heatmap struct {
	Columns []string
	Rows    []heatRow
}

type heatRow struct {
	Name  string
	Cells []heatCell
}

type heatCell struct {
	Count, Fraction float64
	// Shade is the square root of Fraction, so that small error counts are visible.
	Shade  float64
	Column string
	// Kind is "diagonal", "mixed" for the cell that merges the smaller classes, or empty.
	Kind string
}

// Heatmap returns the heatmap of counts.
func (v view) Heatmap(counts Counts) heatmap {
	const maxClasses = 25
	var h heatmap
	position := make([]int, len(v.Classes))
	for rank, class := range v.BySize() {
		position[class] = min(rank, maxClasses-1)
		if rank < maxClasses {
			h.Columns = append(h.Columns, v.Classes[class].Name)
		}
	}
	if len(v.Classes) > maxClasses {
		h.Columns[maxClasses-1] = fmt.Sprintf("%d smaller classes", len(v.Classes)-maxClasses+1)
	}
	for _, name := range h.Columns {
		h.Rows = append(h.Rows, heatRow{name, make([]heatCell, len(h.Columns))})
	}
	totals := make([]float64, len(h.Columns))
	for cellIndex, n := range counts {
		h.Rows[position[cellIndex[0]]].Cells[position[cellIndex[1]]].Count += n
		totals[position[cellIndex[0]]] += n
	}
	for i, row := range h.Rows {
		for j, cell := range row.Cells {
			fraction := cell.Count / cmp.Or(totals[i], 1)
			row.Cells[j] = heatCell{cell.Count, fraction, math.Sqrt(fraction), h.Columns[j], ""}
		}
		row.Cells[i].Kind = "diagonal"
	}
	if len(v.Classes) > maxClasses {
		h.Rows[maxClasses-1].Cells[maxClasses-1].Kind = "mixed"
	}
	return h
}
