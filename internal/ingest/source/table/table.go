// Package table defines the rows that every tabular format produces, and finds the header of a grid of cells.
// Its subpackages read one format each.
package table

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

const (
	// MaxColumns keeps a table well within SQLite's own limit.
	MaxColumns = 1000
	// MaxRowBytes bounds the memory that one row, or an unclosed quote, can take.
	MaxRowBytes = 256 << 20
)

var (
	// ErrEmpty is the error for a file without a header.
	ErrEmpty = errors.New("the file is empty; check the program that wrote it")
	// ErrTooManyColumns is the error for a row or header with more than MaxColumns columns.
	ErrTooManyColumns = fmt.Errorf("this row is over the limit of %d columns; remove those that are not needed", MaxColumns)
)

// CellKind is the structure of a cell in a format that has nested values.
type CellKind uint8

const (
	// Scalar is a text or a number.
	Scalar CellKind = iota
	// List is scalars, one on each line.
	List
	// Object is any other nested value, as JSON.
	Object
)

// Row is one row of a file. Its slices are reused, and its cells may share memory with a large buffer.
type Row struct {
	// Line is the line of a text file, or the row number in another format, at which the row starts.
	Line  int
	Cells []string
	// Kinds is nil if every cell is a Scalar.
	Kinds []CellKind
}

// GetKind returns the kind of the cell in column.
func (r Row) GetKind(column int) CellKind {
	if r.Kinds == nil {
		return Scalar
	}
	return r.Kinds[column]
}

// Header describes the rows that follow it.
type Header struct {
	// Names is "" for a column that has data but no name.
	Names []string
	// Separator is 0 unless the file is CSV.
	Separator byte
	// IsExtracted marks the columns that were extracted from another one by a path of Sink.NestedPaths.
	IsExtracted map[int]bool
	// Sample has the first rows, if the format reads ahead. They are passed to AddRow as well.
	Sample [][]string
}

// Sink consumes the rows of a file.
type Sink interface {
	// IsKnownColumn reports whether a cell with the text name suggests that its row is the header.
	IsKnownColumn(name string) bool
	// NestedPaths lists dotted paths, such as metadata.title, that become columns where the rows have them.
	NestedPaths() []string
	// SetHeader precedes the first row, and is called again if later rows have more columns.
	SetHeader(Header) error
	// RequiredCellCount is the number of cells that a row of CSV must have.
	RequiredCellCount() int
	// AddRow consumes a row that has one cell for each column of the header.
	AddRow(Row) error
	// Warn adds a warning about the file to the report.
	Warn(text string)
}

// FoldName removes case, accents, spaces and punctuation from a column name.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(name))
}

// WrapLineError attributes err, which may be nil, to line.
func WrapLineError(line int, err error) error {
	if err == nil {
		return nil
	}
	return &record.LineError{Line: line, Err: err}
}

// CheckUTF8 returns an error for the first byte of text that is not UTF-8. text starts at firstLine.
func CheckUTF8(text string, firstLine int) error {
	if utf8.ValidString(text) {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRuneInString(text[offset:])
		if r == utf8.RuneError && size == 1 {
			return record.NewLineError(firstLine+strings.Count(text[:offset], "\n"),
				"byte 0x%02X is not UTF-8; name the file's encoding, as in --encoding windows-1252, or save it as UTF-8", text[offset])
		}
		offset += size
	}
}
