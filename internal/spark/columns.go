package spark

import (
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/spark/submit"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The other columns of document correct the logits of auto. The correction is fitted and evaluated on the driver, and
// the workers add it to the program's output.
const (
	// The argument is SEMI for the pages of the sample, and ANTI for the others.
	cellsSQL = `SELECT to_json(struct(address.url, cells)) FROM record
		%s JOIN (SELECT url AS sample_url FROM document SEMI JOIN sample ON doc = id) ON sample_url = address.url WHERE kind = 'page' ORDER BY id`

	allLinksSQL = `SELECT to_json(named_struct('from', source.url, 'to', target.url))
		FROM link JOIN document AS source ON source.id = origin JOIN document AS target ON target.id = destination`

	correctionType   = "url STRING, logits ARRAY<DOUBLE>"
	noCorrectionsSQL = "SELECT url, CAST(NULL AS ARRAY<DOUBLE>) AS logits FROM document WHERE false"
)

// encodeCells returns the names and values of the other columns of page as text, or "" if it has none.
func encodeCells(page record.Page) string {
	var out packed.Writer
	for i, name := range page.Columns {
		if !columns.IsOtherColumn(name) {
			continue
		}
		cell := page.Values[i]
		out.WriteText(name)
		out.WriteInt(int64(cell.Kind()))
		switch cell.Kind() {
		case value.IntKind:
			out.WriteInt(cell.Int())
		case value.RealKind:
			out.WriteFloat(cell.Real())
		case value.TextKind, value.BlobKind:
			out.WriteText(cell.String())
		case value.NullKind:
		}
	}
	return base64.StdEncoding.EncodeToString([]byte(out.Finish().String()))
}

// decodeCells returns the page url with the columns in cells, which is a result of encodeCells.
func decodeCells(url, cells string) (record.Page, error) {
	page := record.Page{URL: url}
	bytes, err := base64.StdEncoding.DecodeString(cells)
	if err != nil || len(bytes) == 0 {
		return page, err
	}
	in := packed.Open(value.Blob(string(bytes)))
	for in.HasMore() {
		var cell value.Value
		page.Columns = append(page.Columns, in.ReadText())
		switch value.Kind(in.ReadInt()) {
		case value.IntKind:
			cell = value.Int(in.ReadInt())
		case value.RealKind:
			cell = value.Real(in.ReadFloat())
		case value.TextKind:
			cell = value.Text(in.ReadText())
		case value.BlobKind:
			cell = value.Blob(in.ReadText())
		case value.NullKind:
		}
		page.Values = append(page.Values, cell)
	}
	return page, in.Err()
}

// downloadCells writes the other columns of the pages that joinType selects in cellsSQL to the scratch database.
func (r *run) downloadCells(joinType string) error {
	if r.counts["cells"] == 0 {
		return nil
	}
	return submit.Download(r.Session, "cells_"+joinType, fmt.Sprintf(cellsSQL, joinType), func(row struct{ URL, Cells string }) error {
		page, err := decodeCells(row.URL, row.Cells)
		if err != nil {
			return err
		}
		return r.writePage(page)
	})
}

// uploadCorrections creates the view correction, which has the logits that the columns add to each page, if they help.
func (r *run) uploadCorrections() error {
	isStored, err := columns.IsStored(r.task)
	if err != nil {
		return err
	}
	if !isStored {
		return r.CreateView("correction", noCorrectionsSQL)
	}
	if r.isSampled() {
		if err := r.downloadRemainingColumns(); err != nil {
			return err
		}
	}
	job, urls := &model.Job{Task: r.task}, []string(nil)
	err = r.task.DB.Query("SELECT id, url FROM {document} ORDER BY id", nil, func(row []value.Value) error {
		job.Docs, urls = append(job.Docs, row[0].Int()), append(urls, row[1].String())
		return nil
	})
	if err != nil {
		return err
	}
	correction, err := columns.Load(job)
	if err != nil {
		return err
	}
	logits, err := correction.ComputeLogits()
	if err != nil {
		return err
	}
	return r.Upload("correction", correctionType, func(rows *json.Encoder) (err error) {
		for page := 0; page < len(urls) && err == nil; page++ {
			err = rows.Encode(map[string]any{"url": urls[page], "logits": logits.Row(page)})
		}
		return err
	})
}

// downloadRemainingColumns adds the columns and links of the pages outside the sample to the scratch database, without their text.
func (r *run) downloadRemainingColumns() error {
	if err := r.downloadCells("ANTI"); err != nil {
		return err
	}
	return submit.Download(r.Session, "all_links", allLinksSQL, func(l sampleLink) error {
		const sql = `INSERT OR IGNORE INTO {link} (origin, destination)
			SELECT source.id, target.id FROM {document} AS source, {document} AS target WHERE source.url = ? AND target.url = ?`
		return r.task.DB.Exec(sql, value.Text(l.From), value.Text(l.To))
	})
}
