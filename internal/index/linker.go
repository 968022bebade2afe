package index

import (
	"hash/fnv"
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// linker updates the links that the changes of an update affect.
type linker struct {
	*update
	addresses *Addresses
	position  func(doc int64) (int32, bool)

	// restated contains the origins whose declared links changed, and reresolved those with a URL that resolves to a
	// different page.
	restated, reresolved map[int64]bool
	// visited contains the origins with a link whose destination changed or whose strength is NULL.
	visited      []int64
	changedPages map[int64]bool
	moved        map[int64]int64    // maps the old id of a replaced page to its new id
	aliases      map[int64][]string // origin URLs in probrel_file_link that resolve inexactly to each page
	// hasTargetIndex is true if probrel_inexact_target is in use.
	hasTargetIndex bool
}

func (u *update) indexLinks() error {
	row, err := u.db.QueryRow(`SELECT
		EXISTS (SELECT 1 FROM {link}) OR EXISTS (SELECT 1 FROM {probrel_file_link}) OR EXISTS (SELECT 1 FROM {probrel_outlink}),
		EXISTS (SELECT 1 FROM {probrel_changed_origin}), EXISTS (SELECT 1 FROM {link} WHERE prob_rel IS NULL)`)
	if err != nil {
		return err
	}
	if err := u.detectRedirectChanges(); err != nil {
		return err
	}
	anyStored, anyImported, anyNullStrength := row[0].Int() == 1, row[1].Int() == 1, row[2].Int() == 1
	restated := u.withLinks
	if anyStored {
		restated = u.changed
	}
	if len(restated) == 0 && !anyImported && !anyNullStrength && (!anyStored || !u.urlsChanged) {
		return nil
	}
	l := &linker{update: u, restated: newDocSet(restated), reresolved: map[int64]bool{}, changedPages: newDocSet(u.changed)}
	steps := []func() error{u.ensureVocabulary, l.loadAddresses, l.propagatePageChanges, l.resolveOrigins, l.resolveTargets, l.updateLinks, l.indexDestinations}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return l.addresses.Err()
}

func (u *update) detectRedirectChanges() error {
	digest := fnv.New64a()
	err := u.db.Query("SELECT url, target FROM {probrel_redirect} ORDER BY url", nil, func(row []value.Value) error {
		_, err := digest.Write([]byte(row[0].String() + "\x00" + row[1].String() + "\x00"))
		return err
	})
	if err != nil {
		return err
	}
	changed, err := u.db.QueryRow("UPDATE {probrel_format} SET redirects = ?1 WHERE redirects != ?1 RETURNING 1", value.Int(int64(digest.Sum64())))
	u.redirectsChanged = changed != nil
	u.urlsChanged = u.urlsChanged || u.redirectsChanged
	return err
}

// minPagesPerChange is the number of pages for each changed page or link above which reading all addresses is slower than looking them up.
const minPagesPerChange = 400

func (l *linker) loadAddresses() error {
	sizes, err := l.db.QueryRow(`SELECT (SELECT max(doc) FROM {probrel_page}),
		(SELECT count(*) FROM {probrel_changed_origin}) + (SELECT count(*) FROM {link} WHERE prob_rel IS NULL)`)
	if err != nil {
		return err
	}
	if sizes[0].Int() > minPagesPerChange*(sizes[1].Int()+int64(len(l.changed))) {
		l.addresses, err = OpenAddresses(l.db)
		l.position = l.addresses.FindDoc
		return err
	}
	l.addresses, err = LoadAddresses(l.db)
	if err == nil {
		l.position = NewIndexLookup(l.addresses.Docs)
	}
	return err
}

// indexDestinations creates the index on link.destination once link has rows, because building it afterwards is faster
// than inserting in random order.
func (l *linker) indexDestinations() error {
	if first, err := l.db.QueryRow("SELECT 1 FROM {link} LIMIT 1"); err != nil || first == nil {
		return err
	}
	return host.Exec(l.db.Conn, "CREATE INDEX IF NOT EXISTS "+l.db.Table("probrel_link_destination")+
		" ON "+host.QuoteIdentifier(l.db.Name("link"))+" (destination)")
}

// propagatePageChanges adds the origins of links to changed pages to l.visited, and reassigns the links of deleted
// pages.
func (l *linker) propagatePageChanges() (err error) {
	if err := l.indexDestinations(); err != nil {
		return err
	}
	l.visited, err = l.db.QueryInts("SELECT DISTINCT origin FROM {link} WHERE prob_rel IS NULL")
	if err != nil {
		return err
	}
	err = runForEachDoc(l.db, "SELECT origin FROM {link} WHERE destination = ?", l.changed, func(i int, row []value.Value) error {
		l.visited = append(l.visited, row[0].Int())
		if _, isDeleted := l.deletedURLs[l.changed[i]]; isDeleted || len(l.renamedURLs) > 0 {
			l.reresolved[row[0].Int()] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	l.moved = map[int64]int64{}
	for _, doc := range slices.Sorted(maps.Keys(l.deletedURLs)) {
		if err := l.reassignLinks(doc); err != nil {
			return err
		}
	}
	return nil
}

// reassignLinks moves the links of the deleted page doc to its replacement, or deletes them.
func (l *linker) reassignLinks(doc int64) error {
	var statements []string
	replacement := l.addresses.resolveDoc(l.deletedURLs[doc])
	if _, wasIndexed := l.previousURLs[replacement.doc]; replacement.exact && !wasIndexed {
		l.moved[doc] = replacement.doc
		statements = []string{
			"UPDATE OR IGNORE {link} SET origin = ?2 WHERE origin = ?1",
			"UPDATE OR IGNORE {link} SET destination = ?2 WHERE destination = ?1",
			"UPDATE OR IGNORE {probrel_outlink} SET doc = ?2 WHERE doc = ?1",
		}
	}
	for _, sql := range statements {
		if err := l.db.Exec(sql, value.Int(doc), value.Int(replacement.doc)); err != nil {
			return err
		}
	}
	for _, sql := range []string{"{link} WHERE origin", "{link} WHERE destination", "{probrel_outlink} WHERE doc"} {
		if err := l.db.Exec("DELETE FROM "+sql+" = ?", value.Int(doc)); err != nil {
			return err
		}
	}
	return nil
}

// deleteIndexerLinks deletes the links that the indexer inserted, and resets the strength that it computed for external
// links. The links of a page whose record is corrupt are treated as external.
func deleteIndexerLinks(db *schema.DB) error {
	return db.Query("SELECT doc, written FROM {probrel_outlink}", nil, func(row []value.Value) error {
		links, _ := unpackLinkRecords(row[1], 1<<31-1)
		for _, link := range links {
			action := "DELETE FROM {link}"
			if link.isExternal {
				action = "UPDATE {link} SET prob_rel = NULL"
			}
			err := db.Exec(action+" WHERE origin = ? AND destination = ? AND prob_rel = ?",
				row[0], value.Int(link.destination), value.Real(link.strength))
			if err != nil {
				return err
			}
		}
		return nil
	})
}
