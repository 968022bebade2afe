package index

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// runForEachDoc runs sql once for each integer key in docs, and calls each with every result row and the index of its doc.
func runForEachDoc(db *schema.DB, sql string, docs []int64, each func(i int, row []value.Value) error) error {
	stmt, err := db.Conn.Prepare(db.ExpandSQL(sql))
	if err != nil {
		return err
	}
	defer stmt.Close()
	key := make([]value.Value, 1)
	for i, doc := range docs {
		key[0] = value.Int(doc)
		if err := host.RunStatement(stmt, key, func(row []value.Value) error { return each(i, row) }); err != nil {
			return err
		}
	}
	return nil
}

// forEachValue calls visit, in order, with the index of each of docs and its value of column in table, unless that is NULL or missing.
func forEachValue(db *schema.DB, table, column string, docs []int64, visit func(i int, v value.Value) error) error {
	sql := "SELECT doc, " + column + " FROM " + table + " WHERE " + column + " NOT NULL AND doc "
	if !isDenseRange(docs) {
		return runForEachDoc(db, sql+"= ?", docs, func(i int, row []value.Value) error { return visit(i, row[1]) })
	}
	next, bounds := 0, []value.Value{value.Int(docs[0]), value.Int(docs[len(docs)-1])}
	return db.Query(sql+"BETWEEN ? AND ? ORDER BY doc", bounds, func(row []value.Value) error {
		for doc := row[0].Int(); next < len(docs) && docs[next] <= doc; next++ {
			if docs[next] < doc {
				continue
			}
			if err := visit(next, row[1]); err != nil {
				return err
			}
		}
		return nil
	})
}

// isDenseRange reports whether docs are sorted, and so close that one scan is faster than a lookup for each.
func isDenseRange(docs []int64) bool {
	const maxSpanPerDoc = 3
	return len(docs) > 0 && slices.IsSorted(docs) && uint64(docs[len(docs)-1]-docs[0]) < maxSpanPerDoc*uint64(len(docs))
}
