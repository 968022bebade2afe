package index

import (
	"strings"

	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// addressLoader is the state of an Addresses that reads pages on demand.
type addressLoader struct {
	db                 *schema.DB
	byDocSQL, byKeySQL string
	loadedDirectories  map[string]bool
	// indexes maps a page id to its index in Addresses.Docs, or to -1 if there is no such page.
	indexes map[int64]int32
	err     error
}

// OpenAddresses is LoadAddresses for a few lookups in a large crawl: it reads only the pages that they may match.
// Docs and URLs then list those pages, in any order. Use the result on the goroutine of db, and check Err afterwards.
func OpenAddresses(db *schema.DB) (*Addresses, error) {
	a := newAddresses()
	a.urls, a.loader = map[string]int32{}, &addressLoader{db: db, loadedDirectories: map[string]bool{}, indexes: map[int64]int32{}}
	a.loader.byDocSQL = db.ExpandSQL("SELECT doc, url, coalesce(address, url) FROM {probrel_page} WHERE doc = ?")
	a.loader.byKeySQL = db.ExpandSQL(`SELECT doc, p.url, coalesce(address, p.url) FROM {document} AS d CROSS JOIN {probrel_page} AS p
		ON doc = id AND p.url = d.url WHERE d.url = ?1 UNION ALL SELECT doc, url, address FROM {probrel_page} WHERE address = ?1`)
	return a, a.readRedirects(db)
}

// Err returns the first error of the lookups in a result of OpenAddresses.
func (a *Addresses) Err() error {
	if a.loader == nil {
		return nil
	}
	return a.loader.err
}

// FindDoc returns the index in Docs of the page doc, in a result of OpenAddresses.
func (a *Addresses) FindDoc(doc int64) (int32, bool) {
	if _, isLoaded := a.loader.indexes[doc]; !isLoaded {
		a.loadPages(a.loader.byDocSQL, value.Int(doc))
	}
	index, exists := a.loader.indexes[doc]
	if !exists {
		index, a.loader.indexes[doc] = -1, -1
	}
	return index, index >= 0
}

// loadDirectory loads every page whose canonical URL has the same weburl.ComputeDirectory as key, or equals that directory.
func (a *Addresses) loadDirectory(key string) {
	if a.loader == nil {
		return
	}
	// Format 1 stored the canonical URL without a client-side route.
	if withoutRoute, _, hasRoute := strings.Cut(key, "#"); hasRoute {
		a.loadDirectory(withoutRoute)
	}
	directory := weburl.ComputeDirectory(key)
	if a.loader.loadedDirectories[directory] {
		return
	}
	a.loader.loadedDirectories[directory] = true
	suffixes := []string{"", "/", "/index.html", "/index.htm"}
	if directory == "" {
		suffixes = append(suffixes, "index.html", "index.htm")
	}
	for _, suffix := range suffixes {
		a.loadPages(a.loader.byKeySQL, value.Text(directory+suffix))
	}
}

// loadPages adds the new pages among the rows of sql, which are as for readAddresses.
func (a *Addresses) loadPages(sql string, key value.Value) {
	if a.loader.err != nil {
		return
	}
	a.loader.err = host.Query(a.loader.db.Conn, sql, []value.Value{key}, func(row []value.Value) error {
		if _, isLoaded := a.loader.indexes[row[0].Int()]; !isLoaded {
			index := a.addPage(row[0].Int(), row[1].String(), row[2])
			a.loader.indexes[row[0].Int()], a.urls[row[1].String()] = index, index
		}
		return nil
	})
}
