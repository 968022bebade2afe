package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/ingest/identity"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// pageWriter inserts pages, and updates in place those that are stored under an equivalent URL.
type pageWriter struct {
	db *schema.DB
	// states contains the pages that this import has written or confirmed, by stored URL. It is nil until the first lookup.
	states map[string]pageState
	// wasEmpty is true if the database had no pages before this import.
	wasEmpty bool
	// variants contains the stored URLs that differ from their weburl.ComputeKey, by that key.
	variants map[string][]string
	// aliveCount counts the stored pages that the files confirm without their content.
	aliveCount int
	// upsertSQL is the statement for columns.
	columns   []string
	upsertSQL string
}

type pageState struct {
	// isStored is true if the page existed before this import, isWritten if the files contain it,
	// and isAlive if they contain or confirm it.
	isStored, isWritten, isAlive bool
	listsLinks, isSummarised     bool
}

func (w *pageWriter) write(pages []record.Page, aliveURLs []string, summary *Summary) error {
	for _, aliveURL := range aliveURLs {
		url, state, err := w.findPage(aliveURL)
		if err != nil {
			return err
		}
		if state.isStored {
			state.isAlive = true
			w.states[url] = state
			w.aliveCount++
		}
	}
	for _, page := range pages {
		if err := w.writePage(page, summary); err != nil {
			return fmt.Errorf("writing the page %.200s: %w", page.URL, err)
		}
	}
	return nil
}

// writePage upserts page. Because the indexer prefers text to HTML, new HTML clears old text, and a summary is not
// stored as the text of a page that has HTML.
func (w *pageWriter) writePage(page record.Page, summary *Summary) error {
	if err := w.prepareUpsert(page.Columns); err != nil {
		return err
	}
	url, previous, err := w.findPage(page.URL)
	if err != nil {
		return err
	}
	w.recordPage(url, previous, page, summary)
	if previous.isStored || previous.isWritten {
		page.Values = replaceBlanksWithNull(page.Values)
	}
	isUpdate := previous.isStored && !previous.isWritten
	if isUpdate && !page.Summarised {
		if err := w.reportReplacedContent(url, identity.NewContent(page), summary); err != nil {
			return err
		}
	}
	args := append([]value.Value{value.Text(url)}, page.Values...)
	if html := page.Value("html"); !html.IsNull() && (isUpdate || previous.isSummarised) {
		const clearTextSQL = "UPDATE {document} SET text = NULL WHERE url = ?1 AND text NOT NULL AND html IS NOT ?2"
		if err := w.db.Exec(clearTextSQL, args[0], html); err != nil {
			return err
		}
	}
	if page.Summarised {
		hasHTML, err := w.db.QueryRow("SELECT 1 FROM {document} WHERE url = ? AND html NOT NULL", args[0])
		if err != nil {
			return err
		}
		if hasHTML != nil {
			args[1+slices.Index(page.Columns, "text")] = value.Value{}
		}
	}
	return host.Exec(w.db.Conn, w.upsertSQL, args...)
}

// replaceBlanksWithNull returns a copy of values with NULL for each text of only white space, which must not erase a stored value.
func replaceBlanksWithNull(values []value.Value) []value.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if v.Kind() == value.TextKind && strings.TrimSpace(v.String()) == "" {
			values[i] = value.Value{}
		}
	}
	return values
}

// reportReplacedContent counts the page url in summary if it has a label, and content is dissimilar to its stored content.
func (w *pageWriter) reportReplacedContent(url string, content identity.Content, summary *Summary) error {
	if !content.HasBody() {
		return nil
	}
	if label, err := w.db.QueryRow("SELECT 1 FROM {label} WHERE url = ?", value.Text(url)); err != nil || label == nil {
		return err
	}
	stored, _, err := identity.ReadContent(w.db, url)
	if err == nil && stored.HasBody() && !stored.IsSimilar(content) {
		summary.ReplacedLabelled++
		summary.FirstReplaced = cmp.Or(summary.FirstReplaced, url)
	}
	return err
}

// loadVariants reads the stored URLs that are not canonical. The index has the canonical form of the unchanged pages,
// but format 1 stored it without a client-side route.
func (w *pageWriter) loadVariants() error {
	w.states, w.variants = map[string]pageState{}, map[string][]string{}
	anyPage, err := w.db.QueryRow("SELECT 1 FROM {document} LIMIT 1")
	w.wasEmpty = anyPage == nil
	if err != nil || w.wasEmpty {
		return err
	}
	const sql = `SELECT url, iif(instr(url, '#'), NULL, address) FROM {probrel_page} WHERE address NOT NULL
		UNION ALL SELECT url, NULL FROM {probrel_changed_page} CROSS JOIN {document} ON id = doc`
	return w.db.Query(sql, nil, func(row []value.Value) error {
		url, key := row[0].String(), row[1].String()
		if row[1].IsNull() {
			key = weburl.ComputeKey(url)
		}
		if key != url {
			w.variants[key] = append(w.variants[key], url)
		}
		return nil
	})
}

