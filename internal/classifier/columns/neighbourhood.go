package columns

import (
	"encoding/json"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
)

// restrictRows makes db load only the rows that the parents of the pages of a restricted job read, and those of its other
// pages. It does nothing if those are so many that a scan is faster.
func restrictRows(db *dataset.Database, job *model.Job, readsLinks bool) error {
	const minCrawlFraction, minLimit = 8, 1000
	if job.Index == nil || job.Index.Restriction() == nil { // A job of Spark has no index.
		return nil
	}
	subset := job.Index.Restriction()
	maxDoc, err := job.DB.QueryValue("SELECT max(id) FROM {document}")
	if err != nil {
		return err
	}
	limit := max(minLimit, int(maxDoc.Int()/minCrawlFraction))
	var reached [2][]int64
	for i, sql := range []string{"SELECT destination FROM {link} WHERE origin = ?", "SELECT origin FROM {link} WHERE destination = ?"} {
		if !readsLinks {
			break
		}
		reached[i], err = searchLinks(job, sql, subset.Docs, limit)
		if err != nil || len(reached[i]) > limit {
			return err
		}
	}
	db.RestrictRows(job.DB.Name("document"), "id IN "+formatIDs(slices.Concat(job.Docs, reached[0], reached[1])))
	db.RestrictRows(job.DB.Name("link"), "origin IN "+formatIDs(reached[0])+" OR destination IN "+formatIDs(reached[1]))
	return nil
}

// searchLinks returns docs and the pages within maxHopCount steps of sql from them. It stops once it has more than limit.
func searchLinks(job *model.Job, sql string, docs []int64, limit int) (reached []int64, err error) {
	statement, err := job.DB.Conn.Prepare(job.DB.ExpandSQL(sql))
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	isReached := map[int64]bool{}
	addPage := func(doc int64) {
		if !isReached[doc] {
			isReached[doc], reached = true, append(reached, doc)
		}
	}
	for _, doc := range docs {
		addPage(doc)
	}
	next := 0
	for range maxHopCount {
		for levelEnd := len(reached); next < levelEnd && len(reached) <= limit && err == nil; next++ {
			err = host.RunStatement(statement, []value.Value{value.Int(reached[next])}, func(row []value.Value) error {
				addPage(row[0].Int())
				return nil
			})
		}
	}
	return reached, err
}

func formatIDs(ids []int64) string {
	array, _ := json.Marshal(append([]int64{}, ids...)) // Integers always encode.
	return "(SELECT value FROM json_each('" + string(array) + "'))"
}
