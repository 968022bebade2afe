// Package keyword reads a task's keywords, and finds the pages that contain them.
package keyword

import (
	"slices"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Keyword is a word or a phrase that indicates Class.
type Keyword struct {
	Class, Text string
	// stems is the stem of each term of Text.
	stems []string
}

// Read returns the keywords of task, ordered by class and text.
func Read(db *schema.DB, task string) (keywords []Keyword, err error) {
	if !db.HasTable("probrel_keyword") {
		return nil, nil
	}
	const sql = "SELECT class, keyword FROM {probrel_keyword} WHERE task = ? AND class != '' ORDER BY class, keyword"
	err = db.Query(sql, []value.Value{value.Text(task)}, func(row []value.Value) error {
		k := Keyword{Class: row[0].String(), Text: row[1].String()}
		for _, term := range terms.Split(k.Text) {
			k.stems = append(k.stems, terms.Stem(term))
		}
		keywords = append(keywords, k)
		return nil
	})
	return keywords, err
}

// MergeClasses returns the sorted union of classes and the classes of keywords.
func MergeClasses(classes []string, keywords []Keyword) []string {
	merged := slices.Clone(classes)
	for _, k := range keywords {
		merged = append(merged, k.Class)
	}
	slices.Sort(merged)
	return slices.Compact(merged)
}