// findPage returns the URL under which url is stored, or else a copy of url that does not retain the input buffer.
// Records of one import with different URLs remain different pages, so that each can be joined to its file.
// So do URLs with different fragments, which may be the routes of a single-page application.
func (w *pageWriter) findPage(url string) (string, pageState, error) {
	if w.states == nil {
		if err := w.loadVariants(); err != nil {
			return "", pageState{}, err
		}
	}
	state, err := w.readState(url)
	if err != nil || state != (pageState{}) || w.wasEmpty {
		return strings.Clone(url), state, err
	}
	key := weburl.ComputeKey(url)
	for _, variant := range append([]string{key}, w.variants[key]...) {
		if variant == url || haveDifferentFragments(url, variant) {
			continue
		}
		if state, err := w.readState(variant); err != nil || state.isStored && !state.isWritten {
			return strings.Clone(variant), state, err
		}
	}
	return strings.Clone(url), pageState{}, nil
}

func haveDifferentFragments(firstURL, secondURL string) bool {
	_, first, _ := strings.Cut(firstURL, "#")
	_, second, _ := strings.Cut(secondURL, "#")
	return first != "" && second != "" && first != second
}

func (w *pageWriter) readState(url string) (pageState, error) {
	if state, found := w.states[url]; found || w.wasEmpty {
		return state, nil
	}
	row, err := w.db.QueryRow("SELECT 1 FROM {document} WHERE url = ?", value.Text(url))
	return pageState{isStored: row != nil}, err
}

// recordPage counts page in summary, and marks url as written.
func (w *pageWriter) recordPage(url string, previous pageState, page record.Page, summary *Summary) {
	switch {
	case previous.isWritten:
		summary.Repeated++
	case previous.isStored:
		summary.Pages++
		summary.Updated++
	default:
		summary.Pages++
	}
	w.states[url] = pageState{
		isStored: previous.isStored, isWritten: true, isAlive: true,
		listsLinks: previous.listsLinks || page.ListsLinks, isSummarised: page.Summarised,
	}
}

// prepareUpsert builds the statement for columns, and adds the missing ones to the table. The statement
// keeps the stored value of a column that is absent or NULL, and does not rewrite an unchanged page.
func (w *pageWriter) prepareUpsert(columns []string) error {
	if w.upsertSQL != "" && slices.Equal(columns, w.columns) {
		return nil
	}
	if err := w.addColumns(columns); err != nil {
		return err
	}
	action := "NOTHING"
	if len(columns) > 0 {
		merged := make([]string, len(columns))
		for i, column := range columns {
			merged[i] = fmt.Sprintf("coalesce(excluded.%[1]s, %[1]s)", host.QuoteIdentifier(column))
		}
		action = fmt.Sprintf("UPDATE SET (%[1]s) = (%[2]s) WHERE (%[1]s) IS NOT (%[2]s)", quoteNames(columns), strings.Join(merged, ", "))
	}
	w.columns = columns
	w.upsertSQL = fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s) ON CONFLICT (url) DO %s",
		w.db.Table("document"), quoteNames(append([]string{"url"}, columns...)), strings.Repeat(", ?", len(columns)), action)
	return nil
}

func (w *pageWriter) addColumns(columns []string) error {
	existing, err := readColumnNames(w.db.Conn, w.db.Table("document"))
	if err != nil {
		return err
	}
	for _, name := range columns {
		if !slices.ContainsFunc(existing, func(other string) bool { return isSameName(name, other) }) {
			if err := host.Exec(w.db.Conn, "ALTER TABLE "+w.db.Table("document")+" ADD COLUMN "+host.QuoteIdentifier(name)); err != nil {
				return fmt.Errorf("adding the column %q: %w", name, err)
			}
		}
	}
	return nil
}

// deleteMissingPages deletes the pages that the files neither contain nor confirm, and returns their number.
func (w *pageWriter) deleteMissingPages() (int, error) {
	var missing []value.Value
	err := w.db.Query("SELECT url FROM {document} ORDER BY url", nil, func(row []value.Value) error {
		if !w.states[row[0].String()].isAlive {
			missing = append(missing, row[0])
		}
		return nil
	})
	for i := 0; i < len(missing) && err == nil; i++ {
		err = w.db.Exec("DELETE FROM {document} WHERE url = ?", missing[i])
	}
	return len(missing), err
}

// listRelinkedPages returns the updated pages whose links this import replaces: those that list
// their links, or all of them if hasLinks is true.
func (w *pageWriter) listRelinkedPages(hasLinks bool) (urls []string) {
	for url, state := range w.states {
		if state.isStored && state.isWritten && (hasLinks || state.listsLinks) {
			urls = append(urls, url)
		}
	}
	slices.Sort(urls)
	return urls
}
