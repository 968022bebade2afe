package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/ingest/identity"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// redirectWriter stores redirects, and deletes the stored pages that they supersede.
type redirectWriter struct {
	db *schema.DB
	// imported contains the redirects of this import other than aliases, by the weburl.ComputeKey of their URL.
	imported map[string]record.Redirect
}

func (w *redirectWriter) write(redirects []record.Redirect, summary *Summary) error {
	rows := host.NewInserter(w.db.Conn, w.db.ExpandSQL("INSERT INTO {probrel_redirect} (url, target)"), 2,
		"ON CONFLICT (url) DO UPDATE SET target = excluded.target")
	if w.imported == nil {
		w.imported = map[string]record.Redirect{}
	}
	for _, redirect := range redirects {
		if !redirect.Alias {
			summary.Redirects++
			redirect.URL, redirect.Target = strings.Clone(redirect.URL), strings.Clone(redirect.Target)
			w.imported[weburl.ComputeKey(redirect.URL)] = redirect
		}
		if err := rows.Add(value.Text(redirect.URL), value.Text(redirect.Target)); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// move is a page of an earlier import that now redirects to the page target.
type move struct {
	url, target string
	isRefresh   bool
}

// deleteMovedPages deletes each page of an earlier import that has moved to the target of its redirect, so that its
// labels and links resolve to that target. It returns the number of deleted pages.
func (w *redirectWriter) deleteMovedPages(pages *pageWriter) (count int, err error) {
	moves, err := w.listMoves(pages)
	if err != nil {
		return 0, err
	}
	moveCounts := map[string]int{}
	for _, m := range moves {
		moveCounts[m.target]++
	}
	for _, m := range moves {
		// A site generator writes a meta refresh for a renamed page, whose markup may have changed as well.
		target := pages.states[m.target]
		isRenamed := m.isRefresh && moveCounts[m.target] == 1 && target.isWritten && !target.isStored
		isDeleted, err := w.deleteIfMoved(m, isRenamed)
		if err != nil {
			return 0, err
		}
		if isDeleted {
			count++
		}
	}
	return count, nil
}

// listMoves returns the stored pages that this import contains only as redirects to another existing page.
func (w *redirectWriter) listMoves(pages *pageWriter) (moves []move, err error) {
	var addresses *index.Addresses
	for _, key := range slices.Sorted(maps.Keys(w.imported)) {
		redirect := w.imported[key]
		url, state, err := pages.findPage(redirect.URL)
		if err != nil {
			return nil, err
		}
		target, isFinite := w.followRedirects(redirect)
		if !state.isStored || state.isAlive || !isFinite {
			continue
		}
		if addresses == nil {
			addresses, err = index.LoadCurrentAddresses(w.db)
			if err != nil {
				return nil, err
			}
		}
		if targetIndex, found := addresses.Find(target); found && addresses.URLs[targetIndex] != url {
			moves = append(moves, move{url: url, target: addresses.URLs[targetIndex], isRefresh: redirect.Refresh})
		}
	}
	return moves, nil
}

// followRedirects returns the end of the chain of imported redirects that starts with first, or false for a cycle.
func (w *redirectWriter) followRedirects(first record.Redirect) (target string, isFinite bool) {
	target = first.Target
	for range index.MaxRedirects {
		next, found := w.imported[weburl.ComputeKey(target)]
		if !found {
			return target, true
		}
		target = next.Target
	}
	return "", false
}

// deleteIfMoved deletes the page m.url if isRenamed is true, or the page m.target has similar content.
// A redirect to different content, such as a login form or the home page, leaves the page and its labels unchanged.
func (w *redirectWriter) deleteIfMoved(m move, isRenamed bool) (bool, error) {
	if !isRenamed {
		content, _, err := identity.ReadContent(w.db, m.url)
		if err != nil {
			return false, err
		}
		targetContent, _, err := identity.ReadContent(w.db, m.target)
		isStub := m.isRefresh && content.IsRefresh()
		if err != nil || !isStub && !content.IsSimilar(targetContent) {
			return false, err
		}
	}
	return true, w.db.Exec("DELETE FROM {document} WHERE url = ?", value.Text(m.url))
}
