package workflow

import (
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/schema"
)

// ImportResult describes an import, and the indexing that followed it.
type ImportResult struct {
	Imported ingest.Summary
	Indexed  index.Summary
}

// String returns the report of probrel_import.
func (r ImportResult) String() string {
	if r.Indexed == (index.Summary{}) {
		return r.Imported.String()
	}
	return r.Imported.String() + "\n" + r.Indexed.String()
}

// Import loads and indexes the files that options name, or loads them into the table of the option table.
func Import(conn host.Conn, options *option.Set) (ImportResult, error) {
	request, location, table := ingest.ParseRequest(options), schema.ParseLocation(options), options.String("table", "")
	if err := options.Err(); err != nil {
		return ImportResult{}, err
	}
	if len(request.Paths) == 0 {
		return ImportResult{}, option.Errorf("name a file to import, as in probrel_import('pages.csv')")
	}
	var result ImportResult
	err := conn.Atomically(func() (err error) {
		if table != "" {
			result.Imported, err = request.ImportTable(conn, location.Schema, table)
			return err
		}
		db, err := schema.Ensure(conn, location)
		if err != nil {
			return err
		}
		result.Imported, err = request.Import(db)
		if err != nil {
			return err
		}
		result.Indexed, err = index.Update(db)
		return err
	})
	return result, err
}
