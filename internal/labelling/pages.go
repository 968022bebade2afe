package labelling

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/keyword"
	"github.com/probrel/probrel/internal/classifier/summary"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/schema"
)

const (
	maxShownBytes = 8000
	// maxNeighbourCount applies to each direction.
	maxNeighbourCount = 6
)

// pageTask labels the pages of a crawl or a mailbox.
type pageTask struct {
	options  Options
	settings classifier.Request
	// names expands the table names in SQL. It has no connection.
	names schema.DB
	// originsByDoc has some incoming links of each page, since the table link has no index by destination.
	originsByDoc atomic.Pointer[map[int64][]int64]
	scope        atomic.Pointer[pageScope]
}

// pageScope is the pages that the task covers in the snapshot.
type pageScope struct {
	*classifier.PageSet
	// aliasesByURL has the other URLs under which a page has labels, such as one that redirects to it.
	aliasesByURL   map[string][]string
	keywordClasses []string
}

func openPageTask(ctx context.Context, db *sqlx.DB, options Options) (*pageTask, error) {
	t := &pageTask{options: options}
	request := classifier.ParseTaskOptions(option.NewSet(option.Encode(options.TaskOptions)...))
	err := callback.Run(ctx, db, func(conn host.Conn) error {
		return schema.Read(conn, schema.Location{Prefix: options.Prefix}, func(tables *schema.DB) (err error) {
			t.names = schema.DB{Schema: tables.Schema, Prefix: tables.Prefix}
			t.settings, err = request.MergeStoredSettings(tables)
			return err
		})
	})
	return t, err
}

func (t *pageTask) describe() taskInfo {
	return taskInfo{t.settings.Task, "page", t.settings.Multilabel, t.scope.Load().keywordClasses}
}

func (t *pageTask) getOptions() (probrel.CommonOptions, probrel.TaskOptions, probrel.TargetOptions) {
	return t.options.CommonOptions, t.options.TaskOptions, t.options.TargetOptions
}

func (t *pageTask) prepareSnapshot(ctx context.Context, snapshot *sqlx.DB) error {
	if _, err := probrel.Index(ctx, snapshot, probrel.IndexOptions{}); err != nil {
		return err
	}
	if err := t.loadScope(ctx, snapshot); err != nil {
		return err
	}
	rows, err := snapshot.QueryContext(ctx, t.names.ExpandSQL("SELECT origin, destination FROM {link}"))
	if err != nil {
		return err
	}
	defer rows.Close()
	originsByDoc := map[int64][]int64{}
	for rows.Next() {
		var origin, destination int64
		if err := rows.Scan(&origin, &destination); err != nil {
			return err
		}
		if len(originsByDoc[destination]) < maxNeighbourCount {
			originsByDoc[destination] = append(originsByDoc[destination], origin)
		}
	}
	t.originsByDoc.Store(&originsByDoc)
	return rows.Err()
}

func (t *pageTask) loadScope(ctx context.Context, snapshot *sqlx.DB) error {
	scope := &pageScope{aliasesByURL: map[string][]string{}}
	err := callback.Run(ctx, snapshot, func(conn host.Conn) error {
		return schema.Read(conn, schema.Location{}, func(tables *schema.DB) error {
			keywords, err := keyword.Read(tables, t.settings.Task)
			if err != nil {
				return err
			}
			scope.keywordClasses = keyword.MergeClasses(nil, keywords)
			scope.PageSet, err = classifier.LoadPageSet(tables, t.settings.Among)
			return err
		})
	})
	if err != nil {
		return err
	}
	var urls []string
	err = snapshot.SelectContext(ctx, &urls, t.names.ExpandSQL("SELECT DISTINCT url FROM {label} WHERE task = ?"), t.settings.Task)
	for _, url := range urls {
		if page, found := scope.Find(url); found && scope.URLs[page] != url {
			scope.aliasesByURL[scope.URLs[page]] = append(scope.aliasesByURL[scope.URLs[page]], url)
		}
	}
	t.scope.Store(scope)
	return err
}

// formatLabelCondition returns a condition for the rows of label that belong to the page url, and its arguments.
func (t *pageTask) formatLabelCondition(url string) (condition string, args []any) {
	args = []any{t.settings.Task, url}
	for _, alias := range t.scope.Load().aliasesByURL[url] {
		args = append(args, alias)
	}
	return "task = ? AND url IN (?" + strings.Repeat(", ?", len(args)-2) + ")", args
}

func (t *pageTask) readItem(ctx context.Context, db *sqlx.DB, url string) (item, error) {
	names, cells, err := readRow(ctx, db, t.names.ExpandSQL("SELECT * FROM {document} WHERE url = ?"), url)
	if err != nil {
		return item{}, err
	}
	page, texts := item{ID: url}, map[string]string{}
	for i, name := range names {
		texts[name] = formatCell(cells[i])
		if !slices.Contains([]string{"id", "url", "title", "html", "text"}, name) && texts[name] != "" {
			page.Fields = append(page.Fields, field{name, truncateText(texts[name], maxFieldBytes)})
		}
	}
	content := summary.ExtractContent(texts["title"], texts["html"], texts["text"])
	blocks := content.Blocks
	page.Title = truncateText(content.Title, maxFieldBytes)
	for size := 0; len(blocks) > 0 && size < maxShownBytes; blocks = blocks[1:] {
		page.Paragraphs, size = append(page.Paragraphs, truncateText(blocks[0], maxShownBytes-size)), size+len(blocks[0])
	}
	return page, nil
}

