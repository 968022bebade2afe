package evaluation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/duplicate"
	"github.com/probrel/probrel/internal/classifier/keyword"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/summary"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// testTask is the temporary task of a test file's labels. The control character prevents a collision with a user's task.
const testTask = "\x01test"

// EvaluatePages is Evaluate for the table document. It takes the options that request omits from the task's stored settings.
func EvaluatePages(db *schema.DB, request Request) (Result, error) {
	shared, err := request.Shared.MergeStoredSettings(db)
	if err != nil {
		return Result{}, err
	}
	candidates, err := request.resolveCandidates(db.Conn.Context(), shared)
	if err != nil {
		return Result{}, err
	}
	request.Shared = shared
	crawl, err := classifier.OpenCrawl(db, shared.Among)
	if err != nil {
		return Result{}, err
	}
	keywords, err := keyword.Read(db, shared.Task)
	if err != nil {
		return Result{}, err
	}
	request.keywordClasses = keyword.MergeClasses(nil, keywords)
	return Evaluate(db, crawlCorpus{crawl}, request, candidates)
}

// crawlCorpus is the Corpus of the table document.
type crawlCorpus struct{ *classifier.Crawl }

func (crawlCorpus) Noun() string { return "page" }

func (c crawlCorpus) Keys() []string { return c.URLs }

func (c crawlCorpus) ReadTestLabels(file TestFile, multilabel bool) (classifier.Labels, error) {
	options := []string{"file=" + file.Path, "encoding=" + file.Encoding, "as=labels", "task=" + testTask}
	for _, column := range file.Columns {
		options = append(options, "column="+column)
	}
	for _, separator := range file.LabelSeparators {
		options = append(options, "label_separator="+separator)
	}
	if _, err := ingest.ParseRequest(option.NewSet(options...)).Import(c.DB); err != nil {
		return classifier.Labels{}, err
	}
	labels, err := c.ReadLabels(testTask, multilabel)
	switch {
	case err != nil:
		return labels, err
	case labels.Pages == 0:
		return labels, fmt.Errorf("%s labels no page of this database; import the test pages first, without their labels", file.Path)
	}
	return labels, c.DB.Exec("DELETE FROM {label} WHERE task = ?", value.Text(testTask))
}

func (c crawlCorpus) FindDuplicates(labels []model.Label) (duplicate.Groups, error) {
	reader, err := index.Open(c.DB.Conn, c.DB.Schema, false)
	if err != nil {
		return nil, err
	}
	job := &model.Job{DB: c.DB, Index: reader, Docs: c.Docs, Labels: labels}
	counts, err := job.ReadCounts(index.Body)
	if err != nil {
		return nil, err
	}
	return job.FindDuplicates(counts)
}

func (c crawlCorpus) ReadColumn(column string, pages []int32) ([]string, error) {
	var columns []string
	tableArgs := []value.Value{value.Text(c.DB.Name("document")), value.Text(c.DB.Schema)}
	err := c.DB.Query("SELECT name FROM pragma_table_xinfo(?, ?)", tableArgs, func(row []value.Value) error {
		columns = append(columns, row[0].String())
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(columns, func(name string) bool { return strings.EqualFold(name, column) }) {
		return nil, fmt.Errorf("the pages have no column %q; choose one of %s", column, strings.Join(columns, ", "))
	}
	sql := "SELECT " + host.QuoteIdentifier(column) + c.DB.ExpandSQL(" FROM {document} WHERE id = ?")
	values := make([]string, len(pages))
	for i, page := range pages {
		cell, err := host.QueryValue(c.DB.Conn, sql, value.Int(c.Docs[page]))
		if err != nil {
			return nil, err
		}
		values[i] = strings.TrimSpace(cell.String())
	}
	return values, nil
}

func (c crawlCorpus) ReadTitle(item int32) (string, error) {
	page, err := summary.Read(c.DB, c.URLs[item])
	return page.Title, err
}
