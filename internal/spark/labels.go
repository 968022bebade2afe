package spark

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/spark/submit"
)

const (
	classProbabilitiesType = "ARRAY<STRUCT<class: STRING, prob: DOUBLE>>"

	// The labels that a file gives a page replace those of earlier files.
	pageLabelsSQL = `SELECT to_json(struct(doc, array_sort(collect_list(struct(id, text AS class, number AS prob, isRedirected))) AS labels)) FROM (
		SELECT doc, id, text, number, redirected AS isRedirected, max(shiftright(id, %[1]d)) OVER (PARTITION BY doc, coalesce(address.key, address.url)) AS last_file
		FROM record JOIN resolved ON resolved.url = address.url WHERE kind = 'label') WHERE shiftright(id, %[1]d) = last_file GROUP BY doc`

	// Spark sorts text by its bytes, as Go does.
	classesSQL = `SELECT class, sum(prob) AS total FROM (SELECT inline(labels) FROM labelled) GROUP BY class ORDER BY class`

	labelCountsSQL = `SELECT * FROM (SELECT count(*) AS pages, count_if(superseded) AS superseded FROM labelled),
		(SELECT count(*) AS unresolved, min_by(address.url, id) AS example FROM record ANTI JOIN resolved ON resolved.url = address.url WHERE kind = 'label')`
)

// resolveLabels creates the view labelled, and lists the classes.
func (r *run) resolveLabels() error {
	if err := r.runWorkerStep("labelled", "labels", fmt.Sprintf(pageLabelsSQL, recordBits), "doc BIGINT, superseded BOOLEAN, labels "+classProbabilitiesType); err != nil {
		return err
	}
	var counts []struct {
		Pages, Superseded, Unresolved int
		Example                       string
	}
	var classes []struct {
		Class string
		Total float64
	}
	if err := r.Query(&counts, labelCountsSQL); err != nil {
		return err
	}
	if err := r.Query(&classes, classesSQL); err != nil {
		return err
	}
	r.labels = classifier.Labels{Pages: counts[0].Pages, UnresolvedCount: counts[0].Unresolved, FirstUnresolved: counts[0].Example, SupersededCount: counts[0].Superseded}
	for _, class := range classes {
		r.labels.Classes = append(r.labels.Classes, class.Class)
		r.settings.Frequencies = append(r.settings.Frequencies, class.Total/float64(r.labels.Pages))
	}
	r.task.Classes, r.settings.Classes = r.labels.Classes, r.labels.Classes
	if len(classes) < 2 {
		r.appendReport(r.labels.ListWarnings()...)
		return fmt.Errorf("%s\nthe labelled pages have %s, and a model needs two; add a file with the columns url and label",
			strings.Join(r.report, "\n"), plural.Count(len(classes), "class"))
	}
	return nil
}

// pageLabels is a row of pageLabelsSQL. Its labels are ordered from the oldest.
type pageLabels struct {
	Doc    int64
	Labels []classifier.PageLabel
}

func (w *worker) resolveConflicts() error {
	return submit.ReadJSON(w.in, func(page pageLabels) error {
		effective, isSuperseded := classifier.ResolveConflicts(page.Labels, w.Multilabel)
		if len(effective) == 0 {
			return nil
		}
		labels := make([]classProbability, len(effective))
		for i, label := range effective {
			labels[i] = classProbability{label.Class, label.Prob}
		}
		slices.SortFunc(labels, func(a, b classProbability) int { return strings.Compare(a.Class, b.Class) })
		return w.out.Encode(map[string]any{"doc": page.Doc, "labels": labels, "superseded": isSuperseded})
	})
}