// readNeighbours lists some incoming links of a page, and its strongest outgoing ones.
func (t *pageTask) readNeighbours(ctx context.Context, db *sqlx.DB, url string) (neighbours []neighbour, err error) {
	var doc int64
	if err := db.GetContext(ctx, &doc, t.names.ExpandSQL("SELECT id FROM {document} WHERE url = ?"), url); err != nil {
		return nil, err
	}
	const selectNeighbour = "SELECT ? AS relation, url AS id, coalesce(nullif(substr(title, 1, 200), ''), url) AS title FROM "
	for _, origin := range (*t.originsByDoc.Load())[doc] {
		var linking []neighbour
		if err := db.SelectContext(ctx, &linking, t.names.ExpandSQL(selectNeighbour+"{document} AS d WHERE d.id = ?"), "linked from", origin); err != nil {
			return nil, err
		}
		neighbours = append(neighbours, linking...)
	}
	var linked []neighbour
	const outgoing = selectNeighbour + "{link} CROSS JOIN {document} AS d ON d.id = destination WHERE origin = ? ORDER BY prob_rel DESC LIMIT ?"
	err = db.SelectContext(ctx, &linked, t.names.ExpandSQL(outgoing), "links to", doc, maxNeighbourCount)
	return append(neighbours, linked...), err
}

// readLabels resolves each label's URL as classify does, and omits the labels of no page.
func (t *pageTask) readLabels(ctx context.Context, db *sqlx.DB) (map[string][]label, error) {
	scope, labels := t.scope.Load(), map[string][]label{}
	query := t.names.ExpandSQL("SELECT url, class, prob FROM {label} WHERE task = ? AND prob > 0 ORDER BY rowid")
	return labels, forEachLabel(ctx, db, query, []any{t.settings.Task}, func(url string, l label) {
		if page, found := scope.Find(url); found && !slices.Contains(labels[scope.URLs[page]], l) {
			labels[scope.URLs[page]] = append(labels[scope.URLs[page]], l)
		}
	})
}

func (t *pageTask) readItemLabels(ctx context.Context, db sqlx.QueryerContext, url string) ([]label, error) {
	var labels []label
	var exists bool
	err := sqlx.GetContext(ctx, db, &exists, t.names.ExpandSQL("SELECT 1 FROM {document} WHERE url = ?"), url)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errItemNotFound
	}
	condition, args := t.formatLabelCondition(url)
	query := t.names.ExpandSQL("SELECT class, max(prob) AS prob FROM {label} WHERE prob > 0 AND ") + condition + " GROUP BY class ORDER BY min(rowid)"
	err = cmp.Or(err, sqlx.SelectContext(ctx, db, &labels, query, args...))
	return labels, err
}

func (t *pageTask) writeItemLabels(ctx context.Context, tx *sqlx.Tx, url string, labels []label) error {
	condition, args := t.formatLabelCondition(url)
	_, err := tx.ExecContext(ctx, t.names.ExpandSQL("DELETE FROM {label} WHERE ")+condition, args...)
	for _, l := range labels {
		if err == nil {
			_, err = tx.ExecContext(ctx, t.names.ExpandSQL("INSERT INTO {label} (url, class, prob, task) VALUES (?, ?, ?, ?)"), url, l.Class, l.Prob, t.settings.Task)
		}
	}
	return err
}

func (t *pageTask) copyLabels(ctx context.Context, db *sqlx.DB, snapshot *sqlx.Tx) error {
	return copyRows(ctx, db, snapshot, t.names.Table("label"), "url, class, prob, task", t.settings.Task)
}

func (t *pageTask) listIDs() []string { return slices.Sorted(slices.Values(t.scope.Load().URLs)) }

func (t *pageTask) findID(url string) any { return url }

// search finds the pages that have all the terms of text, and then those with text in their URL.
func (t *pageTask) search(ctx context.Context, db *sqlx.DB, text string, limit int) (urls []string, err error) {
	const maxTermCount = 8
	var selects []string
	var args []any
	for _, term := range terms.Split(text) {
		if len(selects) < maxTermCount {
			selects, args = append(selects, "SELECT doc FROM "+host.QuoteIdentifier(t.names.Name("term_doc"))+" WHERE term = ?"), append(args, term)
		}
	}
	query := t.names.ExpandSQL("SELECT url FROM {document} WHERE instr(lower(url), lower(?)) LIMIT ?")
	if selects != nil {
		query = t.names.ExpandSQL("SELECT url FROM {document} WHERE id IN (") + strings.Join(selects, " INTERSECT ") + ") UNION ALL " + query
	}
	err = db.SelectContext(ctx, &urls, query, append(args, text, limit)...)
	return urls, err
}

func (t *pageTask) formatPosteriorSQL() (string, []any) {
	return t.names.ExpandSQL(`SELECT url, class, prob FROM {posterior} WHERE task = ?1
		AND class IN (SELECT class FROM {probrel_class} WHERE task = ?1 AND learned)
		AND url NOT IN (SELECT url FROM {classification} WHERE task = ?1 AND labelled)`), []any{t.settings.Task}
}

func (t *pageTask) readNovelty(ctx context.Context, snapshot *sqlx.DB) (map[string]float64, error) {
	scores := map[string]float64{}
	query := t.names.ExpandSQL("SELECT url, '', score FROM {probrel_novelty} WHERE task = ?")
	return scores, forEachLabel(ctx, snapshot, query, []any{t.settings.Task}, func(url string, l label) { scores[url] = l.Prob })
}
