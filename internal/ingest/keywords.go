package ingest

import (
	"cmp"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// keywordScope is the keywords that an import replaces together: those of one class or, if class is empty, of the whole task.
type keywordScope struct{ task, class string }

// writeKeywords replaces the stored keywords of each class of keywords or, with the option replace, of each task.
func (im *importer) writeKeywords(keywords []record.Keyword) error {
	for _, keyword := range keywords {
		scope := keywordScope{cmp.Or(im.task, keyword.Task, schema.DefaultTask), keyword.Class}
		if im.replace {
			scope.class = ""
		}
		if !im.replacedKeywords[scope] {
			im.replacedKeywords[scope] = true
			err := im.db.Exec("DELETE FROM {probrel_keyword} WHERE task = ?1 AND ?2 IN (class, '')", value.Text(scope.task), value.Text(scope.class))
			if err != nil {
				return err
			}
		}
		err := im.db.Exec("INSERT INTO {probrel_keyword} (class, keyword, task) VALUES (?, ?, ?)",
			value.Text(keyword.Class), value.Text(keyword.Text), value.Text(scope.task))
		if err != nil {
			return err
		}
	}
	im.summary.Keywords += len(keywords)
	return nil
}
