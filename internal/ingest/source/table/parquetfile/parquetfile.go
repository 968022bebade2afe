// Package parquetfile reads the rows of a Parquet file. Each leaf of its schema is a column, named by its dotted path.
package parquetfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/table"
)

// MaxDepth limits the nesting of groups in the schema.
const MaxDepth = 32

// column is a leaf of the schema.
type column struct {
	name   string
	format formatFunc
}

type reader struct {
	ctx     context.Context
	in      input.Input
	sink    table.Sink
	columns []column
	// kinds is table.List for a repeated column.
	kinds    []table.CellKind
	rowCount int
	// hasHeader is true once the header has been passed to sink, with the first rows as its sample.
	hasHeader bool
}

// Read passes the rows of in to sink. It buffers one page of each column in memory.
func Read(ctx context.Context, in input.Input, sink table.Sink) error {
	content, err := in.OpenRandomAccess()
	if err != nil {
		return err
	}
	var file *parquet.File
	err = input.CatchCorruption(func() (err error) {
		file, err = parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	})
	if err != nil {
		return err
	}
	r := reader{ctx: ctx, in: in, sink: sink}
	for _, child := range file.Root().Columns() {
		if err := r.addColumns(child, ""); err != nil {
			return err
		}
	}
	if len(r.columns) == 0 {
		return table.ErrEmpty
	}
	for _, group := range file.RowGroups() {
		if err := r.readRowGroup(group); err != nil {
			return err
		}
	}
	return r.emitRows(nil)
}

// addColumns adds the leaves under node, whose parent has the dotted path prefix.
func (r *reader) addColumns(node *parquet.Column, prefix string) error {
	name := prefix + strings.ToValidUTF8(node.Name(), "\ufffd")
	// The standard encoding of a list has two levels, list and element, that are omitted from its name.
	for children := node.Columns(); len(children) == 1 && children[0].Repeated(); children = node.Columns() {
		node = children[0]
		if grandchildren := node.Columns(); len(grandchildren) == 1 && slices.Contains([]string{"list", "bag"}, node.Name()) {
			node = grandchildren[0]
		}
	}
	switch {
	case node.Depth() > MaxDepth:
		return fmt.Errorf("the column %.100q is nested deeper than the limit of %d", name, MaxDepth)
	case node.Leaf() && len(r.columns) == table.MaxColumns:
		return fmt.Errorf("the file is over the limit of %d columns; remove those that are not needed", table.MaxColumns)
	case node.Leaf():
		kind := table.Scalar
		if node.MaxRepetitionLevel() > 0 {
			kind = table.List
		}
		r.columns, r.kinds = append(r.columns, column{name, selectFormat(node.Type())}), append(r.kinds, kind)
	}
	for _, child := range node.Columns() {
		if err := r.addColumns(child, name+"."); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readRowGroup(group parquet.RowGroup) error {
	var rows parquet.Rows
	if err := input.CatchCorruption(func() error { rows = group.Rows(); return nil }); err != nil {
		return err
	}
	defer func() { _ = input.CatchCorruption(rows.Close) }()
	buffer := make([]parquet.Row, table.SampleRowCount)
	for remainingCount := group.NumRows(); remainingCount > 0; {
		var batch [][]string
		var formatErr error
		err := input.CatchCorruption(func() error {
			count, err := rows.ReadRows(buffer[:min(int64(len(buffer)), remainingCount)])
			for i := 0; i < count && formatErr == nil; i++ {
				var cells []string
				cells, formatErr = r.formatRow(buffer[i])
				batch = append(batch, cells)
			}
			if count == 0 && (err == nil || errors.Is(err, io.EOF)) {
				return io.ErrUnexpectedEOF
			} else if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		if err := errors.Join(err, formatErr, r.ctx.Err()); err != nil {
			return fmt.Errorf("row %d: %w", r.rowCount+max(1, len(batch)), err)
		}
		if err := r.emitRows(batch); err != nil {
			return err
		}
		remainingCount -= int64(len(batch))
	}
	return nil
}

// formatRow returns the text of each column. The values of a repeated column get one line each.
func (r *reader) formatRow(row parquet.Row) ([]string, error) {
	cells, byteCount := make([]string, len(r.columns)), 0
	for index, values := range row.Range {
		lines := make([]string, len(values))
		for i, value := range values {
			if !value.IsNull() {
				lines[i] = r.columns[index].format(value)
			}
			byteCount += len(lines[i]) + 1
			if byteCount > table.MaxRowBytes {
				return nil, fmt.Errorf("this row is over the limit of %d MiB; remove it", table.MaxRowBytes>>20)
			}
		}
		cells[index] = strings.Join(lines, "\n")
		if !utf8.ValidString(cells[index]) {
			return nil, fmt.Errorf("the column %.100q has bytes that are not UTF-8; decode or remove it", r.columns[index].name)
		}
	}
	return cells, r.in.AddExpansion(int64(byteCount))
}

func (r *reader) emitRows(batch [][]string) error {
	if !r.hasHeader {
		r.hasHeader = true
		header := table.Header{Sample: batch}
		for _, column := range r.columns {
			header.Names = append(header.Names, column.name)
		}
		if err := r.sink.SetHeader(header); err != nil {
			return err
		}
	}
	for _, cells := range batch {
		r.rowCount++
		if err := r.sink.AddRow(table.Row{Line: r.rowCount, Cells: cells, Kinds: r.kinds}); err != nil {
			return fmt.Errorf("row %d: %w", r.rowCount, err)
		}
	}
	return nil
}
