package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

// Grid is the cells of a CSV file or a worksheet, which may have title rows, blank rows and empty margins.
type Grid struct {
	// ReadRow returns each row from the start of the file, and then io.EOF.
	ReadRow func() (Row, error)
	// Sample is the result of FindHeader for the first rows.
	Sample Sample
	// Separator is 0 for a worksheet, whose rows end at their last non-empty cell.
	Separator byte
}

type gridReader struct {
	Grid
	header Row
	// leftMargin is the number of empty columns before the first one of header.
	leftMargin int
	// A row has from minWidth to maxWidth cells, including both margins.
	minWidth, maxWidth int
}

// Read passes the header and the rows of g to sink.
func (g Grid) Read(sink Sink) error {
	r := gridReader{Grid: g}
	titleCount, err := r.readHeader()
	if errors.Is(err, io.EOF) {
		return ErrEmpty
	} else if err != nil {
		return err
	}
	header := Header{Names: r.header.Cells, Separator: g.Separator}
	for _, row := range g.Sample.Rows[min(1, len(g.Sample.Rows)):] {
		if cells, err := r.trimRow(row); err == nil {
			header.Sample = append(header.Sample, cells)
		}
	}
	if headerErr := sink.SetHeader(header); headerErr != nil {
		// A first row of the wrong width is the more specific error.
		if _, err := r.readDataRow(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		return WrapLineError(r.header.Line, headerErr)
	}
	if titleCount > 0 {
		sink.Warn(fmt.Sprintf("took line %d for the header, and skipped the lines above it", r.header.Line))
	}
	if g.Separator != 0 {
		r.minWidth = r.leftMargin + sink.RequiredCellCount()
	}
	for {
		row, err := r.readDataRow()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := sink.AddRow(row); err != nil {
			return WrapLineError(row.Line, err)
		}
	}
}

func (r *gridReader) readHeader() (titleCount int, err error) {
	for ; ; titleCount++ {
		row, err := r.readNonBlankRow()
		if err != nil {
			return 0, err
		}
		if len(r.Sample.Rows) == 0 || row.Line >= r.Sample.Rows[0].Line {
			return titleCount, r.setHeader(row)
		}
	}
}

func (r *gridReader) setHeader(header Row) error {
	names := make([]string, len(header.Cells))
	for i, name := range header.Cells {
		names[i] = strings.Clone(strings.TrimSpace(name))
	}
	isUsed := func(column int) bool {
		return header.Cells[column] != "" || slices.ContainsFunc(r.Sample.Rows, func(row Row) bool {
			return column < len(row.Cells) && row.Cells[column] != ""
		})
	}
	for !isUsed(r.leftMargin) {
		r.leftMargin++
	}
	end := len(names)
	for !isUsed(end - 1) {
		end--
	}
	if end-r.leftMargin > MaxColumns {
		return WrapLineError(header.Line, ErrTooManyColumns)
	}
	r.header, r.maxWidth = Row{Line: header.Line, Cells: names[r.leftMargin:end]}, len(names)
	if r.Separator != 0 {
		r.minWidth = end
	}
	// A trailing separator on every row is a writer's convention. On only some rows, it indicates a split cell.
	if len(r.Sample.Rows) > 1 {
		shortest := slices.MinFunc(r.Sample.Rows[1:], func(a, b Row) int { return len(a.Cells) - len(b.Cells) })
		r.maxWidth = max(r.maxWidth, len(shortest.Cells))
	}
	return nil
}

func (r *gridReader) readDataRow() (Row, error) {
	for {
		row, err := r.readNonBlankRow()
		if err == nil {
			row.Cells, err = r.trimRow(row)
		}
		if err != nil || !r.repeatsHeader(row) {
			return row, err
		}
	}
}

// trimRow returns the cells of row that are under the header, padded to its width.
func (r *gridReader) trimRow(row Row) ([]string, error) {
	cells, end := row.Cells, r.leftMargin+len(r.header.Cells)
	if len(cells) < r.minWidth {
		return nil, r.newWidthError(row, "add the missing cells, or quote the cell that contains a line break")
	}
	for len(cells) < end {
		cells = append(cells, "")
	}
	hasMarginCells := CountNonEmpty(cells[:r.leftMargin])+CountNonEmpty(cells[end:]) > 0
	if r.Separator == 0 && hasMarginCells {
		return nil, r.newWidthError(row, "name every column")
	} else if r.Separator != 0 && (hasMarginCells || len(cells) > r.maxWidth) {
		return nil, r.newWidthError(row, "name every column, or quote the cell that contains a separator")
	}
	return cells[r.leftMargin:end], nil
}

// repeatsHeader detects concatenated exports. Only a header with several known names is distinctive enough.
func (r *gridReader) repeatsHeader(row Row) bool {
	return r.Sample.KnownCount > 1 && strings.TrimPrefix(row.Cells[0], "\ufeff") == r.header.Cells[0] &&
		slices.Equal(row.Cells[1:], r.header.Cells[1:])
}

func (r *gridReader) newWidthError(row Row, hint string) error {
	return record.NewLineError(row.Line, "the header on line %d has %d columns, but this row has %d; %s",
		r.header.Line, len(r.header.Cells), len(row.Cells)-r.leftMargin, hint)
}

func (r *gridReader) readNonBlankRow() (Row, error) {
	for {
		row, err := r.ReadRow()
		if err != nil || CountNonEmpty(row.Cells) > 0 {
			return row, err
		}
	}
}
