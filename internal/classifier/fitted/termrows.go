package fitted

import (
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// ListTermColumns are the columns of TermRows.
func ListTermColumns(idfs bool) []host.Column {
	key := []host.Column{{Name: "task", Type: "TEXT"}, {Name: "field", Type: "TEXT"}, {Name: "term", Type: "TEXT"}}
	if idfs {
		return append(key, host.Column{Name: "idf", Type: "REAL"})
	}
	return append(key, host.Column{Name: "class", Type: "TEXT"}, host.Column{Name: "weight", Type: "REAL"})
}

// ScanTermRows scans the stored term weights, or idfs, of one task or, if task is NULL, of all.
func ScanTermRows(db *schema.DB, task value.Value, idfs bool) (host.Rows, error) {
	const sql = "SELECT task, chunk FROM {probrel_term_weight} WHERE task = coalesce(?, task) ORDER BY task, chunk"
	chunks, err := host.QueryAll(db.Conn, db.ExpandSQL(sql), task)
	return &termRows{db: db, chunks: chunks, idfs: idfs}, err
}

// termRows unpacks a chunk at a time.
type termRows struct {
	db      *schema.DB
	idfs    bool
	chunks  [][]value.Value // the keys of the unread chunks
	task    value.Value
	classes [][]value.Value
	records []termRecord
}

func (t *termRows) Next(row []value.Value) (bool, error) {
	for len(t.records) == 0 || !t.idfs && len(t.records[0].weights) == 0 {
		if len(t.records) > 0 {
			t.records = t.records[1:]
		} else if len(t.chunks) == 0 {
			return false, nil
		} else if err := t.readNextChunk(); err != nil {
			return false, err
		}
	}
	r := &t.records[0]
	row[0], row[1], row[2] = t.task, value.Text(index.FieldNames[r.field]), value.Text(r.term)
	if t.idfs {
		row[3], t.records = value.Real(float64(r.idf)), t.records[1:]
	} else {
		row[3], row[4], r.weights = t.classes[r.weights[0].Index][0], value.Real(float64(r.weights[0].Value)), r.weights[1:]
	}
	return true, nil
}

func (t *termRows) readNextChunk() (err error) {
	key := t.chunks[0]
	t.chunks = t.chunks[1:]
	if key[0] != t.task {
		t.task = key[0]
		const sql = "SELECT class FROM {probrel_class} WHERE task = ? AND learned ORDER BY position"
		t.classes, err = host.QueryAll(t.db.Conn, t.db.ExpandSQL(sql), t.task)
		if err != nil {
			return err
		}
	}
	chunk, err := t.db.QueryValue("SELECT weights FROM {probrel_term_weight} WHERE task = ? AND chunk = ?", key...)
	if err == nil {
		t.records, err = unpackTerms(chunk, len(t.classes))
	}
	return err
}

func (*termRows) Close() {}
