// Package xlsxfile reads the first visible sheet of an Excel workbook.
package xlsxfile

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/spreadsheet"
)

// MaxBytes limits the decompressed parts of a workbook, which are held in memory.
const MaxBytes = 1 << 30

// Workbook is an .xlsx file.
type Workbook struct {
	Content *io.SectionReader
	// Parts are the members of Content as a zip file.
	Parts []*zip.File
	// AddExpansion is input.Input.AddExpansion for the file.
	AddExpansion func(byteCount int64) error
}

// Read passes the header and the rows of the first visible sheet to sink.
func (w Workbook) Read(ctx context.Context, sink table.Sink) error {
	if err := w.checkParts(ctx, sink); err != nil {
		return err
	}
	sheet := sheetReader{ctx: ctx, addExpansion: w.AddExpansion}
	var sheetNames []string
	err := input.CatchCorruption(func() (err error) {
		sheet.rows, sheetNames, err = openFirstSheet(w.Content)
		return err
	})
	if err != nil {
		return err
	}
	err = sheet.readSample()
	if err == nil {
		err = table.Grid{ReadRow: sheet.readRow, Sample: table.FindHeader(slices.Clone(sheet.sample), sink)}.Read(sink)
	}
	if len(sheetNames) == 1 {
		return err
	}
	hint := fmt.Sprintf("read only the sheet %q; to import another, such as %q, save it as a file of its own", sheetNames[0], sheetNames[1])
	if lineErr, hasLine := errors.AsType[*record.LineError](err); hasLine {
		return table.WrapLineError(lineErr.Line, fmt.Errorf("%w (%s)", lineErr.Err, hint))
	} else if err != nil {
		return fmt.Errorf("%w (%s)", err, hint)
	}
	sink.Warn(hint)
	return nil
}

// openFirstSheet also returns the names of all visible sheets.
func openFirstSheet(content io.Reader) (rows *excelize.Rows, sheetNames []string, err error) {
	// With equal limits, excelize writes no temporary file.
	file, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes})
	if err == nil {
		err = normalizeNumberFormats(file)
	}
	if err != nil {
		return nil, nil, err
	}
	sheetNames = slices.DeleteFunc(file.GetSheetList(), func(name string) bool {
		isVisible, _ := file.GetSheetVisible(name)
		return !isVisible
	})
	if len(sheetNames) == 0 {
		return nil, nil, errors.New("no visible sheet")
	}
	rows, err = file.Rows(sheetNames[0])
	return rows, sheetNames, err
}

// sheetReader returns the non-blank rows of a sheet.
type sheetReader struct {
	ctx          context.Context
	rows         *excelize.Rows
	addExpansion func(byteCount int64) error
	rowNumber    int
	// sample has the rows that were read ahead, and are still to be returned.
	sample []table.Row
}

// readSample pads the first rows to one width, as a spreadsheet does when it saves them as CSV.
func (s *sheetReader) readSample() error {
	width := 0
	for len(s.sample) < table.SampleRowCount {
		row, err := s.parseRow()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		s.sample, width = append(s.sample, row), max(width, len(row.Cells))
	}
	for i, row := range s.sample {
		s.sample[i].Cells = append(row.Cells, make([]string, width-len(row.Cells))...)
	}
	return nil
}

func (s *sheetReader) readRow() (table.Row, error) {
	if len(s.sample) == 0 {
		return s.parseRow()
	}
	row := s.sample[0]
	s.sample = s.sample[1:]
	return row, nil
}

func (s *sheetReader) parseRow() (table.Row, error) {
	for hasRow := true; hasRow; {
		s.rowNumber++
		var cells []string
		err := input.CatchCorruption(func() (err error) {
			hasRow = s.rowNumber <= excelize.TotalRows && s.rows.Next()
			if hasRow {
				cells, err = s.rows.Columns()
			}
			return errors.Join(err, s.rows.Error())
		})
		// Shared strings are a form of compression.
		byteCount := len(cells)
		for i, cell := range cells {
			cells[i] = spreadsheet.UnescapeFormula(strings.ToValidUTF8(strings.TrimSpace(cell), "\ufffd"))
			byteCount += len(cell)
		}
		if err := errors.Join(err, s.ctx.Err(), s.addExpansion(int64(byteCount))); err != nil {
			return table.Row{}, table.WrapLineError(s.rowNumber, err)
		}
		if table.CountNonEmpty(cells) > 0 {
			return table.Row{Line: s.rowNumber, Cells: cells}, nil
		}
	}
	s.rowNumber = excelize.TotalRows
	return table.Row{}, io.EOF
}
