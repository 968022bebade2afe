package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// labelWriter replaces the labels of a page with all the labels that one file has for it.
type labelWriter struct {
	db *schema.DB
	// task, if not empty, overrides the task column of the files.
	task     string
	variants map[labelKey][]urlVariant
	// tasks contains the tasks that received labels, and overridden the overridden task of each file.
	tasks      map[string]bool
	overridden map[int]string
}

type labelKey struct{ page, task string }

// urlVariant is a URL that has labels, and the index of the file that they came from.
type urlVariant struct {
	url  string
	file int
}

const storedFileIndex = -1

func (w *labelWriter) write(labels []record.Label, file int, summary *Summary) error {
	if w.variants == nil && len(labels) > 0 {
		if err := w.loadVariants(); err != nil {
			return err
		}
	}
	rows := w.db.NewInserter("INSERT OR REPLACE INTO {label} (url, class, prob, task)", 4)
	for _, label := range labels {
		url := strings.Clone(label.URL)
		task, err := w.selectTask(label, file)
		if err == nil {
			err = w.deletePreviousLabels(url, task, file)
		}
		if err == nil {
			err = rows.Add(value.Text(url), value.Text(label.Class), value.Real(label.Prob), value.Text(task))
		}
		if err != nil {
			return err
		}
	}
	summary.Labels += len(labels)
	return rows.Flush()
}

// selectTask returns the task of label. It fails if --task would merge several tasks of one file.
func (w *labelWriter) selectTask(label record.Label, file int) (string, error) {
	fileTask := strings.Clone(label.Task)
	if w.task != "" && fileTask != "" {
		if other, seen := w.overridden[file]; seen && other != fileTask {
			return "", fmt.Errorf("a file has labels of the tasks %q and %q, which --task would mix; "+
				"import it without --task first, or ignore its column with --column task=", other, fileTask)
		}
		w.overridden[file] = fileTask
	}
	task := cmp.Or(w.task, fileTask, schema.DefaultTask)
	w.tasks[task] = true
	return task, nil
}

func (w *labelWriter) loadVariants() error {
	w.variants, w.tasks, w.overridden = map[labelKey][]urlVariant{}, map[string]bool{}, map[int]string{}
	return w.db.Query("SELECT DISTINCT url, task FROM {label}", nil, func(row []value.Value) error {
		url := row[0].String()
		key := labelKey{weburl.ComputeKey(url), row[1].String()}
		w.variants[key] = append(w.variants[key], urlVariant{url, storedFileIndex})
		return nil
	})
}

// deletePreviousLabels deletes the labels that url had before file, under every equivalent URL that is not the URL of
// another page.
func (w *labelWriter) deletePreviousLabels(url, task string, file int) error {
	const deleteSQL = `DELETE FROM {label} WHERE url = ?1 AND task = ?3
		AND (?1 = ?2 OR (SELECT count(*) FROM {document} WHERE url IN (?1, ?2)) < 2)`
	key := labelKey{weburl.ComputeKey(url), task}
	variants := w.variants[key]
	if slices.Contains(variants, urlVariant{url, file}) {
		return nil
	}
	for _, old := range variants {
		if old.file != file {
			if err := w.db.Exec(deleteSQL, value.Text(old.url), value.Text(url), value.Text(task)); err != nil {
				return err
			}
		}
	}
	variants = slices.DeleteFunc(variants, func(old urlVariant) bool { return old.url == url })
	w.variants[key] = append(variants, urlVariant{url, file})
	return nil
}
