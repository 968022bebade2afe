package columns

import (
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ComputeDigest returns a digest of the columns that Fit considers, in the pages docs, which are sorted or, if that is nil,
// in the pages that have results in task. It is empty if there are no such columns.
func ComputeDigest(task model.Task, docs []int64) (string, error) {
	db, document, err := openDocuments(task)
	if err != nil {
		return "", err
	}
	// If an excluded column was dropped, Fit reports it.
	exclusions, _ := db.ResolveExclusions(task.Exclude)
	columns, _ := listColumns(document, exclusions)
	if len(columns) == 0 {
		return "", nil
	}
	sql := "SELECT id"
	for _, column := range columns {
		sql += ", " + host.QuoteIdentifier(column.Column)
	}
	sql += task.DB.ExpandSQL(" FROM {document} AS d WHERE ? OR EXISTS (SELECT 1 FROM {probrel_decision} AS b WHERE b.url = d.url AND b.task = ?)")
	hash, hashSum := fnv.New64a(), uint64(0)
	err = host.Query(task.DB.Conn, sql, []value.Value{value.Bool(docs != nil), value.Text(task.Name)}, func(row []value.Value) error {
		if _, isListed := slices.BinarySearch(docs, row[0].Int()); docs != nil && !isListed {
			return nil
		}
		hash.Reset()
		for _, cell := range row {
			_, _ = io.WriteString(hash, cell.String()+"\x00") // A hash never fails.
		}
		hashSum += hash.Sum64()
		return nil
	})
	return fmt.Sprintf("%x", hashSum), err
}
