package sqlfuncs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The indexes of the term_doc columns that a scan can bind.
const (
	termColumn = iota
	docColumn
)

// termDocTable exposes the term counts of one database's pages as rows.
type termDocTable struct {
	conn   host.Conn
	schema string
	stem   bool
}

func connectTermDoc(conn host.Conn, table host.TableName, args []string) (host.Table, error) {
	if len(args) > 1 || len(args) == 1 && strings.TrimSpace(args[0]) != "stem" {
		return nil, fmt.Errorf("probrel_term_doc accepts only the argument stem, not %q", args)
	}
	return termDocTable{conn: conn, schema: table.Schema, stem: len(args) == 1}, nil
}

func (termDocTable) Columns() []host.Column {
	return []host.Column{{Name: "term", Type: "TEXT"}, {Name: "doc", Type: "INTEGER"}, {Name: "n", Type: "INTEGER"}}
}

func (termDocTable) Plan(bindable []int) (host.Plan, bool) {
	switch {
	case slices.Contains(bindable, docColumn):
		return host.Plan{Bound: []int{docColumn}, Cost: 200, RowCount: 100}, true
	case slices.Contains(bindable, termColumn):
		return host.Plan{Bound: []int{termColumn}, Cost: 300, RowCount: 100}, true
	}
	return host.Plan{Cost: 1e9, RowCount: 1e7}, true
}

func (t termDocTable) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	reader, err := index.Open(t.conn, t.schema, t.stem)
	switch {
	case err != nil:
		return nil, err
	case len(bound) == 0:
		docs, err := reader.Docs()
		return &termDocRows{reader: reader, pendingDocs: docs}, err
	case bound[0] == docColumn:
		return &termDocRows{reader: reader, pendingDocs: []int64{parseDocumentID(keys[0])}}, nil
	}
	term := keys[0].String()
	_, postings, err := reader.ReadPostings(term)
	return host.NewIndexedRows(len(postings), func(i int, row []value.Value) {
		row[0], row[1], row[2] = value.Text(term), value.Int(postings[i].Doc), value.Int(int64(postings[i].N))
	}), err
}

// parseDocumentID applies INTEGER affinity to key. SQLite rechecks the constraint, so a non-numeric key matches no row.
func parseDocumentID(key value.Value) int64 {
	if key.IsNumber() {
		return key.Int()
	}
	text := strings.TrimSpace(key.String())
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return id
	}
	number, _ := strconv.ParseFloat(text, 64)
	return int64(number)
}

// termDocRows reads the counts of one field, in batches of pages.
type termDocRows struct {
	reader       *index.Reader
	field        index.Field
	pendingDocs  []int64
	docs         []int64
	counts       index.Sparse
	page, offset int
}

func (t *termDocRows) Next(row []value.Value) (more bool, err error) {
	const pagesPerBatch = 256
	for t.offset == len(t.counts.Term) {
		if len(t.pendingDocs) == 0 {
			return false, nil
		}
		batchSize := min(pagesPerBatch, len(t.pendingDocs))
		if t.field == index.Anchor { // Each batch of anchor terms scans all the links.
			batchSize = len(t.pendingDocs)
		}
		t.docs, t.pendingDocs, t.page, t.offset = t.pendingDocs[:batchSize], t.pendingDocs[batchSize:], 0, 0
		t.counts, err = t.reader.ReadRows(t.field, t.docs)
		if err != nil {
			return false, err
		}
	}
	for t.offset == t.counts.Start[t.page+1] {
		t.page++
	}
	term, err := t.reader.ReadTermText(t.counts.Term[t.offset])
	row[0], row[1], row[2] = value.Text(term), value.Int(t.docs[t.page]), value.Int(int64(t.counts.N[t.offset]))
	t.offset++
	return err == nil, err
}

func (*termDocRows) Close() {}
