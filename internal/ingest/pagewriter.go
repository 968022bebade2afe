package ingest

import (
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/schema"
)

// NewPageWriter returns a function that writes a page to db as one import does: it adds the missing columns to document,
// and merges the rows that share a URL.
func NewPageWriter(db *schema.DB) func(record.Page) error {
	writer := &pageWriter{db: db}
	return func(page record.Page) error { return writer.writePage(page, new(Summary)) }
}
