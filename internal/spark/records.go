package spark

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/ingest/source"
	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/schema"
)

// A record's id is its file's number, followed by its index in the file in recordBits bits, so a retried task assigns
// the same ids.
const recordBits = 32

const (
	bagType     = "STRUCT<terms: ARRAY<STRING>, n: ARRAY<BIGINT>>"
	addressType = "STRUCT<url: STRING, key: STRING, directory: STRING>"
	blocksType  = "ARRAY<STRUCT<number: INT, internal: DOUBLE, bag: " + bagType + ">>"
	linksType   = "ARRAY<STRUCT<target: " + addressType + ", anchor: " + bagType + ", blocks: ARRAY<INT>>>"
	recordType  = "id BIGINT, kind STRING, address " + addressType + ", target " + addressType + ", text STRING, number DOUBLE, " +
		"wordless BOOLEAN, fields ARRAY<" + bagType + ">, blocks " + blocksType + ", links " + linksType + ", cut STRING, cells STRING, site STRING"
)

// fileRecord is a row of the view record. By its kind, Text and Number are:
//
//	page      the columns that its row fills, and a Number of 1 if its key is unique only within its file
//	label     the class and its probability
//	link      the anchor, and the strength if one is given
//	redirect  no Text, and a Number of 1 for an HTTP redirect
//	note      a warning about how the file was read
//	skipped   the reason and the row count
//	unmatched a header of --column that is missing from the file
type fileRecord struct {
	ID       int64          `json:"id"`
	Kind     string         `json:"kind"`
	Address  *index.Address `json:"address,omitempty"`
	Target   *index.Address `json:"target,omitempty"`
	Text     string         `json:"text"`
	Number   *float64       `json:"number,omitempty"`
	Wordless bool           `json:"wordless"`
	// Cells contains the other columns of a page, as encodeCells returns them.
	Cells string `json:"cells,omitempty"`
	Site  string `json:"site,omitempty"`
	*index.Page
}

// readRecords converts files into records, and analyses their pages.
func (w *worker) readRecords() error {
	for files := newFileLines(w.in); ; {
		if more, err := files.advanceFile(); err != nil || !more {
			return err
		}
		overrides, err := columns.ParseOverrides(w.As, w.Columns)
		if err != nil {
			return err
		}
		overrides.LabelSeparators = w.LabelSeparators
		id := files.number << recordBits
		write := func(records []fileRecord) (err error) {
			for i := 0; i < len(records) && err == nil; i++ {
				id++
				records[i].ID = id
				err = w.out.Encode(records[i])
			}
			return err
		}
		var task singleTask
		stream := record.NewStream(func(batch record.Batch) error {
			if len(batch.Keywords) > 0 {
				return errors.New("keywords do not seed classes on Spark; give labels, or use `probrel classify`")
			}
			if err := task.checkLabels(batch.Labels); err != nil && w.Task != "" {
				return err
			}
			return write(w.convertBatch(batch))
		})
		if err := (source.Files{Encoding: w.Encoding, Choices: overrides}).ReadStream(w.ctx, files.name, files, stream); err != nil {
			return err
		}
		var unmatched []fileRecord
		for _, header := range overrides.UnmatchedHeaders() {
			unmatched = append(unmatched, fileRecord{Kind: "unmatched", Text: header, Number: new(1.0)})
		}
		if err := write(unmatched); err != nil {
			return err
		}
	}
}

// singleTask is the task that a file's labels name. --task renames it, and must not merge several tasks.
type singleTask string

func (t *singleTask) checkLabels(labels []record.Label) error {
	for _, label := range labels {
		if *t == "" {
			*t = singleTask(strings.Clone(label.Task))
		} else if label.Task != "" && label.Task != string(*t) {
			return fmt.Errorf("it has labels of the tasks %q and %q, which --task would mix; give a file with one of them", *t, label.Task)
		}
	}
	return nil
}

func (w *worker) convertBatch(batch record.Batch) (records []fileRecord) {
	for _, page := range batch.Pages {
		records = append(records, newPageRecord(page))
	}
	for _, label := range batch.Labels {
		if w.Task != "" || cmp.Or(label.Task, schema.DefaultTask) == schema.DefaultTask {
			records = append(records, fileRecord{Kind: "label", Address: parseAddress(label.URL), Text: label.Class, Number: &label.Prob})
		}
	}
	for _, link := range batch.Links {
		r := fileRecord{Kind: "link", Address: parseAddress(link.Origin), Target: parseAddress(link.Destination), Text: link.Anchor}
		r.Wordless = len(terms.Split(link.Anchor)) == 0
		if !link.Strength.IsNull() {
			r.Number = new(link.Strength.Real())
		}
		records = append(records, r)
	}
	for _, redirect := range batch.Redirects {
		r := fileRecord{Kind: "redirect", Address: parseAddress(redirect.URL), Target: parseAddress(redirect.Target)}
		if !redirect.Alias {
			r.Number = new(1.0)
		}
		records = append(records, r)
	}
	for _, warning := range batch.Warnings {
		records = append(records, fileRecord{Kind: "note", Text: warning})
	}
	for reason, n := range batch.Skipped {
		records = append(records, fileRecord{Kind: "skipped", Text: reason, Number: new(float64(n))})
	}
	return records
}

func parseAddress(url string) *index.Address { return new(index.ParseAddress(url)) }

func newPageRecord(page record.Page) fileRecord {
	var filledColumns []string
	readCell := func(column string) string {
		cell := page.Value(column)
		if !cell.IsNull() {
			filledColumns = append(filledColumns, column)
		}
		return cell.String()
	}
	analysed := index.Analyse(index.Source{URL: page.URL, Title: readCell("title"), HTML: readCell("html"), Text: readCell("text")})
	r := fileRecord{Kind: "page", Address: parseAddress(page.URL), Text: strings.Join(filledColumns, ", "), Cells: encodeCells(page), Page: &analysed}
	r.Site = computeSiteName(page.URL, analysed)
	if page.HasLocalKey() {
		r.Number = new(1.0)
	}
	return r
}
