package spark

import (
	"errors"
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/ingest/source/columns"
)

// fileSplitSettings are raised so that each file goes to one task unsplit, because a cell may contain a line break.
var fileSplitSettings = []string{"spark.sql.files.maxPartitionBytes", "spark.sql.files.openCostInBytes"}

// A repeated page has the content of its last row and the id of its first. An id or path must not identify
// different content in two files.
const (
	repeatedSQL = `SELECT address.url, min(id) AS first_id, max(id) AS last_id, count(*) - 1 AS repeats,
		if(bit_or(column_mask) = max_by(column_mask, id), NULL, raise_error(concat(address.url, ' is repeated, and its last row has only the columns (',
			max_by(text, id), '); on Spark a page must be complete in one row, so join the files first'))) IS NULL AS is_consistent,
		if(shiftright(min(id), %[1]d) < shiftright(max(id), %[1]d) AND min(local_digest) < max(local_digest), raise_error(concat('the key ', address.url,
			' identifies different pages in two files; make the keys unique')), NULL) IS NULL AS is_unique
		FROM (SELECT address, id, text, if(number = 1, xxhash64(fields), NULL) AS local_digest,
			if(contains(text, 'title'), 1, 0) + if(contains(text, 'html'), 2, 0) + if(contains(text, 'text'), 4, 0) AS column_mask
			FROM record WHERE kind = 'page')
		GROUP BY address.url HAVING count(*) > 1`
	pageSQL = `SELECT coalesce(first_id, id) AS doc, address, site, fields, blocks, links, cut
		FROM record LEFT JOIN repeated ON repeated.url = address.url WHERE kind = 'page' AND id = coalesce(last_id, id)`
	recordCountsSQL = `SELECT kind, if(kind IN ('skipped', 'unmatched'), text, '') AS text, count(*) AS records, coalesce(sum(number), 0e0) AS total
		FROM record GROUP BY ALL
		UNION ALL (SELECT DISTINCT 'noted', text, 1, 0e0 FROM record WHERE kind = 'note' ORDER BY text LIMIT 12)
		UNION ALL SELECT 'repeated', '', coalesce(sum(repeats), 0), 0e0 FROM repeated
		UNION ALL SELECT 'cells', '', count(cells), 0e0 FROM record
		UNION ALL SELECT 'cut', min(concat(address.url, ': ', cut)), count(*), 0e0 FROM record WHERE cut IS NOT NULL`
)

// readFiles creates the views record and page.
func (r *run) readFiles() error {
	files, lines, err := r.listFiles()
	if err != nil {
		return err
	}
	if err := r.configureFileSplits("SET %s = 1t"); err != nil {
		return err
	}
	if err := r.runWorkerStep("record", "read", lines, recordType); err != nil {
		return err
	}
	if err := r.configureFileSplits("RESET %s"); err != nil {
		return err
	}
	if err := r.Store("repeated", fmt.Sprintf(repeatedSQL, recordBits)); err != nil {
		return err
	}
	if err := r.reportRecordCounts(len(files)); err != nil {
		return err
	}
	if err := r.CreateView("page", pageSQL); err != nil {
		return err
	}
	return r.StoreResult("document", "SELECT doc AS id, address.url FROM page")
}

func (r *run) configureFileSplits(statement string) error {
	for _, setting := range fileSplitSettings {
		if err := r.Exec(fmt.Sprintf(statement, setting)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) reportRecordCounts(fileCount int) error {
	var rows []struct {
		Kind, Text string
		Records    int
		Total      float64
	}
	if err := r.Query(&rows, recordCountsSQL); err != nil {
		return err
	}
	summary := ingest.Summary{Skipped: map[string]int{}}
	r.counts = map[string]int{}
	for _, row := range rows {
		switch r.counts[row.Kind] += row.Records; {
		case row.Kind == "skipped":
			summary.Skipped[row.Text] = int(row.Total)
		case row.Kind == "noted":
			summary.Warnings = append(summary.Warnings, row.Text)
		case row.Kind == "redirect":
			summary.Redirects = int(row.Total)
		case row.Kind == "cut":
			r.indexed.ExceededLimit, r.indexed.FirstTruncated = row.Records, row.Text
		case row.Kind == "unmatched" && row.Records == fileCount:
			overrides, err := columns.ParseOverrides("", []string{"url=" + row.Text})
			return errors.Join(err, overrides.CheckMatched())
		}
	}
	r.indexed.Pages = r.counts["page"] - r.counts["repeated"]
	summary.Pages, summary.Repeated, summary.Links, summary.Labels = r.indexed.Pages, r.counts["repeated"], r.counts["link"], r.counts["label"]
	r.appendReport(summary.String())
	if summary.Pages == 0 {
		return fmt.Errorf("%s\nthere are no pages; give a file with the columns url and html, or url and text", strings.Join(r.report, "\n"))
	}
	return nil
}

// bodySQL selects the term counts that term_doc exposes.
var bodySQL = fmt.Sprintf("fields[%d]", index.Body)
