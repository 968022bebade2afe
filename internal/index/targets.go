package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// A link target is inexact if no page has exactly its URL, so a new page or redirect may change its resolution.
// probrel_inexact_target finds the origins of the targets that a URL may affect, without a scan of all links.

// targetEntry is a row of probrel_inexact_target.
type targetEntry struct{ hash, origin int64 }

// hashTarget returns the same hash for all URLs that resolve to one page without a redirect.
func hashTarget(url string) int64 {
	directory := weburl.ComputeKey(url)
	for parent := weburl.ComputeDirectory(directory); parent != directory; parent = weburl.ComputeDirectory(parent) {
		directory = parent
	}
	return int64(int32(hashTerm(directory)))
}

// forEachInexactTarget calls each with every URL in the packed value targets, and its stored resolution.
func forEachInexactTarget(targets value.Value, each func(url string, stored resolution)) error {
	in := packed.Open(targets)
	for in.HasMore() {
		each(in.ReadText(), resolution{found: in.ReadIntBelow(2) == 1, doc: in.ReadInt()})
	}
	return in.Err()
}

// resolveTargets adds to l.reresolved each origin with an inexact target whose resolution has changed.
func (l *linker) resolveTargets() error {
	if err := l.ensureTargetIndex(); err != nil || !l.hasTargetIndex || !l.urlsChanged {
		return err
	}
	var origins []int64
	const sql = "SELECT doc FROM {probrel_inexact_target} WHERE hash = ?1 UNION ALL SELECT doc FROM {probrel_recent_target} WHERE hash = ?1"
	err := runForEachDoc(l.db, sql, l.listChangedHashes(), func(_ int, row []value.Value) error {
		if !l.reresolved[row[0].Int()] {
			origins = append(origins, row[0].Int())
		}
		return nil
	})
	if err != nil {
		return err
	}
	origins = unionSortedIDs(origins)
	return runForEachDoc(l.db, "SELECT unsettled FROM {probrel_outlink} WHERE doc = ?", origins, func(i int, row []value.Value) error {
		return forEachInexactTarget(row[0], func(url string, stored resolution) {
			if !l.reresolved[origins[i]] && l.addresses.resolveDoc(url) != stored {
				l.reresolved[origins[i]] = true
			}
		})
	})
}

// listChangedHashes returns the hashes of the old and new URLs of the changed pages, and of the URLs that redirect
// to them. If any redirect has changed, it includes all URLs that redirect.
func (l *linker) listChangedHashes() []int64 {
	hashes := map[int64]bool{}
	for _, url := range l.previousURLs {
		hashes[hashTarget(url)] = true
	}
	for _, doc := range l.changed {
		if index, exists := l.position(doc); exists {
			hashes[hashTarget(l.addresses.URLs[index])] = true
		}
	}
	var redirected []int64
	for url, target := range l.addresses.redirects {
		_, isChain := l.addresses.redirects[target]
		if l.redirectsChanged || isChain || hashes[hashTarget(target)] {
			redirected = append(redirected, hashTarget(url))
		}
	}
	return unionSortedIDs(slices.Collect(maps.Keys(hashes)), redirected)
}

// ensureTargetIndex fills probrel_inexact_target from probrel_outlink if it is empty and a URL has changed.
// The first update has no stored links, so a crawl that is imported once never builds the index.
func (l *linker) ensureTargetIndex() error {
	first, err := l.db.QueryRow("SELECT 1 FROM {probrel_inexact_target} LIMIT 1")
	l.hasTargetIndex = first != nil
	if err != nil || l.hasTargetIndex || !l.urlsChanged {
		return err
	}
	var entries []targetEntry
	err = l.db.Query("SELECT doc, unsettled FROM {probrel_outlink} WHERE unsettled IS NOT NULL", nil, func(row []value.Value) error {
		return forEachInexactTarget(row[1], func(url string, _ resolution) {
			entries = append(entries, targetEntry{hashTarget(url), row[0].Int()})
		})
	})
	if err != nil {
		return err
	}
	firstOrigin, err := l.db.QueryRow("SELECT 1 FROM {probrel_outlink} LIMIT 1")
	if err != nil || firstOrigin == nil {
		return err
	}
	if len(entries) == 0 {
		entries = []targetEntry{{}} // This placeholder keeps later updates from scanning the links again.
	}
	l.hasTargetIndex = true
	return l.insertTargets("{probrel_inexact_target}", entries)
}

// indexNewTargets adds the new inexact targets of the origins in batch to probrel_inexact_target, if that is in use.
func (l *linker) indexNewTargets(batch []*origin) error {
	if !l.hasTargetIndex {
		return nil
	}
	var entries []targetEntry
	for _, o := range batch {
		// The stored targets of a changed page may be indexed under the id of the page that it replaced.
		isIndexed := map[string]bool{}
		if !l.changedPages[o.doc] {
			if err := forEachInexactTarget(o.storedInexactTargets, func(url string, _ resolution) { isIndexed[url] = true }); err != nil {
				return err
			}
		}
		err := forEachInexactTarget(o.inexactTargets, func(url string, _ resolution) {
			if !isIndexed[url] {
				entries = append(entries, targetEntry{hashTarget(url), o.doc})
			}
		})
		if err != nil {
			return err
		}
	}
	if err := l.insertTargets("{probrel_recent_target}", entries); err != nil {
		return err
	}
	return l.moveRecentTargets()
}

// maxRecentTargets is the number of rows of probrel_recent_target at which they are moved to probrel_inexact_target.
const maxRecentTargets = 8192

func (l *linker) moveRecentTargets() error {
	count, err := l.db.QueryValue("SELECT count(*) FROM {probrel_recent_target}")
	if err != nil || count.Int() < maxRecentTargets {
		return err
	}
	if err := l.db.Exec("INSERT OR IGNORE INTO {probrel_inexact_target} SELECT * FROM {probrel_recent_target}"); err != nil {
		return err
	}
	return l.db.Exec("DELETE FROM {probrel_recent_target}")
}

func (l *linker) insertTargets(table string, entries []targetEntry) error {
	slices.SortFunc(entries, func(a, b targetEntry) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.origin, b.origin))
	})
	rows := l.db.NewInserter("INSERT OR IGNORE INTO "+table, 2)
	for _, entry := range entries {
		if err := rows.Add(value.Int(entry.hash), value.Int(entry.origin)); err != nil {
			return err
		}
	}
	return rows.Flush()
}
