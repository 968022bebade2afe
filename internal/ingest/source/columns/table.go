package columns

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// A TableBatch is emitted when it reaches either size.
const (
	tableBatchCells = 16 << 10
	tableBatchBytes = 1 << 20
)

// TableBatch has consecutive rows of a plain table, with Values in row-major order.
type TableBatch struct {
	Columns  []string
	Values   []value.Value
	Warnings []string
}

// Table is the table.Sink that converts the rows of one or more files into those of a plain table.
type Table struct {
	emit       func(TableBatch) error
	batch      TableBatch
	batchBytes int
	// hasSemicolons indicates a locale whose decimal mark is the comma.
	hasSemicolons bool
	audit         audit
}

// IsPageKey reports whether column must remain text, so that it joins with the url of pages and results.
func IsPageKey(column string) bool { return strings.EqualFold(column, string(urlRole)) }

// NewTable returns a Table that passes each batch to emit.
func NewTable(emit func(TableBatch) error) *Table { return &Table{emit: emit} }

// IsKnownColumn finds the header as it does for pages.
func (t *Table) IsKnownColumn(name string) bool { return Overrides{}.IsKnownColumn(name) }

// NestedPaths is empty, because a plain table keeps nested values as JSON.
func (t *Table) NestedPaths() []string { return nil }

// SetHeader requires every file to have the same columns.
func (t *Table) SetHeader(header table.Header) error {
	if !slices.ContainsFunc(header.Names, func(name string) bool { return !ParseCell(name).IsNumber() }) {
		return errors.New("the first row has only numbers; put a row of column names above it")
	}
	columns, usedNames := make([]string, len(header.Names)), newNameSet()
	for i, name := range header.Names {
		columns[i] = usedNames.addUnique(name, i)
	}
	if t.batch.Columns == nil {
		t.batch.Columns = columns
	} else if !slices.EqualFunc(columns, t.batch.Columns, strings.EqualFold) {
		return fmt.Errorf("the columns here are %q, but those before were %q; make them the same, or load two tables", columns, t.batch.Columns)
	}
	t.batch.Warnings = append(t.batch.Warnings, t.audit.listWarnings()...)
	t.hasSemicolons = header.Separator == ';'
	t.audit = audit{names: slices.Clone(header.Names), columns: make([]columnAudit, len(columns))}
	return nil
}

// Warn adds a warning about the file to the report.
func (t *Table) Warn(text string) { t.batch.Warnings = append(t.batch.Warnings, text) }

// RequiredCellCount is the number of columns.
func (t *Table) RequiredCellCount() int { return len(t.batch.Columns) }

// AddRow parses the numbers of row, and appends it to the batch.
func (t *Table) AddRow(row table.Row) (err error) {
	for i, cell := range row.Cells {
		parsed := ParseCell(cell)
		if IsPageKey(t.batch.Columns[i]) {
			parsed = newTextOrNull(cell)
		} else if t.hasSemicolons && !parsed.IsNumber() {
			parsed, err = parseDecimalComma(cell)
			if err != nil {
				return err
			}
		}
		t.batch.Values, t.batchBytes = append(t.batch.Values, parsed), t.batchBytes+len(cell)
	}
	if err := t.audit.checkRow(row.Cells, t.batch.Values[len(t.batch.Values)-len(row.Cells):], t.hasSemicolons); err != nil {
		return err
	}
	if len(t.batch.Values) < tableBatchCells && t.batchBytes < tableBatchBytes {
		return nil
	}
	return t.flush()
}

// Finish emits the last batch, even if it has no rows.
func (t *Table) Finish() error {
	t.batch.Warnings = append(t.batch.Warnings, t.audit.listWarnings()...)
	return t.flush()
}

func (t *Table) flush() error {
	batch := t.batch
	t.batch.Values, t.batch.Warnings, t.batchBytes = make([]value.Value, 0, len(batch.Values)), nil, 0
	return t.emit(batch)
}
