package jsonfile

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
)

// sampleBytes and table.SampleRowCount bound the first objects, which determine the header together,
// so that a key that is missing from one object does not determine the file's kind.
const sampleBytes = 8 << 20

type object struct {
	line    int
	members []member
}

type member struct {
	key, text   string
	kind        table.CellKind
	isExtracted bool
}

// rowBuffer converts objects into rows under all the keys seen so far.
type rowBuffer struct {
	sink table.Sink
	// pathsByRoot has the sink's nested paths, by their folded first key.
	pathsByRoot map[string][]string
	header      table.Header
	columnByKey map[string]int
	// pending are the objects not yet passed to sink. objectCount and byteCount cover the whole file.
	pending                []object
	objectCount, byteCount int
}

func newRowBuffer(sink table.Sink) *rowBuffer {
	b := &rowBuffer{sink: sink, pathsByRoot: map[string][]string{}, columnByKey: map[string]int{}}
	b.header.IsExtracted = map[int]bool{}
	for _, path := range sink.NestedPaths() {
		root, _, _ := strings.Cut(path, ".")
		b.pathsByRoot[table.FoldName(root)] = append(b.pathsByRoot[table.FoldName(root)], path)
	}
	return b
}

// addMember adds the value raw to target, along with the nested values that the sink requests.
func (b *rowBuffer) addMember(target *object, key string, raw jsontext.Value) {
	text, kind := formatCell(raw)
	target.members = append(target.members, member{key: key, text: text, kind: kind})
	if kind == table.Scalar {
		return
	}
	if paths := b.pathsByRoot[table.FoldName(key)]; paths != nil {
		nested := decodeValue(raw)
		for _, path := range paths {
			if text, kind := extractCell(nested, strings.Split(path, ".")[1:]); text != "" {
				target.members = append(target.members, member{path, text, kind, true})
			}
		}
	}
}

func (b *rowBuffer) addObject(row object, byteCount int) error {
	// Browsertrix starts each list of pages with a description of the list.
	if slices.ContainsFunc(row.members, func(m member) bool { return m.key == "format" && strings.HasPrefix(m.text, "json-pages-") }) {
		return nil
	}
	b.pending, b.objectCount, b.byteCount = append(b.pending, row), b.objectCount+1, b.byteCount+byteCount
	if b.objectCount >= table.SampleRowCount || b.objectCount > 1 && b.byteCount > sampleBytes {
		return b.flush()
	}
	return nil
}

// isColumnOriented reports whether the file is a single object whose members are all columns, or all rows.
func (b *rowBuffer) isColumnOriented() bool {
	return b.objectCount == 1 && len(b.pending[0].members) > 0 && !slices.ContainsFunc(b.pending[0].members, func(m member) bool {
		return m.isExtracted || m.kind == table.Scalar || m.kind == table.List && !strings.Contains(m.text, "\n") || m.text == "{}"
	})
}

// isUndetectedWrapper reports whether the file is a single object that has no content, but a list of objects under one of listKeys.
func (b *rowBuffer) isUndetectedWrapper() bool {
	isContent := func(m member) bool { return slices.Contains(contentKeys, table.FoldName(m.key)) }
	isRowList := func(m member) bool {
		return m.kind == table.Object && strings.HasPrefix(m.text, "[{") && slices.Contains(listKeys, table.FoldName(m.key))
	}
	return b.objectCount == 1 && !slices.ContainsFunc(b.pending[0].members, isContent) && slices.ContainsFunc(b.pending[0].members, isRowList)
}

// flush passes the pending objects to the sink.
func (b *rowBuffer) flush() error {
	if len(b.pending) == 0 {
		return nil
	}
	hasNewColumns, err := b.addColumns()
	if err != nil {
		return err
	}
	if len(b.header.Names) == 0 {
		return record.NewLineError(b.pending[0].line, "the objects here have no keys; check the program that wrote them")
	}
	rows := make([]table.Row, len(b.pending))
	for i, pending := range b.pending {
		rows[i] = table.Row{Line: pending.line, Cells: make([]string, len(b.header.Names)), Kinds: make([]table.CellKind, len(b.header.Names))}
		for _, m := range pending.members {
			column := b.columnByKey[m.key]
			rows[i].Cells[column], rows[i].Kinds[column] = m.text, m.kind
		}
	}
	b.pending = b.pending[:0]
	if hasNewColumns {
		header := b.header
		for _, row := range rows {
			header.Sample = append(header.Sample, row.Cells)
		}
		if err := b.sink.SetHeader(header); err != nil {
			return table.WrapLineError(rows[0].Line, err)
		}
	}
	for _, row := range rows {
		if err := b.sink.AddRow(row); err != nil {
			return table.WrapLineError(row.Line, err)
		}
	}
	return nil
}

// addColumns appends the new keys of the pending objects to the header, in sorted order.
func (b *rowBuffer) addColumns() (hasNewColumns bool, err error) {
	isExtractedByKey, keyCount := map[string]bool{}, len(b.header.Names)-len(b.header.IsExtracted)
	for _, pending := range b.pending {
		for _, m := range pending.members {
			_, isColumn := b.columnByKey[m.key]
			if _, isPending := isExtractedByKey[m.key]; !isColumn && !isPending {
				isExtractedByKey[m.key] = m.isExtracted
				if !m.isExtracted {
					keyCount++
				}
			}
		}
		if keyCount > table.MaxColumns {
			return false, table.WrapLineError(pending.line,
				fmt.Errorf("the objects have more keys than the limit of %d columns; remove those that are not needed", table.MaxColumns))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(isExtractedByKey)) {
		column := len(b.header.Names)
		b.columnByKey[key], b.header.Names = column, append(b.header.Names, key)
		if isExtractedByKey[key] {
			b.header.IsExtracted[column] = true
		}
	}
	return len(isExtractedByKey) > 0, nil
}
